import pytest
import support
from programs import POOL, POOL_WORK, THREADED_WORK, TORCH_WORK, code, demands, program
from support import cpu_demands

from perflint.core.finding import Severity

# `$` stands for the faulty text and then for the corrected one.
IN_A_POOL = [
    ("skorch", "skorch.NeuralNet(i$).fit(np.load(i))", "", ", device='cuda'"),
    ("tiktoken", "tiktoken.get_encoding('x').encode_batch(i$)", "", ", num_threads=1"),
    ("rapidfuzz", "rapidfuzz.process.cdist(i, i$)", ", workers=-1", ""),
    ("decord", "decord.VideoReader(i, num_threads=$).get_batch(i)", "8", "1"),
    ("openTSNE", "openTSNE.TSNE(n_jobs=$).fit(i)", "-1", "1"),
    ("fastembed", "fastembed.TextEmbedding(threads=$).embed(i)", "8", "1"),
    ("scipy.spatial", "scipy.spatial.cKDTree(i).query(i$)", ", workers=-1", ""),
    (
        "SimpleITK as s",
        "f = s.MedianImageFilter(); $; f.Execute(i)",
        "0",
        "f.SetNumberOfThreads(1)",
    ),
    (
        "SimpleITK as s",
        "$; s.Resample(i)",
        "0",
        "s.ProcessObject.SetGlobalDefaultNumberOfThreads(1)",
    ),
]


FOUR = "export OMP_NUM_THREADS=2\nfor i in 1 2 3 4; do python main.py & done; wait"


FIT = "import lightgbm\nlightgbm.LGBMRegressor(n_jobs={}).fit(x, y)"


MATCH = "from rapidfuzz import process\nprocess.cdist(a, b, workers={})"


EMBED = "from gensim.models import Word2Vec\nWord2Vec(text, workers={})"


FLUX = """
using Flux
m = Chain(Dense(4 => WIDTH), Dense(WIDTH, 2))
for i in 1:999
    m(rand(4, 32))
end
"""


IN_A_CONTAINER = {
    "one product": ("a.py", "import numpy as np\nnp.linalg.svd(np.load('x.npy'))", "note"),
    "many products": (
        "a.py",
        "import numpy as np\nx = np.load('x.npy')\nfor _ in range(999): np.linalg.svd(x)",
        "error",
    ),
    "a fit by default": ("a.py", "import lightgbm\nlightgbm.train({}, data)", "error"),
    "a tiny network": ("a.jl", FLUX.replace("WIDTH", "10"), "note"),
    "a wide network": ("a.jl", FLUX.replace("WIDTH", "1024"), "error"),
}


@pytest.mark.parametrize(("pool", "expected"), [("Thread", []), ("Process", [4 * 8])])
def test_threads_share_the_one_pool_of_a_library_that_has_only_one(pool, expected):
    body = """
        import pandas
        list(GAPPoolExecutor(4).map(lambda name: pandas.read_parquet(name), os.listdir()))
    """
    assert demands(program(THREADED_WORK, body, pool)) == expected


@pytest.mark.parametrize(
    ("call", "gpus", "expected"),
    [
        ("whisper.load_model('base').transcribe(i)", 0, [4 * 8]),
        ("whisper.load_model('base').transcribe(i)", 1, []),
        ("easyocr.Reader(['en']).readtext(i)", 0, [4 * 8]),
        ("transformers.pipeline('ner', device=-1)(i)", 1, [4 * 8]),
        ("transformers.pipeline('ner', device=0)(i)", 1, []),
        ("tf.lite.Interpreter('net', num_threads=3).invoke()", 0, [4 * 3]),
        ("tf.lite.Interpreter('net').invoke()", 0, []),
        ("tf.keras.applications.VGG16().fit(i)", 0, [4 * 8]),
        ("limited_session() or tf.keras.applications.VGG16().fit(i)", 0, []),
    ],
)
def test_a_library_s_threads_in_four_workers(call, gpus, expected):
    script = f"""
        import easyocr, multiprocessing, transformers, whisper, tensorflow as tf
        def limited_session():
            config = tf.ConfigProto(intra_op_parallelism_threads=2)
            tf.keras.backend.set_session(tf.Session(config=config))
        multiprocessing.Pool(4).map(lambda i: {call}, range(4))
    """
    assert demands(script, gpus) == expected


@pytest.mark.parametrize(
    ("where", "expected"),
    [("for rows in range(500)", []), ("for rows in DataLoader(texts)", [2 * 8])],
)
def test_tokenising_beside_a_gpu_counts_only_for_each_batch(where, expected):
    body = f"""
        import transformers
        split = transformers.AutoTokenizer.from_pretrained("bert")
        torch.cuda.set_device(0)
        {where}:
            split(["one", "two"])
    """
    files = {"main.py": program(TORCH_WORK, body), "run.sh": "torchrun --nproc-per-node 2 main.py"}
    assert demands(files, gpus=2) == expected


@pytest.mark.parametrize(("options", "expected"), [("nthread=1", []), ("verbosity=0", [64])])
def test_xgboost_s_global_count(options, expected):
    source = f"""
        import xgboost
        def work(i):
            with xgboost.config_context({options}):
                xgboost.XGBRegressor().fit(i, i)
    """
    assert cpu_demands(code(POOL_WORK, source, POOL)) == expected


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ("np.load(i)", [64]),
        ("scipy.sparse.csr_matrix(np.load(i))[:9]", []),
        ("np.array([[np.cos(i), np.sin(i)], [0, 1]])", []),
    ],
)
def test_products_that_use_no_blas_threads(matrix, expected):
    source = f"{POOL_WORK}import scipy.sparse\ndef work(i): return {matrix} @ np.load(i)\n{POOL}"
    assert cpu_demands(source) == expected


@pytest.mark.parametrize(("module", "task", "faulty", "fixed"), IN_A_POOL)
def test_threaded_libraries_in_a_pool(module, task, faulty, fixed):
    source = f"{POOL_WORK}import {module}\ndef work(i): {task}\n{POOL}"
    assert cpu_demands(source.replace("$", faulty)) == [64]
    assert cpu_demands(source.replace("$", fixed)) == []


@pytest.mark.parametrize(
    ("program", "count", "expected"),
    [
        (FIT, 0, []),
        (FIT, None, [32]),
        (FIT, -1, [32]),
        (FIT, -5, [16]),
        (FIT, "unknown()", []),
        (MATCH, 0, []),
        (MATCH, -1, [32]),
        (EMBED, -1, []),
        (EMBED, 3, [12]),
    ],
)
def test_counts_below_one(program, count, expected):
    assert demands({"run.sh": FOUR, "main.py": program.format(count)}) == expected


@pytest.mark.parametrize(("name", "code", "severity"), IN_A_CONTAINER.values(), ids=IN_A_CONTAINER)
def test_a_default_pool_under_the_machines_quota_matters_if_it_is_kept_busy(name, code, severity):
    findings = support.check({name: code}, support.machine(cores=64, cpu_quota=4))
    assert [str(f.severity) for f in findings if f.code.startswith("CPU")] == [severity]


@pytest.mark.parametrize(
    ("layer", "batch", "expected"),
    [
        ("nn.Linear(4, 1)", "torch.randn(32, 4)", Severity.NOTE),
        # 128 elements x 256 outputs is just the 32,768 that one thread takes.
        ("nn.Linear(4, 256)", "torch.cat([torch.randn(32, 1) for _ in range(4)])", Severity.NOTE),
        ("nn.Linear(4, 257)", "torch.randn(32, 4)", Severity.ERROR),
        ("nn.Conv1d(4, 1, 1)", "torch.randn(32, 4)", Severity.ERROR),
        ("nn.Linear(4, 1)", "torch.load('x.pt')", Severity.ERROR),
    ],
)
def test_a_pool_sized_for_the_host_is_a_note_for_toy_work(layer, batch, expected):
    code = f"""
        import torch
        from torch import nn
        net = {layer}
        for _ in range(5000):
            net({batch}).sum().backward()
        """
    [finding] = support.check({"main.py": code}, support.machine(32, cpu_quota=4))
    assert (finding.code, finding.severity) == ("CPU004", expected)
