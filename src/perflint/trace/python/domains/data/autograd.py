"""Whether a process records the graphs of its tensors."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(slots=True)
class Autograd:
    is_enabled: bool = True
    has_frozen: bool = False  # some parameters, so a model's output may have no graph
