"""Times `hlod.jax.optimize()` beside plain JAX, and prints seconds as JSON: {name: [plain, ours]}.

A loop also has the factor that jit_programs.py asks of it.

./dev xla optimize_times.py HLOD loops|models|eager
"""

import contextlib
import json
import os
import pathlib
import statistics
import sys
import time

import jax
import jax.numpy as jnp
import jit_programs
import numpy as np

os.environ["HLOD_PROGRAM"] = sys.argv[1]
sys.path.append(str(pathlib.Path(__file__).resolve().parents[2] / "python"))
import hlod.jax  # noqa: E402


def timed(function, *arguments):
    start = time.perf_counter()
    jax.block_until_ready(function(*arguments))
    return time.perf_counter() - start


def loops():
    """Each is compiled before the block, and is timed inside and outside it in turn."""
    for name, (make, factor) in jit_programs.LOOPS.items():
        function, *arguments = make()
        expected, optimized = function(*arguments), hlod.jax.optimize()(function)
        for want, got in zip(*map(jax.tree.leaves, (expected, optimized(*arguments))), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-5 * np.abs(want).max())
        pairs = [[timed(f, *arguments) for f in (function, optimized)] for _ in range(9)]
        yield name, [*map(min, zip(*pairs, strict=True)), factor]


def compile_times(lower, rounds, summary):
    pairs = []
    for number in range(rounds):
        pairs.append([])
        for block in (contextlib.nullcontext(), hlod.jax.optimize()):
            lowered = lower(number)
            with block:
                pairs[-1].append(timed(lowered.compile))
    return list(map(summary, zip(*pairs, strict=True)))


def models():
    for name in ("train", "train_remat", "train_scan", "train_scan_remat"):
        function, *arguments = jit_programs.MODELS[name]()

        def uncompiled(_, function=function, arguments=arguments):
            jax.clear_caches()
            return function.lower(*arguments)

        yield name, compile_times(uncompiled, 7, min)


def eager():
    def lower(number):
        return jax.jit(lambda x: jnp.add(x, x)).lower(np.ones(number + 2, np.float32))

    yield "add", compile_times(lower, 200, statistics.median)


if __name__ == "__main__":
    hlod.memory("e { p = f32[] parameter(0) }")  # The daemon starts once in a process.
    print(json.dumps(dict(globals()[sys.argv[2]]())))
