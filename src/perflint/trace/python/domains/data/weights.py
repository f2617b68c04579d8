"""What a pretrained model weighs in host memory, where no size is declared for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.data import Data, Size
from perflint.core.values import Basis, Const, Origin
from perflint.models.catalogue import fits
from perflint.models.roles import ROLES
from perflint.project.weights import hub_folder, parameters_by_name
from perflint.trace.python.domains.data.buffers import item_size
from perflint.trace.python.machine.objects import Call, is_none

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_HALF, _SINGLE = 2, 4


def weigh(vm: Interpreter, data: Data, size: Size | None, loader: str, call: Call) -> None:
    """A size that is declared, or that of weights on disk without a config, stands as it is."""
    if size is None and (folder := hub_folder(data.source)):
        size = vm.files.size(folder, vm.cwd)
    parameters, source = size and size.parameters, "its config.json"
    if not parameters and size is None:
        parameters, source = parameters_by_name(data.source), "its name"
    if parameters:
        each = _bytes_each(vm, loader, call)
        guess = f"`{data.source}` is taken to have {parameters:,} parameters, from {source}"
        data.bytes = Const(parameters * each, Origin(None, guess, Basis.ASSUMED))
        data.size_note = f"{parameters / 10**9:.3g} billion parameters x {each} bytes"


def _bytes_each(vm: Interpreter, loader: str, call: Call) -> int:
    """A checkpoint's own type is taken for half precision, which is the least that it may be."""
    given = [v for name, v in call.keywords.items() if name.endswith("dtype") and not is_none(v)]
    if given:
        return max(_HALF, item_size(given[0], _HALF))
    package = loader.partition(".")[0]
    versions = ROLES.single_precision_loads.get(package)
    return (
        _SINGLE
        if versions and not call.more_keywords and fits(vm.version(package), versions)
        else _HALF
    )
