import json

import pytest

from perflint.core.errors import Unreadable
from perflint.trace.python.parsing import syntax as s
from perflint.trace.python.parsing.notebook import lower_notebook


def notebook(*sources, language="python", **dumping):
    cells = [{"cell_type": "markdown", "source": ["# x = (\n"]}]
    cells += (
        {"cell_type": "code", "outputs": [{"source": ["no"]}], "source": text.splitlines(True)}
        for text in sources
    )
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": cells, "metadata": metadata}, **{"indent": 1, **dumping})


def stored(text, at):
    assert at[0] == at[2]
    return text.split("\n")[at[0] - 1][at[1] - 1 : at[3] - 1]


def lowered(*sources):
    tree, problem = lower_notebook("n.ipynb", notebook(*sources))
    assert problem == ""
    return tree


@pytest.mark.parametrize("dumping", [{}, {"ensure_ascii": False}, {"indent": None}])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_places_lie_in_the_stored_json(dumping, line_end):
    text = notebook(f'if a:{line_end}\tf("é😀\\\\", workers=128){line_end}', **dumping)
    call = lower_notebook("n.ipynb", text).tree[0].then[0].value
    assert call.args[0].value == "é😀\\"
    assert stored(text, call.keywords[0][1].at) == "128"


def test_a_source_stored_as_one_string_and_the_old_format():
    cell = {"cell_type": "code", "input": "a = 1\nb = 22"}
    text = json.dumps({"worksheets": [{"cells": [cell]}]})
    assert stored(text, lower_notebook("n.ipynb", text).tree[1].value.at) == "22"


@pytest.mark.parametrize(
    "magic", ["%env OMP=16", "%env OMP 16", "%set_env OMP = 16 ", "env OMP=16"]
)
def test_env_assigns_to_the_environment(magic):
    text = notebook(magic)
    (assign,) = lower_notebook("n.ipynb", text).tree
    assert (assign.targets[0].value.name, assign.targets[0].key.value) == ("environ", "OMP")
    assert assign.value.value == stored(text, assign.value.at) == "16"


@pytest.mark.parametrize(
    ("source", "script"),
    [
        ("!torchrun a.py \\\n  --n 4\nx = 1", "torchrun a.py \\\n  --n 4"),
        ("%%bash\nexport A=$B\npython {a}.py", "export A=$B\npython {a}.py"),
        ("\n%%time\n%%script sh\nls", "ls"),
        ("%run -i a.py --n 4", "python a.py --n 4"),
        ("%time !ls", "ls"),
        ("files = !ls '$a'", "ls '$a'"),
    ],
)
def test_shell(source, script):
    assert lowered(source)[0].source.value == script


def test_fields_are_filled_in_only_if_their_names_exist():
    source = lowered("for n in ns:\n    !run {args.n} {{x}}")[0].body[0].source
    assert source.test.left.value == "args"
    assert source.then.parts[1].name == "n"
    assert source.otherwise.value == "run {args.n} {{x}}"


@pytest.mark.parametrize(
    "source",
    [
        "%time x = 64",
        "%timeit -n 3 -r1 x = 64",
        "%%time\nx = 64",
        "%%capture out\n%matplotlib inline\nx = 64",
        "pip install a\nlen?\nx = 64",
        "  x = 64",
    ],
)
def test_code_under_a_magic_is_kept(source):
    text = notebook(source)
    (assign,) = lower_notebook("n.ipynb", text).tree
    assert stored(text, assign.value.at) == "64"


def test_python_that_looks_like_a_magic():
    tree = lowered("a = (b\n  % c\n  != d)\ne = '''\n!ls\n'''\nenv = f\nrun (g)")
    assert [type(statement) for statement in tree] == [s.Assign] * 3 + [s.Evaluate]
    assert tree[1].value.value == "\n!ls\n"


def test_cd_changes_the_folder():
    call = lowered("%cd src/a")[0].value
    assert (call.function.name, call.args[0].value) == ("chdir", "src/a")


def test_other_languages_are_ignored():
    assert lowered("%%sql\nselect * from (", "%%writefile a.py\nx = 1") == ()
    assert lower_notebook("n.ipynb", notebook("x <- c(1 2)", language="R")) == ((), "")


def test_a_broken_cell_is_named_and_leaves_no_stale_value():
    tree, problem = lower_notebook("n.ipynb", notebook("n = 64", "n = 2\nf(1 2)", "g(n)"))
    assert problem.startswith("cell 3: syntax error at line 2")
    assert [type(statement.value) for statement in tree] == [s.Literal, s.Opaque, s.Call]


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": 3, x}', '{"a": ' + "[" * 100_000], ids=len)
def test_what_is_no_notebook_is_refused(text):
    with pytest.raises(Unreadable, match="not a notebook"):
        lower_notebook("n.ipynb", text)
