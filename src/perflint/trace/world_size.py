"""How many ranks a launcher tells each of them there are."""

from perflint.core.command import Environment
from perflint.core.values import Value

# A launcher's own count comes before that of the allocation around it.
_VARIABLES = ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_NTASKS")


def world_size(env: Environment) -> Value | None:
    return next((env.variables[name].value for name in _VARIABLES if name in env.variables), None)
