"""Writes the parts of the manual that come from rules/ or from running perflint: `make docs`.

A console block below a line such as `<!-- run in docs/examples -->` has its commands run there.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from conventions_page import conventions_page
from framework_page import frameworks_page
from library_tables import libraries_page, table
from stated_page import stated_page

from perflint.models.rules import all_rules
from perflint.report.rule_text import as_markdown

CHECKOUT = Path(__file__).resolve().parents[1]
RULE_PAGES = CHECKOUT / "docs" / "rules"
NOTICE = "<!-- Generated from rules/ by `make docs`. -->\n\n"
_SHOWN = re.compile(
    r"(<!-- run in (?P<folder>\S+) -->\n+```console\n)(?P<body>.*?)^```$", re.S | re.M
)
_AMBIENT = ("CI", "PERFLINT_HARDWARE", "PERFLINT_DEBUG", "FORCE_COLOR", "GITHUB_STEP_SUMMARY")


def generated_pages() -> dict[Path, str]:
    rules = all_rules().values()
    rows = [(f"[{r.code}]({r.code}.md)", r.name, r.severity, r.summary.strip()) for r in rules]
    index = "# Rules\n\n`perflint rule CODE` prints each of these pages offline.\n\n" + table(
        ("Code", "Name", "Highest severity", "Fault"), rows
    )
    pages = {RULE_PAGES / f"{rule.code}.md": as_markdown(rule) for rule in rules}
    pages |= {RULE_PAGES / "README.md": index, CHECKOUT / "docs/libraries.md": libraries_page()}
    pages[CHECKOUT / "docs/conventions.md"] = conventions_page()
    pages[CHECKOUT / "docs/frameworks.md"] = frameworks_page()
    pages[CHECKOUT / "docs/stated-counts.md"] = stated_page()
    return {path: NOTICE + text for path, text in pages.items()}


def written_pages() -> list[Path]:
    pages = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
    return [page for page in pages if not page.read_text("utf-8").startswith(NOTICE)]


def with_fresh_output(text: str) -> str:
    def refill(block: re.Match[str]) -> str:
        commands = re.findall(r"(?m)^\$ (perflint\b.*)", block["body"])
        shown = (f"$ {line}\n{_output(line, CHECKOUT / block['folder'])}" for line in commands)
        return block[1] + "\n".join(shown) + "```"

    return _SHOWN.sub(refill, text)


def _output(line: str, folder: Path) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _AMBIENT}
    with tempfile.TemporaryDirectory() as cache:
        run = subprocess.run(
            [sys.executable, "-P", "-m", *shlex.split(line)],
            cwd=folder,
            env=environment | {"PERFLINT_CACHE_DIR": cache, "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
    if run.returncode > 1 or "internal error" in run.stderr or "Traceback" in run.stderr:
        raise RuntimeError(f"`{line}` failed in {folder}:\n{run.stderr}")
    return run.stdout


def main() -> None:
    pages = generated_pages()
    RULE_PAGES.mkdir(exist_ok=True)
    for orphan in set(RULE_PAGES.glob("*.md")) - pages.keys():
        orphan.unlink()
    written = (page for page in written_pages() if page not in pages)
    pages |= {page: with_fresh_output(page.read_text("utf-8")) for page in written}
    for path, text in pages.items():
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8", newline="\n")
            print(f"wrote {path.relative_to(CHECKOUT)}")


if __name__ == "__main__":
    main()
