"""For each kind of advice: a program that gets it, and XLA's own figures after the change."""

import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from programs import fresh, numbers, swap

import hlod
import hlod.jax

MESH = jax.make_mesh((8,), ("x",), axis_types=(AxisType.Auto,))


def f32(*sizes, axes=None):
    return jax.ShapeDtypeStruct(sizes, jnp.float32, sharding=axes and NamedSharding(MESH, P(*axes)))


def compiled(function, *arguments, **options):
    return jax.jit(function, **options).lower(*arguments).compile()


def memory(program):
    sizes = program.memory_analysis()
    return (
        sizes.argument_size_in_bytes
        + sizes.output_size_in_bytes
        - sizes.alias_size_in_bytes
        + sizes.temp_size_in_bytes
    )


def check(kind, before, after, figure=memory):
    """Returns the advice, once its saving has been found and it is no longer given."""
    [advice] = (item for item in hlod.advise(before).advice if item.kind == kind)
    assert advice.saves_bytes == pytest.approx(figure(before) - figure(after), rel=0.2)
    assert kind not in [item.kind for item in hlod.advise(after).advice]
    return advice


def in_loop_body(opcode, trips):
    """A figure: the bytes of those operations outside the entry, from XLA's text."""

    def figure(program):
        callees = program.as_text().split("\nENTRY")[0]
        shapes = re.findall(rf"= f32\[([\d,]+)\]\S* {opcode}\(", callees)
        return trips * sum(4 * np.prod([int(n) for n in shape.split(",")]) for shape in shapes)

    return figure


def test_clean_programs_get_no_advice():
    square = f32(512, 512)
    for program in [
        compiled(lambda x, w: jnp.tanh(x @ w).sum(0), square, square),
        compiled(lambda x, w: x @ w, square, square),
        compiled(
            lambda x: lax.fori_loop(0, 9, lambda i, x: x.at[i].set(0), x), square, donate_argnums=0
        ),
    ]:
        assert hlod.advise(program).advice == []


def test_donate_an_argument():
    def step(state, gradient):
        return jax.tree.map(lambda w: w - 0.1 * gradient, state)

    arguments = {"a": f32(512, 512), "b": f32(256, 512)}, f32(512)
    after = compiled(step, *arguments, donate_argnames="state")
    advice = check("donate-argument", compiled(step, *arguments), after)
    assert "donate_argnames='state'" in advice.text


def test_an_unused_donation():
    before = compiled(lambda x: (x + 1).astype(jnp.bfloat16), f32(512, 512), donate_argnums=0)
    after = compiled(lambda x: x + 1, f32(512, 512), donate_argnums=0)
    assert "bf16[512,512]" in check("unused-donation", before, after).text


def test_a_loop_that_copies_its_state():
    before = fresh(swap).lower(numbers()).compile()
    with hlod.jax.optimize():
        after = fresh(swap).lower(numbers()).compile()
    advice = check("loop-copy", before, after, in_loop_body("copy", 50))
    assert "copy-elision removes it" in advice.text and "programs.py:" in advice.text


def layer(h, weights):
    return h + jax.nn.gelu(h @ weights[0]) @ weights[1]


def test_activations_that_are_kept():
    def gradient(layer):
        def loss(model, h):
            return (lax.scan(lambda h, w: (layer(h, w), None), h, model)[0] ** 2).mean()

        return compiled(jax.grad(loss), (f32(16, 32, 128), f32(16, 128, 32)), f32(1024, 32))

    advice = check("kept-activations", gradient(layer), gradient(jax.checkpoint(layer)))
    assert "16 layers" in advice.text
    # Without XLA's assignment too: the backward loop only carries what the forward one made.
    estimated = hlod.advise(gradient(layer).as_text()).advice
    assert advice.saves_bytes in [item.saves_bytes for item in estimated]


def test_a_better_order():
    def loss(model, h):
        for weights in model:
            h = jax.checkpoint(layer)(h, weights)
        return (h**2).mean()

    lowered = jax.jit(jax.grad(loss)).lower([(f32(32, 128), f32(128, 32))] * 8, f32(1024, 32))
    with hlod.jax.optimize():
        after = lowered.compile()
    check("better-order", lowered.compile(), after)


def test_a_large_constant():
    table = np.random.default_rng(0).normal(size=(1024, 256)).astype(np.float32)
    before = compiled(lambda x: x @ table, f32(8, 1024))
    after = compiled(lambda x, table: x @ table, f32(8, 1024), table)

    def module_bytes(program):
        return len(program.runtime_executable().hlo_modules()[0].as_serialized_hlo_module_proto())

    check("large-constant", before, after, module_bytes)


def test_a_shape_that_is_mostly_padding():
    """The CPU has no tiles, so this is a TPU's layout, whose tiles hold 8 by 128 elements."""

    def module(sizes):
        shape = f"f32[{sizes}]{{1,0:T(8,128)}}"
        return f"ENTRY e {{\n  p = {shape} parameter(0)\n  ROOT n = {shape} negate(p)\n}}"

    [advice] = (a for a in hlod.advise(module("4096,2")).advice if a.kind == "mostly-padding")
    assert advice.saves_bytes == 2 * 4096 * (128 - 2) * 4
    assert hlod.advise(module("64,128")).advice == []


def test_an_array_that_is_gathered_whole():
    def doubled(*axes):
        sharding = NamedSharding(MESH, P(*axes))
        return compiled(lambda x: x * 2, f32(1024, 512, axes=["x"]), out_shardings=sharding)

    check("gathered-whole", doubled(), doubled("x"))


def test_an_array_that_is_gathered_in_every_iteration():
    def program(gathers_inside):
        @jax.shard_map(mesh=MESH, in_specs=(P("x"), P("x")), out_specs=P("x"))
        def repeated(x, w):
            def gathered():
                return lax.all_gather(w, "x", tiled=True)

            once = gathered()
            return lax.fori_loop(
                0, 10, lambda _, x: x @ (gathered() if gathers_inside else once), x
            )

        lowered = jax.jit(repeated).lower(f32(64, 256, axes=["x"]), f32(256, 256, axes=["x"]))
        # The CPU's pipeline would hoist this one itself.
        return lowered.compile({"xla_disable_hlo_passes": "while-loop-invariant-code-motion"})

    check("gathered-in-loop", program(True), program(False), in_loop_body("all-gather", 10))
