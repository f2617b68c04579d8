"""The rows that run on whole repositories, and those that edit one."""

import re
import shutil
import sys
from collections import Counter
from pathlib import Path

from bench.measure import measure
from bench.verdicts import at_most, compared, peak_memory
from ecosystem.corpus import packages
from ecosystem.projects import Project, all_projects

NNUNET = Project("nnUNet", "MIC-DKFZ/nnUNet", "0e495086eb108ff79afe106291e8c15bd2f2bc3a")
MEGATRON = Project("Megatron-LM", "NVIDIA/Megatron-LM", "d98e8a64ddf34856e74b24714e3bedb2f5a39553")
VERL = Project("verl", "volcengine/verl", "b178a3cd56f58b2d502255daba591e92833930a7")
OLMO = Project("OLMo", "allenai/OLMo", "59a53e3f68e546330ca5a99ec626e58f9ab96494")
LAUNCHES = {
    MEGATRON: "examples/gpt3/train_gpt3_175b_distributed.sh",
    VERL: "examples/grpo_trainer/run_qwen3-8b.sh",
}
# 8 ranks with this recipe's 32 loader workers each are one finding, on one line.
OLMO_LAUNCH = (
    "torchrun --nproc_per_node=8 scripts/train.py configs/official-0425/OLMo2-1B-stage1.yaml"
)
START_UP_S = 1
MOST_IMPORTED = 8
_UNENTERED = "\n\ndef never_called():\n    return {}\n"
_COMMENT = "# A remark.\n"


def repositories():
    return [NNUNET, *(each for each in all_projects().values() if each.repository)]


def bare_parse(folder, parts=(".",)):
    return measure(
        [sys.executable, Path(__file__).with_name("bare_parse.py"), *parts], folder
    ).cpu_s


def timed_out(cost):
    return cost.errors.count("s of CPU time")


class RepositoryRows:
    def row_repositories(self):
        peaks, late = {}, 0
        for project in (each for each in repositories() if each.name in (self.only or [each.name])):
            folder = project.folder()
            bare, cold = bare_parse(folder, project.parts), self.check(folder, paths=project.parts)
            peaks[project.name], late = cold.peak_bytes, late + timed_out(cold)
            target, is_met = f"4, and {START_UP_S} s", cold.cpu_s <= 4 * bare + START_UP_S
            run = f"{project.name}, cold, against a bare parse (CPU)"
            yield run, *compared(cold.cpu_s, bare), f"at most {target}", is_met
        if not peaks:
            return
        yield "Roots of those that reach the time limit", late, "", "none", not late
        yield peak_memory(peaks)

    def row_launch(self):
        for project, script in LAUNCHES.items():
            folder = project.folder()
            run = f"One launch of {project.name}, cold, against a bare parse (CPU)"
            yield at_most(run, self.check(folder, paths=[script]).cpu_s, bare_parse(folder), 1)

    def row_edit(self):
        folder = self.copy(packages(["fairseq"])["fairseq"], self.new_folder())
        modules, cache = _most_imported(folder), self.new_folder()
        for path in modules:
            path.write_text(path.read_text() + _UNENTERED.format(0))
        bare, _ = bare_parse(folder), self.check(folder, cache=cache)
        edits = {
            "a comment": lambda text: _COMMENT + text,
            "an edit to an unentered function": lambda text: text.replace(
                _UNENTERED.format(0), _UNENTERED.format("[\n        1,\n    ]")
            ),
        }
        for name, edit in edits.items():
            costs = []
            for path in modules:
                path.write_text(edit(path.read_text()))
                costs.append(self.check(folder, cache=cache).cpu_s)
            run = f"Worst of {len(costs)} fairseq modules after {name}, against a bare parse (CPU)"
            yield at_most(run, max(costs), bare, 0.5)

    def row_fix(self):
        folder, script = self.new_folder() / "OLMo", "start_training.sh"
        shutil.copytree(OLMO.folder(), folder, symlinks=True)
        (folder / script).write_text(f"#!/bin/bash\n{OLMO_LAUNCH}\n")
        check = self.check(folder, paths=[script]).cpu_s
        for flag in ("--diff", "--fix"):
            cost = self.check(folder, flag, "--unsafe-fixes", paths=[script])
            yield at_most(
                f"{flag} for one finding in OLMo, against check (CPU)", cost.cpu_s, check, 3
            )
        if self.check(folder, paths=[script]).status:
            sys.exit("--fix left OLMo's finding as it was, so its time says nothing")

    def row_demo(self):
        checkout = Path(__file__).parents[2]
        copy = shutil.copytree(checkout / "docs" / "examples", self.new_folder() / "examples")
        inside = min(self.check(checkout, paths=["docs/examples"]).cpu_s for _ in range(3))
        apart = min(self.check(copy).cpu_s for _ in range(3))
        yield at_most(
            "The examples in the checkout, against a copy of them (CPU)", inside, apart, 1.5
        )


def _most_imported(folder):
    """By the files that import each module by its full name."""
    counts = Counter()
    for path in folder.rglob("*.py"):
        imports = re.findall(r"(?m)^(?:from (fairseq[\w.]*) )?import ([\w.]+)", path.read_text())
        for package, name in imports:
            stem = folder.joinpath(*filter(None, f"{package}.{name}".split(".")))
            choices = (stem.with_suffix(".py"), stem / "__init__.py")
            choices += (stem.parent.with_suffix(".py"), stem.parent / "__init__.py") * bool(package)
            counts.update([each for each in choices if each.is_file()][:1])
    return [path for path, _ in counts.most_common(MOST_IMPORTED)]
