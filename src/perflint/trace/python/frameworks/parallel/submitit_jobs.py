"""submitit, which runs a function as a Slurm job of its own."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.hardware import GIB
from perflint.core.job import Group, Role, Start
from perflint.core.resources import Limit, Resources
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Bounds, Const, Origin, Trait, Value, number_of, range_of
from perflint.trace.python.domains.workers import children
from perflint.trace.python.machine.objects import Call, Native, Obj, Object, merge, scalar
from perflint.trace.python.machine.registry import CALLS

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class Executor(Object):
    def __init__(self, vm: Interpreter, call: Call) -> None:
        self.options: dict[str, Setting] = {}
        self.is_open = False

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        methods = {
            "update_parameters": self._update,
            "submit": self._submit,
            "map_array": self._map,
        }
        return Native(methods[name]) if name in methods else UNKNOWN

    def _update(self, vm: Interpreter, call: Call) -> Obj:
        for name, value in call.keywords.items():
            key = name.removeprefix("slurm_").replace("ntasks", "tasks")
            self.options[key] = Setting(name, scalar(value), call.sites.get(name))
        self.is_open |= call.more_keywords
        return UNKNOWN

    def _limit(self, name: str, times: float | None, default: int | None = None) -> Limit | None:
        setting = self.options.get(name)
        if setting is None:
            amount = None if self.is_open or times is None or default is None else default * times
            return None if default is None else Limit(amount, f"Slurm's default {name}")
        number = number_of(setting.value)
        return Limit(number * times if number and times else None, setting.name, setting.site)

    def _map(self, vm: Interpreter, call: Call) -> Obj:
        items = [merge(vm.iterate(each, call.span).samples) for each in call.args[1:]]
        return self._submit(vm, Call(call.span, [call.arg(0), *items]))

    def _submit(self, vm: Interpreter, call: Call) -> Obj:
        tasks = self.options.get("tasks_per_node") or Setting("tasks_per_node", Const(1))
        node = Resources(
            vm.tracing.hardware,
            cpuset=self._limit("cpus_per_task", number_of(tasks.value), default=1),
            memory=self._limit("mem_gb", GIB),
            gpus=self._limit("gpus_per_node", 1),
        )
        group = Group(
            role=Role.RANKS, label="submitit", span=call.span, count=tasks, start=Start.SPAWN
        )
        group.resources = node
        rank: Value = Const(0)
        if range_of(tasks.value)[1] > 1:
            rank = Bounds(0, range_of(tasks.value)[1] - 1, Origin(traits=Trait.RANK))
        variables = [Setting(f"SLURM_{name}", rank) for name in ("PROCID", "LOCALID")]
        variables += [Setting("SLURM_NTASKS", tasks.value), Setting("SLURM_JOB_ID", UNKNOWN)]
        if "cpus_per_task" in self.options:
            variables.append(Setting("SLURM_CPUS_PER_TASK", self.options["cpus_per_task"].value))
        env = vm.process.env.with_settings(*variables)
        own = replace(node, cpuset=self._limit("cpus_per_task", 1, default=1))
        with children.as_member(vm, group, vm.timeline.start(group), env, resources=own) as member:
            member.ranks = tasks.value
            vm.call(call.arg(0), call.without_first())
        vm.timeline.stop(group)
        return UNKNOWN


CALLS["submitit.AutoExecutor"] = CALLS["submitit.SlurmExecutor"] = Executor
