import pytest
from support import cpu_demands


@pytest.mark.parametrize(("more", "expected"), [("", [4 * (1 + 8)]), (", num_workers=1", [])])
def test_fastai_s_loaders(more, expected):
    source = f"from fastai.vision.all import *\nImageDataLoaders.from_folder('x'{more})"
    assert cpu_demands(source, "torchrun --nproc-per-node 4 main.py", gpus=4) == expected


@pytest.mark.parametrize(("workers", "expected"), [(20, [21]), (4, []), ("n()", [])])
def test_a_loader_without_a_model(workers, expected):
    source = f"import acme\nfor b in acme.StreamLoader([], 1, num_workers={workers}): b.cuda()"
    assert cpu_demands(source) == expected
