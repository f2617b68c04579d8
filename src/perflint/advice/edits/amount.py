"""The ways to write a count: as a number, or as a share of the CPUs that a program finds."""

import re
from itertools import count
from typing import NamedTuple

from perflint.advice.edits.source import Language, Source
from perflint.advice.solver import Change, Solution
from perflint.checks.budget import CpuBudget
from perflint.checks.knobs import CPU_COUNTS
from perflint.checks.overlap import group_of
from perflint.checks.process import Process
from perflint.core.job import Role
from perflint.core.values import Basis, Trait


class Share(NamedTuple):
    """CPUs // divisor - spare, at least one, and never more than the count that it replaces."""

    divisor: int
    spare: int
    budget: CpuBudget
    most: int | None = None  # None where that count followed the CPUs too


class Amount(NamedTuple):
    number: int
    trusted: bool  # the number does not rest on the machine that happens to run the check
    share: Share | None = None


class Spelling(NamedTuple):
    text: str
    trusted: bool
    imports: str = ""
    above: tuple[str, ...] = ()  # lines that go before it: the reason, and any variable


def amount_of(change: Change, solution: Solution) -> Amount:
    knob, budget, value = change.knob, change.budget, change.value
    declared = knob.process.resources.hardware.source != "probe"
    if declared or budget is None:
        return Amount(value, declared)
    # Were both the workers and their threads to follow the CPUs, demand would grow as the square.
    lineage = knob.process.lineage()[1:]
    shrunk = {other.knob.process for other in solution.changes.values() if not other.knob.pool}
    if knob.pool and any(above in shrunk or _fixes_the_width(above, value) for above in lineage):
        return Amount(value, trusted=True)
    # No expression in the standard libraries sees a quota.
    share = None if budget.is_quota else _share(change, budget)
    return Amount(value, budget.limit is not None, share)


def spellings(amount: Amount, source: Source) -> list[Spelling]:
    """Best first."""
    number, share = Spelling(str(amount.number), amount.trusted), amount.share
    if share is None or source.language in (Language.DATA, Language.DOCKERFILE):
        return [number]
    if source.language is Language.PYTHON:
        return [_python(share), number]
    if share.budget.limit is not None:
        return [number]  # the job's own allocation is the same on every machine
    if source.language is Language.SHELL:
        return [_shell(share, source), number]
    if re.search(r"(?<![\w.])(?:min|max|Sys)\b(?![.(])|function (?:min|max)\b", source.text):
        return [number]  # it has a variable or a function of that name
    text = _bounded("Sys.CPU_THREADS", "÷", share)
    return [Spelling(text, True, above=_reason(share)), number]


def _fixes_the_width(process: Process, threads: int) -> bool:
    """Where the number of workers follows the CPUs, each one's threads must not."""
    origin = group_of(process).count.value.origin
    if process.role is Role.LOADER or origin.traits & CPU_COUNTS:
        return True
    unchosen = origin.basis in (Basis.DEFAULT, Basis.PROBED) and Trait.GPUS not in origin.traits
    return unchosen and threads == 1 and process.count > 1


def _share(change: Change, budget: CpuBudget) -> Share | None:
    knob, value, divisor = change.knob, change.value, change.copies
    if value < 1:
        return None
    if knob.pool is not None:
        # Compute threads get a core each, and stay on one NUMA node.
        per_core = max(1, int(budget.cpus // budget.cores))
        wider = max(divisor, budget.numa_nodes) * per_core
        divisor = wider if budget.target // wider >= value else divisor
    elif (each := budget.target // divisor // value) > 1:  # a member keeps several CPUs busy
        divisor *= each if knob.process.role is not Role.LOADER else 1
    is_constant = knob.setting is not None and not knob.value.origin.traits & CPU_COUNTS
    most = knob.amount if is_constant and knob.value.origin.basis is Basis.EXPLICIT else None
    return Share(divisor, max(0, budget.target // divisor - value), budget, most)


def _reason(share: Share) -> tuple[str, ...]:
    part = f"1/{share.divisor} of the CPUs" if share.divisor > 1 else "the CPUs"
    less = f", less {share.spare} for other work" if share.spare else ""
    return (f"# No more than {part} that the job may use{less}.",)


def _divided(cpus: str, operator: str, share: Share) -> str:
    text = f"{cpus} {operator} {share.divisor}" if share.divisor > 1 else cpus
    return f"{text} - {share.spare}" if share.spare else text


def _bounded(cpus: str, operator: str, share: Share) -> str:
    text = _divided(cpus, operator, share)
    text = text if text == cpus else f"max(1, {text})"
    return f"min({share.most}, {text})" if share.most else text


def _python(share: Share) -> Spelling:
    on_linux = share.budget.resources.hardware.os == "linux"
    cpus = "len(os.sched_getaffinity(0))" if on_linux else "(os.cpu_count() or 1)"
    return Spelling(_bounded(cpus, "//", share), True, "import os", _reason(share))


def _shell(share: Share, source: Source) -> Spelling:
    # nproc answers with OMP_NUM_THREADS if any file or caller has set that, and macOS lacks it.
    on_linux = share.budget.resources.hardware.os == "linux"
    cpus = "$(OMP_NUM_THREADS='' nproc)" if on_linux else "$(getconf _NPROCESSORS_ONLN)"
    names = (f"cpu_share{number if number > 1 else ''}" for number in count(1))
    name = next(name for name in names if name not in source.text)
    quotient = _divided(cpus, "/", share)
    text = f"{name} > {share.most} ? {share.most} : {name}" if share.most else name
    text = text if quotient == cpus else f"{name} < 1 ? 1 : {text}"
    assignment = f"{name}={cpus}" if quotient == cpus else f"{name}=$(({quotient}))"
    return Spelling(f"$(({text}))", True, above=(*_reason(share), assignment))
