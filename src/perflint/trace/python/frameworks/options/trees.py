"""Nested settings as the interpreter's objects: making, copying, merging and addressing them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Origin, Unknown
from perflint.trace.config.nodes import Items, Leaf, Node
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Either,
    Native,
    Obj,
    merge,
    options_of,
    string,
)
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import (
    OTHER_KEYS,
    Content,
    Dictionary,
    Perhaps,
    Sequence,
    exact_items,
)

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

# Code can build a dictionary that contains itself, or doubles at every level.
DEEPEST = 40
MOST_VISITED = 60_000  # values copied or merged in one run
_TOO_LARGE = Unknown("the configuration is too large to follow")

MAPPING_TYPES = (
    "collections.abc.Mapping",
    "collections.abc.MutableMapping",
    "typing.Mapping",
    "typing.MutableMapping",
)
Method: TypeAlias = Callable[["Interpreter", Any, Call], Obj]


@dataclass(slots=True, unsafe_hash=True)
class Mandatory(Unknown):
    """A placeholder such as OmegaConf's ???, which never overwrites a value."""


class AttributeDict(Dictionary):
    """A mapping whose keys are attributes, and which makes the same of the mappings put in it."""

    methods: ClassVar[Mapping[str, Method]] = {}

    def __init__(self, vm: Interpreter, parent: AttributeDict | None = None) -> None:
        super().__init__(vm, attributes=True)
        self.parent = parent

    def describe(self) -> str:
        return "a configuration"

    def child(self, vm: Interpreter) -> AttributeDict:
        return type(self)(vm, self)

    def scalar(self, value: Obj) -> Obj:
        """What a value that is no container becomes on its way in."""
        return value

    def mapping_in(self, vm: Interpreter, value: Obj) -> Dictionary | None:
        """The entries of a value that becomes a nested node."""
        return mapping_of(value)

    def put(self, vm: Interpreter, key: object, value: Obj) -> None:
        is_node = isinstance(value, AttributeDict | Instance) and mapping_of(value) is not None
        super().put(vm, key, value if is_node else copied(vm, value, self))

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name not in self.entries and (method := self.methods.get(name)):
            return Native(lambda vm, call: method(vm, self, call))
        return super().attribute(vm, name, span)

    def deep_copy(self, vm: Interpreter) -> AttributeDict:
        made = type(self)(vm, self.parent)
        merge_into(vm, made, self)
        return made


@dataclass(slots=True)
class _Descent:
    visited: int = 0


def may_descend(vm: Interpreter, depth: int) -> bool:
    """Counts one more value towards the limits on walking settings."""
    # Only a cycle goes too deep, and it will do so again on every branch.
    cost = 1 if depth <= DEEPEST else MOST_VISITED // 100
    descent = vm.state(_Descent)
    descent.visited += cost
    return depth <= DEEPEST and descent.visited <= MOST_VISITED


def does_nothing(vm: Interpreter, node: AttributeDict, call: Call) -> Obj:
    return NONE


def mapping_of(value: Obj | None) -> Dictionary | None:
    """A dictionary, or the one behind an instance of the project's subclass."""
    inner = value.base if isinstance(value, Instance) else value
    return inner if isinstance(inner, Dictionary) else None


def objects_of(vm: Interpreter, node: Node) -> Obj:
    """A file's tree as the dictionaries and lists that a loader gives."""
    if isinstance(node, Leaf):
        return node.value
    if isinstance(node, Items):
        items = tuple(objects_of(vm, item) for item in node.items)
        return Sequence(vm, Content(items), "list", Origin(node.span))
    entries: dict[object, Obj] = {key: objects_of(vm, entry) for key, entry in node.entries.items()}
    return Dictionary(vm, entries)


def copied(vm: Interpreter, value: Obj, into: AttributeDict | None, resolve: bool = False) -> Obj:
    """A deep copy whose mappings are children of `into`, or with None, plain dictionaries."""

    def copy(value: Obj, parent: AttributeDict | None, depth: int) -> Obj:
        if not may_descend(vm, depth):
            return _TOO_LARGE
        if isinstance(value, Perhaps):
            return Perhaps(copy(value.value, parent, depth))
        if isinstance(value, Either):
            return merge(copy(option, parent, depth + 1) for option in value.options)
        if isinstance(value, Sequence) and value.content.data is None:
            items = tuple(copy(item, parent, depth + 1) for item in value.content.items)
            return Sequence(vm, value.content._replace(items=items), value.kind, value.origin)
        mapping = mapping_of(value) if parent is None else parent.mapping_in(vm, value)
        if mapping is None or mapping.data is not None:
            return value if parent is None else parent.scalar(value)
        child = None if parent is None else parent.child(vm)
        made = child or Dictionary(vm)
        for key, entry in list((mapping.resolved() if resolve else mapping.entries).items()):
            made.entries[key] = copy(entry, child, depth + 1)
        return made

    return copy(value, into, 0)


def merge_into(vm: Interpreter, target: Dictionary, source: Obj, depth: int = 0) -> None:
    """Merge mappings key by key. What may have been overwritten unseen becomes unknown."""
    if isinstance(source, Either):
        vm.branch_over(source.options, lambda option: _merged(vm, target, option, depth + 1))
        return
    holder = target if isinstance(target, AttributeDict) else None
    mapping = holder.mapping_in(vm, source) if holder else mapping_of(source)
    if mapping is None or not may_descend(vm, depth):
        if not isinstance(source, Const):
            target.invalidate(vm, _reason(source, "it is merged with settings that are not known"))
        return
    if mapping.is_open and target.entries:
        unknown = mapping.entries[OTHER_KEYS]
        target.invalidate(vm, _reason(unknown, "it is merged with keys that are not known"))
    for key, value in list(mapping.entries.items()):
        before = target.entries.get(key)
        if isinstance(value, Mandatory) and before is not None:
            continue
        if isinstance(value, Perhaps) and before is not None:
            value = Unknown(f"`{key}` is overridden on some paths only")
        nested = holder.mapping_in(vm, value) if holder else mapping_of(value)
        if nested is not None and (before is not None or target.is_open):
            for inner in _nested(vm, target, key):
                merge_into(vm, inner, nested, depth + 1)
        else:
            vm.store.put(target.entries, key, copied(vm, value, holder))


def _merged(vm: Interpreter, target: Dictionary, source: Obj, depth: int) -> Obj:
    merge_into(vm, target, source, depth)
    return NONE


def _reason(value: Obj, fallback: str) -> str:
    return (value.reason if isinstance(value, Unknown) else "") or fallback


def _nested(vm: Interpreter, target: Dictionary, key: Any) -> list[Dictionary]:
    """The mappings under a key. One is made if need be, and is open if it replaces an unknown."""
    before = target.entries.get(key, target.entries.get(OTHER_KEYS))
    found = [mapping_of(option) for option in options_of(before or NONE)]
    if all(found):
        return [mapping for mapping in found if mapping is not None]
    made = target.child(vm) if isinstance(target, AttributeDict) else Dictionary(vm)
    if before is not None and not isinstance(before, Const | Mandatory | Sequence):
        merge_into(vm, made, target.get(Const(key)) or UNKNOWN)
    vm.store.put(target.entries, key, made)
    return [made]


def set_path(vm: Interpreter, target: Dictionary, keys: list[str], value: Obj) -> None:
    """Assign at a path, making mappings on the way. A mapping is merged with one that is there."""
    if len(keys) > DEEPEST:
        return
    items = exact_items(target.entries.get(keys[0])) if len(keys) > 1 else None
    if items is not None and keys[1] in map(str, range(len(items))):
        if len(keys) == 2:
            target.entries[keys[0]].set_item(vm, Const(int(keys[1])), value, vm.span((1, 1, 1, 1)))
        elif inner := mapping_of(items[int(keys[1])]):
            set_path(vm, inner, keys[2:], value)
    elif len(keys) > 1:
        for inner in _nested(vm, target, keys[0]):
            set_path(vm, inner, keys[1:], value)
    else:
        merge_into(vm, target, Dictionary(vm, {keys[0]: value}) if keys else value)


def get_path(root: Obj | None, keys: list[str]) -> Obj | None:
    """What lies at a path, or None if certainly nothing does."""
    for key in keys:
        if mapping := mapping_of(root):
            root = mapping.get(Const(key))
        elif (items := exact_items(root)) is not None:
            root = items[int(key)] if key in map(str, range(len(items))) else None
        elif root is None or isinstance(root, Const):
            return None
        else:
            return Unknown(_reason(root, f"what holds `{key}` is not known"))
    return root


def set_spelt_path(vm: Interpreter, target: Dictionary, key: Obj, value: Obj) -> None:
    """Assign at a dotted key that the code supplies."""
    if (spelt := string(key)) is None:
        target.invalidate(vm, "a key that is not known is overridden")
    else:
        set_path(vm, target, spelt.split("."), value)


def keywords_of(vm: Interpreter, call: Call) -> Dictionary:
    given = Dictionary(vm, call.keywords)
    if call.more_keywords:
        given.entries[OTHER_KEYS] = Unknown("it may be among arguments that were not resolved")
    return given
