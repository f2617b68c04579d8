"""Times perflint beside its yardsticks in one run, and prints the ratios as a Markdown table."""

import argparse
import compileall
import platform
import shutil
import statistics
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from bench import running
from bench.measure import measure
from bench.repositories import RepositoryRows, bare_parse, repositories, timed_out
from bench.rivals import RIVALS, rival_command
from bench.typing_pace import seconds_for_edits
from bench.verdicts import at_least, at_most, compared, peak_memory
from ecosystem.corpus import packages, pins

import perflint
from perflint.hardware.profiles import describe

HARDWARE = "aws-p4d.24xlarge"
RIVAL_SUBSET = ("dglke", "yolov5")
SHORT_RUN_REPEATS = 9
BIN = Path(sys.executable).parent


class Bench(RepositoryRows):
    """Each `row_*` yields (run, what was measured, ratio, target, whether it is met)."""

    def __init__(self, only, scratch):
        self.only = only
        self.scratch = scratch

    @property
    def corpus(self):
        names = [name for name in pins() if name in (self.only or [name])]
        return packages(names) if names else {}

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def check(self, folder, *options, paths=(".",), cache=None, cpus=None, env=None):
        """With an empty cache, unless one is given."""
        command = [BIN / "perflint", "check", *paths, "--hardware", HARDWARE, *options]
        env = {"PERFLINT_CACHE_DIR": str(cache or self.new_folder()), **(env or {})}
        return measure(command, folder, env, cpus)

    def row_corpus(self):
        ruff_check = [BIN / "ruff", "check", "--isolated", "--no-cache", "."]
        bare = cold = warm = ruff = importers = late = 0
        peaks = {}
        for name, folder in self.corpus.items():
            cache = self.new_folder()
            bare += bare_parse(folder)
            first = self.check(folder, cache=cache)
            cold, peaks[name] = cold + first.cpu_s, first.peak_bytes
            late += timed_out(first)
            warm += self.check(folder, cache=cache).cpu_s
            imports = self.check(folder, cache=cache, env={"PYTHONPROFILEIMPORTTIME": "1"}).errors
            importers += any(line.endswith(" libcst") for line in imports.splitlines())
            ruff += measure(ruff_check, folder).cpu_s
        if not peaks:
            return
        yield at_most("Cold, against a bare parse (CPU)", cold, bare, 3)
        yield "ruff, against a bare parse (CPU)", *compared(ruff, bare), "", None
        yield at_most("Repeated, against a bare parse (CPU)", warm, bare, 0.1)
        yield "Repeated runs that import libcst", importers, "", "none", not importers
        yield "Roots of the corpus that reach the time limit", late, "", "none", not late
        yield peak_memory(peaks)

    def row_rivals(self):
        subset = packages(RIVAL_SUBSET).values()
        own = sum(self.check(folder).cpu_s for folder in subset)
        for name in RIVALS:
            command = rival_command(name)
            # Fixit's status is a set of flags: 1 for findings, 2 for files that it failed on.
            theirs = sum(measure(command, at, fine_statuses=range(4)).cpu_s for at in subset)
            yield at_least(f"{name}, against a cold run (CPU)", theirs, own, 10)

    def row_cores(self):
        one = two = 0
        for folder in self.corpus.values():
            one += self.check(folder, "--jobs", "1", cpus=1).wall_s
            two += self.check(folder, "--jobs", "2", cpus=2).wall_s
        if two:
            yield at_least("Cold on one core, against two (wall)", one, two, 1.5)

    def row_editor(self):
        folder = self.copy(packages(["yolov5"])["yolov5"], self.new_folder())
        cold = self.check(folder).wall_s
        medians = seconds_for_edits(folder, HARDWARE, self.new_folder())
        for name, (shown, settled) in medians.items():
            run = f"The server's answer to an edit of {name}, against cold (wall)"
            yield at_most(run, shown, cold, 0.2)
            yield "The same, until every job is traced again", *compared(settled, cold), "", None

    def row_file(self):
        scripts = sorted(packages(["cleanrl"])["cleanrl"].rglob("*.py"))
        script = min(scripts, key=lambda path: abs(path.read_bytes().count(b"\n") - 300))
        shutil.copy(script, folder := self.new_folder())
        own, imports = [], []
        for _ in range(SHORT_RUN_REPEATS):
            own.append(self.check(folder).cpu_s)
            imports.append(measure([sys.executable, "-c", "import libcst"], folder).cpu_s)
        run = "One 300-line file, cold, against importing libcst (CPU)"
        yield at_most(run, statistics.median(own), statistics.median(imports), 1.5)

    def row_scale(self):
        original, costs = packages(["dglke"])["dglke"], []
        for copies in (1, 10):
            folder = self.new_folder()
            for number in range(copies):
                for path in self.copy(original, folder / f"copy{number}").rglob("*.py"):
                    append(path, f"copy = {number}")  # or equal files would be parsed only once
            costs.append(self.check(folder).cpu_s)
        yield at_most("Ten copies of dglke, against one (CPU)", costs[1], costs[0], 12)

    def row_watch(self):
        yield from running.watch_rows(self.new_folder)

    def row_tune_pool(self):
        yield from running.pool_row(self.new_folder)

    def row_tune_loader(self):
        yield from running.loader_row(self.new_folder)

    def row_tune_example(self):
        yield from running.language_model_row(self.new_folder)

    def row_tune_nothing(self):
        yield from running.indifferent_row(self.new_folder)

    @staticmethod
    def copy(original, folder):
        binaries = shutil.ignore_patterns("*.so")
        return shutil.copytree(original, folder, ignore=binaries, dirs_exist_ok=True)


def append(path, line):
    path.write_bytes(path.read_bytes() + f"\n{line}\n".encode())


def main():
    rows = [name.removeprefix("row_") for name in dir(Bench) if name.startswith("row_")]
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows)
    names = [*pins(), *(project.name for project in repositories())]
    parser.add_argument(
        "--only", "--packages", nargs="+", choices=names, metavar="NAME", help="for a quick look"
    )
    arguments = parser.parse_args()
    compileall.compile_dir(Path(perflint.__file__).parent, quiet=1)  # as an install would have
    print(f"{describe(perflint.probe())}; Python {platform.python_version()}, ", end="")
    print(f"libcst {version('libcst')}\n")
    print("| Run | Measured | Ratio | Target | Met |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.only, scratch)
        for name in arguments.rows:
            began = time.monotonic()
            for *cells, is_met in getattr(bench, f"row_{name}")():
                verdict = {True: "yes", False: "no", None: ""}[is_met]
                print("| " + " | ".join(map(str, [*cells, verdict])) + " |", flush=True)
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
