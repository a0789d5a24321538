"""What `hlod.jax.optimize()` gains and costs."""

import json
import statistics

from elision import NO_HARM
from harness import Figure, duration, faster


def times(bench, what):
    return json.loads(bench.oracle("optimize_times.py", bench.hlod, what)).items()


def optimize(bench):
    """JAX's loops inside `hlod.jax.optimize()`, against plain XLA."""
    figures = [
        faster(name, ours, plain, factor if factor > 1 else NO_HARM)
        for name, (plain, ours, factor) in times(bench, "loops")
    ]
    yield from figures
    yield Figure("all", statistics.geometric_mean(f.ratio for f in figures), "the geometric mean")


def optimize_cost(bench):
    """A compile inside `hlod.jax.optimize()`, over a plain one. An eager one may take 2 ms more."""
    for what in ("models", "eager"):
        for name, (plain, ours) in times(bench, what):
            limit = 1.1 if what == "models" else round(1 + 0.002 / plain, 2)
            yield Figure(
                name, ours / plain, f"{duration(plain)} to {duration(ours)}", at_most=limit
            )
