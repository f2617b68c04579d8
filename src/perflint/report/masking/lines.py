"""What to hide on one line of a file."""

from perflint.report.masking.code import hidden_in_code
from perflint.report.masking.literals import Literals
from perflint.report.masking.public import Public
from perflint.report.masking.ranges import Range, Syntax, merged
from perflint.report.masking.suspects import MOST_EXAMINED, suspects


def hidden_on_line(text: str, line: Range, syntax: Syntax, public: Public) -> list[Range]:
    """The ranges count from the line's start. Earlier lines say what the line continues."""
    start, end = line[0], min(line[1], line[0] + MOST_EXAMINED)
    above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : max(start - 1, 0)]
    if syntax in ("python", "julia"):
        found = hidden_in_code(text, syntax, public, (start, end))
    else:
        literals = Literals(text, public)
        scan = literals.entries if syntax == "data" else literals.command
        found = scan(start, end, _word_before(above, syntax))
    own = [(first - start, last - start) for first, last in found]
    row = text[line[0] : line[1]]
    likely = suspects_on_line(row, above, syntax)
    return merged([*own, *(found for found in likely if row[found[0] : found[1]] != "\\")])


def suspects_on_line(line: str, above: str, syntax: Syntax) -> list[Range]:
    """A flag's value may follow it on the next line."""
    lead = " ".join(above.split()[-2:])[-80:] + "\n" if above.endswith("\\") else ""
    found = suspects(lead + line[: MOST_EXAMINED + 1], syntax)
    ranges = [(max(start - len(lead), 0), end - len(lead)) for start, end in found]
    return merged([*ranges, (MOST_EXAMINED, len(line))])


def _word_before(above: str, syntax: Syntax) -> str:
    """A flag at the end of a line may take its value from the next, as in a list of arguments."""
    word = "".join(above.removesuffix("\\").split()[-1:]).strip("\"',")
    continues = above.endswith("\\") and syntax == "shell"
    return word if continues or word.startswith("--") else ""
