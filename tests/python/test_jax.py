import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from conftest import python
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from programs import SIZE, fresh, numbers, swap

import hlod
import hlod.jax

X = np.linspace(0.1, 1, 64, dtype=np.float32).reshape(8, 8)


def computes(function, expected):
    return np.allclose(function(X), expected(X), atol=1e-6)


def copied_bytes(function):
    return hlod.copies(function.lower(numbers())).copy_bytes


def test_the_default_passes_apply_inside_the_block_and_only_there():
    function = fresh(swap)
    expected, before = function(numbers()), copied_bytes(function)
    with hlod.jax.optimize() as optimization:
        np.testing.assert_array_equal(function(numbers()), expected)
        assert copied_bytes(function) == 4 * SIZE + 4 < before / 50  # The argument, and a counter.
    assert copied_bytes(function) == before
    assert "jit__lambda: changed by copy-elision\n  " in str(optimization)


@pytest.mark.parametrize("stage", ["early", "pre", "post"])
def test_code_compiled_before_does_not_skip_the_passes_nor_does_theirs_outlive_them(plugin, stage):
    function = fresh(jnp.sin)
    lowered = function.lower(X)
    assert computes(function, np.sin) and computes(lowered.compile(), np.sin)
    with hlod.jax.optimize("sine", stage=stage, plugins=[plugin]):
        assert computes(function, np.cos) and computes(lowered.compile(), np.cos)
        assert computes(jnp.sin, np.cos)
    for plain in (function, lowered.compile(), jnp.sin):
        assert computes(plain, np.sin)


def test_a_decorated_function_is_compiled_once(plugin):
    function = hlod.jax.optimize("sine", plugins=[plugin])(fresh(jnp.sin))
    assert computes(function, np.cos) and computes(function, np.cos)
    assert [run.changed for run in function.optimization.runs] == [True]


def test_a_rebuilt_plugin_takes_effect(plugin):
    function = hlod.jax.optimize("sine", plugins=[plugin])(fresh(jnp.sin))
    assert computes(function, np.cos)
    plugin.write_bytes(plugin.read_bytes().replace(b"replacement:cos", b"replacement:neg"))
    assert computes(function, np.negative)


def test_the_innermost_block_decides(plugin):
    function = fresh(jnp.sin)
    with hlod.jax.optimize("sine", plugins=[plugin]):
        with hlod.jax.optimize("dce"):
            assert computes(function, np.sin)
        assert computes(function, np.cos)


def test_threads_that_compile_at_once_each_get_their_own_passes(plugin, tmp_path):
    negating = tmp_path / "other.so"
    negating.write_bytes(plugin.read_bytes().replace(b"replacement:cos", b"replacement:neg"))
    cases = [(plugin, np.cos), (negating, np.negative), (None, np.sin)] * 2
    start = threading.Barrier(len(cases))

    def compile_and_run(library, expected):
        start.wait()
        if not library:
            return computes(fresh(jnp.sin), expected)
        with hlod.jax.optimize("sine", plugins=[library]) as optimization:
            return computes(fresh(jnp.sin), expected) and len(optimization.runs) == 1

    with ThreadPoolExecutor(len(cases)) as pool:
        assert all(pool.map(compile_and_run, *zip(*cases, strict=True)))


def test_a_pass_that_fails_fails_the_compile_and_nothing_else(plugin):
    function = fresh(jnp.sin)
    for passes, message in [("crash", "'crash'.*signal 11"), ("sien", "did you mean 'sine'")]:
        with pytest.raises(hlod.HloError, match=message):
            hlod.jax.optimize(passes, plugins=[plugin])(function)(X)
    assert computes(function, np.sin)
    assert computes(hlod.jax.optimize("sine", plugins=[plugin])(function), np.cos)


def test_a_donation_is_never_lost():
    expected = fresh(swap)(numbers())
    with warnings.catch_warnings(record=True) as said, hlod.jax.optimize() as optimization:
        warnings.simplefilter("always")
        for _ in range(2):
            result = fresh(swap, donate_argnums=0)(argument := numbers())
            assert argument.is_deleted()
            np.testing.assert_array_equal(result, expected)
    assert len(said) == 1 and "donates" in str(said[0].message)
    assert "left alone" in str(optimization)


@pytest.mark.parametrize("axes", [AxisType.Auto, AxisType.Explicit])
def test_eight_devices(plugin, axes):
    mesh = jax.make_mesh((2, 4), ("a", "b"), axis_types=(axes, axes))
    sharding = NamedSharding(mesh, P("a", "b"))

    @jax.shard_map(mesh=mesh, in_specs=P("a", "b"), out_specs=P("a", "b"))
    def rotated(x):
        def step(i, x):
            return x.at[i, 0].set(x[i + 1, 1]) + jax.lax.psum(x[i, 0], "b")

        return jax.lax.fori_loop(0, 3, step, x)

    expected = fresh(rotated)(jax.device_put(X, sharding))
    with hlod.jax.optimize() as optimization:
        np.testing.assert_array_equal(fresh(rotated)(jax.device_put(X, sharding)), expected)
    assert optimization.runs

    def step(state, scale):
        return {"x": jnp.sin(state["x"]) * scale}, rotated(state["x"])

    function = hlod.jax.jit(
        step, passes="sine", plugins=[plugin], static_argnums=1, donate_argnums=0
    )
    state, other = function(old := {"x": jax.device_put(X, sharding)}, 3)
    np.testing.assert_allclose(state["x"], 3 * np.cos(X), rtol=1e-6)
    np.testing.assert_allclose(other, expected, rtol=1e-6)
    assert old["x"].is_deleted()
    assert state["x"].sharding.is_equivalent_to(sharding, 2)


def test_jit_lowers_with_its_passes_and_is_outermost(plugin):
    function = hlod.jax.jit(lambda x: jnp.sin(x), passes="sine", plugins=[plugin])
    assert "cosine" in function.lower(X).as_text()
    assert computes(function.lower(X).compile(), np.cos)
    with hlod.jax.optimize():
        assert computes(function, np.cos)
    with pytest.raises(TypeError, match="outermost"):
        jax.grad(function)(1.0)


def test_the_persistent_cache_keeps_plain_and_optimized_code_apart(plugin, tmp_path):
    code = """if True:
        import contextlib, sys, jax, hlod.jax
        jax.config.update("jax_compilation_cache_dir", sys.argv[1])
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        for mode in sys.argv[3:]:
            block = hlod.jax.optimize("sine", plugins=[sys.argv[2]])
            for size in (1, 2):
                jax.clear_caches()
                with block if mode == "hooked" else contextlib.nullcontext():
                    print(int(jax.jit(jax.lax.sin)(jax.numpy.zeros(size))[0]), end=" ")
            print(any(run.changed for run in block.runs), end=" ")"""
    for order in (["plain", "hooked"], ["hooked", "plain"]):
        said = {"plain": "0 0 False", "hooked": "1 1 True"}
        expected = " ".join(said[mode] for mode in order)
        assert python(code, tmp_path / order[0], plugin, *order) == expected
    # Both now come from the cache, so no pass runs.
    assert python(code, tmp_path / "plain", plugin, "hooked", "plain") == "1 1 False 0 0 False"
