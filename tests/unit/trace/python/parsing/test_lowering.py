import subprocess
import sys

import pytest

from perflint.core.errors import Unreadable
from perflint.project.blobs import Blobs
from perflint.project.files import Files
from perflint.trace.python.parsing import syntax as s
from perflint.trace.python.parsing.lowering import lower
from perflint.trace.python.parsing.tree_cache import load_tree
from perflint.trace.python.parsing.tree_codec import decode, encode


def shape(member):
    """A tree without its places."""
    if hasattr(member, "at"):
        return (type(member).__name__, *map(shape, member[1:]))
    return tuple(map(shape, member)) if isinstance(member, tuple) else member


def value(text):
    return lower("x.py", f"x = {text}")[0].value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1_000", 1000),
        ("0x10", 16),
        ("-4", -4),
        ("1e3", 1000.0),
        ("None", None),
        ("'a' \"b\" '''c'''", "abc"),
        (r"'\x41\n\N{BULLET}é😀\d\€'", "A\n•é😀\\d\\€"),
        (r"R'\n'", "\\n"),
        ("'a\\\nb'", "ab"),
    ],
)
def test_literals(text, expected):
    assert shape(value(text)) == ("Literal", expected)


@pytest.mark.parametrize("text", ["b'a'", "...", "1j", "9" * 5000])
def test_values_that_are_no_scalars_are_opaque(text):
    assert isinstance(value(text), s.Opaque)


def test_a_formatted_field_is_opaque_and_a_plain_one_is_not():
    assert [type(part) for part in value("f'{{{a}{b:3}{c!r}'").parts] == [
        s.Literal,
        s.Name,
        s.Opaque,
        s.Opaque,
    ]


@pytest.mark.parametrize(
    ("sugared", "plain"),
    [
        ("x = 1 < a <= 3", "x = 1 < a and a <= 3"),
        ("with a as b, c: d()", "with a as b:\n with c: d()"),
        ("import a, b as c", "import a\nimport b as c"),
        ("def f():\n 'doc'\n pass\n g()", "def f(): g()"),
        ("x = a[1, 2]", "x = a[(1, 2)]"),
        (
            "match a:\n case 1 | 'b': f()\n case None: g()\n case M.N if b: h()\n case n: i(n)",
            "if a == 1 or a == 'b': f()\nelif a is None: g()\nelif a == M.N and b: h()\n"
            "else: n = a; i(n)",
        ),
        (
            "match a:\n case P(n=1): f()\n case [0, b]: g()",
            "if isinstance(a, P) and a.n == 1: f()\n"
            "else:\n b = a[1]\n if len(a) == 2 and a[0] == 0 and True: g()",
        ),
    ],
)
def test_sugar(sugared, plain):
    assert shape(lower("x.py", sugared)) == shape(lower("x.py", plain))


@pytest.mark.parametrize("call", ["g()", "(g())", "(  # why\n  g()\n )"])
def test_the_tree_says_what_is_async_and_awaited(call):
    (function,) = lower("x.py", f"async def f():\n await {call}\n h()")
    assert function.is_async
    assert [line.value.awaited for line in function.body] == [True, False]


def test_a_match_subject_is_evaluated_once():
    assert repr(lower("x.py", "match f():\n case 1: a\n case 2: b")).count("Call(") == 1


def test_yield_makes_only_its_own_function_a_generator():
    (outer,) = lower("x.py", "def f():\n def g(): yield\n")
    assert (outer.is_generator, outer.body[0].is_generator) == (False, True)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x = 1\ny = (1 2)\n", "syntax error at line 2"),
        ("x = 1\ny = 'a\n", "syntax error at line 2"),
        ("x = " + "[" * 20_000 + "]" * 20_000, "brackets nest"),
        ("x = f'{" + "(" * 20_000 + ")" * 20_000 + "}'", "brackets nest"),
        ("x = " + "a + " * 20_000 + "1", "chains"),
        ("x = (" + "a +\n" * 20_000 + "1)", "chains"),
        ("x = " + "a + \\\n" * 20_000 + "1", "chains"),
        ("x = " + "not " * 20_000 + "1", "chains"),
        ("x = a" + "()" * 20_000, "chains"),
        ("x = " + "'a' " * 20_000, "chains"),
        ("x = " + "lambda a, b: " * 20_000 + "1", "chains"),
        ("x = [a " + "for a, b in c " * 20_000 + "]", "chains"),
        ("x = " + "(" * 100 + "a" + ("+a" * 200 + ")") * 100, "chains"),
        ("if a: b\n" + "elif a:\n if b: c\n" * 20_000, "chains"),
        ("".join(" " * n + "if a:\n" for n in range(2000)), "blocks nest"),
        ("x = [" + "1," * 600_000 + "]", "too large"),
    ],
    ids=range(16),
)
def test_refusals_name_their_cause(text, reason):
    with pytest.raises(Unreadable, match=reason):
        lower("x.py", text)


@pytest.mark.parametrize(
    "text",
    [
        "x = " + "[" * 190 + "]" * 190,
        "x = " + "a + " * 2500 + "1",
        "x = a" + ".b()" * 1000,
        "if a: b\n" + "elif a: b\n" * 2000,
        "if a: b\nelif c: d\n" * 4000,
        "x = [" + "-1.5, lambda a, b: c,\n" * 4000 + "]",
        "x = f'''" + "It's a.b - c ( {name} " * 4000 + "'''  # " + "(" * 400,
    ],
    ids=range(7),
)
def test_large_but_sound_code_is_read_and_can_be_cached(text):
    tree = lower("x.py", text)
    assert len(decode(encode(tree))) == len(tree) > 0


def test_the_codec_keeps_types_and_values():
    tree = lower("x.py", "from a import b\nglobal c\nf(1, 1.0, True, '\\ud800', k=(), **{**d})\n")
    assert repr(decode(encode(tree))) == repr(tree)
    assert decode(encode(())) == ()


def test_a_cached_tree_or_error_needs_no_libcst(tmp_path):
    (tmp_path / "good.py").write_text("workers = 4\n")
    (tmp_path / "bad.py").write_text("\ndef (:\n")
    root, cache = str(tmp_path), str(tmp_path / "cache")
    paths = [str(tmp_path / name) for name in ("good.py", "bad.py")]
    files = Files(root, blobs=Blobs(cache))
    trees = [load_tree(path, files) for path in paths]
    assert files.skipped == {paths[1]: "syntax error at line 2"}
    program = (
        "import sys\n"
        "from perflint.project.blobs import Blobs\n"
        "from perflint.project.files import Files\n"
        "from perflint.trace.python.parsing.tree_cache import load_tree\n"
        f"files = Files({root!r}, blobs=Blobs({cache!r}))\n"
        f"print([load_tree(p, files) for p in {paths!r}], files.skipped, 'libcst' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == f"{trees} {files.skipped} False"
