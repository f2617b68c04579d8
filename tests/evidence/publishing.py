"""Writes figures into the rules' files and the manual, leaving all else in them alone."""

import re
import textwrap
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
MANUAL_PAGE = CHECKOUT / "docs" / "evidence.md"
_FIELD = re.compile(r"^evidence:.*\n(?:(?: .*)?\n)*", re.M)


def rule_file(code):
    (path,) = (CHECKOUT / "rules").glob(f"*/{code}-*.yaml")
    return path


def write_evidence(path, paragraphs):
    filled = (
        textwrap.fill(text, 98, break_long_words=False, break_on_hyphens=False)
        for text in paragraphs
    )
    field = "evidence: |\n" + textwrap.indent("\n\n".join(filled), "  ") + "\n"
    text = path.read_text("utf-8").rstrip("\n") + "\n"
    text, replaced = _FIELD.subn(lambda _: field, text)
    path.write_text(text if replaced else text + field, "utf-8")


def write_figures(section, figures):
    marked = re.compile(rf"(?<=<!-- {section} -->\n).*?(?=<!-- end -->)", re.S)
    page = MANUAL_PAGE.read_text("utf-8")
    MANUAL_PAGE.write_text(marked.sub(lambda _: f"\n{figures}\n\n", page), "utf-8")
