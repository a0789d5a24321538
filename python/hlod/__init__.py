"""Reports on XLA's HLO. `hlod.jax` runs passes inside JAX, and `hlod.testing` has assertions."""

from .errors import DaemonError, HloError
from .reports import Record, Report, advise, collectives, copies, cost, diff, memory

__all__ = [
    "DaemonError",
    "HloError",
    "Record",
    "Report",
    "advise",
    "collectives",
    "copies",
    "cost",
    "diff",
    "memory",
]
