"""Limits and baselines. A gate that cannot know does not pass."""

import json
import re
import shutil

import pytest
from conftest import DATA
from reports import FAULTS, UPDATE, module, report

SMALL = module(UPDATE.format("y"))
LARGE = module(UPDATE.format("y") + "r = f32[8] add(u, y)")
STENCIL = DATA / "dumps/stencil.cpu_after_optimizations.txt"
UNKNOWN_TRIPS = FAULTS / "unknown_trips.hlo"


def against(hlod, command, source, baseline, *options, status):
    """What a command says when it holds a path, or HLO text, to a baseline."""
    path = hlod.write("now.hlo", source) if isinstance(source, str) else source
    if isinstance(baseline, dict):
        baseline = hlod.write("baseline.json", json.dumps(baseline))
    return hlod.run(command, path, "--baseline", baseline, *options, status=status).stderr


@pytest.mark.parametrize("command", ["memory", "copies"])
def test_a_baseline_fails_on_growth_and_names_what_grew(hlod, command):
    baseline = report(hlod, command, SMALL)
    assert against(hlod, command, SMALL, baseline, status=0) == ""
    assert against(hlod, command, SMALL, report(hlod, command, LARGE), status=0) == ""
    grown = against(hlod, command, LARGE, baseline, status=1)
    assert "grew from" in grown
    assert "u (line 7)" in grown


def test_any_report_takes_any_limit(hlod):
    large = hlod.write("large.hlo", LARGE)
    for command in ("memory", "copies"):
        hlod.run(command, large, "--max-peak=1KiB", "--max-copy-bytes=32")
        assert "the peak" in hlod.run(command, large, "--max-peak=100", status=1).stderr
        assert "the copies" in hlod.run(command, large, "--max-copy-bytes=31", status=1).stderr
        hlod.run(command, large, "--max-peak=lots", status=2)


@pytest.mark.parametrize(("size", "count"), [("1.001KB", 1001), ("0.7KiB", 716), ("4.1MB", 4100000)])
def test_a_size_with_a_fraction_is_exact(hlod, size, count):
    text = module("big = s32[2000000] broadcast(i), dimensions={}")
    failure = hlod.run("memory", "-", "--max-peak", size, input=text, status=1).stderr
    assert re.search(rf"over the limit of [^:]*\b{count} (B|bytes)", failure)


def test_a_baseline_must_be_of_this_report_and_this_module(hlod):
    memory, copies = report(hlod, "memory", SMALL), report(hlod, "copies", SMALL)
    assert "for `hlod copies`" in against(hlod, "memory", SMALL, copies, status=1)
    assert "for `hlod memory`" in against(hlod, "copies", SMALL, memory, status=1)
    other = SMALL.replace("HloModule m", "HloModule n")
    assert "of the module 'm', and this is 'n'" in against(hlod, "memory", other, memory, status=1)
    renumbered = SMALL.replace("HloModule m", "HloModule m.31")
    against(hlod, "memory", renumbered, memory | {"module": "m.29"}, status=0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"peak_bytes": None}, "peak_bytes"),
        ({"temporary_bytes": "many"}, "temporary_bytes"),
        ({"peak_bytes": -1}, "peak_bytes"),
        ({"module": None}, "module"),
        ({"format_version": 99}, "from a later hlod"),
    ],
)
def test_a_damaged_baseline_is_refused(hlod, change, message):
    assert message in against(hlod, "memory", SMALL, report(hlod, "memory", SMALL) | change, status=1)


def test_a_baseline_must_be_json(hlod):
    for text in ("", "[]", SMALL, json.dumps(report(hlod, "memory", SMALL))[:-20]):
        assert "is not what" in against(hlod, "memory", SMALL, hlod.write("b", text), status=1)


def test_xlas_figures_are_not_held_against_an_estimate(hlod):
    alone = hlod.write("alone.txt", STENCIL.read_text())
    for now, before in ((alone, STENCIL), (STENCIL, alone)):
        failure = against(hlod, "memory", now, report(hlod, "memory", before), status=1)
        assert "XLA's figures" in failure
        assert "an estimate" in failure


def test_a_limit_on_a_loop_of_unknown_length_needs_an_assumption(hlod):
    limit = ["copies", UNKNOWN_TRIPS, "--max-copy-bytes", "1MB"]
    assert "--assume-trips" in hlod.run(*limit, status=1).stderr
    hlod.run("memory", UNKNOWN_TRIPS, "--max-peak", "1MB")


def test_a_baseline_compares_a_loop_of_unknown_length_by_the_iteration(hlod):
    baseline = report(hlod, "copies", UNKNOWN_TRIPS)
    against(hlod, "copies", UNKNOWN_TRIPS, baseline, status=0)
    against(hlod, "copies", UNKNOWN_TRIPS, baseline, "--assume-trips=1000", status=0)
    # The same loop, with a known length, moves more in all than one iteration does now.
    counted = UNKNOWN_TRIPS.read_text().replace("tuple(k, p, q)", "tuple(z, p, q)")
    failure = against(hlod, "copies", UNKNOWN_TRIPS, report(hlod, "copies", counted), status=1)
    assert "in each iteration of loops of unknown length grew" in failure


@pytest.mark.parametrize("command", ["memory", "copies"])
def test_a_report_replaces_none_of_its_inputs(hlod, command):
    hlod.write("m.hlo", LARGE)
    hlod.write("b.json", json.dumps(report(hlod, command, SMALL)))
    shutil.copytree(STENCIL.parent, hlod.directory / "dump")
    files = {path: path.read_bytes() for path in hlod.directory.rglob("*") if path.is_file()}
    hlod.run(command, "m.hlo", "b.json", status=2)
    hlod.run(command, "m.hlo", "-o", "m.hlo", status=2)
    hlod.run(command, "m.hlo", "--json", "--baseline", "b.json", "-o", "./b.json", status=2)
    assignment = f"dump/{STENCIL.stem}-buffer-assignment.txt"
    hlod.run(command, f"dump/{STENCIL.name}", "--max-peak=1G", "-o", assignment, status=2)
    assert {path: path.read_bytes() for path in files} == files

    hlod.run(command, "m.hlo", "-o", "b.json")
    assert (hlod.directory / "b.json").read_text() == hlod.run(command, "m.hlo").stdout


def test_a_method_takes_the_same_gates(hlod, daemon):
    daemon.call("module/open", uri="file:///m.hlo", text=LARGE)

    def failures(**gates):
        return daemon.call("analysis/memory", uri="file:///m.hlo", **gates)["failures"]

    assert failures(max_peak="1KiB", max_copy_bytes=32) == []
    assert ["the peak" in failure for failure in failures(max_peak=100)] == [True]
    assert "grew from" in failures(baseline=report(hlod, "memory", SMALL))[0]
