import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import project

from perflint.report.masking.lines import hidden_on_line
from perflint.report.masking.public import Public
from perflint.report.redact import redact, redact_error


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("HF=abc OMP_NUM_THREADS=64 python t.py", "HF=*** OMP_NUM_THREADS=64 python t.py"),
        ('export A="two words" N=4', 'export A="***" N=4'),
        ("export a='b c'd; run", "export a='***; run"),
        ('X=ab"c d"e run', "X=*** run"),
        ("DB_PASSWORD=1234 run", "DB_PASSWORD=*** run"),
        ("ACCOUNT=123456789012 run", "ACCOUNT=*** run"),
        ("WORKER_LOGIN=ann run", "WORKER_LOGIN=*** run"),
        ("T=${T:-hunter2} run", "T=*** run"),
        ("T=$(echo hunter2) run", "T=*** run"),
        ("t.py --hf-token abc --workers 8", "t.py --hf-token *** --workers 8"),
        ("t.py --apiKey=abc --workers=8", "t.py --apiKey=*** --workers=8"),
        ("t.py --token \\\n  abc -j 8", "t.py --token \\\n  *** -j 8"),
        ("t.py logger.id=abc data.workers=8", "t.py logger.id=*** data.workers=8"),
        ("srun --export=ALL,X=abc,N=4 t", "srun --export=ALL,X=***,N=4 t"),
        ('docker run -e "X=two words" -e N=2', 'docker run -e "X=***" -e N=2'),
        ('sh -c "X=abc python t.py -j 8"', 'sh -c "X=*** python t.py -j 8"'),
        ('ARGS="--workers 8 --token abc"', 'ARGS="--workers 8 --token ***"'),
        ("t.py --db postgres://ann:abc@db/x", "t.py --db ***"),
        ("t.py hf_abcdefghijklmnopqrst", "t.py ***"),
        ("t.py --id 0a1b2c3d4e5f60718293a4b5", "t.py --id ***"),
        ("ENV WANDB two words", "ENV WANDB ***"),
        ("X = two words", "X = ***"),
        ("t.py --secretkey Qzv7 --workers 8", "t.py --secretkey *** --workers 8"),
        ("t.py --db pg://me:p@ss/Qzv@db/x -j 8", "t.py --db *** -j 8"),
        ('t.py --login "${HF:-qzv}" -j 8', 't.py --login "${HF:-***}" -j 8'),
        ("t.py LOGGER.ID qzv DATA.WORKERS 8", "t.py LOGGER.ID *** DATA.WORKERS 8"),
        ("t.py --id cXp2cXp2== --id qzv=qzv", "t.py --id *** --id ***"),
        ("t.py --id 'train the model' --id 'a$qzv'", "t.py --id '***' --id '***'"),
        ("t.py --id 48291375 --steps 100000", "t.py --id *** --steps 100000"),
        ("t.py --password -Qzv7 -j 8", "t.py --password *** -j 8"),
        ("t.py Pa$sw0rd!q -kqzv-vzq -batch_size 8", "t.py *** -k*** -batch_size 8"),
        ("mysql -pqzvqzv -j8", "mysql -p*** -j8"),
        ("W=8  # the key was qzv", "W=8  # the key was ***"),
        ("#SBATCH -c 8 --comment=qzv", "#SBATCH -c 8 --comment=***"),
    ],
)
def test_hides_values_in_scripts(line, shown):
    assert redact(line, "shell") == shown


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ('env: ["X=abc", "N=4"]', 'env: ["X=***", "N=4"]'),
        ("env: {X: abc, OMP_NUM_THREADS: 8}", "env: {X: ***, OMP_NUM_THREADS: 8}"),
        (
            "[{name: X, value: abc}, {name: N, value: 2}]",
            "[{name: X, value: ***}, {name: N, value: 2}]",
        ),
        ('["t.py", "--token", "abc", "-j", "8"]', '["t.py", "--token", "***", "-j", "8"]'),
        ('{"api_key": "abc", "workers": 8}', '{"api_key": "***", "workers": 8}'),
        ('[{"name":"x","value":"qzv"}]', '[{"name":"x","value":"***"}]'),
        ("note: train the model  # 8 workers", "note: ***  # 8 workers"),
        ("command: python t.py --id qzv -j 8", "command: python t.py --id *** -j 8"),
        ("- --id\n- qzv\n- --workers=8", "- --id\n- ***\n- --workers=8"),
        ("id: ${oc.env:ID,qzv}", "id: ${oc.env:ID,***}"),
        ('id = "qzv"', 'id = "***"'),
    ],
)
def test_hides_values_in_configs(line, shown):
    assert redact(line, "data") == shown


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ('os.environ["X"] = "abc"; n = 4', 'os.environ["X"] = "***"; n = 4'),
        ('env.update(X="abc", OMP_NUM_THREADS="8")', 'env.update(X="***", OMP_NUM_THREADS="8")'),
        ("run(env={'X': 'abc', 'N': '8'})", "run(env={'X': '***', 'N': '8'})"),
        ('os.getenv("X", "abc")', 'os.getenv("X", "***")'),
        ('load(name, token="abc", split="train")', 'load(name, token="***", split="train")'),
        ('t = """abc"""; f(t)', 't = """***"""; f(t)'),
        ('os.system("X=abc python t.py")', 'os.system("X=*** python t.py")'),
        ("!X=abc python t.py --token abc", "!X=*** python t.py --token ***"),
        ("Pool(8)  # was X=abc", "Pool(8)  # was X=***"),
        ('withenv("X" => "abc")', 'withenv("X" => "***")'),
        ('add("--id", default="qzv")', 'add("--id", default="***")'),
        ('x = """\nqzv\n"""; qzv = 8', 'x = """\n***\n"""; qzv = 8'),
        ('{"qzv": "qzv"}', '{"qzv": "***"}'),
    ],
)
def test_hides_values_in_code(line, shown):
    assert redact(line, "python") == shown


def test_a_transpose_opens_no_string_in_julia():
    assert redact("""y = A' * qzv; f("qzv", `run qzv`)""", "julia") == (
        """y = A' * qzv; f("***", `run ***`)"""
    )


@pytest.mark.parametrize(
    ("line", "syntax"),
    [
        ("export OMP_NUM_THREADS=all", "shell"),
        ("THREADS_PER_SOCKET=$(lscpu | wc -l)", "shell"),
        ("W=$(( $(nproc) / 4 )) T=${1:-8} M=64G X=$Y", "shell"),
        ("CUDA_VISIBLE_DEVICES=0,1,2,3 torchrun --nproc_per_node=gpu t.py --backend nccl", "shell"),
        ("#PBS -l select=1:ncpus=16:mpiprocs=16:mem=64gb", "shell"),
        ("#SBATCH --gres=gpu:4 --partition=main", "shell"),
        ("t.py --max-tokens 4096 --token $TOKEN", "shell"),
        ("cpus: '4'  # a quota", "data"),
        ("set -euo pipefail", "shell"),
        ('size = "45 MiB"', "data"),
        ("""device = f"cuda:{os.environ['LOCAL_RANK']}" """, "python"),
        ("- {name: OMP_NUM_THREADS, value: many}", "data"),
        ('np.load("data/x.npy", mmap_mode="r")', "python"),
        ("X=np.zeros(N); sorted(rows, key=len)", "python"),
        ('parser.add_argument("-J", "--workers", default=8, help="loader workers")', "python"),
        ('for v in ["MKL_NUM_THREADS", "OMP_NUM_THREADS"]:', "python"),
        ("ds = Wav2Vec2ForSequenceClassification.from_pretrained(name)", "python"),
        ('pass mmap_mode="r", or set WORKERS=3, then `OMP_NUM_THREADS=2`', "prose"),
        ("set W=3.", "prose"),
        ("set `W=3` (from W=16)", "prose"),
    ],
)
def test_counts_sizes_and_code_stay(line, syntax):
    assert redact(line, syntax) == line


def test_what_is_too_long_to_examine_is_hidden():
    assert redact("run " * 500 + "X=abc " * 10**5, "shell") == "run " * 500 + "***"


def test_prose_shows_a_word_only_where_a_snippet_would():
    path = os.path.join(project({"a.py": 'qzv = load("vzq")'}), "a.py")
    assert redact("`qzv` loads vzq and zqv", about=[path]) == "`qzv` loads *** and ***"


def test_an_error_hides_what_it_quotes_from_its_file():
    path = os.path.join(project({"a.yaml": "qzv: *vzq"}), "a.yaml")
    assert redact_error("unwonted vzq in qzv", path) == "unwonted *** in qzv"


@settings(derandomize=True, max_examples=300)
@given(
    st.text("AXn_=:\"' ,-$({[]})`\\#1", max_size=30),
    st.sampled_from(["shell", "data", "python", "julia"]),
)
def test_ranges_are_ordered_and_inside_any_text(text, syntax):
    hidden = hidden_on_line(text, (0, len(text)), syntax, Public())
    edges = [edge for found in hidden for edge in found]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)
