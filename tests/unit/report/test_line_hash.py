"""The expected hashes are those that GitHub's upload action gives for the same texts."""

import pytest

from perflint.core.spans import Span
from perflint.report.line_hash import line_hash
from perflint.report.sources import Sources

REPEATED = "Lorem ipsum dolor sit amet.\n" * 10


def hashed(text, line):
    return line_hash(Span("/a.py", line, 1, line, 2), Sources(lambda path: text))


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        (" a\nb\n  \t\tc\n d", 1, "271789c17abda88f:1"),
        (" a\nb\n  \t\tc\n d", 3, "180aee12dab6264:1"),
        (REPEATED, 4, "a7f2ff13bc495cf2:4"),
        (REPEATED, 7, "a7f2ff1481e87703:1"),
    ],
)
def test_it_equals_the_upload_actions(text, line, expected):
    assert hashed(text, line) == expected


def test_a_secret_is_never_hashed():
    text = "n = 1\npassword = 'x7Qp2'\nm = 2\n"
    assert [hashed(text, line) is None for line in (1, 2, 3)] == [True, True, False]
