import ast
import re
from pathlib import Path

import pytest

import perflint
from perflint.models.catalogue import Catalogue
from perflint.models.conventions import conventions, is_named, without, words_of

SOURCE = Path(perflint.__file__).parent


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("trainDataLoader_2", ["train", "data", "loader", "2"]),
        ("HTTPServer", ["http", "server"]),
        ("__rank0-first.npy", ["rank", "0", "first", "npy"]),
        ("", []),
    ],
)
def test_a_name_is_cut_into_words(name, words):
    assert words_of(name) == words


@pytest.mark.parametrize(
    ("convention", "fitting", "others"),
    [
        ("loader", ["train_loader", "trainloader", "valLoader"], ["downloader", "loader_kind"]),
        ("epoch", ["epoch", "n_epochs", "nepochs"], ["steps_per_epoch", "epochal"]),
        ("small_file", ["seed", "best_params", "class_names"], ["seedlings", "statement"]),
        ("rank", ["LOCAL_RANK", "Get_rank", "localRankId"], ["ranking", "lora_rank", "frank"]),
        ("freezes", ["freeze", "_freeze_layers"], ["unfreeze", "freezer"]),
        ("first_rank_first", ["rank0_first", "local_main_process_first"], ["domain_first"]),
        ("fit", ["fit"], ["Fit", "refit", "fit_"]),
    ],
)
def test_only_whole_words_count(convention, fitting, others):
    assert [name for name in fitting + others if is_named(convention, name)] == fitting


def test_words_can_be_left_out():
    assert without("split", "labels_train_2") == "labels"


def test_a_pattern_fits_its_examples():
    patterns = [each for each in conventions().values() if each.pattern]
    assert patterns
    for each in patterns:
        assert each.examples
        assert all(map(each.holds, each.examples))


def test_the_source_uses_every_convention_and_no_other():
    text = "".join(path.read_text() for path in SOURCE.rglob("*.py"))
    asked = re.findall(r'(?<!\.)(?:is_named|without)\(\s*"(\w+)"|calls_a\([\w.]+, "(\w+)"', text)
    assert {"".join(pair) for pair in asked} <= conventions().keys()
    assert [name for name in conventions() if f'"{name}"' not in text] == []


def test_the_python_tracer_names_libraries_only_in_its_frameworks():
    libraries = {each.library for each in Catalogue().bundled()} - {"stdlib"}
    # A library's name as a whole string, or before a dot. Some are everyday words too.
    named = re.compile(rf"^({'|'.join(libraries)})$|\b({'|'.join(libraries)})\.[A-Za-z_]")
    everyday = {"datasets", "distributed", "requests", "tables", "evaluate"}
    found = [
        f"{path.name}: {node.value}"
        for path in (SOURCE / "trace/python").rglob("*.py")
        if "frameworks" not in path.parts
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if named.search(node.value) and node.value not in everyday
    ]
    assert found == []
