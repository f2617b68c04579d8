import pytest

from perflint.server.silencing import silenced

COMMENT = "# perflint: ignore[CPU003]"


@pytest.mark.parametrize(
    ("name", "text", "line", "expected"),
    [
        ("a.py", "f(\n    n=9,\n)", 2, f"f(\n    {COMMENT}\n    n=9,\n)"),
        ("a.sh", "cd x\nrun \\\n  -n 9", 3, f"cd x\n{COMMENT}\nrun \\\n  -n 9"),
        ("a.sh", "cat <<E\nx\nE\nN=9", 4, f"cat <<E\nx\nE\n{COMMENT}\nN=9"),
        ("a.yaml", "a:\n  n: 9", 2, f"a:\n  {COMMENT}\n  n: 9"),
        ("Dockerfile", "FROM x\nENV N=9", 2, f"FROM x\n{COMMENT}\nENV N=9"),
    ],
)
def test_the_comment_goes_above_the_whole_line(name, text, line, expected):
    assert silenced(name, text, line, "CPU003") == expected


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.py", 'run("""\n  train -n 9\n""")', 2),
        ("a.sh", 'ARGS="\n  -n 9\n"', 2),
        ("a.sh", "cat > c.json <<'E'\n9\nE", 2),
        ("a.py", "#!/usr/bin/env -S OMP_NUM_THREADS=9 python\n", 1),
        ("a.yaml", "command: >\n  train\n  -n 9", 3),
        ("a.jl", "run(`train\n -n 9`)", 2),
        ("a.json", '{\n"n": 9}', 2),
    ],
)
def test_no_comment_is_put_where_it_would_change_the_file(name, text, line):
    assert silenced(name, text, line, "CPU003") is None
