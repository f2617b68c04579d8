"""The verified models name real callables, and their parameters in the real order."""

import importlib.metadata
import inspect
import pkgutil
import re
from pathlib import Path

import pytest
from scenarios import SCENARIOS
from signatures.comparison import sources_in

from perflint.models.catalogue import Catalogue

VERIFIED = [library for library in Catalogue().bundled() if library.verified]
PINS = dict(re.findall(r"(\S+)==(\S+)", Path(__file__).with_name("requirements.txt").read_text()))
CALLS = [
    (name, call)
    for library in VERIFIED
    for call in library.calls
    for name in call.names
    if "*" not in name and not call.attribute
]
# Where the real callable is, if the model knows it by another name. None: there is no such name.
REAL_NAMES = {
    "multiprocessing.Pool.": "multiprocessing.pool.Pool.",
    "scipy.sparse.Matrix.": "scipy.sparse.csr_matrix.",  # stands for every format
    "torch.spawn": "torch.multiprocessing:spawn",
    "torch.start_processes": "torch.multiprocessing.start_processes",
    "torch.utils.data.Subsets.": None,
    "pyarrow.ipc.CopyingReader": None,
    "cv2.CascadeClassifier": None,  # up to OpenCV 4
    "cv2.HOGDescriptor": None,
    "os.process_cpu_count": None,  # from Python 3.13
}
# Types that exist only in the models, to share their methods among several classes.
SHARED = re.compile(
    r"(sklearn|xgboost|lightgbm)\.(\w*Estimator|\w+Search|Wrapper|Committee|Forest|Folds)\b"
)


def resolved(name):
    for prefix, real in REAL_NAMES.items():
        if name.startswith(prefix):
            return real and pkgutil.resolve_name(real + name.removeprefix(prefix))
    if name.startswith("sklearn.model_selection.Halving"):
        importlib.import_module("sklearn.experimental.enable_halving_search_cv")
    return None if SHARED.match(name) else pkgutil.resolve_name(name)


def positional_names(target):
    """None stands for any name: for a parameter that cannot be passed by keyword."""
    try:
        parameters = [p for p in inspect.signature(target).parameters.values() if p.name != "self"]
    except ValueError:  # compiled code that does not describe itself
        return [None] * 99
    names = []
    for parameter in parameters:
        if parameter.kind is parameter.VAR_POSITIONAL:
            return names + [None] * 99
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            names.append(parameter.name)
        elif parameter.kind is parameter.POSITIONAL_ONLY:
            names.append(None)
    return names


@pytest.mark.parametrize(("name", "call"), CALLS, ids=[name for name, _ in CALLS])
def test_parameters(name, call):
    target = resolved(name)
    if target is not None and call.params:
        real = positional_names(target)
        # Entries that share a list may have fewer parameters than it names, but no others.
        pairs = list(zip(call.params, real, strict=False))
        assert pairs
        assert [modelled for modelled, _ in pairs] == [actual or mine for mine, actual in pairs]


def keywords_of(target):
    """None if it takes keywords that it does not list."""
    try:
        parameters = inspect.signature(target).parameters
    except (TypeError, ValueError):
        return None
    is_open = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return None if is_open else set(parameters)


@pytest.mark.parametrize("library", VERIFIED, ids=lambda library: library.library)
def test_keywords(library):
    """What an entry reads belongs to one of its callables, or to what made their receiver."""
    strays = []
    for call in library.calls:
        owners = {name.rpartition(".")[0] for name in call.names}
        makers = [each for each in library.calls if owners & {each.returns.type, *each.names}]
        entries = [call, *makers]
        names = [name for each in entries for name in each.names]
        lists = [
            None if "*" in name else keywords_of(resolved(name) or (lambda: 0)) for name in names
        ]
        if None not in lists:
            known = {"self", *(p for each in entries for p in each.params)}.union(*lists)
            strays += [(call.names[0], name) for name in {s.arg for s in sources_in(call)} - known]
    assert strays == []


@pytest.mark.parametrize("library", VERIFIED, ids=lambda library: library.library)
def test_a_verified_model_is_run_at_the_release_that_it_names(library):
    programs = "".join(scenario.program for scenario in SCENARIOS.values())
    if library.library == "stdlib":
        assert "multiprocessing.Pool" in programs
        return
    assert re.search(rf"(import|from) ([\w., ]+, )?{library.library}\b", programs)
    (distribution,) = set(importlib.metadata.packages_distributions()[library.library])
    assert PINS[distribution].startswith(library.tested)
    assert importlib.metadata.version(distribution).startswith(library.tested)
