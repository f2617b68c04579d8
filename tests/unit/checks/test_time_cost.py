import textwrap

import pytest
from support import check, machine

HEADER = """
import gc, multiprocessing as mp, numpy as np, torch, elsewhere
from torch import nn
net = nn.Conv2d(3, 8, 3).cuda()
loader = torch.utils.data.DataLoader(elsewhere.data)
"""


def only(source, code):
    found = check({"main.py": HEADER + textwrap.dedent(source)}, machine(gpus=1))
    (finding,) = (each for each in found if each.code == code)
    return finding


def test_the_estimate_is_given_with_its_bounds_and_the_work_beside_it():
    finding = only("for _ in range(200):\n    net(elsewhere.x).backward(); gc.collect()", "GC003")
    assert finding.cost.amount == pytest.approx((4, 16, 64))
    assert finding.cost.text == (
        "about 80 ms (20 ms to 320 ms) each time, 16 s in all,"
        " beside an estimated 50 ms of work in each pass"
    )


@pytest.mark.parametrize(
    ("work", "severity"),
    [
        ("net(x)", "warning"),
        ("for _ in range(8): net(x)", "warning"),
        ("for _ in range(50): x = net(x)", "note"),
        ("for _ in elsewhere.levels: x = net(x)", "note"),
        ("for part in elsewhere.parts: net(part).backward()", "warning"),
        ("elsewhere.lm().generate(x)", "note"),
    ],
)
def test_a_pause_is_held_against_the_calls_of_the_network(work, severity):
    source = f"for x in loader:\n    {work}\n    torch.cuda.empty_cache()"
    assert str(only(source, "GC003").severity) == severity


@pytest.mark.parametrize(
    ("source", "severity"),
    [("elsewhere.options", "note"), ("elsewhere.samples", "warning"), ("range(500)", "warning")],
)
def test_only_a_loop_over_the_data_is_taken_to_be_long(source, severity):
    finding = only(f"for each in {source}:\n    gc.collect()", "GC003")
    assert str(finding.severity) == severity
    assert ("nothing shows that the loop is long" in finding.cost.text) == (severity == "note")


@pytest.mark.parametrize(("tasks", "severity"), [(64, "warning"), (400_000, "note")])
def test_a_fork_is_held_against_the_map_that_it_serves(tasks, severity):
    source = f"""
    def square(n): return n * n
    for _ in range(500):
        with mp.Pool(4) as pool:
            pool.map(square, range({tasks}))
    """
    assert str(only(source, "GC006").severity) == severity


@pytest.mark.parametrize(
    ("lines", "after", "severity"),
    [
        ("piece = net(x)", "", "warning"),
        ("piece = elsewhere.embed(x)", "", "warning"),
        ("piece = elsewhere.embed(x).mean(1)", "", "warning"),
        ("piece = wide(x)", "kept.argmax(1)", "warning"),
        ("piece = net(x).argmax(1)", "", "warning"),
        ("piece = narrow(x)[:, -96:, :]", "", "warning"),
        ("piece = narrow(x).cpu()", "", "note"),
        ("piece = elsewhere.head(x).argmax(1)", "", "note"),
        ("_, piece = torch.max(elsewhere.head(x), 1)", "", "note"),
        ("piece = elsewhere.head(x).max(1)[1]", "", "note"),
        ("piece = elsewhere.head(x).mean().view(1)", "", "note"),
        ("piece = x.labels.float()", "", "note"),
        ("piece = elsewhere.head(x)", "torch.max(kept, 1)", "note"),
        ("piece = elsewhere.head(x)", "torch.max(kept)", "warning"),
    ],
)
def test_growth_is_weighed_by_the_width_of_its_pieces(lines, after, severity):
    source = f"""
    narrow, wide = nn.Sequential(nn.Linear(99, 10), nn.ReLU()), nn.Linear(99, 2048)
    kept = torch.empty(0)
    with torch.no_grad():
        for x in loader:
            {lines}
            kept = torch.cat([kept, piece])
    {after}
    """
    assert str(only(source, "GC004").severity) == severity


def test_a_guess_from_a_name_is_printed_and_no_count_is_made_up():
    source = "seen = np.empty(0)\nfor x, labels in loader:\n    seen = np.append(seen, labels)"
    finding = only(source, "GC004")
    assert finding.assumptions == ("`labels` has one number for each sample, as its name suggests",)
    assert finding.demand == "n passes copy n x n / 2 pieces"


@pytest.mark.parametrize(("passes", "severity"), [(1000, "note"), (1_000_000, "warning")])
def test_single_numbers_add_up_only_over_very_many_passes(passes, severity):
    source = f"a = np.empty(0)\nfor n in range({passes}):\n    a = np.append(a, float(n))"
    assert str(only(source, "GC004").severity) == severity


def test_a_total_that_a_later_pass_back_propagates_is_not_to_be_detached():
    source = """
    total = 0
    for n, x in enumerate(loader):
        if (n + 1) % 128:
            total += net(x).sum()
        else:
            total = total / 128
            total.backward()
    """
    assert check({"main.py": HEADER + textwrap.dedent(source)}, machine(gpus=1)) == []


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ("torchvision.models.resnet50()(x)", ["GC006"]),
        ("backbone.layer1(x)", []),
        ("torch.compile(net)(x)", ["GC006"]),
        ("torch.compile(nn.Linear(8, 8))(x)", []),
    ],
)
def test_only_the_same_thing_is_made_again(body, codes):
    source = "import torchvision\nbackbone = torchvision.models.resnet50()\n"
    source += f"for x in loader:\n    {body}"
    assert [f.code for f in check({"main.py": HEADER + source}, machine(gpus=1))] == codes


@pytest.mark.parametrize(("steps", "severity"), [("", "warning"), ("for x in shard:", "note")])
def test_reading_a_shard_again_is_held_against_the_steps_that_it_feeds(steps, severity):
    source = f"""
    import glob, pickle
    for epoch in range(50):
        for path in glob.glob("shards/*"):
            x = shard = pickle.load(open(path, "rb"))
            {steps} net(x).backward()
    """.replace("             net", "            net")
    assert str(only(source, "GC002").severity) == severity


@pytest.mark.parametrize(("test", "severity"), [("", "note"), ("verbose && ", "warning")])
def test_a_small_allocation_is_lost_only_beside_a_line_that_is_always_printed(test, severity):
    source = f"""
    function report(X::Matrix{{Float64}}, verbose)
        for round in 1:200, j in 1:size(X, 2)
            total = sum(X[:, j])
            {test}println(total)
        end
    end
    """
    assert [str(finding.severity) for finding in check({"report.jl": source})] == [severity]


def test_a_set_up_in_a_loop_that_an_unseen_caller_supplies_is_a_note():
    source = """
    import onnxruntime
    def compare(inputs):
        for each in inputs:
            onnxruntime.InferenceSession("model.onnx").run(None, each)
    """
    assert [str(finding.severity) for finding in check({"library.py": source})] == ["note"]
