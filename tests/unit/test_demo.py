"""The README's first command, on the checkout itself."""

from pathlib import Path

import perflint

CHECKOUT = Path(__file__).parents[2]


def test_the_demo_traces_its_examples_and_nothing_else_of_the_checkout(monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    monkeypatch.setenv("PERFLINT_DEBUG", "1")  # keeps the work in this process
    from perflint.api.performer import Performer

    traced, perform = [], Performer.perform

    def noting(self, task):
        traced.extend([Path(task.root.path)] if task.setup else [])
        return perform(self, task)

    monkeypatch.setattr(Performer, "perform", noting)
    examples = CHECKOUT / "docs" / "examples"
    report = perflint.check(examples, hardware=examples / "cluster.yaml", processes=1, cache=False)
    assert report.findings
    assert (report.skipped, report.incomplete) == ([], [])
    assert traced
    assert [path for path in traced if not path.is_relative_to(examples)] == []
