import pytest
from support import check, machine

from perflint.models.rules import all_rules

RULES = [rule for code, rule in all_rules().items() if code[:3] != "SUP" and not rule.measured]
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.code}-{example.language}")
    for rule in RULES
    for example in rule.examples
]


def hardware_of(example):
    fields = dict(example.hardware)
    return machine(fields.pop("physical_cores"), fields.pop("logical_cpus"), **fields)


def test_every_rule_is_described():
    assert len({rule.name for rule in RULES}) == len(RULES) == 23
    assert all(rule.summary and rule.explanation and rule.quiet and rule.examples for rule in RULES)


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_the_faulty_example_gets_its_rule_alone(rule, example):
    found = check(example.faulty, hardware_of(example))
    assert {finding.code for finding in found} == {rule.code}
    assert all((str(f.severity) == "note") == (rule.severity == "note") for f in found)


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_the_fixed_example_gets_nothing(rule, example):
    assert check(example.faulty | example.fixed, hardware_of(example)) == []
