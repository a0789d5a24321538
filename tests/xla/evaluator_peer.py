"""Times a program in JAX on the CPU, and writes its HLO for hlod's evaluator to run.

oracle evaluator_peer.py OUT [NAME...]    prints a JSON object of seconds, and writes OUT/NAME.hlo
"""

import json
import pathlib
import sys
import time

import jax
import jax.numpy as jnp
import make_corpus
import numpy as np
from jax import lax
from make_corpus import f32


def kernels():
    def scan(xs):
        return lax.scan(lambda h, x: (jnp.tanh(h + x), h), xs[0], xs)[1]

    programs = {
        "fft": (jnp.fft.fft, jax.ShapeDtypeStruct((1 << 18,), jnp.complex64)),
        "rfft2": (jnp.fft.rfft2, f32(512, 512)),
        "product": (jnp.matmul, f32(1024, 1024), f32(1024, 1024)),
        "batched_product": (jnp.matmul, f32(64, 128, 64), f32(64, 64, 128)),
        "convolution": (
            lambda x, w: lax.conv(x, w, (1, 1), "SAME"),
            f32(8, 32, 56, 56),
            f32(64, 32, 3, 3),
        ),
        "sort": (jnp.argsort, f32(1 << 18)),
        "cumsum": (jnp.cumsum, f32(1 << 20)),
        "cummax": (lambda x: lax.cummax(x, axis=1), f32(512, 2048)),
        "scan": (scan, f32(10000, 64)),
    }
    return {name: (jax.jit(function), *shapes) for name, (function, *shapes) in programs.items()}


def best_seconds(compiled, shapes):
    """Of as many runs as fit a second. Arguments are drawn as `hlod run --seed` draws them."""
    random = np.random.default_rng(0)

    def draw(shape):
        is_integer = np.issubdtype(shape.dtype, np.integer)
        values = random.uniform(*((0, 4) if is_integer else (-1, 1)), shape.shape)
        return np.asarray(values).astype(shape.dtype)

    arrays, times = jax.tree.map(draw, shapes), []
    while sum(times) < 1:
        arguments = jax.block_until_ready(jax.tree.map(jnp.array, arrays))
        start = time.perf_counter()
        jax.block_until_ready(compiled(*arguments))
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    out, dumps = pathlib.Path(sys.argv[1]), make_corpus.realistic_programs()
    programs, seconds = dumps | kernels(), {}
    for name in sys.argv[2:] or programs:
        function, *shapes = programs[name]
        lowered = function.lower(*shapes)
        compiled = lowered.compile()
        text = (
            make_corpus.optimized(compiled) if name in dumps else make_corpus.unoptimized(lowered)
        )
        (out / f"{name}.hlo").write_text(text)
        seconds[name] = best_seconds(compiled, shapes)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
