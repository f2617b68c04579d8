"""Routes to a function that starts 64 loader workers, on 8 CPUs."""

import pytest
from support import jobs

from perflint.core.job import Role, walk

FIT = """
from torch.utils.data import DataLoader

def fit(workers):
    for batch in DataLoader([], num_workers=workers):
        pass

if __name__ == "__main__":
    fit(64)
"""


def workers(source, package=""):
    files = {"main.py": source, "acme/__init__.py": package, "acme/loop.py": FIT}
    (job,) = jobs({**files, "run.sh": "python main.py"}, paths=["run.sh"])
    groups = (group for _, body in walk(job.body) for group in body.groups)
    return [group.count.value.value for group in groups if group.role is Role.LOADER]


@pytest.mark.parametrize(
    "source",
    [
        "import importlib\nimportlib.import_module('.loop', 'acme').fit(64)",
        "__import__('acme.loop').loop.fit(64)",
        "__import__('acme.loop', fromlist=['fit']).fit(64)",
        "import pydoc\npydoc.locate('acme.loop.fit')(64)",
        "import sys, acme.loop\nsys.modules['acme.loop'].fit(64)",
        "import sys\nfrom acme.loop import fit\ngetattr(sys.modules[__name__], 'fit')(64)",
        "import runpy\nrunpy.run_module('acme.loop', run_name='__main__')",
        "import runpy\nrunpy.run_path('acme/loop.py', run_name='__main__')",
        """
        from importlib.util import module_from_spec, spec_from_file_location
        spec = spec_from_file_location("loop", "acme/loop.py")
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        module.fit(64)
        """,
    ],
)
def test_a_module_is_loaded_by_a_name_that_is_known(source):
    assert workers(source) == [64]


@pytest.mark.parametrize(
    "package",
    [
        "import typing\nif typing.TYPE_CHECKING:\n    from .loop import fit",
        """
        import importlib
        def __getattr__(name):
            return getattr(importlib.import_module({"fit": ".loop"}[name], __name__), name)
        """,
    ],
)
def test_a_lazy_package_gives_its_names(package):
    assert workers("from acme import fit\nfit(64)", package) == [64]


def test_a_lazy_package_that_asks_itself_ends():
    package = "import acme\ndef __getattr__(name):\n    return getattr(acme, name)"
    assert workers("from acme import fit\nfit(64)", package) == []
