"""Writes dump folders as a user of JAX gets them, with XLA's own figures in OUT/figures.tsv.

  ./dev xla make_dumps.py OUT [NAME...]

Each folder has text and protobuf dumps, and `compiled.hlo`, which is compiled.as_text(). The
sharded programs and the pair `before` and `after` are dumped after every pass.
"""

import os
import pathlib
import sys

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=8"

import jax
import jax.numpy as jnp
from jax import lax
from jax.sharding import AxisType, NamedSharding, PartitionSpec as P

import jit_programs

jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
AUTO, EXPLICIT = (
    jax.make_mesh((2, 4), ("data", "model"), axis_types=(kind,) * 2)
    for kind in (AxisType.Auto, AxisType.Explicit)
)


def placed(shape, mesh, *axes, dtype=jnp.float32):
    return jax.ShapeDtypeStruct(shape, dtype, sharding=NamedSharding(mesh, P(*axes)))


def sharded_training():
    step, weights, state, tokens = jit_programs.training(batch=8, layers=2, scan=True)

    def spread(a):
        return placed(
            a.shape,
            AUTO,
            *([None] * (a.ndim - 2) + ["data", "model"] if a.ndim >= 2 and a.shape[-2] > 2 else []),
        )

    return (
        step,
        *jax.tree.map(spread, (weights, state)),
        placed(tokens.shape, AUTO, "data", dtype=tokens.dtype),
    )


def sharded_explicitly():
    def loss(up, down, x):
        y = jnp.einsum(
            "bf,fd->bd",
            jax.nn.gelu(x @ up),
            down,
            out_sharding=NamedSharding(EXPLICIT, P("data", None)),
        )
        return (jax.reshard(y, NamedSharding(EXPLICIT, P(None, "model"))) ** 2).mean()

    return (
        jax.jit(jax.grad(loss, (0, 1))),
        placed((512, 2048), EXPLICIT, None, "model"),
        placed((2048, 512), EXPLICIT, "model", None),
        placed((256, 512), EXPLICIT, "data", None),
    )


def sharded_by_constraint():
    def shuffle(x):
        y = lax.with_sharding_constraint(jnp.sin(x), NamedSharding(AUTO, P("model", "data")))
        return jnp.roll(y, 1, 0) + jnp.sort(x, 1) + x[jnp.argmax(x, 1)]

    return jax.jit(shuffle), placed((512, 512), AUTO, "data", "model")


def sharded_by_hand():
    @jax.shard_map(
        mesh=AUTO, in_specs=(P("data", "model"), P("model", None)), out_specs=P("data", "model")
    )
    def ring(x, w):
        y = lax.psum_scatter(x @ w, "model", scatter_dimension=1, tiled=True)
        y = lax.fori_loop(
            0, 3, lambda _, y: y + lax.ppermute(y, "model", [(j, (j + 1) % 4) for j in range(4)]), y
        )
        y = lax.all_to_all(y, "model", 0, 0, tiled=True)
        return y * lax.psum(lax.all_gather(y, "data", tiled=True).sum(), "model")

    return (
        jax.jit(ring),
        placed((256, 512), AUTO, "data", "model"),
        placed((512, 512), AUTO, "model", None),
    )


def attention(grouped):
    def layer(x, w):
        q, k, v = (jnp.einsum("btd,dhe->bthe", x, w[n]) for n in "qkv")
        if grouped:
            # The one line by which `after` differs from `before`.
            k = jnp.repeat(k[:, :, ::4], 4, axis=2)
        return x + jnp.einsum(
            "bhts,bshe,hed->btd", jax.nn.softmax(jnp.einsum("bthe,bshe->bhts", q, k)), v, w["o"]
        )

    def step(weights, x):
        return jax.grad(lambda weights: (layer(layer(x, weights[0]), weights[1]) ** 2).mean())(
            weights
        )

    head, out, x = (
        jax.ShapeDtypeStruct(shape, jnp.float32)
        for shape in [(512, 8, 64), (8, 64, 512), (8, 256, 512)]
    )
    return jax.jit(step), [dict(q=head, k=head, v=head, o=out)] * 2, x


EVERY_PASS = {
    f.__name__: f
    for f in (sharded_training, sharded_explicitly, sharded_by_constraint, sharded_by_hand)
}
EVERY_PASS |= {"before": lambda: attention(False), "after": lambda: attention(True)}
PROGRAMS = {
    **jit_programs.MODELS,
    **{name: make for name, (make, _) in jit_programs.LOOPS.items()},
    **EVERY_PASS,
}


def write(out, programs, every_pass=()):
    rows = [
        "name\ttemporary_bytes\targument_bytes\toutput_bytes\taliased_bytes\tflops\ttranscendentals\tbytes_accessed"
    ]
    for name, make in programs.items():
        (folder := pathlib.Path(out, name)).mkdir(parents=True)
        function, *arguments = make()
        options = {
            "xla_dump_to": str(folder),
            "xla_dump_hlo_as_text": True,
            "xla_dump_hlo_as_proto": True,
        }
        compiled = function.lower(*arguments).compile(
            options | ({"xla_dump_hlo_pass_re": ".*"} if name in every_pass else {})
        )
        for path in folder.iterdir():
            if path.suffix in (".ll", ".o"):
                path.unlink()
        (folder / "compiled.hlo").write_text(compiled.as_text())
        memory, cost = compiled.memory_analysis(), compiled.cost_analysis()
        sizes = (
            memory.temp_size_in_bytes,
            memory.argument_size_in_bytes,
            memory.output_size_in_bytes,
            memory.alias_size_in_bytes,
        )
        rows.append(
            "\t".join(
                [
                    name,
                    *map(str, sizes),
                    *(
                        f"{cost.get(k, 0):.0f}"
                        for k in ("flops", "transcendentals", "bytes accessed")
                    ),
                ]
            )
        )
    pathlib.Path(out, "figures.tsv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    write(sys.argv[1], {name: PROGRAMS[name] for name in sys.argv[2:] or PROGRAMS}, EVERY_PASS)
