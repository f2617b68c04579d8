"""The bundled models are well formed, and a project can add its own."""

import os
import re
from pathlib import Path

import pytest
import support

from perflint.core.errors import PerflintError
from perflint.core.shipped import rules_folder
from perflint.models.catalogue import Catalogue, fits
from perflint.models.datasets import Table, well_known
from perflint.models.library import Library
from perflint.models.strict import load

FILES = sorted(Path(rules_folder(), "libraries").iterdir())
GUIDE = Path(__file__).parents[3] / "docs" / "contributing.md"


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_bundled_model_is_valid_and_reachable(path):
    catalogue, library = Catalogue(), load(str(path), Library)
    catalogue.validate(library, path.name)
    assert path.name == f"{library.library}.yaml"
    assert library.source
    assert not library.runtimes, "bundled runtimes belong in runtimes.yaml"
    for call in library.calls:
        for name in (name for name in call.names if "*" not in name):
            assert catalogue.canonical(name) == name, "an alias hides this entry"
            assert call.versions or catalogue.call(name, lambda _: (0,)).names == call.names


def test_every_data_set_has_one_sourced_entry():
    entries = load(os.path.join(rules_folder(), "datasets.yaml"), Table).datasets
    names = [name.lower() for entry in entries for name in entry.names]
    assert len(names) == len(set(names))
    assert all(e.source and (e.nodes or e.records) < (e.edges or e.bytes) for e in entries)


def test_data_sets_are_found_in_any_case_and_only_large_ones_stand_in():
    assert well_known("OGBN-products").edges == 2 * 61_859_140
    assert well_known("ogbn-products").stock
    assert not well_known("cora").stock
    assert well_known("no such set") is None


@pytest.mark.parametrize(
    ("version", "versions", "expected"),
    [
        ((1, 2), ">=1.2,<2", True),
        ((2,), ">=1.2,<2", False),
        (None, "<2", False),
        (None, ">=2", True),
    ],
)
def test_version_ranges(version, versions, expected):
    assert fits(version, versions) is expected


def test_the_guide_s_own_model_works_as_written():
    blocks = re.findall(r"```\w+\n# (\S+)\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    files, machine = dict(blocks), support.machine(cores=16)
    (finding,) = support.check(files, machine)
    assert (finding.code, finding.evidence.demand) == ("CPU002", 8 * 16)
    assert "acme.set_threads(2)" in finding.advice
    del files["perflint.toml"]
    assert support.check(files, machine) == []


def test_a_project_s_model_replaces_a_bundled_one():
    model = """
        library: torch
        runtimes:
          torch: {size: [{env: MKL_NUM_THREADS}, {env: OMP_NUM_THREADS}, {hardware: physical_cores}], read_at: import}
        calls:
          - names: [torch.utils.data.DataLoader]
            params: [dataset, batch_size, shuffle, sampler, batch_sampler, num_workers]
            pool:
              kind: process
              count: [{arg: num_workers}, 0]
              captures: [{arg: dataset}]
              child_threads: {torch: 3}
              runs: [{arg: worker_init_fn}, {arg: dataset, method: __getitem__}]
    """  # noqa: E501
    script = """
        import torch
        class Pairs(torch.utils.data.Dataset):
            def __getitem__(self, i):
                return torch.matmul(torch.load(i), torch.load(i))
        list(torch.utils.data.DataLoader(Pairs(), num_workers=6))
    """
    files = {"train.py": script, "own/torch.yaml": model}
    (finding,) = support.check(files, models=["own"])
    assert (finding.code, finding.evidence.demand) == ("CPU002", 6 * 3)
    assert support.check(files) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("calls: []", "`library` is missing"),
        ("library: a\ncalls: [{names: a.f, computes: torch}]", "did you mean `compute`"),
        ("library: a\ncalls: [{names: a.f, compute: blas}]", "unknown runtime `blas`"),
        ("library: a\ncalls: [{names: a.f, versions: '~1'}]", "must look like"),
        ("library: a\ncalls: [{names: b.f}]", "`b.f` does not start with `a.`"),
        ("library: a\nruntimes: {a: {size: 1, remedy: {call: 'f({count})'}}}", "`{n}`"),
        ("library: a\ncalls: [{names: a.f, pool: {kind: fork, count: 1}}]", "one of process"),
        ("library: [", "model.yaml"),
    ],
)
def test_a_faulty_model_is_refused_with_its_cause(text, message):
    with pytest.raises(PerflintError, match=re.escape(message)):
        support.check({"model.yaml": text, "job.py": "import a; a.f()"}, models=["model.yaml"])
