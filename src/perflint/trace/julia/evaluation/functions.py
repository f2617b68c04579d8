"""The project's own functions and types: definition, dispatch and calls."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial

from perflint.core.spans import Span
from perflint.core.values import labelled
from perflint.trace.julia.domains import heap, inference
from perflint.trace.julia.evaluation import assignments, expressions
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    VAGUE,
    Cell,
    Kind,
    Passes,
    Thing,
    cells_of,
    join,
    tuple_of,
    varying,
)
from perflint.trace.julia.machine.scopes import Function, Method, Scope
from perflint.trace.julia.machine.state import Frame, Machine
from perflint.trace.julia.parsing.syntax import EMPTY, Form, Node, dotted_name, last_name, names_in

DEEPEST_CALL = 14
# A method is no longer followed after this many visits, or this many steps in all. Code that no
# job calls gets fewer, since each of its helpers is also traced alone.
MOST_VISITS, MOST_STEPS_CALLED, MOST_STEPS_UNCALLED = 200, 8_000, 1_500
MOST_CANDIDATES = 3
UNSEEN_STEPS = 400  # what a project function that is not followed adds to the length of a pass


@dataclass(slots=True)
class Arguments:
    node: Node  # the call
    given: list[Thing]
    keywords: dict[str, Thing] = field(default_factory=dict)
    more_given: bool = False  # a splat hides how many there are
    more_keywords: bool = False
    nodes: tuple[Node, ...] = ()  # of `given`, where they match one to one

    def at(self, position: int) -> Thing:
        return self.given[position] if position < len(self.given) else ANYTHING

    def site(self, position: int) -> Node:
        return self.nodes[position] if position < len(self.nodes) else self.node

    @property
    def spelling(self) -> str:
        """The name under which the function is called."""
        return dotted_name(self.node.args[0]) if self.node.form is Form.CALL else ""

    @property
    def everything(self) -> list[Thing]:
        return [*self.given, *self.keywords.values()]


def define(m: Machine, node: Node, scope: Scope) -> Thing:
    callee, method = node.args[0], Method(node, scope)
    if callee.form is Form.EMPTY:
        return _closure(Function("", [method]), node, scope)
    if callee.form is Form.TYPED:  # makes the type's instances callable
        name = f"({last_name(callee.args[1])})"
        function = m.extensions.setdefault(name, Function(name))
    else:
        function = _function_named(m, callee, scope)
    function.methods = [old for old in function.methods if old.node is not node] + [method]
    m.defined[node.span] = method
    return Thing(Kind.FUNCTION, function=function)


def _closure(function: Function, node: Node, scope: Scope) -> Thing:
    captured = [thing for _, thing, holder in free_variables(node, scope) if holder.parent]
    return Thing(
        Kind.FUNCTION, function=function, holds=cells_of(captured), varies=varying(captured)
    )


def free_variables(node: Node, scope: Scope) -> list[tuple[str, Thing, Scope]]:
    """What code uses from around it, with the scope that holds each value."""
    own = names_in(node.args[1] if node.form is Form.FUNCTION else EMPTY)
    holders = ((name, scope.holder(name)) for name in names_in(node) if name not in own)
    return [(name, holder.variables[name], holder) for name, holder in holders if holder]


def _function_named(m: Machine, callee: Node, scope: Scope) -> Function:
    name = last_name(callee)
    qualified = dotted_name(callee) != name
    existing = m.evaluate(callee, scope) if qualified else scope.variables.get(name)
    if existing and existing.kind is Kind.FUNCTION and existing.function:
        return existing.function
    if qualified or (existing and existing.kind is Kind.LIBRARY):
        return m.extensions.setdefault(name, Function(name))
    function = Function(name)
    scope.variables[name] = Thing(Kind.FUNCTION, function=function)
    return function


def define_struct(m: Machine, node: Node, scope: Scope) -> Thing:
    function = Function(node.text, struct=Method(node, scope))
    scope.variables[node.text] = made = Thing(Kind.FUNCTION, function=function)
    inside = scope.child(m.loops)
    plain = Function(node.text, struct=function.struct)
    inside.variables["new"] = Thing(Kind.FUNCTION, function=plain, name="new")
    for member in node.args[1:]:
        if member.form is Form.FUNCTION:
            function.methods.append(Method(member, inside))
            m.defined[member.span] = function.methods[-1]
    return made


def candidates(m: Machine, function: Function, arguments: Arguments) -> list[tuple[Method, int]]:
    """The methods that a call may reach, each with how many annotations it certainly meets."""
    found, stretched = [], set()
    for method in function.methods:
        parameters = [p for p in method.node.args[1].args if p.text in ("", "rest")]
        fixed = [p for p in parameters if not p.text]
        required = sum(p.args[2].form is Form.EMPTY for p in fixed)
        count = len(arguments.given)
        too_many = count - arguments.more_given > len(fixed) == len(parameters)
        if too_many or (count < required and not arguments.more_given):
            continue
        pairs = [(t, p.args[1]) for t, p in zip(arguments.given, fixed, strict=False)]
        fits = [inference.fits(m, t, a, method.scope) for t, a in pairs if a.form is not Form.EMPTY]
        if False not in fits:
            found.append((method, fits.count(True)))
            if any(
                _takes_item_for_array(m, arguments, at, p, method) for at, p in enumerate(fixed)
            ):
                stretched.add(id(method))
    found = [each for each in found if id(each[0]) not in stretched] or found
    best = max((score for _, score in found), default=0)
    return [(method, score) for method, score in found if score == best]


def _takes_item_for_array(
    m: Machine, arguments: Arguments, position: int, parameter: Node, method: Method
) -> bool:
    """Whether a method fits only if `items[i]`, of unknown type, is itself an array."""
    site, annotation = arguments.site(position), parameter.args[1]
    if site.form is not Form.INDEX or arguments.at(position).kind not in VAGUE:
        return False
    if annotation.form is Form.EMPTY or any(
        i.form is not Form.NAME or i.text == ":" for i in site.args[1:]
    ):
        return False
    typed = inference.instance(m, annotation, method.scope)
    return typed is not None and typed.kind is Kind.ARRAY


def may_take(m: Machine, callee: Thing, count: int) -> bool:
    """Whether a library can call a function with this many arguments."""
    function = callee.function
    if function is None or not function.methods:
        return True
    return bool(candidates(m, function, Arguments(EMPTY, [ANYTHING] * count)))


def call_function(m: Machine, function: Function, arguments: Arguments) -> Thing | None:
    """None if no method of the project's takes these arguments."""
    running = [frame.node for frame in m.frames]
    methods = [method for method, _ in candidates(m, function, arguments)]
    fresh = [method for method in methods if not any(method.node is node for node in running)]
    if function.struct and not fresh:
        return _construct(m, function, function.struct, arguments)
    if not methods:
        return None
    fresh = [method for method in fresh if _affordable(m, method)]
    if m.declaring or not 0 < len(fresh) <= MOST_CANDIDATES or len(m.frames) > DEEPEST_CALL:
        m.steps += 0 if m.declaring else UNSEEN_STEPS * len(methods[:4])
        return unseen_call(m, arguments, may_store=True)
    if len(methods) < MOST_CANDIDATES and len(fresh) == 1:
        return run(m, fresh[0], arguments)
    # Types that we cannot see decide which of these runs, if any ever does.
    is_guess = m.tracing.job.partial or len(methods) >= MOST_CANDIDATES
    with m.timeline.rarely() if is_guess else nullcontext():
        return m.branch([partial(run, m, method, arguments) for method in fresh])


def _affordable(m: Machine, method: Method) -> bool:
    span = method.node.span
    most_steps = MOST_STEPS_UNCALLED if m.tracing.job.partial else MOST_STEPS_CALLED
    return m.visits[span] < MOST_VISITS and m.spent[span] < most_steps


def call_object(m: Machine, receiver: Thing, arguments: Arguments) -> Thing | None:
    """Call an instance of one of the project's structs."""
    for name in inference.ancestors(receiver.function) if receiver.function else ():
        function = m.extensions.get(f"({name})")
        found = candidates(m, function, arguments) if function else []
        if len(found) == 1 and len(m.frames) <= DEEPEST_CALL and not m.declaring:
            method = found[0][0]
            if _affordable(m, method):
                return run(m, method, arguments, receiver)
    return None


def call_protocol(m: Machine, name: str, site: Span, owner: Thing, index: Thing) -> Thing | None:
    """The project's own `iterate` or `getindex` for one of its types, if it has one."""
    function = m.extensions.get(name) if owner.kind is Kind.RECORD and owner.function else None
    arguments = Arguments(Node(Form.EMPTY, site), [owner, index])
    if function is None or not any(score for _, score in candidates(m, function, arguments)):
        return None
    return call_function(m, function, arguments)


def unseen_call(m: Machine, arguments: Arguments, may_store: bool = False) -> Thing:
    """A call that we do not follow. Its result may hold any argument."""
    things = arguments.everything
    heap.hand_out(m, things)
    if may_store:
        # An array of numbers can hold no other array.
        owners = [t for t in things if t.kind in (*VAGUE, Kind.RECORD) or _holds_objects(t)]
        for thing in things:
            if any(owner is not thing for owner in owners):
                # A buffer with a name, that is read afterwards, was there for the output.
                if thing.cell and thing.cell.named and thing.kind is Kind.ARRAY:
                    thing.cell.lent = True
                else:
                    heap.keep([thing])
            heap.write(m, thing)
            if thing.cell and thing.kind is Kind.RECORD:
                thing.cell.complete = False
                for key, held in list(thing.cell.parts.items()):
                    if key in m.unstable or not thing.function:
                        m.write(thing.cell.parts, key, join([held, ANYTHING]))
    made = m.unknown(things)
    everything = frozenset(m.loops)
    changes = may_store or not things
    return replace(made, varies=everything, shape_varies=everything) if changes else made


def _holds_objects(thing: Thing) -> bool:
    return thing.kind is Kind.ARRAY and not (thing.element and thing.element.kind is Kind.NUMBER)


def run(m: Machine, method: Method, arguments: Arguments, receiver: Thing = ANYTHING) -> Thing:
    node = method.node
    callee, parameters, body = node.args
    m.visits[node.span] += 1
    if not m.testing:
        m.tracing.reached.add((node.span.path, node.span.line))
    is_layer = callee.form is Form.TYPED and bool(m.process.imported & m.models.differentiating)
    differentiating = m.differentiating or is_layer
    if differentiating:
        m.ledger.differentiated.add(node.span)
    for loop in m.loops if is_layer else ():
        m.passes[loop].infers = True
    scope, place = method.scope.child(m.loops, function=True), m.timeline.place
    if arguments.node is not node:
        place = place._replace(calls=(*place.calls, arguments.node.span))
    m.frames.append(frame := Frame(node, len(m.loops)))
    began = m.steps
    try:
        with m.timeline.at(place), m.having(differentiating=differentiating):
            if callee.form is Form.TYPED:
                assignments.bind(
                    m, callee, m.unknown() if receiver is ANYTHING else receiver, scope
                )
            _bind_parameters(m, parameters, arguments, scope)
            last = m.evaluate(body, scope)
    finally:
        m.frames.pop()
        m.spent[node.span] += m.steps - began
    outcomes = frame.returns if frame.leaving else [*frame.returns, last]
    return join(outcomes) if outcomes else ANYTHING


def _bind_parameters(m: Machine, parameters: Node, arguments: Arguments, scope: Scope) -> None:
    given, keywords = list(arguments.given), dict(arguments.keywords)
    if arguments.more_given:
        given = given[:-1]
    for parameter in parameters.args:
        pattern, annotation, default = parameter.args
        hidden = arguments.more_keywords if parameter.text == "keyword" else arguments.more_given
        if parameter.text == "rest":
            thing = m.unknown(arguments.given) if hidden else tuple_of(given)
            thing, annotation = replace(thing, passes=Passes.FEW), EMPTY
        elif parameter.text == "keywords":
            thing = expressions.record(m, keywords, not arguments.more_keywords)
        elif parameter.text == "keyword" and pattern.text in keywords:
            thing = keywords.pop(pattern.text)
        elif not parameter.text and given:
            thing = given.pop(0)
        elif default.form is Form.EMPTY:
            thing = replace(m.unknown(arguments.given[-1:]), may_index=True)
        else:
            thing = m.evaluate(default, scope)
            thing = _like(m, thing) if hidden else thing
        if thing.kind is Kind.UNKNOWN and thing.cell is None:
            thing = replace(thing, cell=Cell(m.loops))
        assignments.bind(m, pattern, inference.refined(m, thing, annotation, scope), scope)


def _like(m: Machine, default: Thing) -> Thing:
    """A value that may or may not be the default, which is then lost to sight or never made."""
    heap.keep([default])
    return Thing(default.kind) if default.kind in (Kind.NUMBER, Kind.TEXT) else m.unknown()


def _construct(m: Machine, function: Function, struct: Method, arguments: Arguments) -> Thing:
    if m.models.static_arrays & set(inference.ancestors(function)):
        return Thing(Kind.STATIC, varies=varying(arguments.everything))
    members = [member for member in struct.node.args[1:] if member.form is Form.PARAMETER]
    fields: dict[str, Thing] = {}
    scope = struct.scope.child(m.loops, function=True)
    m.visits[struct.node.span] += 1
    for position, member in enumerate(members):
        pattern, annotation, default = member.args
        if position < len(arguments.given) - arguments.more_given:
            thing = arguments.given[position]
        elif pattern.text in arguments.keywords:
            thing = arguments.keywords[pattern.text]
        elif default.form is Form.EMPTY or m.visits[struct.node.span] > MOST_VISITS // 2:
            continue
        else:
            thing = m.evaluate(default, scope)
            thing = _like(m, thing) if arguments.more_keywords or arguments.given else thing
        thing = inference.refined(m, thing, annotation, scope)
        fields[pattern.text] = replace(thing, value=labelled(thing.value, pattern.text))
        scope.variables[pattern.text] = thing
    heap.hand_out(m, fields.values())
    made = expressions.record(m, fields, complete=False)
    return replace(made, name=function.name, function=function, passes=Passes.ANY)
