"""The ways in which Python programs come to GC001, each beside its cures."""

import pytest
from faults import BARE, LIBRARIES, OPTIMISER, TORCH, TRAINER, Kind, each
from support import check

from perflint.core.finding import Severity

KINDS = {
    "a loader keeps the batch that it is given": Kind(
        BARE.after(TORCH),
        """
        def collate(items):
            batch = torch.zeros(64, 3, 512, 512)
            return GAP
        for batch in DataLoader(data, collate_fn=collate):
            pass
        """,
        ["batch.sum()"],
        ["batch"],
    ),
    "the default device is set": Kind(
        TRAINER,
        "torch.set_default_device(\nGAP)\nfor _ in range(500):\n    torch.zeros(4096, 4096)",
        ["'cpu'"],
        ["'cuda'"],
    ),
    "a buffer must be a new one": Kind(
        TRAINER,
        """
        from concurrent.futures import ThreadPoolExecutor
        class Frame:
            def __init__(self, pixels):
                self.pixels = pixels
        kept, previous, pool, template = [], None, ThreadPoolExecutor(1), torch.zeros(3)
        for _ in range(500):
            GAP
        """,
        ["net(torch.eye(4096))", "net(template.new_zeros(4096, 4096))"],
        [
            "net(torch.eye(4096, 8))",
            "net(template.cuda().new_zeros(4096, 4096))",
            "net(torch.zeros(4096, 4096, requires_grad=True))",
            "net(torch.zeros(4096, 4096).requires_grad_())",
            "net(torch.empty(4096, 4096).normal_())",
            "pool.submit(print, torch.zeros(4096, 4096))",
            "kept = kept + [torch.zeros(4096, 4096)]",
            "current = torch.zeros(4096, 4096)\nnet(previous)\nprevious = current",
        ],
    ),
    "a buffer is handed over": Kind(
        OPTIMISER,
        """
        kept, heap = {}, []
        for step, x in enumerate(loader):
            buffer = torch.FloatTensor(4096, 4096)
            GAP
        """,
        ["buffer.copy_(x)", "torch.distributed.all_reduce(buffer)"],
        [
            "kept.update({step: buffer})",
            "kept.setdefault(step, buffer)",
            "heapq.heappush(heap, (step, buffer))",
            "setattr(net, 'last', buffer)",
            "torch.distributed.isend(buffer, 1)",
            "torch.distributed.all_reduce(buffer, async_op=True)",
            "mp.Process(target=print, args=(buffer,)).start()",
            "buffer.requires_grad = True",
            "nn.init.normal_(buffer)",
            "nn.Parameter(buffer)",
        ],
    ),
    "a block chooses the device": Kind(
        LIBRARIES,
        """
        gpu = torch.device('cuda')
        for _ in range(500):
            with GAP:
                scratch = torch.zeros(4096, 4096)
        """,
        ["torch.device('cpu')", "torch.cuda.device(0)", "torch.device('cuda'): pass\nif True"],
        ["torch.device('cuda')", "gpu", "torch.device(input())"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["GC001"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []


@pytest.mark.parametrize(
    ("size", "loop", "severity"),
    [
        ("length(u)", "for i in eachindex(u)", Severity.NOTE),
        ("length(u)", "for i in 1:9000", Severity.WARNING),
        ("900_000", "for i in eachindex(u)", Severity.WARNING),
        ("length(u)", "Threads.@threads for i in eachindex(u)", Severity.WARNING),
    ],
)
def test_a_helper_of_uncalled_julia_code_needs_a_size_or_threads(size, loop, severity):
    source = f"""
    function slope(u, i)
        g = zeros({size})
        g[1] = u[i]
        return sum(g)
    end
    function slopes!(out, u)
        {loop}
            out[i] = slope(u, i)
        end
    end
    """
    assert [(f.code, f.severity) for f in check({"slopes.jl": source})] == [("GC001", severity)]
