"""The sieve for uncalled code may waste a parse, and must never hide a function worth tracing."""

from textwrap import dedent

import pytest
from support import check

from perflint.trace.python.parsing.lowering import lower
from perflint.trace.python.roots.prefilter import may_hold_findings, worth_tracing

WORTH_TRACING = {
    "in the loop": """
        def f(xs, out):
            for x in xs:
                out = torch.cat([out, x])
    """,
    "through two helpers": """
        def tidy():
            gc.collect()
        def after():
            tidy()
        def f(xs):
            while xs:
                after()
    """,
    "after a header of several lines": """
        def f(xs, out):
            for x in zip(
                xs,
            ):

                # a remark
        # and one at the margin
                out = np.append(out, x)
    """,
    "after a long string at the margin": '''
        def f(xs):
            for x in xs:
                query = """
        select 1
        """
                gc.collect()
            return """
        """
    ''',
    "after a hash in a string": """
        def f(xs):
            for x in xs:
                print("#"); gc.collect()
    """,
    "after a nested function": """
        def f(xs):
            for x in xs:
                def closure():
                    return x
                gc.collect()
    """,
    "in a hook": """
        class Model(Base):
            def f_step(self, batch):
                torch.cuda.empty_cache()
    """,
    "before the loop": """
        async def f(xs):
            gc.disable()
            async for x in xs:
                use(x)
    """,
    "a frame's append": """
        import pandas
        def f(xs, out):
            for x in xs:
                out = out.append(x)
    """,
    "a name that only a model knows": """
        import onnxruntime
        def f(xs):
            for x in xs:
                onnxruntime.InferenceSession("m.onnx")
    """,
    "a model's pattern": """
        import cv2
        def f(xs):
            for x in xs:
                cv2.dnn.readNetFromONNX("m.onnx")
    """,
    "an alias of a model": """
        from tensorflow import keras as k
        def f(xs):
            for x in xs:
                k.models.clone_model(x)
    """,
    "a library behind a star": """
        from common import *
        def f(xs, out):
            for x in xs:
                out = scipy.sparse.vstack([out, x])
                pd.concat([out, x])
    """,
    "a pool with a default size": """
        from tqdm.contrib.concurrent import process_map
        def f(xs):
            return process_map(use, xs)
    """,
    "a pool": """
        def f(data):
            return make(data, num_workers=64)
    """,
}
NOT_WORTH_PARSING = {
    "beside the loop": """
        def f(xs):
            parts = []
            for x in xs:
                parts.append(x)
            return torch.cat(parts)
    """,
    "in another function": """
        def join(parts):
            return torch.cat(parts)
        def f(xs):
            for x in xs:
                use(x)
    """,
    "a list's insert": """
        def f(xs, parts):
            for x in xs:
                parts.insert(0, x)
    """,
    "a name from a library that is not imported": """
        def f(xs):
            for x in xs:
                mine.InferenceSession(x)
    """,
    "only in prose": '''
        def f(xs):
            """Safe for any num_workers."""
            for x in xs:
                use(x)  # no gc.collect() here
    ''',
}


IMPORTS = "import gc, torch\nimport numpy as np\n"


def traced(source):
    return [node.name for _, node in worth_tracing(lower("module.py", source), source)]


@pytest.mark.parametrize("indent", ["    ", "\t"])
@pytest.mark.parametrize("name", WORTH_TRACING)
def test_a_repeated_cost_or_a_pool_passes_both_sieves(name, indent):
    source = IMPORTS + dedent(WORTH_TRACING[name]).replace("    ", indent)
    assert may_hold_findings(source)
    assert traced(source) in (["f"], ["f_step"])


@pytest.mark.parametrize("name", NOT_WORTH_PARSING)
def test_a_cost_that_nothing_repeats_passes_neither(name):
    source = IMPORTS + dedent(NOT_WORTH_PARSING[name])
    assert not may_hold_findings(source)
    assert traced(source) == []


@pytest.mark.parametrize(
    ("package", "line"),
    [
        ("jax", "jax.pmap(lambda v: v * 2)(batch)"),
        ("onnxruntime", "onnxruntime.InferenceSession('m.onnx').run(None, batch)"),
    ],
)
def test_an_uncalled_function_gets_the_finding_of_any_model(package, line):
    source = f"import {package}\ndef predict(batches):\n    for batch in batches:\n        {line}\n"
    found = check({"serving.py": source})
    assert [(each.code, each.primary.span.line) for each in found] == [("GC006", 4)]
