"""Syntax, damaged files, bounds and the edits that fixes make."""

import pytest
import support

from perflint.trace.julia.parsing.lowering import lower
from perflint.trace.julia.parsing.syntax import Form, descendants

FAULT = "function total(A::Matrix)\n  for j in 1:5000\n    sum(A[:, j])\n  end\nend\n"


def test_a_damaged_file_is_checked_where_it_can_be_and_the_gap_is_reported():
    report = support.report({"lib.jl": FAULT + "broken(x) = = ]\n"})
    assert [support.where(finding.primary.span) for finding in report.findings] == ["lib.jl:3"]
    (skipped,) = report.skipped
    assert "line 6" in skipped.reason


@pytest.mark.parametrize(
    "line",
    [
        "degree(g, dir = :in)",
        "f(a; b = [:for, :in])",
        "g(x::Int;\n)",
        "x\xa0= 1",
        "while i!=0\nend",
        "a, b, = f()",
        "mutable struct A\n    const n::Int\n    m::Int\nend",
        "x[begin+1:end] + x[(begin + 1):end]",
        "public = 1",
        "abstract type A{T}; end",
        "import Base.@kwdef",
        "f(a) do x::Array{T,3} where {T}\n    x\nend",
        "y = (1/2)log(x)",
        "for k = n : -1 : (m - 1)\nend",
        "y = x[:, i : j]",
        "[@spawnat p f(p) for p in workers()]",
        "[@spawnat p begin\n    for i in 1:9\n    end\nend for p in workers()]",
        "▽ = θ₋ - 1",
    ],
)
def test_valid_forms_that_the_grammar_refuses_are_read(line):
    assert lower("a.jl", line).unread_line == 0


def test_a_keyword_symbol_keeps_its_spelling():
    nodes = descendants(lower("a.jl", "f(dir = :in)").tree)
    assert [node.value for node in nodes if node.form is Form.LITERAL] == ["in"]


def shape(text):
    return [(node.form, node.text, node.value) for node in descendants(lower("a.jl", text).tree)]


@pytest.mark.parametrize(
    ("unusual", "usual"),
    [
        ("x!=y && continue", "x != y && continue"),
        ("if i + 1 > n\n  f()\nend", "if (i + 1 > n)\n  f()\nend"),
        ("while time()-start < 1e-3\nend", "while (time() - start < 0.001)\nend"),
        ("for i in 1:n - 1\n  f()\nend", "for i in (1:(n - 1))\n  f()\nend"),
        ("y = n ÷ 2*(a + b)", "y = (n ÷ 2) * (a + b)"),
        ("y = 1.5f0/(a + b)", "y = 1.5 / (a + b)"),
        ("[1 x]", "[(1) x]"),
        ("g = A'*(x - y)", "g = (A') * (x - y)"),
        ("g = a'.*(x - y)", "g = (a') .* (x - y)"),
        ("y = -(a)", "y = -a"),
        ("y = √-r", "y = √(-r)"),
        ("!in(a, b)", "!(in(a, b))"),
        ("return isa(a, B)", "return (isa(a, B))"),
        ("return - x", "return (-x)"),
        ("x!==y", "x !== y"),
        ("for k = 1 : n\n  f(k)\nend", "for k = 1:n\n  f(k)\nend"),
        ("x[1 : n]", "x[1:n]"),
        ("r = c ? (1 : n) : m", "r = c ? (1:n) : m"),
        ("[@spawnat p f(p) for p in ps]", "[@spawnat(p, f(p)) for p in ps]"),
    ],
)
def test_spacing_does_not_change_what_is_read(unusual, usual):
    assert shape(unusual) == shape(usual)


def test_respelling_leaves_names_and_strings_as_written():
    read = shape('▽ = "a!=b : ▽"')
    assert (Form.NAME, "▽", None) in read
    assert (Form.LITERAL, "", "a!=b : ▽") in read


def test_a_range_with_spaces_makes_a_hot_loop():
    (finding,) = support.check({"lib.jl": FAULT.replace("1:5000", "1 : 5000")})
    assert finding.code == "GC008"


def test_columns_count_characters():
    (finding,) = support.check({"lib.jl": FAULT.replace("sum(A[:, j])", "θ₁ = √2 * sum(A[:, j])")})
    assert support.marked(finding.primary.span) == "A[:, j]"


@pytest.mark.parametrize(
    "hostile",
    [
        "x = " + "(" * 3000 + "1" + ")" * 3000,
        "x = " + " + ".join(["f(1)"] * 5000),
        "f(x) = f(x) + g(x)\ng(x) = f(x)\nf(1)",
        "".join(f"f{k}(x) = f{k + 1}(x) + f{k + 1}(x) + f{k + 1}(x)\n" for k in range(40))
        + "f0(1)",
        'include("main.jl"); run(1)',
        "x = zeros(9^9^9, 2^200); y = 1 ÷ 0; z = 1:0:5; for i in z; end",
        "a = (1, 2)\n" + "a = (a, a, a, a)\n" * 60 + "push!(b, rand() > 0 ? a : (a, 1, 2, 3))",
    ],
    ids=["brackets", "terms", "recursion", "fan-out", "self-include", "numbers", "tuples"],
)
def test_extreme_code_ends_and_hides_nothing_else(hostile):
    findings = support.check({"main.jl": FAULT + hostile + "\n"})
    assert [finding.code for finding in findings] == ["GC008"]


def test_a_missing_include_is_a_gap():
    (job,) = support.jobs({"main.jl": 'include("absent.jl")\nrun(1)\n'})
    assert "absent.jl" in job.gaps[0].reason


def test_a_package_lends_its_constants_to_the_files_that_it_includes():
    package = 'module Pkg1\nconst PASSES = {}\ninclude("work.jl")\nend\n'
    work = "function work()\n  for _ in 1:PASSES\n    sum(zeros(9))\n  end\nend\n"

    def codes(passes):
        files = {"src/Pkg1.jl": package.format(passes), "src/work.jl": work}
        return [finding.code for finding in support.check(files)]

    assert (codes(5000), codes(5)) == (["GC001"], [])


def test_dispatch_picks_the_method_for_the_arguments():
    methods = "step(x::Number) = x\nstep(x::Vector) = sum(copy(x))\n"
    loop = "v = rand(9)\nfor i in 1:5000\n  step({})\nend\n"
    assert support.check({"main.jl": methods + loop.format("i")}) == []
    (finding,) = support.check({"main.jl": methods + loop.format("v")})
    assert support.where(finding.primary.span) == "main.jl:2"


def test_a_slice_that_is_read_at_once_gets_a_safe_view():
    (finding,) = support.check({"lib.jl": FAULT})
    (fix,) = finding.fixes
    assert fix.safe
    assert [(edit.span.column, edit.text) for edit in fix.edits] == [(9, "@view("), (16, ")")]


def test_a_slice_that_has_a_name_gets_advice_and_no_edit():
    (finding,) = support.check({"lib.jl": FAULT.replace("sum(A[:, j])", "c = A[:, j]; sum(c)")})
    assert finding.fixes == ()
    assert "@view(A[:, j])" in finding.advice


def test_a_suppression_comment_silences_a_finding():
    silenced = FAULT.replace("j])", "j])  # perflint: ignore[GC008] tiny columns")
    assert support.check({"lib.jl": silenced}) == []
