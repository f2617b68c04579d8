"""How many runs of a sweep are alive at once."""

# ruff: noqa: E501 (a script reads best on one line)

import pytest
from launches import start, starts
from support import marked

from perflint.core.values import Trait, range_of

THROTTLES = {
    "modulo": "python train.py $f &\n((++i % MAX == 0)) && wait",
    "modulo first": "((i=i%MAX)); ((i++==0)) && wait\npython train.py $f &",
    "counter": 'python train.py $f &\ni=$((i+1))\nif [ "$i" -ge "$MAX" ]; then wait; i=0; fi',
    "wait -n": "python train.py $f &\nif (( ++i >= MAX )); then wait -n; fi",
    "jobs": "while [ $(jobs -r | wc -l) -ge $MAX ]; do sleep 1; done\npython train.py $f &",
    "jobs, wait -n": "python train.py $f &\nwhile (( $(jobs -rp | wc -l) >= MAX )); do wait -n; done",
    "break": "while true; do n=$(jobs -p | wc -l); [ $n -lt $MAX ] && break; sleep 1; done\npython train.py $f &",
    "pids": 'python train.py $f &\nP+=($!)\nif [ ${#P[@]} -ge $MAX ]; then wait "${P[0]}"; P=("${P[@]:1}"); fi',
}  # fmt: skip


@pytest.mark.parametrize("items", ["$(seq 1 40)", "data/*.npy", "{1..5000}"])
@pytest.mark.parametrize("body", THROTTLES.values(), ids=THROTTLES)
def test_a_throttled_sweep(body, items):
    found = start(f"MAX=6\ni=0\nP=()\nfor f in {items}; do\n{body}\ndone\nwait")
    assert found.copies == 6
    assert marked(found.groups[0].count.site) == "6"


@pytest.mark.parametrize("body", THROTTLES.values(), ids=THROTTLES)
def test_a_throttle_of_unknown_size(body):
    found = starts(f"MAX=$1\ni=0\nP=()\nfor f in $(seq 1 40); do\n{body}\ndone\nwait")
    assert {range_of(each.groups[0].count.value)[0] for each in found} == {1}
    assert found[0].copies is None


@pytest.mark.parametrize(
    ("script", "copies"),
    [
        ("for s in 1 2 3; do python train.py $s & done; wait", 3),
        ("for s in 1 2 3; do python train.py $s & sleep 5; done", 3),
        ("for s in 1 2 3; do nohup python train.py $s 2>&1 | tee $s.log & done", 3),
        ("for a in 1 2 3; do for b in x y; do python train.py $a $b & done; done; wait", 6),
        ("for a in 1 2 3; do for b in x y; do python train.py $a $b & done; wait; done", 2),
        ("for ((i = 0; i < 12; i++)); do python train.py & done", 12),
        ("i=0; while [ $i -lt 5 ]; do python train.py & let i+=1; done", 5),
        ("for i in $(seq 1 1000); do python train.py & done", 1000),
        ("for i in $(seq $(nproc)); do python train.py & done", 32),
        ("run() { python train.py $1; }; for s in 1 2 3; do run $s & done", 3),
        ("run() { python train.py $1 & }; for s in 1 2 3; do run $s; done", 3),
        ("for g in 0 1; do (for s in 1 2 3; do python train.py & done; wait) & done", 6),
        ("for g in 0 1; do (for s in 1 2 3; do python train.py; done) & done", 2),
        ("for s in 1 2 3; do python train.py & done; while pgrep python; do sleep 9; done", 3),
        ("for s in 1 2 3; do python train.py & wait $!; done", 1),
        ("for f in data/*; do python train.py $f & done", None),
        ("while read f; do python train.py $f & done < absent.txt", None),
        ("for s in 1 2 3; do read -u 3; { python train.py; echo >&3; } & done", None),
        ('for s in 1 2 3; do tmux new -d -s run$s "python train.py $s"; done', 3),
        ("for s in 1 2 3; do screen -dmS run$s python train.py $s; done", 3),
        ("for s in 1 2 3; do docker run -d --rm $IMAGE python train.py; done", 3),
        ("for s in 1 2 3; do docker run -d x python train.py; docker wait x; done", None),
        ("".join(f"python train.py {seed} &\n" for seed in range(30)), 30),
        ("ls | xargs -P 8 -n 1 python train.py", 8),
        ("ls | xargs -0 -P8 -I{} sh -c 'python train.py {} > {}.log'", 8),
        ("seq 3 | xargs -P 8 -n1 python train.py", 3),
        ("seq 20 | xargs -P 0 -n 2 python train.py", 10),
        ("ls | xargs -P 8 python train.py", 1),
        ("ls | xargs -P 0 -n 1 python train.py", None),
        ("f() { python train.py $1; }; export -f f; ls | xargs -P 4 -I% bash -c 'f %'", 4),
        ("f() { python train.py $1; }; export -f f; ls | parallel -j 4 f", 4),
        ("ls | parallel python train.py {}", 32),
        ("parallel --jobs 50% 'python train.py {1} {2}' ::: $(seq 10) ::: a b", 16),
        ("parallel -j-2 python train.py ::: data/*", 30),
        ("parallel -j 8 python train.py {1} {2} ::: 1 2 3 ::: a b", 6),
        ("for s in 1 2 3 4 5; do echo python train.py $s; done | parallel -j 4", 4),
    ],
)
def test_copies(script, copies):
    assert start(script).copies == copies


def test_a_list_in_the_project_gives_the_number_of_passes():
    script = "while read f; do python train.py $f & done < list.txt"
    assert start({"run.sh": script, "list.txt": "a\nb\nc\n"}).copies == 3


def test_members_differ_in_their_item_and_share_the_rest():
    found = start("for s in 1 2 3; do python train.py --seed=$s --workers 4 & done")
    assert found.args == [None, "--workers", "4"]
    assert Trait.RANK in found.command.argv[1].origin.traits


def test_a_sweep_in_sequence_is_traced_at_its_first_and_largest():
    found = starts("for w in 2 16 4 8; do python train.py $w; done")
    assert [(each.copies, each.args) for each in found] == [(1, ["2"]), (1, ["16"])]


@pytest.mark.parametrize(
    ("script", "together"),
    [
        ("python train.py &\npython other.py", True),
        ("python train.py | python other.py", True),
        ("for s in 1 2; do python train.py & python other.py & done; wait", True),
        ("python train.py &\nwait\npython other.py", False),
        ("python train.py && python other.py", False),
        ("for s in 1 2; do python train.py; python other.py; done", False),
        ("python train.py & P=$!\nkill $P\npython other.py", False),
    ],
)
def test_lifetimes(script, together):
    first, second = (each.groups[0] for each in starts(script))
    assert (second.begins < first.ends) == together


def test_a_long_list_of_experiments_is_sampled_and_says_so():
    found = starts("".join(f"python train.py {workers}\n" for workers in range(40)))
    assert [int(each.args[0]) for each in found] == [*range(6), *range(34, 40)]
    assert "only 12 of the 40 lines" in found[0].job.gaps[0].reason


def test_runs_with_a_gpu_each():
    script = (
        "for g in 0 1 2 3; do CUDA_VISIBLE_DEVICES=$g torchrun --nproc-per-node gpu train.py & done"
    )
    found = start(script)
    assert (found.copies, found.limit("gpus")) == (4, 1)


def test_runs_pinned_apart_and_together():
    apart = start(
        "for i in 0 1 2; do taskset -c $((i*4))-$((i*4+3)) python train.py & done"
    ).groups[0]
    shared = start("for i in 0 1 2; do taskset -c 0-3 python train.py & done").groups[0]
    assert (apart.resources, apart.member_resources.cpuset.amount) == (None, 4)
    assert (shared.resources.cpuset.amount, shared.member_resources) == (4, None)
