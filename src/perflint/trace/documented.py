"""The launch line that a project's own pages give for a script which nothing else starts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from perflint.core.command import Command
from perflint.core.job import Job, Role, walk
from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.core.values import Const, Origin, at_least
from perflint.project.files import Files
from perflint.project.manifests import text_of
from perflint.trace.ambient import ambient_environment
from perflint.trace.context import Tracing

MOST_PAGES = 12
_LINE = re.compile(
    r"^[ \t>$]*((?:\w+=\S+ +)*"
    r"(?:python[\d.]*|julia|torchrun|accelerate|deepspeed|mpirun|horovodrun) "
    r"(?:\\[ \t]*\n|[^\n`])*)$",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"<[^<>\n]+>|\[[^\[\]\n]*\]")


def pages(script: str, files: Files) -> Iterator[tuple[str, str]]:
    """The Markdown that names a script, beside it and at the project's top, each README first."""
    for folder in dict.fromkeys((os.path.dirname(script), files.root)):
        names = [name for name in files.list_dir(folder) if name.endswith(".md")]
        for name in sorted(names, key=lambda name: name.lower() != "readme.md")[:MOST_PAGES]:
            if files.mentions(path := os.path.join(folder, name), os.path.basename(script)):
                yield path, text_of(path, files)


def trace_documented(script: str, tracing: Tracing) -> None:
    """Adds a job for the first line that gives the script a launcher, a variable or an argument."""
    found = next(_lines(script, tracing.files), None)
    if found is None:
        return
    line, site = found
    page, resources = os.path.basename(site.path), Resources(tracing.hardware)
    job = Job(script, f"as in {page}", resources)
    job.assumptions.append(f"no launch script was found, so line {site.line} of {page} is assumed")
    env = ambient_environment(tracing.files)
    command = Command((), env, os.path.dirname(site.path), resources, site)
    launched = set(tracing.launched)
    tracing.languages.shell(Const(line, Origin(site)), command, tracing.begin(job), tracing)
    tracing.launched = launched  # a guess takes no other file's own job away
    tracing.files.skipped.pop(site.path, None)  # prose need not be valid shell
    groups = [group for _, body in walk(job.body) for group in body.groups]
    ranks = (at_least(group.count.value) for group in groups if group.role is Role.RANKS)
    is_for_a_larger_machine = max(ranks, default=0) > max(1, tracing.hardware.gpus)
    if is_for_a_larger_machine or script not in (group.program for group in groups):
        tracing.jobs.remove(job)


def _lines(script: str, files: Files) -> Iterator[tuple[str, Span]]:
    named = re.compile(rf" ((?:[\w.-]+/)*{re.escape(os.path.basename(script))})(?!\S)")
    for page, text in pages(script, files):
        for match in _LINE.finditer(text):
            line = _PLACEHOLDER.sub(_filled_in, re.sub(r"\\[ \t]*\n", " ", match[1]))
            spelt = None if {"-h", "--help"} & set(line.split()) else named.search(line)
            if spelt and script.endswith(os.sep + os.path.normpath(spelt[1])) and line.split()[2:]:
                # An empty span keeps fixes out of the page.
                number = text.count("\n", 0, match.start(1)) + 1
                yield line, Span(page, number, 1, number, 1)


def _filled_in(placeholder: re.Match[str]) -> str:
    """An option in brackets is left out, and any other placeholder is not known."""
    return "" if placeholder[0].startswith("[-") else "{{x}}"
