"""What a command keeps and loses when it is handed to another user, host or terminal."""

import pytest
from launches import start, starts

from perflint.core.command import Why
from perflint.core.values import Unknown

EXPORT = "export OMP_NUM_THREADS=3\n"


@pytest.mark.parametrize(
    "line",
    [
        "sudo -E python train.py",
        "sudo --preserve-env -u app python train.py",
        "sudo --preserve-env=PATH,OMP_NUM_THREADS python train.py",
        "sudo -u app OMP_NUM_THREADS=3 python train.py",
        "sudo -Hu app env OMP_NUM_THREADS=$OMP_NUM_THREADS python train.py",
        "sudo bash -c 'export OMP_NUM_THREADS=3; python train.py'",
        "su app -c 'python train.py'",
        "su -l -w OMP_NUM_THREADS app -c 'python train.py'",
        "runuser -u app -- python train.py",
        "env -i OMP_NUM_THREADS=3 python train.py",
        "nohup bash -c 'python train.py' &",
        'ssh -p 22 node "cd /srv && OMP_NUM_THREADS=$OMP_NUM_THREADS python train.py"',
        "ssh node <<EOF\nexport OMP_NUM_THREADS=3\npython train.py\nEOF",
        "screen -dmS run python train.py",
    ],
)
def test_a_variable_crosses(line):
    assert start(EXPORT + line).env("OMP_NUM_THREADS") == "3"


@pytest.mark.parametrize(
    "line",
    [
        "sudo python train.py",
        "sudo -i -u app python train.py",
        "sudo --preserve-env=PATH python train.py",
        "doas -u app python train.py",
        "su - app -c 'python train.py'",
        "runuser -l app -c 'python train.py'",
        "env -i python train.py",
        "ssh node python train.py",
        "env - python train.py",
    ],
)
def test_a_variable_is_lost(line):
    env = start(EXPORT + line).command.env
    assert env.get("OMP_NUM_THREADS") is None
    assert [each.why for each in env.lost] == [Why.CLEARED]


def test_unread_options_may_keep_a_variable():
    line = "sudo $OPTIONS python train.py"
    assert isinstance(start(EXPORT + line).command.env.get("OMP_NUM_THREADS"), Unknown)


def test_hosts_do_not_add_up():
    found = starts('for h in a b c; do ssh $h "python train.py --workers 2" & done; wait')
    assert [(each.copies, each.args) for each in found] == [(1, ["--workers", "2"])]


@pytest.mark.parametrize(
    "line",
    [
        'tmux new -d -s r$s "python train.py --seed $s --threads 4 > $s.log"',
        'tmux new-window -t all "python train.py --seed $s --threads 4"',
        'tmux split-window "python train.py --seed $s --threads 4"; tmux select-layout tiled',
        'tmux new -d -s r$s; tmux send-keys -t r$s "python train.py --seed $s --threads 4" C-m',
        "screen -dmS r$s bash -c \"python train.py --seed '$s' --threads 4; exec bash\"",
        'screen -dmS r$s; screen -S r$s -X stuff "python train.py --seed $s --threads 4\\n"',
        'nohup sh -c "python train.py --seed $s --threads 4" &',
        'su app -c "python train.py --seed $s --threads 4" &',
    ],
)
def test_lines_that_differ_keep_what_they_share(line):
    found = start(f"for s in 1 20 300; do\n{line}\ndone")
    assert (found.copies, found.args) == (3, ["--seed", None, "--threads", "4"])


def test_lines_with_different_options_may_hold_any():
    loop = 'for o in "--a 1" "--threads 2 --b"; do tmux new -d "python train.py $o"; done'
    assert start(loop).command.argv_open


def test_one_pane_runs_its_lines_in_turn_and_keeps_its_variables():
    found = starts(
        "tmux send-keys -t a 'export OMP_NUM_THREADS=3' Enter\n"
        'for s in 1 2 3; do tmux send-keys -t a "python train.py $s" Enter; done'
    )
    assert {(each.copies, each.env("OMP_NUM_THREADS")) for each in found} == {(1, "3")}


def test_tmux_passes_a_variable():
    assert start("tmux new -d -e OMP_NUM_THREADS=3 'python train.py'").env("OMP_NUM_THREADS") == "3"


def test_docker_keeps_the_quotes_of_an_env_file():
    files = {"run.sh": "docker run --env-file a.env image python train.py", "a.env": 'A="6"\nB=7'}
    found = start(files)
    assert (found.env("A"), found.env("B")) == ('"6"', "7")


@pytest.mark.parametrize(
    "before",
    [
        "tmux setenv -g OMP_NUM_THREADS 3",
        "tmux send-keys -t a 'conda activate ml && export OMP_NUM_THREADS=3' C-m",
        "tmux send-keys -t a 'export OMP_NUM_THREADS=3; make data' C-m",
    ],
)
def test_a_pane_is_set_up_earlier(before):
    assert start(f"{before}\ntmux send -t a 'python train.py' C-m").env("OMP_NUM_THREADS") == "3"
