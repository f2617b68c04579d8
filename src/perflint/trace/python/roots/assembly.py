"""Puts the interpreter together. No other module names all of its parts."""

from __future__ import annotations

from perflint.core.command import Command
from perflint.trace.context import Tracing
from perflint.trace.python.calls import handover, modelled
from perflint.trace.python.domains.allocation.watcher import MemoryWatcher
from perflint.trace.python.domains.data.watcher import TensorWatcher
from perflint.trace.python.domains.hotness.watcher import HotnessWatcher
from perflint.trace.python.domains.ranks.watcher import RankWatcher
from perflint.trace.python.domains.stated.watcher import StatedWatcher
from perflint.trace.python.evaluation import expressions, statements
from perflint.trace.python.frameworks import load_frameworks
from perflint.trace.python.frameworks.config import runner_files
from perflint.trace.python.frameworks.training import sharding
from perflint.trace.python.machine.hooks import Rules
from perflint.trace.python.machine.interpreter import Interpreter
from perflint.trace.python.semantics import branches, imports, text
from perflint.trace.timeline import Timeline

RULES = Rules(
    evaluators=expressions.EVALUATORS,
    execute=statements.execute,
    assign=statements.assign,
    explore=branches.explore,
    scalar_attribute=text.attribute,
    scalar_item=text.item,
    importer=imports.Importer,
    call_library=handover.call_library,
    apply_model=modelled.apply,
    call_unknown=handover.call_unknown,
    call_unknown_method=handover.call_method,
    hotness=HotnessWatcher,
    ranks=RankWatcher,
    memory=MemoryWatcher,
    tensors=TensorWatcher,
    stated=StatedWatcher,
    load_frameworks=load_frameworks,
    imported=lambda vm, path: runner_files.note_use(path, vm.tracing),
    builds_in_shards=sharding.builds_in_shards,
)


def new_interpreter(
    tracing: Tracing, command: Command, timeline: Timeline, path: str, steps: int
) -> Interpreter:
    load_frameworks("builtins")
    return Interpreter(RULES, tracing, command, timeline, path, steps)
