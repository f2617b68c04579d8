import pytest
from support import project

from perflint.core.errors import PerflintError
from perflint.models.library import Library
from perflint.models.strict import load


def compute_with(keys):
    text = f"library: acme\ncalls: [{{names: [acme.go], compute: {{runtime: serial, {keys}}}}}]"
    return load(f"{project({'acme.yaml': text})}/acme.yaml", Library).calls[0].compute


@pytest.mark.parametrize(
    ("keys", "seconds"),
    [
        ("brief: true", 0.0002),
        ("minor: true", 0.0008),
        ("modest: true", 0.009),
        ("modest: true, brief: true", 0.0002),
        ("minor: false", None),
        ("minor: true, seconds: 0.005", 0.005),
    ],
)
def test_the_released_grades_of_work_load_as_seconds(keys, seconds):
    assert compute_with(keys).seconds == seconds


@pytest.mark.parametrize("keys", ["seconds: 0", "seconds: .nan", "grain: 0", "minor: slightly"])
def test_a_senseless_amount_of_work_is_refused(keys):
    with pytest.raises(PerflintError, match=r"acme\.yaml"):
        compute_with(keys)
