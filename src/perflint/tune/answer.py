"""What a tuning found, in the terms that every format shows."""

from __future__ import annotations

import re
import shlex
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from perflint.advice.edits.applying import Conflict
from perflint.advice.writing import Change, edited
from perflint.core.errors import Unreadable
from perflint.core.units import format_count, plural
from perflint.report.redact import redact
from perflint.tune import pace
from perflint.tune.knobs import Layout, describe
from perflint.tune.search import FEWEST_PAIRS, LEAST_GAIN, Gain
from perflint.tune.settings import Written
from perflint.tune.trial import variables_for, words_for
from perflint.tune.tuner import Trial, Tuner
from perflint.watch.diagnosis.case import BUSY_NEIGHBOURS, about, duration
from perflint.watch.observing.session import masked

_PLACEHOLDER = re.compile(r"(?:[\w.-]+=)?\{[\w-]+\}")
MOST_OUTPUT_LINES = 15
NO_TIE = 1.2  # a likely gain of this much is not called a tie, though it is not shown either


class Row(NamedTuple):
    layout: Layout
    name: str
    rates: list[float]
    problem: str

    @property
    def rate(self) -> float | None:
        return statistics.geometric_mean(self.rates) if self.rates else None


@dataclass
class Answer:
    tuner: Tuner
    rows: list[Row]  # fastest first
    verdict: str
    gain: Gain | None  # of the challenger, whether or not it was shown to be faster
    best: Layout | None
    smallest: Layout | None  # on a tie
    settings: list[Written]  # of the best
    changes: list[Change]
    command: str  # to paste; empty if the command stays as it is
    notes: list[str]

    @property
    def closing_line(self) -> str:
        tuner = self.tuner
        outcome = (
            f"{times(self.gain.speedup)} as fast" if self.best and self.gain else "no gain shown"
        )
        return f"Ran {plural(len(tuner.trials), 'trial')} in {duration(tuner.seconds)}: {outcome}."

    def figure(self, rate: float) -> str:
        """As the user thinks of the measure."""
        measure = self.tuner.measure
        if measure.unit == pace.WALL:
            return f"{1 / rate:.2f} s"
        value = 1 / rate if measure.lower_is_better else rate
        return format_count(round(value)) if value >= 1000 else f"{value:#.3g}".rstrip(".")


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def shown_template(template: Sequence[str]) -> str:
    """Masked, apart from the words that are only a placeholder."""
    pairs = zip(template, masked(template), strict=False)
    return " ".join(word if _PLACEHOLDER.fullmatch(word) else shown for word, shown in pairs)


def last_lines(output: str) -> list[str]:
    """The end of a job's output, masked."""
    lines = [line.rpartition("\r")[2][:300] for line in output.rstrip().split("\n")]
    last = [line for line in lines[-MOST_OUTPUT_LINES:] if line]
    named = [path for line in last for path in re.findall(r'File "([^"]+)"', line)]
    return [redact(line, about=named) for line in last]


def answer_of(tuner: Tuner) -> Answer:
    search, rows = tuner.search, _rows(tuner)
    gain, challenger = (search.gain, search.challenger) if search else (None, None)
    best = challenger if gain and gain.is_shown else None
    smallest = None
    if gain and best is None and gain.pairs >= FEWEST_PAIRS and challenger is not None:
        is_level = gain.speedup * LEAST_GAIN >= 1 and tuner.size(challenger)[0] < tuner.size(())[0]
        smallest = None if gain.speedup >= NO_TIE else challenger if is_level else ()
    writer = tuner.writer
    settings = [writer.written(knob, value) for knob, value in best or () if writer]
    try:
        changes = edited(edit for setting in settings for edit in setting.edits)
    except (Conflict, Unreadable):
        changes, settings = (
            [],
            [s._replace(edits=(), withheld="its edits conflict") for s in settings],
        )
    verdict = _verdict(tuner, gain, challenger, smallest)
    command, notes = _command(tuner, best or ()), list(_notes(tuner, best, settings))
    return Answer(tuner, rows, verdict, gain, best, smallest, settings, changes, command, notes)


def _rows(tuner: Tuner) -> list[Row]:
    by_layout: dict[Layout, list[Trial]] = {}
    for trial in tuner.trials:
        if trial.stage != "first":
            by_layout.setdefault(trial.layout, []).append(trial)
    rows = []
    for layout, trials in by_layout.items():
        problem = next((trial.problem for trial in trials if trial.rate is None), "")
        rates = [] if problem else [trial.rate for trial in trials if trial.rate]
        rows.append(Row(layout, named(tuner, layout), rates, problem))
    return sorted(rows, key=lambda row: -(row.rate or 0))


def named(tuner: Tuner, layout: Layout) -> str:
    return describe(tuple((k, shown_value(v)) for k, v in layout), tuner.knobs)


def shown_value(value: int | str) -> int | str:
    if isinstance(value, int) or (value.isdecimal() and len(value) < 6):
        return int(value)
    return redact(value)


def _verdict(
    tuner: Tuner, gain: Gain | None, challenger: Layout | None, smallest: Layout | None
) -> str:
    if gain is None or challenger is None or gain.pairs < FEWEST_PAIRS:
        if tuner.interrupted:
            return "Interrupted before any layout was confirmed; single trials prove nothing."
        if not tuner.knobs:
            return "The job has no count that can be varied; --vary adds a knob of your own."
        if (
            all(trial.rate is None for trial in tuner.trials if trial.layout)
            and tuner.trials_left() >= 2
        ):
            return "No other layout both fits and works, so the command stays as it is."
        needed = duration(20 * statistics.mean(trial.seconds for trial in tuner.trials))
        return f"The budget ran out before any layout was confirmed; allow about {needed}."
    name = named(tuner, challenger)
    interval = f"95% interval {gain.low:.2f} to {gain.high:.2f}, from {gain.pairs} fresh pairs"
    measured = f"{name} is {times(gain.speedup)} as fast as the command as it stands ({interval})"
    if gain.is_shown:
        return f"{measured}."
    if gain.high < 1:
        return f"The command as it stands is fastest. {measured}."
    if smallest is None:
        return f"No gain was shown, as the trials differ too much. {measured}. Raise --budget."
    least = named(tuner, smallest) if smallest else "the command as it stands"
    tie = f"A tie: no gain of 5% was shown. {measured}."
    return f"{tie} The smallest layout that is as fast is {least}."


def _command(tuner: Tuner, layout: Layout) -> str:
    in_command = tuple((k, v) for k, v in layout if not k.lines or k.word)
    # A variable that the job's own files set is changed there.
    variables = variables_for(
        tuple((k, v) for k, v in in_command if not (k.setting and k.setting.value.origin.span))
    )
    words = words_for(tuner.template, tuner.own, in_command)
    if not variables and words == words_for(tuner.template, tuner.own, ()):
        return ""
    shown = (word if "***" in word else shlex.quote(word) for word in masked(words))
    return " ".join([*(f"{name}={value}" for name, value in variables.items()), *shown])


def _notes(tuner: Tuner, best: Layout | None, settings: Sequence[Written]) -> Iterator[str]:
    others = statistics.mean([trial.others for trial in tuner.trials] or [0])
    if others >= BUSY_NEIGHBOURS * tuner.cpus:
        yield (
            f"other work held {about(others)} of the {plural(tuner.cpus, 'CPU')}, which favours "
            "small layouts; the answer may differ on a quiet machine"
        )
    if any(knob.is_count for knob, _ in best or ()):
        yield "other counts of threads or workers can change rounding and random streams"
    if tuner.own and tuner.measure.unit != "samples":
        yield f"{tuner.measure.name} compares the values of --vary only if each does the same work"
    for setting in settings:
        if setting.withheld and setting.place:
            yield f"set {setting.knob.name} by hand: {redact(setting.withheld)}"
