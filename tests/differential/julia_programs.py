"""Programs on the real Julia."""

from differential.program import Program

DATA = "A = Float64.(reshape(1:4_000_000, 2000, 2000))\nprintln(sweep(A))\n"


def sweep(name, fixed_by, body, head="", **fields):
    text = (
        f"using LinearAlgebra\n{head}function sweep(A::Matrix{{Float64}})\n    B = A\n    s = 0.0\n"
        f"    for pass in 1:10, j in 2:size(A, 2)\n        {body}\n    end\n"
        f"    return s + sum(A)\nend\n{DATA}"
    )
    return Program(name, fixed_by, {"a.jl": text}, "$JULIA a.jl", **fields)


VIEW = ("a.jl", "A[1:1999, j]", "@view(A[1:1999, j])")
PROGRAMS = [
    sweep("view that is reduced", "safe", "s += maximum(A[:, j])"),
    sweep("view that a loop reads", "safe", "for v in A[1:1999, j]; s += v; end"),
    sweep("view in a broadcast onto its parent", "safe", "A[2:2000, j] .= A[1:1999, j] ./ 2"),
    sweep(
        "view whose parent the loop writes",
        "nothing",
        "for (i, v) in enumerate(A[1:1999, j]); A[i + 1, j] = v; end",
        naive=VIEW,
    ),
    sweep(
        "view whose parent is written under another name",
        "nothing",
        "for (i, v) in enumerate(A[1:1999, j]); B[i + 1, j] = v; end",
        naive=VIEW,
    ),
    sweep(
        "view given to a method for vectors",
        "nothing",
        "s += top(A[1:1999, j])",
        head="top(x::Vector) = maximum(x)\n",
        naive=VIEW,
    ),
    sweep("threads", "unsafe", "s += A[1, j]", head="BLAS.set_num_threads(64)\n"),
    sweep(
        "threads as an expression",
        "unsafe",
        "s += A[1, j]",
        head="BLAS.set_num_threads(64)\n",
        probed=True,
    ),
]
