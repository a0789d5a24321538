"""What work on a whole module costs."""

import re
import statistics
from functools import partial

from harness import (
    FACTS,
    ROOT,
    XLA_ANALYSES,
    XLA_COLD,
    Figure,
    cold_cost,
    faster,
    mebibytes,
    medians,
    process_cost,
)

COLD_TARGETS = {
    "transformer_38": 20,
    "transformer_380": 20,
    "transformer_3800": 20,
    "loops_200": 20,
    "loops_120.optimized": 20,
    "llama31_8b": 15,
    "mixtral": 15,
}
INSTRUCTION = re.compile(rb"(?m)^\s+(?:ROOT )?%?[\w.-]+ = ")


def cold(bench):
    """From the file to every analysis, in a new process."""
    for name, target in COLD_TARGETS.items():
        costs, xla = bench.beside_xla(name, partial(cold_cost, bench, bench.module(name)))
        seconds, _ = medians(costs)
        yield faster(name, seconds, xla.seconds(XLA_COLD), target)
        yield faster(f"{name}: XLA's analyses alone", seconds, xla.seconds(XLA_ANALYSES))


def whole_process(bench):
    """`hlod analyze` from its start to its exit, against XLA's steps without printing any facts."""
    name = "transformer_380"

    def seconds(kind):
        words = ["analyze", "--no-cache", f"--kind={kind}", bench.module(name)]
        return statistics.median(process_cost(bench, *words).seconds for _ in range(3))

    rounds, xla = bench.beside_xla(name, lambda: [seconds(kind) for kind in FACTS])
    for kind, ours in zip(FACTS, medians(rounds), strict=True):
        yield faster(f"{name}: --kind={kind}", ours, xla.seconds(XLA_COLD), 15)


def peak_memory(bench):
    """With every analysis, less the idle program: 4 times the file, or 300 bytes an instruction."""
    # Its code counts only once it has run, so the idle program has opened two instructions.
    least = bench.scratch / "least.hlo"
    least.write_text("ENTRY e {\n p = f32[] parameter(0)\n ROOT r = f32[] negate(p)\n}\n")
    _, idle = cold_cost(bench, least)
    for name in COLD_TARGETS:
        text = bench.module(name).read_bytes()
        peak, count = cold_cost(bench, bench.module(name))[1] - idle, len(INSTRUCTION.findall(text))
        detail = f"{mebibytes(peak)} for {mebibytes(len(text))}, {peak // count} bytes each"
        allowed = max(4, round(300 * count / len(text), 2))
        yield Figure(name, peak / len(text), detail, at_most=allowed)


def print_time(bench, name):
    return float(bench.run(ROOT / "build/tests/print_time", bench.module(name)).stdout)


def printing(bench):
    """The printer alone."""
    for name in COLD_TARGETS:
        seconds, xla = bench.beside_xla(name, partial(print_time, bench, name))
        yield faster(name, statistics.median(seconds), xla.seconds(["print"]), 5)
