"""The ways in which Python programs come to GC007, each beside its cures."""

import textwrap

from faults import (
    ARRAYS,
    TRAINER,
    TRAINING,
    Kind,
    each,
)

KINDS = {
    "something else collects": Kind(
        ARRAYS,
        TRAINING
        + textwrap.dedent("""
        def sweep():
            gc.collect()
        def tick():
            sweep()
            threading.Timer(60, tick).start()
        GAP
        gc.disable()
        for batch in loader:
            model(batch).sum().backward()
        """),
        ["pass", "sweep()", "signal.signal(signal.SIGTERM, print)"],
        [
            "tick()",
            "signal.signal(signal.SIGALRM, lambda *_: sweep())",
            "elsewhere.every(5).minutes.do(gc.collect)",
        ],
    ),
    "something collects while the collector is off": Kind(
        TRAINER,
        """
        import lightning
        def sweep():
            while True:
                time.sleep(60)
                gc.collect()
        GAP
        for epoch in range(90):
            for batch in loader:
                net(batch).backward()
        """,
        ["gc.disable()", "gc.set_threshold(0)"],
        [
            "gc.set_threshold(0)\ngc.set_threshold(700, 10, 10)",
            "gc.disable()\nthreading.Thread(target=sweep).start()",
            "was = gc.isenabled()\ngc.disable()\nif was:\n    gc.enable()\nelse:\n    gc.disable()",
            "gc.disable()\nclass Tidy(lightning.Callback):\n"
            "    def on_validation_end(self):\n        gc.collect()\ntidy = Tidy()",
        ],
    ),
    "the collector is switched on for each collection": Kind(
        TRAINER,
        """
        gc.disable()
        for epoch in range(90):
            for batch in loader:
                net(batch).backward()
            GAP
        """,
        ["pass"],
        ["gc.enable()\ngc.collect()\ngc.disable()"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["GC007"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
