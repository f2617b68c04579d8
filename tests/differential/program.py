"""A program to run before and after fixing."""

from typing import Literal, NamedTuple


class Program(NamedTuple):
    """`fixed_by` names the least bold run that edits it; "nothing" that neither may.

    `setting` matches what the fix is meant to change, in the output. `naive` is the edit, as a
    file, an old and a new text, that a fixer without preconditions would make and that does harm.
    """

    name: str
    fixed_by: Literal["safe", "unsafe", "nothing"]
    files: dict[str, str]
    run: str = "bash run.sh"
    setting: str = r"\w+_NUM_THREADS=\w*"
    naive: tuple[str, str, str] | None = None
    probed: bool = False  # no machine is declared, so counts are written as expressions
