"""Writes the HLO that JAX emits for typical programs, before and after XLA's optimizations.

./dev xla make_corpus.py OUT               the small programs, and XLA's memory figures for them
./dev xla make_corpus.py OUT --dumps       XLA's own dump files for programs of realistic size
./dev xla make_corpus.py OUT --layers N    a training step of N layers [--loops] [--optimized]
"""

import argparse
import os
import pathlib
import shutil
import tempfile

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import Mesh, PartitionSpec as P

import binding
import cli

jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")


def f32(*dims):
    return jax.ShapeDtypeStruct(dims, jnp.float32)


def s32(*dims):
    return jax.ShapeDtypeStruct(dims, jnp.int32)


def normalize(x):
    centered = x - x.mean(-1, keepdims=True)
    return centered * lax.rsqrt((centered**2).mean(-1, keepdims=True) + 1e-5)


def block(x, w):
    b, t, d = x.shape
    q, k, v = (h.reshape(b, t, 2, d // 2) for h in jnp.split(normalize(x) @ w["qkv"], 3, -1))
    scores = jnp.where(jnp.tril(jnp.ones((t, t), bool)), jnp.einsum("bqhd,bkhd->bhqk", q, k), -1e9)
    x = x + jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), v).reshape(x.shape) @ w["out"]
    return x + jax.nn.gelu(normalize(x) @ w["up"]) @ w["down"]


def block_weights(*stack, d=16):
    return dict(
        qkv=f32(*stack, d, 3 * d),
        out=f32(*stack, d, d),
        up=f32(*stack, d, 4 * d),
        down=f32(*stack, 4 * d, d),
    )


def training(loss):
    def train_step(weights, momentum, *batch):
        value, grads = jax.value_and_grad(loss)(weights, *batch)
        momentum = jax.tree.map(lambda m, g: 0.9 * m + g, momentum, grads)
        return jax.tree.map(lambda w, m: w - 0.01 * m, weights, momentum), momentum, value

    return jax.jit(train_step, donate_argnums=(0, 1))


def transformer(layers, loops=0, d=16, batch=(2, 8)):
    """`layers` unrolled, or else `loops` scans of that many layers each."""

    def loss(w, tokens):
        x = w["embed"][tokens]
        for layer in w["layers"]:
            x = (
                lax.scan(lambda x, w: (jax.checkpoint(block)(x, w), None), x, layer)[0]
                if loops
                else block(x, layer)
            )
        logits = jax.nn.log_softmax(normalize(x) @ w["embed"].T)
        return -jnp.take_along_axis(logits, jnp.roll(tokens, -1, 1)[..., None], -1).mean()

    stack = [block_weights(layers, d=d)] * loops if loops else [block_weights(d=d)] * layers
    w = dict(embed=f32(2 * d, d), layers=stack)
    return training(loss), w, w, s32(*batch)


def convnet_loss(w, images):
    x = jax.nn.relu(
        lax.conv_general_dilated(
            images, w[0], (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
    )
    x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
    return (jnp.tanh(x.reshape(len(x), -1) @ w[1]) ** 2).mean()


def lstm(w, xs):
    def step(state, x):
        h, c = state
        i, f, g, o = jnp.split(jnp.concatenate([x, h]) @ (w / jnp.linalg.norm(w)), 4)
        c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
        return (jax.nn.sigmoid(o) * jnp.tanh(c), c), c

    return lax.scan(step, (jnp.zeros(8), jnp.zeros(8)), xs)[1]


def decode(cache, embed, token):
    def step(i, state):
        cache, token = state
        cache = lax.dynamic_update_slice(cache, jnp.tanh(embed)[token][None], (i, 0))
        return cache, jnp.argmax(embed @ (jax.nn.softmax(cache @ cache[i]) @ cache))

    return lax.fori_loop(0, len(cache), step, (cache, token))


def beam_search(scores, transitions):
    def step(beams, _):
        total = (beams[:, None] + jax.nn.log_softmax(transitions)).ravel()
        order = jnp.argsort(-total)[: len(beams)]
        return total[order], order

    return lax.scan(step, jnp.sort(scores), None, length=5), lax.top_k(scores, 2)


def conjugate_gradient(a, b):
    return jax.scipy.sparse.linalg.cg(lambda x: (a.T @ a + jnp.eye(len(a))) @ x, b, maxiter=6)[0]


def stencil(grid):
    def step(_, u):
        p = jnp.pad(u, 1)
        return p[1:-1, 1:-1] + 0.1 * (
            p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * u
        )

    return lax.fori_loop(0, 4, step, grid), jnp.pad(grid, 3)[:2], jnp.pad(grid, 2)[3:6, 4:7]


def branches(which, x, y):
    def inner(i, x):
        x = lax.switch(which + i, [lambda v: v, jnp.sin, lambda v: v.at[0].set(y.sum())], x)
        return lax.cond(x[1] > 0, lambda: x, lambda: x * jnp.exp(y))

    return lax.fori_loop(0, 3, lambda _, x: lax.fori_loop(0, 2, inner, x), x)


def graph_net(nodes, senders, receivers):
    summed = jax.ops.segment_sum(nodes[senders] * nodes[receivers], receivers, len(nodes))
    return jnp.cumsum(summed, 0), nodes.at[senders].max(1.0), jnp.bincount(senders, length=4)


def sampling(seed, logits):
    first, second = jax.random.split(jax.random.key(seed))
    return jax.random.categorical(first, logits), jax.random.normal(second, (3, 4), jnp.bfloat16)


def spectral(x, a):
    spd = a @ a.T + jnp.eye(len(a))
    return jnp.fft.irfft(jnp.fft.rfft(x) * 1j), jnp.linalg.solve(spd, a), jnp.linalg.cholesky(spd)


def collectives(x):
    def shard(x):
        shifted = lax.ppermute(x, "d", [(i, (i + 1) % 4) for i in range(4)])
        gathered = lax.all_gather(shifted, "d", tiled=True)
        return (
            lax.psum(x, "d")
            + lax.psum_scatter(gathered, "d", tiled=True)
            + lax.all_to_all(x, "d", 0, 0, tiled=True)
        )

    return jax.shard_map(
        shard, mesh=Mesh(np.array(jax.devices()), ["d"]), in_specs=P("d"), out_specs=P("d")
    )(x)


def programs():
    convnet = [f32(3, 3, 2, 4), f32(64, 3)]
    return {
        "transformer": transformer(2),
        "transformer_scan": transformer(3, loops=1),
        "convnet": (training(convnet_loss), convnet, convnet, f32(2, 8, 8, 2)),
        "lstm": (jax.jit(lstm), f32(12, 32), f32(6, 4)),
        "decode": (jax.jit(decode, donate_argnums=0), f32(8, 16), f32(32, 16), s32()),
        "beam_search": (jax.jit(beam_search), f32(4), f32(4, 16)),
        "conjugate_gradient": (jax.jit(conjugate_gradient), f32(8, 8), f32(8)),
        "stencil": (jax.jit(stencil), f32(8, 8)),
        "branches": (jax.jit(branches), s32(), f32(8), f32(8)),
        "graph_net": (jax.jit(graph_net), f32(4, 8), s32(12), s32(12)),
        "sampling": (jax.jit(sampling), s32(), f32(3, 16)),
        "spectral": (jax.jit(spectral), f32(16), f32(4, 4)),
        "collectives": (jax.jit(collectives), f32(16, 8)),
    }


def realistic_programs():
    convnet = [f32(3, 3, 16, 64), f32(64 * 32 * 32, 100)]
    return {
        "transformer": transformer(3, d=512, batch=(8, 256)),
        "transformer_scan": transformer(12, loops=1, d=768, batch=(4, 512)),
        "convnet": (training(convnet_loss), convnet, convnet, f32(32, 64, 64, 16)),
        "decode": (jax.jit(decode, donate_argnums=0), f32(2048, 512), f32(32000, 512), s32()),
        "beam_search": (jax.jit(beam_search), f32(16), f32(16, 32000)),
        "stencil": (jax.jit(stencil), f32(1024, 1024)),
    }


def as_text(module):
    options = binding.hlo.HloPrintOptions()
    options.print_large_constants = True
    return module.to_string(options)


def unoptimized(lowered):
    return as_text(lowered.compiler_ir("hlo").get_hlo_module())


def optimized(compiled):
    return as_text(compiled.runtime_executable().hlo_modules()[0])


def write(out, named_programs, dumps=False):
    rows = ["module\ttemporary_bytes\targument_bytes\toutput_bytes\taliased_bytes"]
    for name, (function, *shapes) in named_programs.items():
        lowered = function.lower(*shapes)
        if dumps:
            with tempfile.TemporaryDirectory() as folder:
                compiled = lowered.compile({"xla_dump_to": folder})
                module = f"{name}.cpu_after_optimizations.txt"
                for ending in (
                    "cpu_after_optimizations.txt",
                    "cpu_after_optimizations-buffer-assignment.txt",
                ):
                    shutil.copy(
                        next(pathlib.Path(folder).glob(f"*.{ending}")), out / f"{name}.{ending}"
                    )
        else:
            compiled, module = lowered.compile(), f"{name}.optimized.hlo"
            (out / f"{name}.hlo").write_text(unoptimized(lowered))
            (out / module).write_text(optimized(compiled))
        m = compiled.memory_analysis()
        sizes = (
            m.temp_size_in_bytes,
            m.argument_size_in_bytes,
            m.output_size_in_bytes,
            m.alias_size_in_bytes,
        )
        rows.append("\t".join([module, *map(str, sizes)]))
    (out / "memory.tsv").write_text("\n".join(rows) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=pathlib.Path)
    parser.add_argument("--layers", type=int)
    for flag in ("--dumps", "--loops", "--optimized"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    if not args.layers:
        return write(args.out, realistic_programs() if args.dumps else programs(), args.dumps)
    function, *shapes = (
        transformer(2, loops=args.layers // 2) if args.loops else transformer(args.layers)
    )
    lowered, name = (
        function.lower(*shapes),
        f"{'loops' if args.loops else 'transformer'}_{args.layers}",
    )
    if args.optimized:
        (args.out / f"{name}.optimized.hlo").write_text(optimized(lowered.compile()))
    else:
        passes = (
            ["flatten-call-graph"] if args.loops else []
        )  # XLA's dataflow crashes on the shared callees
        (args.out / f"{name}.hlo").write_text(
            cli.optimized(unoptimized(lowered), passes) if passes else unoptimized(lowered)
        )


if __name__ == "__main__":
    main()
