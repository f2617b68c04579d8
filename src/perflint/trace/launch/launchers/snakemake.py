"""Snakemake on one machine, which runs as many of a rule's jobs as their `threads` allow."""

from __future__ import annotations

import math
import os
import re
from dataclasses import replace
from typing import NamedTuple

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.values import Const, Origin, Trait, Unknown, Value, at_least, derived
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.source import Source
from perflint.trace.launch.commands.words import Flags, Text, Word, word
from perflint.trace.launch.launchers.generic import group_of

_FILES = ("Snakefile", "snakefile", "workflow/Snakefile", "workflow/snakefile")
# With these, jobs run elsewhere, or more than the cores decides how many run at once.
_NOT_FOLLOWED = (
    *("--profile", "--workflow-profile", "--executor", "-e", "--cluster", "--slurm"),
    *("--resources", "--res", "--set-threads", "--max-threads"),
)
_LIMITS = ("OMP_NUM", "GOTO_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM")
_RULE = re.compile(r"^rule (\w+):.*\n((?:[ \t#].*\n?|\r?\n)*)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^([ \t]+)(\w+):(.*\n?(?:\1[ \t].*\n?|[ \t\r]*\n)*)", re.MULTILINE)
_STRING = re.compile(r'"""(.*?)"""|\'\'\'(.*?)\'\'\'|"([^"\n]*)"|\'([^\'\n]*)\'', re.DOTALL)
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_EXPAND = re.compile(r"""expand\(\s*["']([^"'\n]*)["']((?:[^()]|\([^()]*\))*)\)""")
_LIST = r"(\[[^\[\]()]*\]|range\(\d+\))"
_OWN: Value = Unknown("each job has its own", Origin(traits=Trait.RANK))


class _Rule(NamedTuple):
    name: str
    parts: dict[str, tuple[int, int]]  # where each directive's text is


def run_snakemake(options: Options, call: Call, process: Process) -> None:
    if options.has("-n", "--dry-run", "--dryrun", "--dag", "--rulegraph", "--lint", "--unlock"):
        return
    files, named = process.tracing.files, options.word("-s", "--snakefile")
    usual = (os.path.join(call.cwd, name) for name in _FILES)
    found = find_file(named, call, files) if named else None
    path = found.path if found else "" if named else next(filter(files.is_file, usual), "")
    source = files.parse(path, Source) if path else None
    cores = counts.first_present(options.model.count, options, call)
    if source is None or cores is None or options.has(*_NOT_FOLLOWED) or not at_least(cores.value):
        process.gap(call.span, "how Snakemake runs this workflow is not known")
        return
    # Given both, `--jobs` limits the number of jobs and `--cores` their threads.
    most = counts.flag_count(options, "-j", "--jobs") if options.has("-c", "--cores") else None
    for match in _RULE.finditer(source.text):
        parts = {d[2]: d.span(3) for d in _DIRECTIVE.finditer(source.text, *match.span(2))}
        rule = _Rule(match[1], parts)
        threads = _threads(rule, source, cores.value)
        if not (command := _command(rule, source, threads)):
            continue
        slots = calculate("//", cores.value, threads, derived(cores.site, cores.value, threads))
        for limit in (_jobs(rule, source, options), most and most.value):
            slots = slots if limit is None else calculate("min", slots, limit, slots.origin)
        site = source.span(*match.span(1))
        limits = (counts.provided(f"{n}_THREADS", threads, "set by Snakemake") for n in _LIMITS)
        job = replace(call, span=site).setting(*limits).running(command)
        with process.members(group_of(Setting(cores.name, slots, site), options, job)) as member:
            member.run(job)


def _text(rule: _Rule, directive: str, source: Source) -> str:
    return source.text[slice(*rule.parts.get(directive, (0, 0)))]


def _threads(rule: _Rule, source: Source, cores: Value) -> Value:
    if "threads" not in rule.parts:
        return counts.ONE
    spelt = _text(rule, "threads", source).partition("#")[0].strip()
    if spelt == "workflow.cores":
        return cores
    if spelt.isidentifier():
        written = re.search(rf"^{spelt}\s*=\s*([1-9]\d{{0,5}})\s*(#|$)", source.text, re.MULTILINE)
    elif spelt.isdigit():
        written = re.compile(r"\s*([1-9]\d{0,5})").match(source.text, *rule.parts["threads"])
    else:
        written = None
    if written is None:
        return Unknown("the rule's threads are computed")
    asked = Const(int(written[1]), Origin(source.span(*written.span(1)), "threads", editable=True))
    return calculate("min", asked, cores, asked.origin)


def _jobs(rule: _Rule, source: Source, options: Options) -> Value | None:
    """How many jobs the workflow asks of a rule. None for a list of unknown length."""
    output = _text(rule, "output", source)
    patterns = [string[string.lastindex or 0] for string in _STRING.finditer(output)]
    wildcards = {name.partition(",")[0] for p in patterns for name in _FIELD.findall(p)} - {""}
    # A target on the command line may need only one of them.
    if not wildcards or "expand(" in output or any(each.text != "all" for each in options.rest):
        return counts.ONE
    sizes: dict[str, float] = {}
    for expansion in _EXPAND.finditer(source.text):
        for name, values in re.findall(rf"(\w+)\s*=\s*({_LIST[1:-1]}|[\w.]+)", expansion[2]):
            if name in wildcards:
                sizes[name] = max(sizes.get(name, 0), _length(values, source))
    total = math.prod(sizes.values())
    return None if total == math.inf else Const(max(1, int(total)))


def _length(values: str, source: Source) -> float:
    if values.isidentifier():
        assigned = re.search(rf"^{values}\s*=\s*{_LIST}\s*(#|$)", source.text, re.MULTILINE)
        values = assigned[1] if assigned else ""
    if values.startswith("range("):
        return int(values[6:-1][:9])
    if not values.startswith("[") or " for " in values:
        return math.inf
    return sum(bool(item.strip()) for item in values[1:-1].split(","))


def _command(rule: _Rule, source: Source, threads: Value) -> list[Word]:
    directive = next((name for name in ("shell", "script") if name in rule.parts), "")
    if not directive:
        return []
    strings = list(_STRING.finditer(source.text, *rule.parts[directive]))
    pieces: list[Value] = []
    for string in strings:
        at, end = string.span(string.lastindex or 0)
        for found in _FIELD.finditer(source.text, at, end):
            pieces += (*source.pieces(at, found.start()), *_filled(found, threads))
            at = found.end()
        pieces += source.pieces(at, end)
    if not strings:
        return []
    line = Word(tuple(pieces), source.span(strings[0].start(), strings[-1].end()))
    if directive == "shell":
        return [word("sh"), word("-c"), line]
    return [word("python"), line] if line.suffix.endswith(".py") else []


def _filled(field: re.Match[str], threads: Value) -> Text:
    if field[1] is None:
        return (Const(field[0][0]),)
    if field[1] == "threads":
        return (counts.mirrored("threads", threads).value,)
    if re.match(r"input|output|wildcards|log", field[1]):
        return (_OWN,)
    return (Flags(f"Snakemake fills in {field[0]}"),)
