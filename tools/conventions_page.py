"""The manual's page of names, from rules/conventions.yaml."""

from library_tables import table

from perflint.models.conventions import Convention, conventions

_INTRODUCTION = """\
# Names

Where the code shows nothing better, perflint goes by what things are called: a loop over
`train_loader` is one of steps, and code behind `is_main_process()` runs once. This page lists every
such name. A traced value or a library's model always wins. `perflint plan` shows a `guess` line
where a name may have hidden a finding. If the guess is wrong, rename the thing.

Names are matched on whole words, which end at punctuation, digits and capitals. So `best_seed` has
the word `seed`, and `seedlings` does not. The names of settings are under
[stated counts](stated-counts.md).

"""
_PLACES = {"name": "Is", "first": "Starts with", "last": "Ends in", "anywhere": "Has the word"}


def conventions_page() -> str:
    rows = [(_names(each), each.means, each.effect) for each in conventions().values()]
    return _INTRODUCTION + table(("The name", "Is taken for", "Effect"), rows)


def _names(convention: Convention) -> str:
    if convention.pattern:
        return f"Is like {_listed(convention.examples)}"
    text = f"{_PLACES[convention.match]} {_listed(convention.words)}"
    text += ", or a plural of that" if convention.plural else ""
    text += f"; also run together after {_listed(convention.joined_to)}" * bool(
        convention.joined_to
    )
    return text + (f"; not with {_listed(convention.unless)}" if convention.unless else "")


def _listed(words: tuple[str, ...]) -> str:
    return ", ".join(f"`{word}`" for word in words)
