"""The arithmetic and the labels that every finding about an overrun shows."""

from collections import Counter

from perflint.checks.cpu_demand import Moment, Share
from perflint.checks.knobs import Knob
from perflint.checks.labels import assumptions, group_labels, knob_labels, related
from perflint.checks.overlap import group_of
from perflint.checks.overrun import Overrun
from perflint.core.cost import MATERIAL_SHARE, Cost, Estimate, Unit
from perflint.core.events import LoopKind, Threaded
from perflint.core.finding import Evidence, Finding, Label, Severity
from perflint.core.job import Role
from perflint.core.pool_use import busy_time
from perflint.core.spans import Span
from perflint.core.units import format_count, plural


def overrun_finding(
    code: str,
    message: str,
    overrun: Overrun,
    leading: tuple[Label, ...] = (),
    may_idle: bool = False,
) -> Finding:
    """A finding without advice, which comes from the solver. The first label is the primary.

    With `may_idle`, a default pool must also be seen to work for a noticeable time.
    """
    scope, cause = overrun.scope, overrun.cause
    knobs = [knob for knob, _ in overrun.moment.knobs({})]
    labels = [*leading, *(knob_labels(cause) if cause else ())]
    for knob in knobs:
        if knob.amount > 1 or cause is None:
            labels += knob_labels(knob)
    if scope.replicas > 1:
        labels += group_labels(scope.process)
    labels += [*_siblings(overrun.moment), *scope.budget.labels()]
    budget = scope.budget.cpus * scope.replicas
    cost = _idle_cost(cause, may_idle) or _unsized_cost(overrun, budget)
    cost = cost or _shared_cost(overrun, budget)
    if cause is not None and cause.threaded is Threaded.POSSIBLY:
        message = message.replace(" compete for ", " may compete for ")
    return Finding(
        code=code,
        severity=cost.severity,
        message=message,
        primary=labels[0],
        related=related(labels[0].span, labels),
        evidence=Evidence(overrun.demand, budget, "threads"),
        demand=arithmetic(overrun),
        budget=scope.budget.describe(scope.replicas),
        advice="",
        assumptions=assumptions(scope.process, (knob.value for knob in knobs)),
        cost=cost,
        cause=_consumer(cause),
        rests_on_machine=scope.budget.limit is None,
    )


def crowding(threads: float, cpus: float) -> Cost:
    return Cost(Estimate.exactly(threads), cpus, Unit.THREADS)


def severity_of(threads: float, cpus: float) -> Severity:
    return crowding(threads, cpus).severity


def _idle_cost(cause: Knob | None, may_idle: bool) -> Cost | None:
    """The cost of a default pool that is busy for too small a part of the run to do harm."""
    if cause is None or cause.pool is None or cause.work is None or cause.setting:
        return None
    if not cause.process.body.work:  # a program that is not the project's, which we cannot time
        return None
    cost = busy_time(cause.process.body, cause.pool.runtime, cause.work.place)
    cost = cost if may_idle else cost._replace(least=0)
    if cost.severity > Severity.NOTE or not (may_idle or cost.beside):
        return None
    why = "only between the GPU's steps" if cost.beside else "only briefly"
    return cost._replace(text=f"the {cause.pool.runtime} threads were seen to work {why}")


def _unsized_cost(overrun: Overrun, cpus: float) -> Cost | None:
    """The cost of a default pool whose calls are not known to be large enough to start it."""
    cause = overrun.cause
    if cause is None or cause.pool is None or cause.threaded is Threaded.SURELY:
        return None
    serial = overrun.moment.threads({cause.key: 1}) * overrun.scope.replicas
    least, text = min(serial, cpus), f"the {cause.pool.runtime} threads start only for large arrays"
    if cause.threaded is Threaded.PROBABLY:
        likely, text = float(overrun.demand), f"{text}, which these are taken to be"
    else:
        likely, text = least, f"{text}, and nothing shows that these are"
    return Cost(Estimate(least, likely, overrun.demand), cpus, Unit.THREADS, text=text)


def _shared_cost(overrun: Overrun, cpus: float) -> Cost:
    """Workers that compute only while their parent waits lose little up to twice the CPUs."""
    cost, cause = crowding(overrun.demand, cpus), overrun.cause
    if _is_one_over(overrun, cpus):
        return cost._replace(beside=overrun.demand, text="one thread too many costs little")
    if overrun.demand <= 2 * cpus and _is_between_epochs(overrun):
        return cost._replace(beside=overrun.demand, text="they work only between the GPU's epochs")
    group = cause.process.group if cause and not cause.pool else None
    if group is None or not (group.environments or _is_a_queue(overrun)):
        return cost
    amount = cost.amount._replace(low=0) if group.environments else cost.amount
    text = "they take turns, at the price of switching between them"
    shared = Cost(amount, 2 * cpus - 1, Unit.THREADS, text=text)
    return shared if group.environments or shared.severity is Severity.NOTE else cost


def _is_one_over(overrun: Overrun, cpus: float) -> bool:
    """Whether a default pool fits, and one process beside it adds under a tenth."""
    cause = overrun.cause
    if cause is None or cause.pool is None or cause.setting or overrun.copies(cause) > 1:
        return False
    return cause.amount <= cpus and 0 < overrun.demand - cpus <= min(1, MATERIAL_SHARE * cpus)


def _is_between_epochs(overrun: Overrun) -> bool:
    """Whether single-threaded workers prepare each epoch of a GPU program on a whole machine."""
    cause = overrun.cause
    if cause is None or cause.process.role is not Role.WORKERS or overrun.budget.limit:
        return False
    if any(knob.pool for knob, _ in overrun.moment.knobs({})) or cause.process.children:
        return False
    group, parent = group_of(cause.process), cause.process.parent
    kinds = {loop.kind for loop in group.place.loops}
    return (
        kinds == {LoopKind.EPOCHS}
        and bool(parent and parent.body.on_gpu)
        and not group.environments
    )


def _is_a_queue(overrun: Overrun) -> bool:
    """Whether it is one pool of single-threaded workers, with the whole machine to itself."""
    counts = [held for held in overrun.moment.knobs({}) if held[0].amount > 1]
    if len(counts) != 1:
        return False
    knob, copies = counts[0]
    is_alone = copies == overrun.scope.replicas == 1
    is_whole = overrun.budget.cpus == overrun.budget.resources.hardware.logical_cpus
    loops = (place.loops[-1] for _, place in knob.process.body.loops)
    serves = knob.process.role is Role.WORKERS and any(x.kind is LoopKind.TASKS for x in loops)
    return serves and is_alone and is_whole and not overrun.budget.limit


def _consumer(cause: Knob | None) -> tuple[Span, ...]:
    """The line that a default pool works for, or that acts on a count from a launch line."""
    if cause is None:
        return ()
    if cause.work is not None and cause.setting is None:
        return (cause.work.span,)
    if not cause.name.startswith("-") and not (cause.pool and cause.name.isupper()):
        return ()
    user = cause.work.span if cause.work else group_of(cause.process).span
    sites = (cause.setting and cause.setting.site, user)
    return tuple(site for site in sites if site and site.path != cause.span.path)[:1]


def cpus_of(overrun: Overrun) -> str:
    return plural(overrun.budget.cpus * overrun.scope.replicas, "CPU")


def total_of(knob: Knob, overrun: Overrun) -> str:
    """All of a knob's threads or workers on the node: "64 loader workers"."""
    total = knob.amount * overrun.copies(knob)
    if knob.pool is not None:
        return plural(total, f"{knob.pool.runtime} thread")
    if knob.process.role is Role.LOADER:
        return plural(total, "loader worker")
    return knob.process.members(total)


def arithmetic(overrun: Overrun) -> str:
    """Such as "4 ranks x (1 trainer + 16 workers) = 68"."""
    scope, terms = overrun.scope, _terms(overrun.moment)
    if scope.replicas > 1:
        holder = overrun.moment.process.multiplier()
        terms = [f"{holder.members(scope.replicas)} x {_bracketed(terms)}"]
    text = " + ".join(terms) or "1 thread"
    is_sum = " + " in text or " x " in text
    return f"{text} = {format_count(overrun.demand)}" if is_sum else text


def _terms(moment: Moment) -> list[str]:
    terms = []
    if moment.pool is not None and moment.pool.pool is not None:
        terms.append(plural(moment.pool.amount, f"{moment.pool.pool.runtime} thread"))
    elif moment.floor and moment.shares:
        feeds = any(share.size.process.role is Role.LOADER for share in moment.shares)
        terms.append("1 trainer" if feeds else "1 parent")
    below = Counter(tuple(_share_terms(share)) for share in moment.shares if share.size.amount)
    for same, times in below.items():
        terms += [f"{times} x {_bracketed(list(same))}"] if times > 1 else same
    return terms


def _share_terms(share: Share) -> list[str]:
    count, inner = share.count({}), _terms(share.moment)
    members = share.size.process.members(count)
    if share.threads({}) < count * share.moment.threads({}):
        return [f"{members} held to {plural(share.threads({}), 'CPU')}"]
    if count == 1 and inner:
        return inner
    return [f"{members} x {_bracketed(inner)}" if inner else members]


def _bracketed(terms: list[str]) -> str:
    return terms[0] if len(terms) == 1 else f"({' + '.join(terms) or '1 thread'})"


def _siblings(moment: Moment) -> list[Label]:
    """Single commands that run beside others, and so have no count to mark."""
    labels = []
    for share in moment.shares:
        if len(moment.shares) > 1 and share.size.amount == 1:
            labels.append(Label(group_of(share.size.process).span, "runs at the same time"))
        labels += _siblings(share.moment)
    return labels
