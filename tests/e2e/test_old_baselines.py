"""Baselines of format version 1, which the release cbc4617 wrote, still gate."""

import json

import pytest
from conftest import DATA
from reports import FAULTS

BASELINES = DATA / "baselines"
MODULES = {
    "lstm": DATA / "jax/lstm.optimized.hlo",
    "decode": DATA / "jax/decode.optimized.hlo",
    "stencil": DATA / "dumps/stencil.cpu_after_optimizations.txt",
    "swap": DATA / "proto/dump/module_0102.jit_swap.cpu_after_optimizations.txt",
    "host_memory": FAULTS / "host_memory.hlo",
    "unknown_trips": FAULTS / "unknown_trips.hlo",
}


def gate(hlod, name, source, status, **changes):
    """Holds a module to the baseline NAME.REPORT.json, with some of its fields changed."""
    baseline = json.loads((BASELINES / f"{name}.json").read_text()) | changes
    assert "format_version" not in baseline
    path = hlod.write("b.json", json.dumps(baseline)) if changes else BASELINES / f"{name}.json"
    return hlod.run(name.split(".")[1], source, "--baseline", path, status=status).stderr


@pytest.mark.parametrize("name", sorted(path.stem for path in BASELINES.glob("*.json")))
def test_the_same_module_passes(hlod, name):
    assert gate(hlod, name, MODULES[name.split(".")[0]], 0) == ""


def test_a_new_copy_fails_and_is_named(hlod):
    text = MODULES["unknown_trips"].read_text().replace("(j, y, x)", "(j, y, back)")
    lines = "  away = f32[1024]{0:S(1)} copy(x)\n  far = f32[1024]{0:S(2)} copy(away)\n  back = f32[1024] copy(far)\n  ROOT t ="
    failure = gate(hlod, "unknown_trips.copies", hlod.write("m.hlo", text.replace("  ROOT t =", lines)), 1)
    assert "the copies grew" in failure
    assert "far (line" in failure


def test_growth_on_the_device_does_not_hide_behind_the_hosts_memory(hlod):
    text = MODULES["host_memory"].read_text().replace("x = f32[262144]", "x = f32[524288]")
    failure = gate(hlod, "host_memory.memory", hlod.write("m.hlo", text), 1)
    assert "the peak grew from 2.00 MiB" in failure


def test_a_baseline_without_a_peak_holds_the_sum_of_the_allocations(hlod):
    total = json.loads((BASELINES / "swap.memory.json").read_text())["total_bytes"]
    failure = gate(hlod, "swap.memory", MODULES["swap"], 1, peak_bytes=total - 1)
    assert "the sum of the allocations grew" in failure


def test_its_module_report_and_source_are_checked(hlod):
    assert "is of the module" in gate(hlod, "lstm.memory", MODULES["decode"], 1)
    alone = hlod.write("alone.txt", MODULES["stencil"].read_text())
    assert "the baseline has XLA's figures" in gate(hlod, "stencil.memory", alone, 1)
    other = hlod.run("memory", MODULES["lstm"], "--baseline", BASELINES / "lstm.copies.json", status=1)
    assert "for `hlod copies`" in other.stderr
