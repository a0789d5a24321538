"""The evaluator beside JAX."""

import json
import statistics

from harness import ROOT, Figure, duration


def evaluator(bench):
    """The evaluator's time over that of JAX on the CPU, on whole programs and single kernels."""
    names = ["stencil", "cumsum"] if bench.options.small else []
    ratios = []
    for name, jax in json.loads(bench.oracle("evaluator_peer.py", bench.scratch, *names)).items():
        dump = bench.options.corpus / "dumps" / f"{name}.cpu_after_optimizations.txt"
        path = dump if dump.exists() else bench.scratch / f"{name}.hlo"
        ours = float(bench.run(ROOT / "build" / "tests" / "evaluate_time", path).stdout)
        ratios.append(ours / jax)
        yield Figure(name, ratios[-1], f"hlod {duration(ours)}, JAX {duration(jax)}", at_most=20)
    yield Figure("geometric mean", statistics.geometric_mean(ratios), "", at_most=5)
