"""What common operations take. `make evidence ARGS=costs` holds each against a measurement."""

from typing import NamedTuple

from perflint.core.cost import Estimate

SPREAD = 4  # machines and operands differ by about this factor, either way


class Rate(NamedTuple):
    seconds: float
    of: str

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.seconds / SPREAD, self.seconds, self.seconds * SPREAD)


# What a fault wastes.
COPIED_BYTE = Rate(2.5e-10, "a byte copied to a new array")
FRESH_BYTE = Rate(5e-10, "a byte of pages that the kernel maps anew")
PARSED_BYTE = Rate(3e-9, "a byte pickled, sent and unpickled")
OBJECT = Rate(1e-6, "a small container built beside a large heap")
SMALL_ARRAY = Rate(5e-8, "a small array allocated in Julia")
COLLECTION = Rate(0.08, "a full collection in a process that has imported torch")
DEVICE_CACHE = Rate(0.06, "emptying a GPU's cache, and filling it again")
FORKED_POOL = Rate(0.03, "starting and ending a pool of forked workers")
SPAWNED_POOL = Rate(1.0, "starting and ending a pool of spawned workers that import torch")
SET_UP = Rate(0.2, "building a model of 25 million weights")

# The work that it stands beside.
STATEMENT = Rate(2e-6, "a Python statement on small tensors")
PRINTED_LINE = Rate(2e-5, "a line that Julia prints to a terminal")
TASK = Rate(2e-4, "a task sent to a pool, and its result")
SMALL_NETWORK = Rate(5e-5, "a call of a network too small to use a second thread")
NETWORK = Rate(0.025, "a forward pass of a network: four convolutions of a small batch")
THREADED_CALL = Rate(0.02, "a product of two matrices of 1,024 by 1,024")
FIT = Rate(1.0, "a whole fit: 100 steps of a small network")
