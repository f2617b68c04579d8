"""Seeded properties: a verdict depends on what a program does, not on how it is written."""

import random

import pytest
import support

SEEDS = range(25)
# Each program takes the module's name, a count, and two names that it is free to choose.
PROGRAMS = {
    "threads": ("torch", "{module}.set_num_threads({count})\n"),
    "pool": (
        "multiprocessing",
        "def {a}({b}):\n    return {b}\nwith {module}.Pool({count}) as {b}:\n"
        "    {b}.map({a}, range(1000))\n",
    ),
    "loader": (
        "torch",
        "{a} = {module}.utils.data.DataLoader([], num_workers={count})\n"
        "for {b} in {a}:\n    pass\n",
    ),
}


def identifier(rng):
    return "v_" + "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=8))


def disguise(rng, program, count):
    """The same program, with its count moved one to three times and its names changed."""
    module, body = PROGRAMS[program]
    alias = identifier(rng)
    files, lines, expression = {}, [], str(count)
    for _ in range(rng.randint(1, 3)):
        name, move = identifier(rng), rng.choice(["constant", "function", "module", "field"])
        if move == "constant":
            lines, expression = [*lines, f"{name} = {expression}"], name
        elif move == "function":
            lines, expression = [*lines, f"def {name}():\n    return {expression}"], f"{name}()"
        elif move == "field":
            lines.append(f"class {name}:\n    def __init__(self):\n        self.x = {expression}")
            expression = f"{name}().x"
        else:
            files[f"{name}.py"] = "\n".join([*lines, f"VALUE = {expression}\n"])
            lines, expression = [f"import {name}"], f"{name}.VALUE"
    names = {"module": alias, "count": expression, "a": identifier(rng), "b": identifier(rng)}
    files["main.py"] = "\n".join([f"import {module} as {alias}", *lines, body.format(**names)])
    return files


def plainly(program, count):
    module, body = PROGRAMS[program]
    return {"main.py": f"import {module}\n" + body.format(module=module, count=count, a="a", b="b")}


def verdict(files, hardware):
    return [(f.code, f.severity, f.evidence) for f in support.check(files, hardware)]


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_verdict_survives_renaming_aliasing_and_moving(program, seed):
    rng, hardware = random.Random(seed), support.machine(cores=8)
    too_many = seed % 2 == 0
    count = rng.randint(11, 200) if too_many else rng.randint(1, 7)
    expected = verdict(plainly(program, count), hardware)
    assert len(expected) == too_many
    assert verdict(disguise(rng, program, count), hardware) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_larger_machine_never_creates_cpu001_from_a_literal(seed):
    rng = random.Random(seed)
    count, threads_per_core = rng.randint(2, 128), rng.choice([1, 2])
    sizes = sorted(rng.sample(range(1, 160), 5))
    machines = [support.machine(cores, cores * threads_per_core) for cores in sizes]
    files = disguise(rng, "threads", count)
    fired = [any(code == "CPU001" for code, _, _ in verdict(files, each)) for each in machines]
    assert fired == [count > cores for cores in sizes]


def test_an_empty_target_does_not_stop_the_trace():
    source = "import torch\n() = torch.zeros(0)\ntorch.set_num_threads(64)\n"
    assert [finding.code for finding in support.check({"train.py": source})] == ["CPU001"]
