"""The answer of `perflint plan --processes`."""

import textwrap
from collections.abc import Iterator
from typing import Any

from perflint.advice.layouts import THREAD_VARIABLES, GpuLayout, Layout, Layouts
from perflint.core.units import format_bytes, format_count, plural
from perflint.hardware.profiles import describe
from perflint.report.sanitise import plain
from perflint.report.style import Style

WIDTH = 96
_HEADINGS = ("processes", "threads each", "idle cores", "shared cores", "memory each", "unlimited")
_CHOICE = (
    "Few wide processes are better when the operations are large (big matrix products or"
    " convolutions), when each process holds its own copy of much data, or when one result is"
    " wanted soon. Many narrow ones are better when the operations are small or the work is"
    " mostly Python, because threads then wait for each other or for the interpreter."
)
_MEASURE = (
    "Only a measurement can settle which of these your work is, whether a core's second hardware"
    " thread helps it, and whether memory bandwidth runs out first. `perflint tune -- COMMAND`"
    " makes that measurement."
)


def render_layouts(found: Layouts, colour: bool) -> str:
    style = Style(colour)
    lines = [style.paint(plain(describe(found.hardware)), "bold"), ""]
    if found.gpu is not None:
        lines += [
            *_for_gpus(found.gpu, found, style),
            "",
            "For processes that compute on the CPU:",
            "",
        ]
    lines += _table(found, style)
    for layout in found.layouts:
        lines += ["", *_wrapped(_verdict(layout, found))]
        lines.append(style.paint(f"  {_exports(layout.threads)}", "green"))
    even = ", ".join(f"{count}x{found.cores // count}" for count in found.even_counts)
    paragraphs = [f"Processes x threads that use every core once: {even}." if even else ""]
    if found.numa_nodes > 1:
        paragraphs.append(
            f"No process here is wider than one of the {found.numa_nodes} NUMA nodes. Bind each"
            " with numactl --cpunodebind=N --membind=N."
        )
    for paragraph in filter(None, (*paragraphs, _CHOICE, _MEASURE)):
        lines += ["", *_wrapped(paragraph)]
    return "\n".join(lines) + "\n"


def layouts_json(found: Layouts) -> dict[str, Any]:
    return {
        "layouts": [
            layout._asdict() | {"exports": _exports(layout.threads)} for layout in found.layouts
        ],
        "even_counts": list(found.even_counts),
        "gpu_layout": found.gpu._asdict() if found.gpu else None,
    }


def _table(found: Layouts, style: Style) -> Iterator[str]:
    yield style.paint("  ".join(_HEADINGS), "dim")
    for layout in found.layouts:
        counts = (layout.processes, layout.threads, layout.idle_cores, layout.shared_cores)
        memory = format_bytes(layout.memory_bytes) if layout.memory_bytes else "?"
        cells = (*map(format_count, counts), memory, format_count(layout.unlimited_threads))
        yield "  ".join(
            cell.rjust(len(title)) for cell, title in zip(cells, _HEADINGS, strict=True)
        )
    yield style.paint(
        "(unlimited: threads in all if each keeps a default pool, one per core)", "dim"
    )


def _verdict(layout: Layout, found: Layouts) -> str:
    start = (
        f"{plural(layout.processes, 'process', 'processes')} x {plural(layout.threads, 'thread')}"
    )
    if layout.waiting:
        return (
            f"{start}: {format_count(layout.waiting)} more than the {plural(found.cpus, 'CPU')}, so"
            f" they take turns and each holds its memory meanwhile."
            f" Queue them, {found.cores} at a time."
        )
    if layout.shared_cores:
        sharers = min(layout.processes, layout.shared_cores + layout.processes - found.cores)
        return (
            f"{start}: they fit the {found.cpus} hardware threads, but {sharers} of them share"
            f" {plural(layout.shared_cores, 'core')} and run slower. If the processes wait for each"
            " other, all go at that pace."
        )
    if layout.idle_cores:
        idle = plural(layout.idle_cores, "core is", "cores are")
        return f"{start}: every thread has its own core, and {idle} left for other work."
    return f"{start}: every thread has its own core, and none is idle."


def _for_gpus(gpu: GpuLayout, found: Layouts, style: Style) -> Iterator[str]:
    ranks, busy = plural(gpu.ranks, "rank"), gpu.ranks * (gpu.threads + gpu.workers)
    arithmetic = f"{ranks} x (1 trainer + {plural(gpu.workers, 'loader worker')}) = {busy}"
    verdict = (
        "That is the most workers that fit; fewer do if the GPUs stay busy."
        if gpu.fits
        else "The ranks alone outnumber the CPUs."
    )
    yield from _wrapped(f"With a rank for each GPU: {arithmetic} of {found.cpus} CPUs. {verdict}")
    if gpu.fits:
        # One task, since torchrun starts the ranks: a task for each GPU would start them all again.
        block = (
            f"#SBATCH --ntasks-per-node=1 --cpus-per-task={busy} --gpus-per-node={gpu.ranks}",
            _exports(gpu.threads),
            f"torchrun --nproc-per-node {gpu.ranks} train.py",
        )
        yield from ("", *(style.paint(line, "green") for line in block), "")
        yield f"In train.py: {style.paint(f'DataLoader(..., num_workers={gpu.workers})', 'green')}"


def _exports(threads: int) -> str:
    return "export " + " ".join(f"{name}={threads}" for name in THREAD_VARIABLES)


def _wrapped(paragraph: str) -> list[str]:
    return textwrap.wrap(paragraph, WIDTH, break_on_hyphens=False)
