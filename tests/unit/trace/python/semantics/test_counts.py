"""A count must reach the loader by every route that Python offers, or be unknown."""

import math
import textwrap

import pytest
import support

from perflint.core.job import Role, walk
from perflint.core.values import range_of

HEADER = """\
import argparse, copy, functools, math, os, sys
import multiprocessing as mp
import torch
from torch.utils.data import DataLoader
from elsewhere import mystery

def use(n):
    for batch in DataLoader(mystery.data, num_workers=n):
        pass
"""
MACHINE = support.machine(cores=8, cpus=16, gpus=1, usable_cpus=12)
UNKNOWN = (-math.inf, math.inf)


def loader_counts(code, others=None, **settings):
    files = {"main.py": HEADER + textwrap.dedent(code), **(others or {})}
    job = support.jobs(files, MACHINE, **settings)[0]
    groups = [group for _, body in walk(job.body) for group in body.groups]
    return [range_of(group.count.value) for group in groups if group.role is Role.LOADER]


EXACT = {
    "arithmetic": ("N = 3\nuse((N + 4) * 2 // 3)", 4),
    "min and max": ("use(max(1, min(64, os.cpu_count() - 2)))", 14),
    "min of a list": ("use(min([os.cpu_count() // 2, 20, 9]))", 8),
    "affinity": ("use(len(os.sched_getaffinity(0)))", 12),
    "rounding": ("use(int(math.ceil(mp.cpu_count() * 0.3)))", 5),
    "GPUs": ("use(4 * torch.cuda.device_count())", 4),
    "variable's default": ("use(int(os.getenv('N', '6')))", 6),
    "variable set earlier": ("os.environ['N'] = str(7)\nuse(int(os.environ['N']))", 7),
    "missing variable": ("try:\n n = int(os.environ['N'])\nexcept KeyError:\n n = 5\nuse(n)", 5),
    "or": ("n = None\nuse(n or 9)", 9),
    "conditional": ("use(2 if sys.platform == 'win32' else 10)", 10),
    "clamp by if": ("n = 99\nif n > os.cpu_count():\n n = os.cpu_count()\nuse(n)", 16),
    "keywords": ("def f(**kw):\n use(**kw)\nf(**{'n': 3})", 3),
    "star": ("def f(*a):\n use(a[1])\nf(*(1, 6))", 6),
    "unpacking": ("a, (b, *c) = 1, (2, 3, 11)\nuse(c[-1])", 11),
    "default": ("def f(a, n=os.cpu_count() // 4):\n use(n)\nf(0)", 4),
    "default bound early": ("N = 4\ndef f(n=N):\n use(n)\nN = 64\nf()", 4),
    "closure": ("def f(n):\n return lambda: use(n)\nf(5)()", 5),
    "partial": ("functools.partial(use, n=6)()", 6),
    "global": ("N = 1\ndef f():\n global N\n N = 13\nf()\nuse(N)", 13),
    "nonlocal": ("def f():\n n = 1\n def g():\n  nonlocal n\n  n = 4\n g()\n use(n)\nf()", 4),
    "decorator": (
        "def d(f):\n @functools.wraps(f)\n def w(*a, **k):\n  return f(*a, **k) * 2\n return w\n"
        "@d\ndef n(): return 3\nuse(n())",
        6,
    ),
    "unknown decorator": ("@mystery.timed\ndef n(): return 3\nuse(n())", 3),
    "inheritance": (
        "class A:\n def __init__(s, n): s.n = n\n"
        "class B(A):\n def __init__(s): super().__init__(7)\n"
        " @property\n def m(s): return s.n + 1\n"
        "use(B().m)",
        8,
    ),
    "class attribute": ("class C:\n n = 3\n m = n * 4\nuse(C.m)", 12),
    "class method": ("class C:\n n = 5\n @classmethod\n def f(c): return c().n\nuse(C.f())", 5),
    "getattr default": ("class C: pass\nuse(getattr(C(), 'n', 6))", 6),
    "setattr loop": (
        "class C: pass\nc = C()\n"
        "for k, v in {'a': 1, 'n': 9}.items():\n setattr(c, k, v)\nuse(c.n)",
        9,
    ),
    "dictionary update": ("d = dict(n=1)\nd.update({'n': 4})\nuse(d.get('n', 2))", 4),
    "comprehension": ("d = {k: v * 2 for k, v in [('n', 3)]}\nuse(d['n'])", 6),
    "deep copy": (
        "a = {'d': {'n': 2}}\nb = copy.deepcopy(a)\nb['d']['n'] = 9\nuse(a['d']['n'])",
        2,
    ),
    "split": ("use(len('0,1,2'.split(',')))", 3),
    "f-string": ("n = 4\nuse(int(f'{n}'))", 4),
    "walrus": ("if (n := 5) > 1:\n use(n)", 5),
    "match": ("match 'b':\n case 'a':\n  n = 1\n case 'b':\n  n = 7\nuse(n)", 7),
    "early return": ("def f(x):\n if x is None:\n  return 3\n return 9\nuse(f(None))", 3),
    "context manager": (
        "import contextlib\n@contextlib.contextmanager\ndef c():\n os.environ['N'] = '3'\n yield\n"
        " os.environ['N'] = '9'\nwith c():\n use(int(os.environ['N']))",
        3,
    ),
    "failing check": ("path = None\nif not path:\n sys.exit('no path')\nuse(4)", 4),
    "both arms agree": ("if mystery.x:\n n = 4\nelse:\n n = 4\nuse(n)", 4),
    "raising arm": ("n = 4\nif mystery.x:\n n = 1\n raise ValueError\nuse(n)", 4),
    "no more than the samples": (
        "class D:\n def __getitem__(s, i): pass\n def __len__(s): return mystery.n\n"
        "use(min(6, len(D())))",
        6,
    ),
    "isinstance": ("n = '5'\nif isinstance(n, str):\n n = int(n) + 1\nuse(n)", 6),
}


@pytest.mark.parametrize(("code", "expected"), EXACT.values(), ids=EXACT)
def test_resolves(code, expected):
    assert loader_counts(code) == [(expected, expected)]


INEXACT = {
    "unmodelled call": ("use(mystery.workers())", UNKNOWN),
    "clamped unknown": ("use(max(2, min(mystery.n, 8)))", (2, 8)),
    "undecided branch": ("n = 2\nif mystery.x:\n n = 32\nuse(n)", (2, 32)),
    "unresolved keywords": ("list(DataLoader(mystery.data, **mystery.options))", UNKNOWN),
    "keywords hide a default": ("def f(n=64):\n use(n)\nf(**mystery.options)", UNKNOWN),
    "unknown update": ("d = {'n': 64}\nd.update(mystery.overrides)\nuse(d['n'])", UNKNOWN),
    "unknown key": ("d = {'n': 64}\nd[mystery.key] = 1\nuse(d['n'])", UNKNOWN),
    "unknown setattr": (
        "a = argparse.Namespace(n=64)\nsetattr(a, mystery.key, 1)\nuse(a.n)",
        UNKNOWN,
    ),
    "exec": ("n = 64\nexec(mystery.text)\nuse(n)", UNKNOWN),
    "changed by a loop": ("n = 64\nwhile mystery.x:\n n = n // 2\nuse(n)", UNKNOWN),
    "counted down by a loop": ("n = 64\nfor _ in mystery.xs:\n n -= 1\nuse(n)", UNKNOWN),
    "required variable": ("use(int(os.environ['N']))", UNKNOWN),
    "infinite": ("use(int(1e400))", UNKNOWN),
    "item that is missing": ("ns = []\nns.append()\nuse(ns[0])", UNKNOWN),
    "default that calls its own function": ("def f(n=f()):\n return n\nuse(f())", UNKNOWN),
    "huge power": ("use(9**9**9**9)", UNKNOWN),
    "recursion": ("def f(n):\n return f(n + 1)\nuse(f(0))", UNKNOWN),
}


@pytest.mark.parametrize(("code", "expected"), INEXACT.values(), ids=INEXACT)
def test_never_guesses(code, expected):
    assert loader_counts(code) == [expected]


def test_a_missing_argument_takes_the_default_of_no_workers():
    assert loader_counts("list(DataLoader(mystery.data))") == []


@pytest.mark.parametrize("name", ["bin/train", "TRAIN.PY"])
def test_a_script_need_not_end_in_py(name):
    assert loader_counts("", {name: HEADER + "use(5)"}, jobs=[f"python {name}"]) == [(5, 5)]


def test_an_exit_ends_the_script():
    assert loader_counts("use(2)\nsys.exit(0)\nuse(64)") == [(2, 2)]


IMPORTS = {
    "from": ("from pkg.sizes import N\nuse(N)", {}),
    "dotted": ("import pkg.sizes\nuse(pkg.sizes.N)", {}),
    "aliased": ("import pkg.sizes as s\nuse(s.N)", {}),
    "star": ("from pkg.sizes import *\nuse(N)", {}),
    "re-exported": ("from pkg import N\nuse(N)", {"pkg/__init__.py": "from .sizes import N"}),
    "relative": ("from pkg.a.b import N\nuse(N)", {"pkg/a/b.py": "from ..sizes import N"}),
    "cycle": ("from pkg.a import N\nuse(N)", {"pkg/a.py": "import main\nfrom pkg.sizes import N"}),
    "src layout": ("from lib import N\nuse(N)", {"src/lib/__init__.py": "N = 6"}),
    "sys.path": ("sys.path.append('x/y')\nfrom far import N\nuse(N)", {"x/y/far.py": "N = 6"}),
    "by name": ("import importlib\nuse(importlib.import_module('pkg.sizes').N)", {}),
}


@pytest.mark.parametrize(("code", "others"), IMPORTS.values(), ids=IMPORTS)
def test_follows_imports(code, others):
    assert loader_counts(code, {"pkg/sizes.py": "N = 6", **others}) == [(6, 6)]


PARSER = """
parser = argparse.ArgumentParser()
parser.add_argument("data", nargs="?")
parser.add_argument("-j", "--num-workers", type=int, default=2)
parser.add_argument("--fast", action="store_true")
parser.add_argument("--gpus", nargs="+", type=int, default=[0])
args = parser.parse_args()
use(args.num_workers * len(args.gpus) * (10 if args.fast else 1))
"""


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", 2),
        ("--num-workers 5", 5),
        ("--num-workers=5", 5),
        ("-j 5", 5),
        ("-j5", 5),
        ("--num 5", 5),
        ("-j 3 folder -j 5", 5),
        ("--fast", 20),
        ("--gpus 0 1 2 -j 3", 9),
    ],
)
def test_the_command_line_overrides_argparse(words, expected):
    assert loader_counts(PARSER, jobs=[f"python main.py {words}"]) == [(expected, expected)]


def test_unknown_defaults_make_every_flag_unknown():
    code = PARSER.replace("args = ", "parser.set_defaults(**mystery.config)\nargs = ")
    assert loader_counts(code) == [UNKNOWN]


def test_sub_commands_dispatch_through_their_defaults():
    code = """
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers()
    commands.add_parser("other").set_defaults(run=lambda args: use(1))
    fit = commands.add_parser("go")
    fit.add_argument("-n", type=int, default=3)
    fit.set_defaults(run=lambda args: use(args.n))
    args = parser.parse_args()
    args.run(args)
    """
    assert loader_counts(code, jobs=["python main.py go -n 7"]) == [(7, 7)]


def test_a_class_that_holds_settings_is_no_tuple():
    code = """
    class settings:
        workers = 2
    def update(config, **given):
        if isinstance(config, (tuple, list)):
            for each in config:
                update(each, **given)
        else:
            for key, value in given.items():
                setattr(config, key, value)
    update((settings,), workers=7)
    use(settings.workers)
    """
    assert loader_counts(code) == [(7, 7)]
