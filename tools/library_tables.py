"""The manual's page of supported libraries, from the models in rules/."""

from collections.abc import Iterable, Sequence

from perflint.models.catalogue import Catalogue
from perflint.models.julia import julia_models
from perflint.models.launcher import launchers
from perflint.models.library import Library

_MECHANISMS = {
    "pool": "workers",
    "set_threads": "thread settings",
    "compute": "computation",
    "load": "loading",
    "materialize": "lazy formats",
    "allocate": "allocation",
    "collect": "collection",
    "step_hooks": "training steps",
}
_PAGE = """\
# Supported libraries

A call into any other library is assumed to change nothing. A project can add models of its own
with the `models` [setting](settings.md); [Contributing](contributing.md) describes the format.

| Checked | Meaning |
|---|---|
| run | `make conformance` runs this release, and compares what it starts with the model |
| read | The model follows the source or the manual of this release. No test runs it |

Where a row has several commands, only the first need have been run. A run covers the main calls
and options, and the rest of that model was read.

## Python

`make signatures` compares the names, parameter order and defaults in these models with the source
of each release.

{python}
## Launchers and wrappers

{launchers}
## Julia

{julia}"""


def libraries_page() -> str:
    python = [
        (
            library.distribution or library.library,
            library.tested,
            _checked(library.verified),
            ", ".join(_modelled(library)),
        )
        for library in Catalogue().bundled()
    ]
    by_names = {launcher.names: launcher for launcher in launchers().values()}
    commands = [
        (_quoted(names), launcher.tested, _checked(launcher.verified))
        for names, launcher in sorted(by_names.items())
    ]
    julia = [(", ".join(each.modules), each.tested, "read") for each in julia_models().packages]
    return _PAGE.format(
        python=table(("Library", "Release", "Checked", "Modelled"), python),
        launchers=table(("Command", "Release", "Checked"), commands),
        julia=table(("Modules", "Releases", "Checked"), julia),
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(c.split()).replace("|", "\\|") for c in cells) + " |\n"

    return line(headings) + "|---" * len(headings) + "|\n" + "".join(map(line, rows))


def _modelled(library: Library) -> list[str]:
    kinds = [
        words
        for field, words in _MECHANISMS.items()
        if any(getattr(call, field) for call in library.calls)
    ]
    native = ["native pools"] * bool(library.loads or library.runtimes)
    return list(dict.fromkeys([*native, *kinds, *library.covers])) or ["values"]


def _checked(is_run: bool) -> str:
    return "run" if is_run else "read"


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
