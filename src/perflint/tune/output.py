"""A tuning's answer as text, as JSON and as a page."""

from collections.abc import Iterator
from typing import Any

from perflint.core.own_files import shown_path
from perflint.hardware.profiles import to_report
from perflint.report.json_report import SCHEMA
from perflint.report.patch import shown_patch
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.style import Style
from perflint.report.view import to_json
from perflint.tune.answer import Answer, Row, last_lines, named, shown_template, shown_value, times
from perflint.tune.knobs import Layout
from perflint.tune.settings import Written
from perflint.watch.output import facts, html
from perflint.watch.output.html import Markup, tag
from perflint.watch.output.text import table

BAR_WIDTH = 24


def as_text(answer: Answer, style: Style) -> str:
    lines = []
    if answer.rows:
        top = answer.rows[0].rate or 1
        rows = [
            (*_cells(answer, row), row.problem or "#" * _width(row, top)) for row in answer.rows
        ]
        lines += [*table([(*_headings(answer), ""), *rows], range(1, 4), style), ""]
    lines += [style.paint(plain(answer.verdict), "bold"), ""]
    lines += [
        f"  {style.paint('set', 'green')}      {plain(_sentence(s))}" for s in answer.settings
    ]
    lines += [f"  {style.paint('note', 'cyan')}     {plain(note)}" for note in answer.notes]
    for title, block in _blocks(answer):
        lines += ["", f"{plain(title)}:", *(f"    {plain(line)}" for line in block)]
    lines += [""] * bool(lines[-1]) + [answer.closing_line]
    return without_workflow_commands("\n".join(lines) + "\n")


def as_json(answer: Answer) -> str:
    tuner, gain = answer.tuner, answer.gain
    compared = gain and {
        "speedup": round(gain.speedup, 3),
        "interval": [round(gain.low, 3), round(gain.high, 3)],
        "pairs": gain.pairs,
    }
    best = None
    if answer.best is not None and compared:
        settings = list(map(_setting, answer.settings))
        best = {**compared, "settings": settings, "command": answer.command or None}
    trials = [
        {
            "layout": _layout(answer, trial.layout),
            "stage": trial.stage,
            "rate": trial.rate,
            "seconds": round(trial.seconds, 2),
            "other_work_cpus": round(trial.others, 2),
            "problem": trial.problem or None,
            "output": last_lines(trial.output) or None,
        }
        for trial in tuner.trials
    ]
    challenger = tuner.search.challenger if tuner.search else None
    return to_json(
        {
            "schema": SCHEMA,
            "metric": tuner.measure.name,
            "trials": trials,
            "best": best,
            "challenger": compared and {**compared, "layout": _layout(answer, challenger or ())},
            "smallest": None if answer.smallest is None else _layout(answer, answer.smallest),
            "verdict": answer.verdict,
            "notes": answer.notes,
            "interrupted": tuner.interrupted,
            "hardware": to_report(tuner.hardware),
        }
    )


def as_page(answer: Answer) -> str:
    top = max((rate for row in answer.rows for rate in row.rates), default=1)
    rows = [(*_cells(answer, row), _bar(answer, row, top)) for row in answer.rows]
    said = [*(("set", _sentence(s)) for s in answer.settings), *(("note", n) for n in answer.notes)]
    parts = [
        tag("h1", "perflint tune"),
        tag("p", tag("code", shown_template(answer.tuner.template))),
        tag("p", answer.closing_line, class_="soft"),
        tag(
            "section",
            tag("h3", answer.verdict),
            html.terms(said),
            class_="card second" if answer.best else "card",
        ),
        tag("h2", "Layouts"),
        html.table((*_headings(answer), ""), rows, range(1, 4)),
        tag("p", "A longer bar is faster. Each dot is one trial.", class_="soft"),
    ]
    for title, block in _blocks(answer):
        parts += [tag("h2", title), tag("div", tag("pre", "\n".join(block)), class_="card")]
    return html.page("perflint tune", *parts)


def _headings(answer: Answer) -> tuple[str, ...]:
    return "layout", "trials", answer.tuner.measure.name, "relative"


def _cells(answer: Answer, row: Row) -> tuple[str, ...]:
    own = next((other.rate for other in answer.rows if not other.layout), None)
    if row.rate is None:
        return row.name, "", "", ""
    return (
        row.name,
        str(len(row.rates)),
        answer.figure(row.rate),
        times(row.rate / own) if own else "",
    )


def _width(row: Row, top: float) -> int:
    return max(1, round(BAR_WIDTH * (row.rate or 0) / top))


def _bar(answer: Answer, row: Row, top: float) -> Markup:
    if row.rate is None:
        return tag("td", row.problem, class_="soft")
    tone = "second" if row.layout == answer.best else "job" if row.layout else "others"
    dots = (tag("u", style=f"left:{97 * rate / top:.1f}%") for rate in row.rates)
    return tag(
        "td", tag("i", style=f"width:{97 * row.rate / top:.1f}%"), *dots, class_=f"bar {tone}"
    )


def _sentence(setting: Written) -> str:
    knob, where = setting.knob, facts.place(setting.place) or "the command"
    return f"{where}: {knob.name}={shown_value(setting.value)} (now {shown_value(knob.current)})"


def _blocks(answer: Answer) -> Iterator[tuple[str, list[str]]]:
    if answer.command:
        is_either = all(setting.edits for setting in answer.settings)
        yield (
            "The command" + ", in place of the lines that set variables" * is_either,
            [answer.command],
        )
    if answer.changes:
        yield "The lines, which --apply writes", shown_patch(answer.changes).text.splitlines()
    for trial in [trial for trial in answer.tuner.trials if trial.output][:3]:
        yield f"Output of {named(answer.tuner, trial.layout)}", last_lines(trial.output)


def _layout(answer: Answer, layout: Layout) -> dict[str, Any]:
    names = (named(answer.tuner, (pair,)).partition("=")[0] for pair in layout)
    return {name: shown_value(value) for name, (_, value) in zip(names, layout, strict=True)}


def _setting(setting: Written) -> dict[str, Any]:
    knob = setting.knob
    return {
        "setting": knob.name,
        "path": setting.place and shown_path(setting.place.path),
        "line": setting.place and setting.place.line,
        "current": shown_value(knob.current),
        "value": shown_value(setting.value),
    }
