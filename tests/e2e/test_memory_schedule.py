"""The pass `memory-schedule`, and the order in which `hlod memory` plans."""

import re
import subprocess

import pytest
from conftest import DATA
from reports import report

ORACLE = DATA.parent / "xla" / "oracle"
CONVNET = DATA / "jax/convnet.optimized.hlo"
WIDE = """HloModule m, is_scheduled=true
ENTRY main {
  x = f32[] parameter(0)
  a = f32[1024] broadcast(x), dimensions={}
  b = f32[1024] iota(), iota_dimension=0
  first = f32[1] slice(a), slice={[0:1]}
  second = f32[1] slice(b), slice={[1:2]}
  ROOT r = f32[1] add(first, second)
}
"""


def schedule(hlod, text, *options):
    return hlod.run("opt", "-", "--passes=memory-schedule", "--remarks", *options, input=text)


def temporaries(hlod, text):
    return report(hlod, "memory", text)["temporary_bytes"]


def test_a_value_is_used_up_before_the_next_is_made(hlod):
    done = schedule(hlod, WIDE)
    before, after = temporaries(hlod, WIDE), temporaries(hlod, done.stdout)
    assert after < 2 * 4096 <= before
    assert f"need {after} bytes in place of {before}" in done.stderr
    again = schedule(hlod, done.stdout)
    assert again.stdout == done.stdout
    assert "no order was found" in again.stderr


def test_a_module_without_a_schedule_is_planned_in_the_same_order(hlod):
    text = CONVNET.read_text()
    unscheduled = text.replace(", is_scheduled=true", "")
    ours = temporaries(hlod, schedule(hlod, text).stdout)
    assert temporaries(hlod, unscheduled) == pytest.approx(ours, rel=0.02)
    assert ours < temporaries(hlod, text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (WIDE.replace(", is_scheduled=true", ""), "has no schedule"),
        (WIDE.replace("f32[1] add(first,", "(f32[], f32[1]) tuple(x,"), "not safe as written"),
    ],
)
def test_it_says_why_it_leaves_a_module_alone(hlod, text, reason):
    done = schedule(hlod, text)
    assert done.stdout == hlod.run("print", "-", input=text).stdout
    assert reason in done.stderr


@pytest.mark.parametrize("name", ["beam_search", "convnet", "decode", "lstm"])
def test_results_stay_the_same_in_xlas_buffers(hlod, name):
    text = (DATA / f"jax/{name}.optimized.hlo").read_text()
    changed = schedule(hlod, text, "--validate").stdout
    assert temporaries(hlod, changed) <= temporaries(hlod, text)


PROGRAMS = """
import jax
import jax.numpy as jnp

def loss(weights, x):
    for w in weights:
        x = jax.checkpoint(lambda w, x: jnp.tanh(jnp.sin(x @ w) @ w.T))(w, x)
    return x.sum()

def layers():
    return jax.jit(jax.grad(loss)), [jnp.full((8, 64), 0.1)] * 4, jnp.ones((256, 8))

LOOPS, MODELS = {}, {"layers": layers}
"""


def test_xla_needs_less_memory_for_the_same_results(hlod):
    programs = hlod.write("programs.py", PROGRAMS)
    command = [ORACLE, "jit_bench.py", hlod.program, "memory", "--programs", programs]
    done = subprocess.run([*command, "--seconds=600"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    default, ours = re.search(r"XLA (\d+) KiB.*hlod (\d+) KiB", done.stdout).groups()
    assert int(ours) < 0.9 * int(default)
