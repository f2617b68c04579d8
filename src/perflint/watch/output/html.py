"""The parts of a self-contained page. It has no script, and its policy forbids any."""

from collections.abc import Iterable, Sequence
from html import escape

from perflint.report.sanitise import plain

_STYLE = """
:root { color-scheme: light dark; --ink: #1c2330; --soft: #5b6575; --rule: #dde1e7;
  --page: #fff; --panel: #f5f6f8; --job: #2563c9; --second: #0f8a6a; --others: #9aa3b1;
  --error: #c62f2f; --warning: #a86500; --note: #0b7a99; }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ee; --soft: #9aa5b5; --rule: #333b48;
  --page: #14181f; --panel: #1d232d; --job: #6ea3ff; --second: #3cc9a2; --others: #6b7585;
  --error: #ff7b72; --warning: #e9b04a; --note: #56c2e0; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--page);
  max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; margin: 0 0 .4rem; } h2 { font-size: 1.1rem; margin: 2rem 0 .6rem; }
h3 { font-size: 1rem; margin: 0; } p { margin: .4rem 0; }
code, pre { font: 13px/1.45 ui-monospace, monospace; } code { overflow-wrap: anywhere; }
pre { margin: .5rem 0 0; white-space: pre; } pre, .scroll { overflow-x: auto; }
.soft, th, figcaption span { color: var(--soft); }
.card { background: var(--panel); border-left: 4px solid var(--tone, var(--job));
  border-radius: 4px; padding: .7rem 1rem; margin: .8rem 0; }
.card h3 b { color: var(--tone); } .card dl { margin-top: .5rem; }
.error { --tone: var(--error); } .warning { --tone: var(--warning); } .note { --tone: var(--note); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1rem; margin: .6rem 0 0; }
dt { color: var(--soft); } dd { margin: 0; overflow-wrap: anywhere; }
table { border-collapse: collapse; min-width: 50%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--rule);
  white-space: pre; } th { font-weight: 500; } .number { text-align: right; padding-left: .8rem; }
.charts { display: grid; gap: 1.5rem; margin-top: 1.5rem;
  grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); }
figure { margin: 0; } svg { width: 100%; height: auto; display: block; }
svg text { fill: var(--soft); font-size: 12px; } svg .grid { stroke: var(--rule); }
svg .line { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; }
svg .area { fill: var(--tone); opacity: .13; }
svg .budget { stroke: var(--error); stroke-dasharray: 5 4; } svg text.limit { fill: var(--error); }
.job { --tone: var(--job); } .second { --tone: var(--second); } .others { --tone: var(--others); }
figcaption span { margin-left: .8rem; font-size: 13px; white-space: nowrap; }
figcaption span::before { content: ""; display: inline-block; width: .9rem; height: 3px;
  margin-right: .3rem; vertical-align: middle; background: var(--tone); }
.bar { position: relative; min-width: 18rem; }
.bar i, .bar u { position: absolute; } .bar i { left: 0; top: 22%; height: 56%;
  background: var(--tone); border-radius: 0 3px 3px 0; opacity: .8; }
.bar u { top: 50%; width: 5px; height: 5px; margin: -3px; border-radius: 50%;
  background: var(--ink); }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Markup(str):
    """Text that is already safe to put in a page. Any other is escaped."""


def safe(content: str) -> Markup:
    if isinstance(content, Markup):
        return content
    return Markup(escape("\n".join(map(plain, content.split("\n")))))


def tag(name: str, *content: str, **attributes: object) -> Markup:
    """An attribute's "_" is written "-", and a last one is dropped: `class_`."""
    pairs = ((key.rstrip("_").replace("_", "-"), value) for key, value in attributes.items())
    spelt = "".join(f' {key}="{safe(str(value))}"' for key, value in pairs if value != "")
    return Markup(f"<{name}{spelt}>{''.join(map(safe, content))}</{name}>")


def page(title: str, *body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f"{tag('title', title)}"
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{_STYLE}</style></head>\n{tag('body', *body)}</html>\n"
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: range) -> Markup:
    """A cell that is a whole `td` stands as it is."""

    def cells(name: str, row: Sequence[str]) -> Markup:
        made = (
            cell
            if isinstance(cell, Markup) and cell.startswith("<td")
            else tag(name, cell, class_="number" * (column in numeric))
            for column, cell in enumerate(row)
        )
        return tag("tr", *made)

    whole = tag("table", cells("th", headings), *(cells("td", row) for row in rows))
    return tag("div", whole, class_="scroll")


def terms(pairs: Iterable[tuple[str, str]]) -> Markup:
    rows = ((tag("dt", term), tag("dd", *_with_code(text))) for term, text in pairs)
    return tag("dl", *(part for row in rows for part in row))


def _with_code(text: str) -> list[str]:
    return [tag("code", part) if n % 2 else part for n, part in enumerate(text.split("`"))]
