"""The ways in which Python programs come to CPU001, each beside its cures."""

from faults import SCRIPT, Kind, each

KINDS = {
    "a count in an option, in a function that no job calls": Kind(
        SCRIPT,
        """
        import onnxruntime
        def time_model(path, inputs):
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = GAP
            session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            session.run(None, inputs)
        """,
        ["32"],
        ["4"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["CPU001"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
