"""What work on a whole module costs, and how that grows."""

import statistics
from functools import partial

import awkward
from harness import (
    ROOT,
    XLA_ANALYSES,
    XLA_COLD,
    Figure,
    cold_cost,
    faster,
    growth,
    mebibytes,
    medians,
)

COLD_TARGETS = {
    "transformer_38": 15,
    "transformer_380": 15,
    "transformer_3800": 15,
    "loops_200": 15,
    "loops_120.optimized": 15,
    "llama31_8b": 10,
    "mixtral": 10,
}


def cold(bench):
    """From the file to every analysis, in a new process."""
    for name, target in COLD_TARGETS.items():
        costs, xla = bench.beside_xla(name, partial(cold_cost, bench, bench.module(name)))
        seconds, _ = medians(costs)
        yield faster(name, seconds, xla.seconds(XLA_COLD), target)
        yield faster(f"{name}: XLA's analyses alone", seconds, xla.seconds(XLA_ANALYSES))


def peak_memory(bench):
    """The whole process with every analysis, against the file's size."""
    for name in COLD_TARGETS:
        (_, peak), size = cold_cost(bench, bench.module(name)), bench.module(name).stat().st_size
        yield Figure(name, peak / size, f"{mebibytes(peak)} for {mebibytes(size)}", at_most=4)


def print_time(bench, name):
    return float(bench.run(ROOT / "build/tests/print_time", bench.module(name)).stdout)


def printing(bench):
    """The printer alone."""
    for name in COLD_TARGETS:
        seconds, xla = bench.beside_xla(name, partial(print_time, bench, name))
        yield faster(name, statistics.median(seconds), xla.seconds(["print"]), 5)


def tenfold(bench, what, *paths):
    rounds = [[cold_cost(bench, path) for path in paths] for _ in range(3)]
    small, large = map(medians, zip(*rounds, strict=True))
    yield growth(f"{what}: time", small[0], large[0], 12)
    yield growth(f"{what}: memory", small[1], large[1], 12, mebibytes)


def scaling(bench):
    """The cold cost of ten times the size."""
    for small, large in [(38, 380), (380, 3800)]:
        paths = [bench.module(f"transformer_{layers}") for layers in (small, large)]
        yield from tenfold(bench, f"transformer_{small} to {large}", *paths)
    paths = [bench.scratch / "small.hlo", bench.scratch / "large.hlo"]
    for what, (generator, full_size) in awkward.SHAPES.items():
        size = max(20, bench.count(full_size))
        for path, part in zip(paths, (size // 10, size), strict=True):
            path.write_text(awkward.module_text(generator, part))
        yield from tenfold(bench, f"{what} ({size:,})", *paths)
