"""Series over time, against a budget, as inline SVG."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from perflint.core.units import format_count
from perflint.watch.output.html import Markup, tag

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 520, 230, 58, 16, 22, 26
# A budget further above the data than this would flatten it, so it is named and not drawn.
MOST_HEADROOM = 4


class Series(NamedTuple):
    name: str
    tone: str  # a class of the page's style
    values: Sequence[float]


def chart(
    title: str,
    times: Sequence[float],
    series: Sequence[Series],
    budget: float | None,
    spelt: Callable[[float], str],
) -> Markup:
    peak = max(value for one in series for value in one.values)
    is_drawn = budget is not None and budget <= MOST_HEADROOM * peak
    step = _step(max(peak, (budget or 0) * is_drawn) or 1)
    top = step * math.ceil(max(peak, (budget or 0) * is_drawn, step) * 1.02 / step)
    end = times[-1] or 1

    def x(time: float) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * time / end, 1)

    def y(value: float) -> float:
        return round(HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * value / top, 1)

    parts = []
    for value in (step * n for n in range(round(top / step) + 1)):
        parts.append(tag("line", x1=x(0), x2=x(end), y1=y(value), y2=y(value), class_="grid"))
        words = spelt(value) if value else "0"
        parts.append(tag("text", words, x=LEFT - 6, y=y(value) + 4, text_anchor="end"))
    for time, words in _time_ticks(end):
        parts.append(tag("text", words, x=x(time), y=HEIGHT - 8, text_anchor="middle"))
    for one in reversed(series):
        points = " ".join(f"{x(t)},{y(v)}" for t, v in zip(times, one.values, strict=True))
        if one is series[0]:
            outline = f"{x(times[0])},{y(0)} {points} {x(end)},{y(0)}"
            parts.append(tag("polygon", points=outline, class_=f"area {one.tone}"))
        parts.append(tag("polyline", points=points, class_=f"line {one.tone}"))
    if budget is not None:
        if is_drawn:
            parts.append(
                tag("line", x1=x(0), x2=x(end), y1=y(budget), y2=y(budget), class_="budget")
            )
        words = f"budget {spelt(budget)}" + ("" if is_drawn else ", far above")
        height = y(budget) - 5 if is_drawn else TOP - 8
        parts.append(tag("text", words, x=x(0) + 4, y=height, class_="limit"))
    legend = (tag("span", one.name, class_=one.tone) for one in series)
    described = f"{title}: a peak of {spelt(round(max(series[0].values), 1))}"
    drawing = tag("svg", *parts, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=described)
    return tag("figure", tag("figcaption", tag("b", title), *legend), drawing)


def _step(span: float) -> float:
    """A round number that divides a span into at most five."""
    unit = 10.0 ** math.floor(math.log10(span / 5))
    return next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 5)


def _time_ticks(end: float) -> Iterator[tuple[float, str]]:
    unit, length = ("h", 3600) if end > 3 * 3600 else ("min", 60) if end > 180 else ("s", 1)
    step = _step(end / length)
    for count in range(int(end / length / step) + 1):
        yield count * step * length, f"{format_count(count * step)} {unit}"
