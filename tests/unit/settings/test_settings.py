import os

import pytest
from support import marked, project

from perflint.core.data import Size
from perflint.core.errors import PerflintError
from perflint.core.finding import Severity
from perflint.settings import load_settings

EVERYTHING = """\
[project]
name = "caf\u00e9"

[tool.perflint]
hardware = "cluster.yaml"
select = ["CPU", "MEM001, GC"]
ignore = "GC006"
exclude = ["third_party/"]
fail-on = "error"
baseline = "ci/baseline.json"
models = ["tools/perflint/"]
per-path-ignores = { "tests/" = ["GC"] }

[tool.perflint.sizes]
"data/follows.bin" = { nodes = "70M", edges = 5.2e9 }
"data/*.npy" = { size = "40 GiB" }
"data/short" = "2 kB"
"""


def settings_of(text, name="perflint.toml"):
    return load_settings(project({name: text}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_setting_however_the_file_was_saved(encoding, line_end):
    settings = settings_of(EVERYTHING.replace("\n", line_end).encode(encoding), "pyproject.toml")
    assert settings.hardware == ("cluster.yaml",)
    assert settings.select == ("CPU", "MEM001", "GC")
    assert settings.ignore == ("GC006",)
    assert settings.exclude == ("third_party/",)
    assert settings.fail_on is Severity.ERROR
    assert settings.baseline == os.path.join(settings.root, "ci", "baseline.json")
    assert settings.models == (os.path.join(settings.root, "tools", "perflint"),)
    assert settings.per_path_ignores == {"tests/": ("GC",)}
    assert settings.sizes == {
        "data/follows.bin": Size(nodes=70_000_000, edges=5_200_000_000, source="declared"),
        "data/*.npy": Size(bytes=40 * 2**30, source="declared"),
        "data/short": Size(bytes=2000, source="declared"),
    }


def test_spaces_copied_from_a_web_page():
    assert settings_of('ignore\xa0=\xa0["GC"]').ignore == ("GC",)


def test_the_nearest_file_that_has_settings_governs():
    root = project(
        {
            "pyproject.toml": '[tool.perflint]\nignore = ["GC"]',
            "plain/pyproject.toml": "[tool.ruff]",
            "broken/pyproject.toml": "[tool.ruff",
            "own/pyproject.toml": '[tool.perflint]\nignore = ["MEM"]',
            "own/perflint.toml": 'ignore = ["CPU"]',
            "clone/.git/HEAD": "",
        }
    )
    found = {
        name: load_settings(f"{root}/{name}/src") for name in ("plain", "broken", "own", "clone")
    }
    assert found["plain"].ignore == found["broken"].ignore == ("GC",)
    assert (found["own"].ignore, found["own"].root) == (("CPU",), os.path.join(root, "own"))
    assert (found["clone"].path, found["clone"].root) == (None, os.path.join(root, "clone"))


def test_a_named_file_wins_and_may_keep_the_pyproject_header():
    root = project(
        {"perflint.toml": 'ignore = ["GC"]', "ci/x.toml": "[tool.perflint]\nfail_on='note'"}
    )
    settings = load_settings(root, f"{root}/ci/x.toml")
    assert (settings.ignore, settings.fail_on) == ((), Severity.NOTE)


def test_each_job_knows_where_it_is_written():
    settings = settings_of(
        '''
        [tool.other]
        jobs = ["python a.py"]
        [tool.perflint]
        jobs = [  # it's "python a.py"
            "python a.py", 'python "b c.py"',
            "python a.py",
            """
        python d.py""",
        ]
        ''',
        "pyproject.toml",
    )
    spans = [job.origin.span for job in settings.jobs]
    assert [(span.line, span.column) for span in spans] == [(5, 6), (5, 21), (6, 6), (8, 1)]
    assert [marked(span) for span in spans] == [job.value for job in settings.jobs]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('hardwear = "x"', "unknown setting `hardwear`; did you mean `hardware`?"),
        ("per-file-ignores = {}", "did you mean `per-path-ignores`?"),
        ("zzz = 1", "use one of hardware, select"),
        ("hardware = []", "`hardware` is empty"),
        ("hardware = 8", "`hardware` must be text in quotes, not 8"),
        ("jobs = 4", "`jobs` must be a list of texts in quotes, not 4"),
        ('fail-on = "warn"', "did you mean `warning`?"),
        ('fail-on = "note"\nfail_on = "note"', "`fail_on` is given twice"),
        ("sizes = []", "`sizes` must be a table, not a list"),
        ('sizes.a = { size = "big" }', "must be a size such as \"40 GiB\", not 'big'"),
        ("sizes.a = { edges = -1 }", '`sizes."a".edges` must be a whole number'),
        ("sizes.a = { edge = 1 }", "did you mean `edges`?"),
        ("sizes.a = {}", "is empty"),
        ("[sizes]\ntrain.npy = { size = 1 }", "put a path that holds a dot in quotes"),
        ("\n\nignore = [GC]", "line 2"),
        ("a = " + "[" * 100_000, "not valid TOML"),
        ("\0\0", "not a text file"),
    ],
    ids=lambda text: text[:30].replace("\0", ""),
)
def test_a_mistake_is_named_in_one_line(text, cause):
    with pytest.raises(PerflintError) as refusal:
        settings_of(text)
    message = str(refusal.value)
    assert cause in message
    assert "perflint.toml: " in message
    assert "\n" not in message


def test_a_named_file_must_hold_settings():
    root = project({"pyproject.toml": "[tool.ruff]"})
    with pytest.raises(PerflintError, match=r"no \[tool.perflint\] table"):
        load_settings(root, f"{root}/pyproject.toml")
    with pytest.raises(PerflintError, match=r"gone\.toml: No such file"):
        load_settings(root, f"{root}/gone.toml")
