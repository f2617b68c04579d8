"""Turns tokens into words: parameters, substitutions, braces and field splitting."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from perflint.core.spans import Span
from perflint.core.values import (
    Basis,
    Const,
    Origin,
    Trait,
    Unknown,
    Value,
    ancestry,
    derived,
    labelled,
    number_of,
    with_origin,
)
from perflint.trace.launch.commands.syntax import (
    Arithmetic,
    Literal,
    Parameter,
    Part,
    Substitution,
    Token,
)
from perflint.trace.launch.commands.words import (
    MOST_PIECES,
    Either,
    Flags,
    Lines,
    Text,
    Unset,
    Word,
    count_of,
    joined,
    outline,
    spelling,
    split_text,
    value_of,
)
from perflint.trace.launch.shell import arithmetic
from perflint.trace.launch.shell.braces import expand_braces
from perflint.trace.launch.shell.edits import edit
from perflint.trace.launch.shell.state import State, Status, Variable

# A counter's origin would otherwise hold every earlier pass.
LONGEST_HISTORY = 24
_SCHEDULER = re.compile(r"SLURM_|PBS_|NCPUS$")
_OPTIONS = re.compile(r"(args|opts|options|flags|params|overrides|extras?)$", re.IGNORECASE)
# Slurm sets these only when the matching option was given.
_ONLY_ON_REQUEST = re.compile(r"SLURM_(NPROCS|(NTASKS|CPUS|GPUS)_PER_(NODE|TASK|GPU)|NTASKS|GPUS)")


class Expander:
    """Expansion needs only variables, so Dockerfiles and Compose files use it without a shell."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.compared: list[Value] = []  # the operands of the latest conditions
        self.defaulted = False  # something was taken as not given, because no caller is known
        self.substitute: Callable[[Substitution], Text] = lambda part: (Unknown(),)
        self.special: Callable[[str], Text | None] = lambda name: None

    def words(self, token: Token) -> list[Word]:
        return [
            Word(field, token.span)
            for parts in expand_braces(token)
            for field in self._fields(parts)
        ]

    def word(self, token: Token) -> Word:
        """Without splitting, as on the right of `=`."""
        return Word(self.text(token.parts), token.span)

    def text(self, parts: tuple[Part, ...]) -> Text:
        return self.bounded(tuple(piece for part in parts for piece in joined(self._part(part))))

    def bounded(self, text: Text) -> Text:
        return text if len(text) <= MOST_PIECES else (Flags("the text is too long"),)

    def pattern(self, parts: tuple[Part, ...]) -> str | None:
        """A glob in which quoted characters stand for themselves."""
        spelt = ""
        for part in parts:
            known = spelling(self.text((part,)))
            if known is None:
                return None
            quoted = not isinstance(part, Arithmetic) and part.quoted
            spelt += re.sub(r"([*?\[/])", r"[\1]", known) if quoted else known
        return spelt

    def calculate(self, text: Text, span: Span | None) -> Value:
        return arithmetic.evaluate(text, span, self)

    def number(self, name: str, index: str | None, counter: bool = False) -> Value:
        held = self.state.variables.get(name)
        if held is None and counter:
            return Const(0)
        text = self._items(name, None).get(index or "0", ())
        return count_of(value_of(text)) if text else Const(0)

    def store(self, name: str, index: str | None, value: Value) -> None:
        self.assign(name, (value,), value.origin.span, key=index)

    def assign(
        self,
        name: str,
        text: Text,
        site: Span | None,
        statement: Span | None = None,
        key: str | None = None,
    ) -> None:
        before = self.state.variables.get(name) or Variable(name, {})
        if len(text) == 1:
            value = labelled(text[0], name)
            if value.origin.parents and len(ancestry(value.origin)) > LONGEST_HISTORY:
                value = with_origin(value, value.origin._replace(parents=()))
            text = (value,)
        items = {**before.items, key or "0": text}
        exported = before.exported or self.state.exports_all or name in self.state.to_export
        array = before.array or key is not None
        self.state.variables[name] = Variable(
            name, items, exported, site, statement or site, array, before.keyed
        )

    def key(self, name: str, index: tuple[Part, ...]) -> str | None:
        held, text = self.state.variables.get(name), self.text(index)
        if held and held.keyed:
            return spelling(text)
        number = number_of(self.calculate(text, None))
        if number is None:
            return None
        return str(number + len(held.items) if held and number < 0 else number)

    def is_empty(self, text: Text) -> Status:
        if any(piece.value != "" for piece in text if isinstance(piece, Const)):
            return Status.NO
        status = Status.YES
        for piece in text:
            if isinstance(piece, Unset):
                status = min(status, Status.LIKELY)
            elif isinstance(piece, Either):
                answers = {self.is_empty(option) for option in piece.options}
                status = min(status, answers.pop() if len(answers) == 1 else Status.MAYBE)
            elif isinstance(piece, Unknown):
                given = Trait.RANK in piece.origin.traits or piece.origin.basis is Basis.DEFAULT
                status = min(status, Status.NO if given else Status.MAYBE)
            elif not isinstance(piece, Const):
                return Status.NO
        return status

    def _fields(self, parts: tuple[Part, ...]) -> Iterator[Text]:
        field: list[Value] = []
        begun = False
        for part in parts:
            splits = isinstance(part, Parameter | Substitution) and not part.quoted
            items = self._part(part)
            if splits:
                items = [each for item in items for each in split_text(item, self.separators())]
            elif isinstance(part, Literal) and not part.quoted and "=" not in outline(tuple(field)):
                items = [tuple(map(_globbed, part.pieces))]
            elif isinstance(part, Parameter) and not _is_list(part):
                items = [tuple(map(_one_word, item)) for item in items]
            for index, item in enumerate(items):
                if index and (begun or field):
                    yield tuple(field)
                    field, begun = [], False
                field += item
                begun = begun or not splits
        if begun or field:
            yield tuple(field)

    def separators(self) -> str:
        held = self.state.variables.get("IFS")
        known = spelling(held.text) if held else None
        return r"\s+" if known is None else f"[{re.escape(known)}]+" if known else "(?!)"

    def _part(self, part: Part) -> list[Text]:
        """What a part expands to: several texts only for `$@` and arrays."""
        if isinstance(part, Literal):
            return [part.pieces]
        if isinstance(part, Arithmetic):
            return [(self.calculate(self.text(part.parts), part.span),)]
        if isinstance(part, Substitution):
            text = self.substitute(part)
            return [tuple(map(_one_word, text)) if part.quoted else text]
        items = self._operate(part, self._lookup(part))
        if part.quoted and "*" in (part.name, _index_of(part)) and not part.prefix:
            held = self.state.variables.get("IFS")
            glue = (spelling(held.text) or "")[:1] if held else " "
            return [joined(items, (Const(glue),))]
        return items

    def _lookup(self, part: Parameter) -> list[Text]:
        name, state = part.name, self.state
        if name in ("@", "*", "#"):
            self.defaulted |= state.arguments_open
            return [(Const(len(state.arguments)),)] if name == "#" else list(state.arguments)
        if name.isdigit():
            return [self._argument(int(name[:6]), part.span)]
        if part.prefix == "!" and not _is_list(part):
            target = spelling(self._items(name, part.span).get("0", ())) or ""
            if re.fullmatch(r"\w+", target, re.ASCII):
                return self._lookup(part._replace(name=target, prefix=""))
            return [(Unknown("an indirect variable", Origin(part.span)),)]
        items = self._items(name, part.span)
        if _is_list(part):
            if name not in state.variables:
                return [] if not state.opened_by else [(Flags(f"{name} is not known"),)]
            return [(Const(key),) for key in items] if part.prefix == "!" else list(items.values())
        key = "0" if part.subscript is None else self.key(name, part.subscript)
        if key is None or (key not in items and any(map(_is_unread, items.values()))):
            traits = derived(None, *self.text(part.subscript or ())).traits
            return [(Unknown(f"an item of {name}", Origin(part.span, traits=traits)),)]
        return [items.get(key, ())]

    def _argument(self, position: int, span: Span) -> Text:
        state = self.state
        if any(Word(text).is_flags for text in state.arguments[:position]):
            return (Unknown(f"${position} is not known", Origin(span)),)
        if position <= len(state.arguments):
            return state.arguments[position - 1] if position else state.script
        reason = f"${position} is given when the script is run"
        return (Unset(reason, Origin(span)),) if state.arguments_open else ()

    def _items(self, name: str, span: Span | None) -> dict[str, Text]:
        held = self.state.variables.get(name)
        if held is None:
            special = self.special(name)
            return {"0": self._missing(name, span) if special is None else special}
        if held.inherited and len(held.text) == 1 and span:
            value = held.text[0]
            if _SCHEDULER.match(name) or value.origin.basis is Basis.DEFAULT:
                # Whoever passes on the scheduler's number has chosen it, and can change it here.
                if isinstance(value, Unknown) and Trait.RANK not in value.origin.traits:
                    return {"0": held.text}
                return {"0": (with_origin(value, derived(span, value)),)}
        return dict(held.items)

    def _missing(self, name: str, span: Span | None) -> Text:
        state, origin = self.state, Origin(span, name)
        if state.opened_by:
            kind = Flags if _OPTIONS.search(name) else Unknown
            return (kind(f"{state.opened_by} may set {name}", origin),)
        if _ONLY_ON_REQUEST.fullmatch(name) and "SLURM_JOB_ID" in state.variables:
            return ()
        return (Unset(f"{name} comes from the caller's environment", origin),)

    def _operate(self, part: Parameter, items: list[Text]) -> list[Text]:
        operator = part.operator
        if part.prefix == "#":
            return [(self._length(part, items),)]
        if not operator:
            unset = len(items) == 1 and len(items[0]) == 1 and isinstance(items[0][0], Unset)
            if unset and not part.quoted and _OPTIONS.search(part.name):
                return [(Flags(f"{part.name} is not known", Origin(part.span)),)]
            return items
        if operator[-1] in "-=+?":
            return self._default(part, items)
        if operator == ":":
            return self._slice(part, items)
        return [self._edit(part, item) for item in items]

    def _length(self, part: Parameter, items: list[Text]) -> Value:
        origin = Origin(part.span, editable=True)
        if _is_list(part):
            if len(items) == 1 and items[0] and isinstance(lines := items[0][0], Lines):
                return with_origin(lines.count, derived(part.span, lines.count))
            known = not any(map(_is_unread, items))
            return Const(len(items), origin) if known else Unknown("an unread list", origin)
        spelt = spelling(joined(items))
        return Unknown("an unread word", origin) if spelt is None else Const(len(spelt), origin)

    def _default(self, part: Parameter, items: list[Text]) -> list[Text]:
        kind, text = part.operator[-1], joined(items)
        empty = self.is_empty(text)
        if part.operator[0] != ":" and empty is Status.YES and part.name in self.state.variables:
            empty = Status.NO
        if kind == "?" or (kind != "+" and empty < Status.MAYBE):
            return items
        if kind == "+":
            if empty is Status.MAYBE:
                options = (self.text(part.operand), ())
                return [(Either(f"{part.name} may be set", Origin(part.span), -1, options),)]
            return [self.text(part.operand)] if empty < Status.MAYBE else [()]
        default = self.text(part.operand)
        if len(default) == 1 and part.name.isidentifier():
            default = (labelled(default[0], part.name),)
        if empty is Status.MAYBE:
            default = self._filled(text, default)
        if kind == "=":
            self.assign(part.name, default, part.span)
        return [default]

    def _filled(self, text: Text, default: Text) -> Text:
        if len(text) == 1 and isinstance(either := text[0], Either):
            options = tuple(self._filled(option, default) for option in either.options)
            return (replace(either, options=options),)
        return default if self.is_empty(text) > Status.MAYBE else text

    def _slice(self, part: Parameter, items: list[Text]) -> list[Text]:
        bounds = split_text(self.text(part.operand), ":")
        numbers = [number_of(self.calculate(text, None)) if text else 0 for text in bounds]
        unknown: Text = (Unknown("part of an unread word", Origin(part.span)),)
        if None in numbers:
            return [unknown]
        start, length = int(numbers[0] or 0), int(numbers[-1] or 0)
        stop = None if len(numbers) == 1 else length
        if _is_list(part):
            start -= part.name in ("@", "*") and start > 0
            return items[start:][:stop]
        spelt = spelling(joined(items))
        return [unknown if spelt is None else (Const(spelt[start:][:stop], Origin(part.span)),)]

    def _edit(self, part: Parameter, item: Text) -> Text:
        origin = derived(part.span, *item)
        spelt, pattern = spelling(item), self.pattern(part.operand)
        edited = None if spelt is None or pattern is None else edit(spelt, part.operator, pattern)
        if edited is None:
            return (Unknown("it is cut from an unread word", origin),)
        return item if edited == spelt else (Const(edited, origin),)


def _index_of(part: Parameter) -> str:
    first = part.subscript[0] if part.subscript else None
    return outline(first.pieces) if isinstance(first, Literal) else ""


def _is_list(part: Parameter) -> bool:
    return part.name in ("@", "*") or _index_of(part) in ("@", "*")


def _is_unread(item: Text) -> bool:
    """Whether one item may stand for any number of them."""
    return any(isinstance(piece, Flags | Lines | Either) for piece in item)


def _one_word(piece: Value) -> Value:
    return Unknown(piece.reason, piece.origin) if isinstance(piece, Flags) else piece


def _globbed(piece: Value) -> Value:
    if isinstance(piece, Const) and "*" in (spelt := str(piece.value)) and len(spelt) > 1:
        return Lines(f"the files that match {spelt}", piece.origin._replace(editable=False))
    return piece
