"""A whole tuning: a first run, the trials, and what may be concluded from them."""

from __future__ import annotations

import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from perflint.core.errors import PerflintError
from perflint.core.hardware import Hardware
from perflint.core.job import Job
from perflint.tune import guard as guards
from perflint.tune import pace, validity
from perflint.tune.guard import Guard
from perflint.tune.knobs import Knob, Layout, describe, find_knobs, own_knobs
from perflint.tune.layouts import Space
from perflint.tune.pace import Measure
from perflint.tune.search import Search
from perflint.tune.settings import Writer
from perflint.tune.trial import Attempt, Runner, words_for
from perflint.watch import prediction
from perflint.watch.diagnosis.case import duration

MOST_LAYOUTS = 6  # of counts and switches, in the first round
SHORTEST_WINDOW, LONGEST_WINDOW, WINDOW_SHARE = 1.5, 60.0, 1 / 50  # of the budget, for one trial
FIRST_RUN_SHARE = 0.5
MOST_FIRST_RUNS = 3
PATIENCE = 3  # times the first run, after which a trial is cut off


class Failed(PerflintError):
    """The command as it stands fails."""

    def __init__(self, message: str, output: str) -> None:
        super().__init__(message)
        self.output = output


@dataclass
class Trial:
    layout: Layout
    stage: str  # "first", "screening" or "confirming"
    seconds: float
    others: float  # the job's CPUs that other work used
    rate: float | None = None
    problem: str = ""  # why it does not count, or counts only as a bound
    output: str = ""  # of a failure


@dataclass
class Tuner:
    template: Sequence[str]
    varied: Mapping[str, Sequence[str]]
    budget: float
    pattern: re.Pattern[str] | None
    lower_is_better: bool
    guard: Guard
    scratch: str
    hardware: Hardware
    config: str | None
    show: Callable[[str, float], None]  # what is under way, and the seconds left

    trials: list[Trial] = field(default_factory=list)
    knobs: list[Knob] = field(default_factory=list)
    measure: Measure = field(default_factory=lambda: Measure(pace.WALL))
    search: Search[Layout] | None = None
    writer: Writer | None = None
    cpus: float = 1
    interrupted: bool = False

    def __post_init__(self) -> None:
        self._began = time.monotonic()
        self.own = own_knobs(self.varied)
        self._doing = ""
        self._runner = Runner(self.guard, self.hardware, lambda: self.show(self._doing, self._left))
        self._window = min(max(self.budget * WINDOW_SHARE, SHORTEST_WINDOW), LONGEST_WINDOW)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def _left(self) -> float:
        return self.budget - self.seconds

    def run(self) -> None:
        """Raises PerflintError if the command cannot be tuned."""
        self._began = time.monotonic()
        try:
            self._first = first = self._first_run()
            self.measure, self.cpus = self._measure_for(first), first.run.cpus
            self._space = self._find_space(first)
            self.search = Search(self, ())
            if candidates := self._space.first(MOST_LAYOUTS):
                self.search.run(candidates)
        except KeyboardInterrupt:
            self.interrupted = True
        except _OutOfTime:
            pass  # the trial under way is dropped, and the others stand
        failure = next((t for t in self.trials if not t.layout and t.output), None)
        if failure is not None:
            raise Failed(
                f"the command as it stands {failure.problem} in a later trial", failure.output
            )

    # What the search asks of its bench.

    def rate(self, layout: Layout, stage: str) -> float | None:
        self._doing = f"trial {len(self.trials) + 1}, {stage}: {describe(layout, self.knobs)}"
        patience = PATIENCE * self._first.seconds + 2
        attempt = self._attempt(layout, min(patience, self._left - 0.5), self._is_enough)
        if attempt.is_cut and attempt.seconds < patience:
            raise _OutOfTime
        trial = Trial(layout, stage, attempt.seconds, attempt.run.mean("others"))
        if attempt.status:
            trial.problem, trial.output = (
                f"failed with exit status {attempt.status}",
                attempt.output,
            )
        elif not (problem := validity.objection(layout, attempt, self._first)):
            trial.rate = self._rate_of(attempt)
            if trial.rate is None or attempt.is_cut:
                trial.problem = (
                    f"was cut off after {duration(attempt.seconds)}"
                    if attempt.is_cut
                    else "did no measurable work"
                )
        else:
            trial.problem = problem
        self.trials.append(trial)
        return trial.rate

    def trials_left(self) -> float:
        recent = [trial.seconds for trial in self.trials[-5:]]
        return self._left / (1.05 * statistics.median_low(recent) + 0.2)

    def neighbours(self, layout: Layout) -> Iterable[Layout]:
        return self._space.neighbours(layout)

    def size(self, layout: Layout) -> tuple[float, int]:
        return self._space.size(layout)

    def _attempt(
        self,
        layout: Layout,
        limit: float,
        is_enough: Callable[[Attempt], bool],
        first: bool = False,
    ) -> Attempt:
        folder = tempfile.mkdtemp(prefix="", dir=self.scratch)
        try:
            command = words_for(self.template, self.own, layout)
            attempt = self._runner.run(command, layout, folder, limit, is_enough, timed=not first)
            if first and not attempt.status:
                attempt.found_outputs = self.guard.hide_outputs(folder)
            return attempt
        finally:
            guards.remove(folder)

    def _first_run(self) -> Attempt:
        """It also warms the caches, so it is never compared with another."""
        self._doing = "a first run, to find the counts"
        for _ in range(MOST_FIRST_RUNS):
            limit = self._left * FIRST_RUN_SHARE
            attempt = self._attempt((), limit, self._has_shown_enough, first=True)
            self.trials.append(Trial((), "first", attempt.seconds, attempt.run.mean("others")))
            if attempt.status:
                cause = validity.why_it_failed(attempt, self.guard)
                raise Failed(
                    f"the command failed with exit status {attempt.status}{cause}", attempt.output
                )
            if not validity.hides_resumed(attempt, self.guard) and not attempt.found_outputs:
                break
        if attempt.noted("resumed"):
            raise PerflintError(
                "the job keeps resuming from earlier files; allow that with --readable"
            )
        return attempt

    def _has_shown_enough(self, attempt: Attempt) -> bool:
        if self.pattern is not None:
            return self._has_readings(attempt, Measure(pace.OWN, pattern=self.pattern))
        unit = pace.choose_unit(attempt.marks, by_samples=False)
        progress = pace.Progress(attempt.marks, unit) if unit else None
        if progress is None or progress.total < pace.FEWEST_STEPS * progress.processes:
            return False
        # The first step may take far longer than the rest.
        return progress.ended - progress.time_of(2 * progress.processes) >= self._window

    def _has_readings(self, attempt: Attempt, measure: Measure) -> bool:
        readings = len(measure.readings(attempt.read_output()))
        if readings and attempt.first_reading is None:
            attempt.first_reading = attempt.seconds
        spent = attempt.seconds - (attempt.first_reading or attempt.seconds)
        return readings >= pace.FEWEST_READINGS and spent >= self._window

    def _is_enough(self, attempt: Attempt) -> bool:
        if self.measure.unit == pace.OWN:
            return self._has_readings(attempt, self.measure)
        return self.measure.unit != pace.WALL and self.measure.is_enough(
            attempt.marks, attempt.seconds
        )

    def _rate_of(self, attempt: Attempt) -> float | None:
        if self.measure.unit == pace.OWN:
            return self.measure.own_rate(attempt.output)
        if self.measure.unit == pace.WALL:
            return None if attempt.is_cut else 1 / attempt.seconds
        return self.measure.rate(attempt.marks)

    def _measure_for(self, first: Attempt) -> Measure:
        if self.pattern is not None:
            measure = Measure(pace.OWN, pattern=self.pattern, lower_is_better=self.lower_is_better)
            if not measure.readings(first.output):
                raise Failed("--metric matched no number in the command's output", first.output)
            return measure
        if unit := pace.choose_unit(first.marks, by_samples=bool(self.own)):
            progress = pace.Progress(first.marks, unit)
            return Measure(
                unit, progress.total, progress.ended - progress.time_of(progress.total / 10)
            )
        if first.status is None:
            raise PerflintError(
                f"in {duration(first.seconds)} the command neither ended nor took "
                f"{pace.FEWEST_STEPS} steps; raise --budget, shorten the job, or give --metric"
            )
        return Measure(pace.WALL)

    def _find_space(self, first: Attempt) -> Space:
        command, job = words_for(self.template, self.own, ()), self._traced()
        first.run.prediction = prediction.predict([job] if job else [])
        self.writer = writer = Writer(first.run, command)
        routed = (
            writer.routed(knob, self.template) for knob in find_knobs(first.run, job, command)
        )
        self.knobs = [*self.own, *filter(None, routed)]
        return Space(self.knobs, first.run)

    def _traced(self) -> Job | None:
        jobs = prediction.trace(words_for(self.template, self.own, ()), self.hardware, self.config)
        return next(iter(jobs), None)


class _OutOfTime(Exception):
    pass
