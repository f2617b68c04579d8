"""Follows a tree of processes, and keeps a `Run` up to date."""

from __future__ import annotations

import mmap
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from perflint.runs import sources
from perflint.runs.record import Inside, Level, Point, Process, Run, Start
from perflint.runs.storage import decode
from perflint.watch.observing import history, naming
from perflint.watch.observing.limits import Limits
from perflint.watch.observing.readings import Demand, Reader, Sharing, Status
from perflint.watch.observing.spool import Spool

MOST_SOURCES = 200
# The watcher keeps to these shares of one CPU by looking less often.
LOOKING_SHARE, SHARING_SHARE = 0.03, 0.002
CLOSE_SECONDS = 5  # for which it spends as much on the sharing of pages, so that short runs show it
SHORTEST_INTERVAL, LONGEST_INTERVAL = 0.125, 2.0
_IDLE = Demand(0, 0, frozenset())


def is_crowded(demand: float, cpus: float) -> bool:
    return demand > max(1.5 * cpus, cpus + 1.5)


def system_reader() -> Reader:
    if sys.platform == "linux":
        from perflint.watch.observing.procfs import ProcReader

        return ProcReader()
    from perflint.watch.observing.portable import PortableReader

    return PortableReader()


@dataclass(slots=True)
class _Live:
    process: Process
    status: Status
    inherited: int  # anonymous memory that it had from a fork
    sharing: Sharing | None = None
    named_at: float = 0

    def estimate(self) -> tuple[int, int]:
        """Its proportional and its private memory. All gained since a reading is private."""
        last = self.sharing or Sharing(0, 0, self.inherited)
        gained = self.status.anonymous - last.anonymous
        return max(0, last.proportional + gained), max(0, last.private + gained)


class Observer:
    """Made before the job starts, it takes for the job's all that descend from this process."""

    def __init__(
        self,
        run: Run,
        limits: Limits,
        spool: Spool | None,
        reader: Reader | None = None,
        attach_to: int | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.run, self._limits, self._spool, self._clock = run, limits, spool, clock
        self._reader = reader or system_reader()
        run.missing += self._reader.missing
        self._attach_to = attach_to
        self._foreign = {os.getpid()} if attach_to else set(self._reader.pids())
        self._epoch = spool.epoch if spool else clock()
        self._live: dict[int, _Live] = {}
        self._recent: dict[int, Process] = {}  # by pid, those that have ended too
        self._busy = self._reader.busy_seconds()
        self._cpus: frozenset[int] = frozenset()
        self._shm_before = 0 if attach_to else limits.shm()[0]
        self._shared = 0
        self._sharing_cost, self._sharing_at = 0.0, -1.0
        self._fingerprinted: set[str] = set()
        self._tree_cpu = 0.0
        self.interval = SHORTEST_INTERVAL
        self.orphans: list[int] = []  # children of this process that have ended
        self.trials: dict[int, dict[str, Any]] = {}  # by id, what agents report only in a trial

    @property
    def alive(self) -> list[Process]:
        return [live.process for live in self._live.values()]

    def look(self) -> None:
        began = time.thread_time()
        run, now = self.run, self._clock() - self._epoch
        elapsed = max(now - run.seconds, 1e-3)
        earlier = {pid: live.status for pid, live in self._live.items()}
        is_first = self._attach_to is not None and not run.processes
        ended = self._update_statuses(now)
        self._discover(now)
        self._read_agents(now, ended)
        demands = {pid: self._demand(pid, earlier.get(pid), elapsed) for pid in self._live}
        cost = time.thread_time() - began
        memory = self._weigh(now)
        if self._limits.has_killed() and ended:
            run.killed = max(ended, key=lambda process: process.private).id
        cpu, others = self._cpus_in_use(demands, elapsed)
        if not is_first and elapsed > SHORTEST_INTERVAL / 2:  # a shorter stretch is mere noise
            demand = self._account(demands, elapsed)
            if self._live:
                point = Point(now, max(demand, cpu), cpu, others, memory, len(self._live))
                history.add_point(run.points, point)
        run.seconds, run.throttled = now, self._limits.throttled()
        history.forget_ended(run, self.alive)
        usual = min(max(now / 25, SHORTEST_INTERVAL), LONGEST_INTERVAL)
        self.interval = max(usual, cost / LOOKING_SHARE)

    def _update_statuses(self, now: float) -> list[Process]:
        ended, self.orphans = [], []
        for pid, live in list(self._live.items()):
            status = self._reader.status(pid)
            if status is not None and status.birth == live.status.birth:
                has_run_program = live.status.forked and not status.forked
                live.status, live.process.cpu = status, status.cpu
                if not status.is_zombie:
                    if has_run_program:
                        live.inherited, live.sharing = 0, None
                    # A shell that ends in `exec` takes another name.
                    if has_run_program or now > 2 * live.named_at - live.process.started:
                        self._name(live, now)
                    live.process.ended = now
                    live.process.threads = max(live.process.threads, status.threads)
                    continue
            ended.append(self._live.pop(pid).process)
            self._reader.forget(pid)
        return ended

    def _discover(self, now: float) -> None:
        pids = set(self._reader.pids())
        self._foreign &= pids
        found = {pid: self._reader.status(pid) for pid in pids - self._foreign - self._live.keys()}
        new = {pid: status for pid, status in found.items() if status is not None}
        own = None if self._attach_to else os.getpid()
        joined = True
        while joined:
            joined = False
            for pid, status in sorted(new.items(), key=lambda entry: (entry[1].birth, entry[0])):
                is_root = pid == self._attach_to and not self.run.processes
                if is_root or status.parent == own or status.parent in self._live:
                    joined = True
                    del new[pid]
                    if not status.is_zombie:
                        self._follow(pid, status, now)
                    elif status.parent == own:
                        self.orphans.append(pid)
        # One whose parent has just ended is about to be handed to this process.
        self._foreign.update(
            pid for pid, status in new.items() if status.parent in pids or not status.parent
        )

    def _follow(self, pid: int, status: Status, now: float) -> None:
        above = self._live.get(status.parent)
        process = self._add(pid, above.process if above else None, now)
        process.cpu, process.threads = status.cpu, status.threads
        inherited = min(status.anonymous, above.status.anonymous if above else status.anonymous)
        self._live[pid] = live = _Live(process, status, inherited if status.forked else 0)
        self._name(live, now)

    def _add(self, pid: int, parent: Process | None, now: float) -> Process:
        run = self.run
        process = Process(
            run.processes_seen, pid, parent.id if parent else None, "python", now, now
        )
        run.processes_seen += 1
        run.processes.append(process)
        self._recent.pop(pid, None)
        self._recent[pid] = process
        if len(self._recent) > 2 * (len(self._live) + history.MOST_ENDED):
            self._recent = {p.pid: p for p in run.processes}
            self.trials = {p.id: self.trials[p.id] for p in run.processes if p.id in self.trials}
        return process

    def _name(self, live: _Live, now: float) -> None:
        process, command = live.process, self._reader.command(live.process.pid)
        live.named_at, process.forked = now, live.status.forked
        if any(command):
            process.name = naming.name_of(command)
        if not process.label and not process.forked and (helper := naming.helper_name(command)):
            process.role, process.label = "helper", helper
        elif not process.label and process.role != "ranks":
            process.role = "workers" if process.forked and process.parent is not None else "command"

    def _read_agents(self, now: float, ended: list[Process]) -> None:
        if self._spool is None:
            return
        gone = [process.pid for process in ended]
        starts: list[tuple[Process, Start]] = []
        for pid, snapshot in sorted(self._spool.fresh(), key=lambda entry: entry[0]):
            try:
                inside = decode(snapshot, Inside)
            except ValueError:
                continue
            if pid not in self._live and pid not in gone:  # it lived between two looks
                gone.append(pid)
                first = self.run.processes[0] if self.run.processes else None
                self._add(pid, first, now).cpu = inside.cpu
            process = self._recent[pid]
            self._take(process, inside)
            starts += [(process, start) for start in inside.children]
            if snapshot.get("trial"):
                self.trials[process.id] = snapshot["trial"]
        for parent, start in starts:
            child = self._recent.get(start.pid)
            if child is not None and child.id > parent.id and child.role != "helper":
                child.parent, child.stack = parent.id, start.stack
                if start.label:
                    child.role, child.label = start.role, start.label
        for process in {id(parent): parent for parent, _ in starts}.values():
            assert process.inside is not None
            process.inside.children = []
        for pid in gone:
            self._spool.discard(pid)

    def _take(self, process: Process, inside: Inside) -> None:
        before = process.inside.agent_cpu if process.inside else 0
        self.run.agent_cpu += max(0, inside.agent_cpu - before)
        process.inside = inside
        if (
            inside.rank
            and inside.program
            and process.role == "command"
            and process.parent is not None
        ):
            process.role = "ranks"
        if inside.inherited is not None and process.pid in self._live:
            self._live[process.pid].inherited = inside.inherited
        paths = {line.path for stack in inside.stacks() for line in stack} | {inside.program}
        for path in paths - self._fingerprinted:
            self.fingerprint(path)

    def fingerprint(self, path: str) -> None:
        if path not in self._fingerprinted and len(self._fingerprinted) < MOST_SOURCES:
            self._fingerprinted.add(path)
            if source := sources.fingerprint(path):
                self.run.sources.append(source)

    def _demand(self, pid: int, earlier: Status | None, elapsed: float) -> Demand:
        status = self._live[pid].status
        if earlier is not None and status.cpu == earlier.cpu:
            return _IDLE  # which spares reading each thread of a sleeping process
        return self._reader.demand(pid, status.cpu - (earlier.cpu if earlier else 0), elapsed)

    def _cpus_in_use(self, demands: dict[int, Demand], elapsed: float) -> tuple[float, float]:
        """By the job, and by other work on the job's CPUs."""
        self._cpus = self._cpus.union(*(demand.cpus for demand in demands.values()))
        if self._cpus:
            self.run.cpus = min(len(self._cpus), self.run.hardware.cpu_quota or len(self._cpus))
        before = self._tree_cpu
        self._tree_cpu = sum(x.status.cpu + x.status.reaped_cpu for x in self._live.values())
        own = min(max(0.0, self._tree_cpu - before) / elapsed, len(self._cpus) or self.run.cpus)
        self.run.cpu += own * elapsed
        then, self._busy = self._busy, self._reader.busy_seconds()
        known = [cpu for cpu in self._cpus if cpu < min(len(then), len(self._busy))]
        busy = min(sum(self._busy[cpu] - then[cpu] for cpu in known) / elapsed, len(known))
        return own, max(0.0, busy - own)

    def _account(self, demands: dict[int, Demand], elapsed: float) -> float:
        """Imports are left out of the verdict: no count that the user sets makes them lighter."""
        run, working = self.run, {}
        for pid, demand in demands.items():
            process = self._live[pid].process
            process.runnable += demand.seconds
            process.busy_threads = max(process.busy_threads, demand.threads)
            if not (process.inside and process.inside.importing):
                working[pid] = demand
        allowed = len(frozenset().union(*(demand.cpus for demand in working.values())))
        cpus = min(allowed or run.cpus, run.cpus)
        if is_crowded(sum(demand.seconds for demand in working.values()) / elapsed, cpus):
            run.crowded_seconds += elapsed
            run.crowded_cpus = max(run.crowded_cpus, cpus)
            for pid, demand in working.items():
                process = self._live[pid].process
                process.crowded += demand.seconds
                process.crowded_seconds += elapsed
        return sum(demand.seconds for demand in demands.values()) / elapsed

    def _weigh(self, now: float) -> int:
        run, (used, size) = self.run, self._limits.shm()
        share = max(LOOKING_SHARE * (CLOSE_SECONDS / max(now, CLOSE_SECONDS)) ** 2, SHARING_SHARE)
        # Without a fork, sizes alone tell nearly all.
        gap = (
            2.5 * SHORTEST_INTERVAL
            if any(x.status.forked for x in self._live.values())
            else now / 4
        )
        if now > self._sharing_at + max(gap, self._sharing_cost / share):
            began = time.thread_time()
            self._read_sharing(used - self._shm_before)
            self._sharing_cost = time.thread_time() - began
            self._sharing_at = now
        if size and used - self._shm_before > used / 2:
            run.shm_fullest = max(run.shm_fullest, used / size)
        estimates = [(live, *live.estimate()) for live in self._live.values()]
        owns = [private if x.status.forked else x.status.anonymous for x, _, private in estimates]
        # Until the next reading, the shares of a process that has ended are missing.
        total = self._shared + max(sum(share for _, share, _ in estimates), sum(owns))
        if total > run.memory:
            run.memory = total
            for process in run.processes:
                process.own_at_peak = None
        for (live, _, private), own in zip(estimates, owns, strict=True):
            process = live.process
            process.private = max(process.private, private)
            history.add_floor(process.floors, Level(round(now, 2), live.status.anonymous))
            process.own = max(process.own, own)
            if total == run.memory:
                process.own_at_peak = own
        return total

    def _read_sharing(self, shm_rise: int) -> None:
        """All at once, since each page is divided among the processes that hold it just then."""
        files: dict[int, int] = {}
        mapped = shared = 0
        for pid, live in self._live.items():
            sharing = self._reader.sharing(pid)
            if sharing is None:
                continue
            live.sharing, process = sharing, live.process
            mapped, shared = mapped + sharing.mapped, shared + sharing.shared_memory
            held = sharing.anonymous - sharing.private + sharing.shared_memory
            process.shared = max(process.shared, held)
            if live.status.forked and live.status.parent in self._live:
                lost = min(sharing.private - (sharing.anonymous - live.inherited), sharing.private)
                # Pages also turn private when the parent rewrites them, and that takes no fault.
                process.copied = max(process.copied, min(lost, live.status.faults * mmap.PAGESIZE))
            if shm_rise > 0:
                files |= self._reader.shm_files(pid)
        self._shared = max(shared, sum(files.values()))
        self.run.mapped = max(self.run.mapped, mapped)
        self.run.shm = max(self.run.shm, min(self._shared, max(shm_rise, 0)))
