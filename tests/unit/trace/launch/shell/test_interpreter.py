"""Where a script's values come from, what stays unknown, and what reaches a program."""

import pytest
from launches import start, starts, traced
from support import marked, where

from perflint.core.command import Why
from perflint.core.events import IgnoredSetting
from perflint.core.values import OneOf, Trait, Unknown, range_of


@pytest.mark.parametrize(
    ("script", "text", "label"),
    [
        ("W=16\npython train.py --workers $W", "16", "W"),
        ('W="16"\nV=$W\npython train.py --workers="$V"', "16", "W"),
        ("python train.py --workers=16", "16", "--workers"),
        ("python train.py --workers '16'", "16", "--workers"),
        ("python train.py data.workers=16", "16", "data.workers"),
        ("python train.py --workers ${W:-16}", "16", "W"),
        ("W=$2\npython train.py --workers ${W:-16}", "16", "W"),
        ("W=$((8 * 2))\npython train.py --workers $W", "$((8 * 2))", "W"),
        ("W=$(nproc)\npython train.py --workers $W", "$(nproc)", "W"),
        ('A="--out $X --workers 16"\npython train.py $A', "16", "--workers"),
        ('W=16\nbash -c "python train.py --out $X --workers $W"', "16", "W"),
        ("echo é; sh -c 'python train.py é --workers 16'", "16", "--workers"),
        ('A=(--workers 16)\npython train.py "${A[@]}"', "16", "--workers"),
        ("bash <<EOF\n  python train.py --workers 16\nEOF", "16", "--workers"),
    ],
)
def test_a_value_points_at_the_place_to_edit(script, text, label):
    origin = start(script).command.argv[-1].origin
    assert (marked(origin.span), origin.label, origin.editable) == (text, label, True)


def test_nproc_sees_the_mask_and_returns_an_exported_limit():
    first, second = starts(
        "python train.py $(nproc)\nexport OMP_NUM_THREADS=3\npython other.py `nproc`"
    )
    assert (first.args, second.args) == (["32"], ["3"])
    assert first.command.argv[1].origin.traits is Trait.MASK_CPUS


@pytest.mark.parametrize(
    ("command", "number"),
    [
        ("nvidia-smi -L | wc -l", "4"),
        ("nvidia-smi --query-gpu=name --format=csv,noheader | wc -l", "4"),
        ("nvidia-smi --list-gpus | grep -c GPU", "4"),
        ("python -c 'import torch; print(torch.cuda.device_count())'", "4"),
        ("grep -c ^processor /proc/cpuinfo", "32"),
        ("cat /proc/cpuinfo | grep processor | wc -l", "32"),
        ("getconf _NPROCESSORS_ONLN", "32"),
        ("nproc --ignore=2", "30"),
        ('echo "$(nproc) / 4" | bc', "8"),
        ("lscpu -p=CORE,SOCKET | grep -v '^#' | sort -u | wc -l", "16"),
        ("lscpu | grep '^Core(s) per socket' | awk '{print $4}'", "8"),
        ("lscpu | awk '/^Socket/ {print $2}'", "2"),
    ],
)
def test_hardware_probes(command, number):
    assert start(f"python train.py $({command})").args == [number]


def test_a_partly_known_word_keeps_its_start():
    value = start("python train.py --out=$HOME/x").command.argv[1]
    assert isinstance(value, Unknown)
    assert value.origin.label == "--out="


@pytest.mark.parametrize(
    ("words", "args", "is_open"),
    [
        ('"$@"', [], False),
        ("${@:3}", [], False),
        ("$1", [None], False),
        ("--lr $LR", ["--lr", None], False),
        ("$EXTRA_ARGS", [], True),
        ("$(cat missing.txt)", [], True),
        ('"$(cat missing.txt)"', [None], False),
    ],
)
def test_words_left_to_the_caller(words, args, is_open):
    found = start(f"python train.py {words}")
    assert (found.args, found.command.argv_open) == (args, is_open)


@pytest.mark.parametrize(
    "guard",
    [
        'if [ -z "$1" ]; then echo usage; exit 1; fi',
        "[ $# -lt 2 ] && exit 1",
        'usage() { exit 1; }\n[[ -n "$DATA" ]] || usage',
        "if (( $# != 2 )); then exit; fi",
        "[ -f data.csv ] || { echo no; exit 1; }",
    ],
)
def test_a_usage_check_does_not_end_the_script(guard):
    assert start(f"{guard}\npython train.py 4").args == ["4"]


@pytest.mark.parametrize(("guard", "opens"), [("", True), ("[ -f .env ] &&", False)])
def test_exports_from_a_file_that_is_absent(guard, opens):
    found = start(f"{guard} export $(cat .env | xargs)\npython train.py")
    assert bool(found.command.env.opened_by) == opens


def test_a_default_behind_a_test_is_taken():
    assert start('if [ -z "$W" ]; then W=8; fi\npython train.py $W').args == ["8"]


def test_a_number_from_an_undecided_branch_is_either():
    value = start("if probe; then W=8; else W=2; fi\npython train.py $W").command.argv[1]
    assert isinstance(value, OneOf)
    assert range_of(value) == (2, 8)


def test_a_launcher_from_an_undecided_branch_is_followed_in_each_arm():
    first, second = starts("""
        if probe; then RUN="torchrun --nproc-per-node 4"; W=2; else RUN=python; W=8; fi
        $RUN train.py $W
    """)
    assert [(each.copies, each.args) for each in (first, second)] == [(4, ["2"]), (1, ["8"])]
    ((branch, arm),), other = first.groups[0].place.arms, second.groups[0].place.arms
    assert other == ((branch, 1 - arm),)


def test_what_a_loop_of_unknown_length_changes_is_unknown():
    assert start("N=0\nfor f in $FILES; do N=$((N+1)); done\npython train.py $N").args == [None]


@pytest.mark.parametrize(
    ("setup", "value", "why"),
    [
        ("export OMP_NUM_THREADS=2", "2", None),
        ("OMP_NUM_THREADS=2; export OMP_NUM_THREADS", "2", None),
        ("set -a; OMP_NUM_THREADS=2; set +a", "2", None),
        ("declare -x OMP_NUM_THREADS=2", "2", None),
        ("source env.sh", "2", None),
        ("export $(grep -v '^#' .env | xargs)", "2", None),
        ("export OMP_NUM_THREADS=2; unset OMP_NUM_THREADS", None, None),
        ("OMP_NUM_THREADS=2 make_data", None, None),
        ("OMP_NUM_THREADS=2", None, Why.NOT_EXPORTED),
        ("source .env", None, Why.NOT_EXPORTED),
        ("(export OMP_NUM_THREADS=2)", None, Why.CHILD_SHELL),
        ("bash env.sh", None, Why.CHILD_SHELL),
        ("./env.sh", None, Why.CHILD_SHELL),
        ("(export OMP_NUM_THREADS=2; make_data)", None, None),
    ],
)
def test_exports(setup, value, why):
    found = start(
        {
            "run.sh": f"{setup}\npython train.py",
            "env.sh": "export OMP_NUM_THREADS=2",
            ".env": "# limits\nA=1\nOMP_NUM_THREADS=2\n",
        }
    )
    assert found.env("OMP_NUM_THREADS") == value
    assert [lost.why for lost in found.command.env.lost] == ([why] if why else [])


@pytest.mark.parametrize(
    ("sourced", "opens"),
    [
        (".venv/bin/activate", False),
        ("~/.bashrc", False),
        ("site.sh", True),
    ],
)
def test_an_unread_source(sourced, opens):
    found = start(f"W=8\nsource {sourced}\npython train.py $W")
    assert bool(found.command.env.opened_by) == bool(found.job.gaps) == opens
    assert found.args == [None if opens else "8"]


@pytest.mark.parametrize(
    ("value", "fires"), [("all", True), ("", True), ("4", False), ("$N", False)]
)
def test_a_thread_variable_that_is_no_number(value, fires):
    events = start(f"export OMP_NUM_THREADS={value}\npython train.py").groups[-1].body.events
    faults = [(e.ineffective.why, where(e.span)) for e in events if isinstance(e, IgnoredSetting)]
    assert faults == [(Why.NOT_A_NUMBER, "run.sh:1")] * fires


@pytest.mark.parametrize(
    "script",
    [
        'cd "$(dirname "$0")/.."\npython src/fit.py',
        'HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)\npython $HERE/../src/fit.py',
        "python src/fit.py",
        "cd src && python fit.py",
        "python $PROJECT/src/fit.py",
        "/opt/env/bin/python3.11 -u /home/me/project/src/fit.py",
        "$PYTHON src/fit.py",
        "src/fit.py",
    ],
)
def test_the_script_is_found(script):
    found = start({"scripts/run.sh": script, "src/fit.py": "", "old/src2/fit.py": ""})
    assert found.target.name.endswith("/src/fit.py")


def test_a_script_of_a_checkout_that_is_absent_is_not_ours():
    tracing = traced("cd third_party/tool\npython train.py")
    assert not tracing.languages.starts
    assert "`train.py` is not in the project" in tracing.job.gaps[0].reason


def test_commands_that_do_not_matter_leave_no_job():
    assert traced("mkdir x\nls | xargs -P 8 -n 1 rm\ntensorboard --logdir x &").jobs == []


def test_started_files_are_no_roots():
    files = {"run.sh": "source a.sh\nnohup bash b.sh 3", "a.sh": "", "b.sh": "python train.py $1"}
    tracing = traced(files)
    assert tracing.languages.starts[0].args == ["3"]
    assert {path.rpartition("/")[2] for path in tracing.launched} == {"a.sh", "b.sh", "train.py"}
