"""No model is written from memory: each says what was read, and at which release."""

import re

from perflint.models.catalogue import Catalogue
from perflint.models.julia import julia_models
from perflint.models.launcher import launchers

EVASIVE = re.compile(r"^$|^none\b|unverified|not (run|checked|verified)|common usage|usual options")


def test_every_model_names_its_source_and_release():
    models = [*Catalogue().bundled(), *launchers().values(), *julia_models().packages]
    said = [(model.source, model.tested) for model in models]
    assert [pair for pair in said if any(map(EVASIVE.search, pair))] == []
