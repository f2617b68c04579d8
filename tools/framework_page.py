"""The manual's page of installed frameworks, from rules/frameworks/."""

from collections.abc import Iterable
from pathlib import Path

from library_tables import table

from perflint.models.framework import (
    OPERAND,
    Conditions,
    Count,
    Framework,
    Program,
    bundled_frameworks,
)

_PAGE = Path(__file__).with_suffix(".md")


def frameworks_page() -> str:
    ordered = sorted(bundled_frameworks(), key=lambda each: each.framework.lower())
    return _PAGE.read_text("utf-8").replace(
        "<!-- frameworks -->", "\n".join(map(_section, ordered))
    )


def _section(framework: Framework) -> str:
    headings = ("Command", "Config", "Ranks on a node", "Loader workers", "Other")
    rows = table(headings, map(_row, framework.programs))
    read = f"Read at {framework.tested}, from {framework.source}. {framework.note}".strip()
    return f"## {framework.framework}\n\n{read}\n\n{rows}"


def _row(program: Program) -> tuple[str, ...]:
    configs = ("the operand" if each == OPERAND else f"`{each}`" for each in program.config)
    loader = _counts(program.loader)
    if program.loader_shared_by:
        loader += f", in one rank of every ({_counts(program.loader_shared_by)})"
    other = [f"{pool.label}: {_counts(pool.count)}" for pool in program.pools]
    if program.cache:
        other.append(f"each rank keeps `{program.cache.path}`{_if(program.cache.when, {})}")
    return (
        ", ".join(f"`{name}`" for name in program.names) + _if(program.when, program.unless),
        ", ".join(configs),
        _counts(program.ranks) or ("its launcher's" if program.loader else ""),
        "from its Python config" if program.python else loader,
        "; ".join(other),
    )


def _counts(sources: Iterable[Count]) -> str:
    return "; else ".join(map(_count, sources))


def _count(source: Count) -> str:
    names = [*source.key, *source.flag, *([f"${source.env}"] if source.env else [])]
    text = " or ".join(f"`{name}`" for name in names) or str(source.const)
    if source.hardware:
        text = "the " + source.hardware.replace("_", " ").replace("gpu", "GPU").replace(
            "cpu", "CPU"
        )
    if source.items:
        text = f"the devices in {text}"
    text = " x ".join([text, *map(_count, source.times)]).removeprefix("1 x ")
    text += f" / {_counts(source.over)}" if source.over else ""
    text += f", at most {_counts(source.at_most)}" if source.at_most else ""
    return text + _if(source.when, source.unless)


def _if(when: Conditions, unless: Conditions) -> str:
    def spelt(conditions: Conditions) -> list[str]:
        return [
            f"`{key}`"
            if values in (("*",), (True,)) or key.startswith("$")
            else f"`{key}={'/'.join(map(str, values))}`"
            for key, values in conditions.items()
        ]

    with_these = f" with {' and '.join(spelt(when))}" if when else ""
    return with_these + (f" without {' or '.join(spelt(unless))}" if unless else "")
