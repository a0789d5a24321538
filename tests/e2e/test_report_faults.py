"""Each file of tests/data/faults/reports does what its first lines say, and so do XLA's dumps."""

import gzip
import json
import shutil

import pytest
from conftest import DATA
from reports import FAULTS, module, report

MIB = 2**20
SWAP = DATA / "proto/dump/module_0102.jit_swap.cpu_after_optimizations.txt"


def as_it_says(hlod, name, status=0):
    path = FAULTS / f"{name}.hlo"
    command, *options = path.read_text().splitlines()[0].removeprefix("// Run: hlod ").split()
    return hlod.run(command, path, *options, status=status)


def test_host_memory_is_not_in_the_devices_peak(hlod):
    assert "16.00 MiB  on the host" in as_it_says(hlod, "host_memory").stdout
    plan = report(hlod, "memory", FAULTS / "host_memory.hlo")
    assert (plan["peak_bytes"], plan["total_bytes"], plan["temporary_bytes"]) == (2 * MIB, 2 * MIB, 0)
    spaces = [(space["memory_space"], space["is_host"], space["peak_bytes"]) for space in plan["spaces"]]
    assert spaces == [(0, False, 2 * MIB), (5, True, 16 * MIB)]
    assert '"parked' not in hlod.run("memory", FAULTS / "host_memory.hlo", "--html").stdout.split("step_names")[0]


def test_padding_is_shown_with_its_dimension(hlod):
    text = as_it_says(hlod, "padding").stdout
    assert "4.00 GiB, of which 128.00 MiB are data" in text
    assert "dimension 2 is padded from 4 to 128" in text
    assert report(hlod, "memory", FAULTS / "padding.hlo")["padding_bytes"] == (4096 - 128) * MIB
    assert report(hlod, "memory", module(""))["padding_bytes"] == 0


@pytest.mark.parametrize("name", ["all_reduce_in_place", "update_same_element"])
def test_no_copy_is_invented(hlod, name):
    assert as_it_says(hlod, name).stdout == "No copies.\n"


def test_a_fusions_output_is_no_needless_copy(hlod):
    copies = report(hlod, "copies", FAULTS / "fused_outputs.hlo")["copies"]
    assert {copy["reason"] for copy in copies} == {"fusion-output"}


def test_check_warns_of_two_outputs_in_one_buffer(hlod):
    warning = as_it_says(hlod, "two_updates_one_buffer").stderr
    assert all(word in warning for word in ("warning", "{0}", "{1}", "buffer"))


def test_allocations_keep_xlas_numbers(hlod):
    assert "temporary allocation 12 " in as_it_says(hlod, "allocation_numbers").stdout
    plan = report(hlod, "memory", FAULTS / "allocation_numbers.hlo")
    assert plan["allocations"][12] == {"kind": "temporary", "bytes": 40, "memory_space": 0}
    assert 12 in [buffer["allocation"] for buffer in plan["buffers"]]


def test_an_allocation_may_be_reused_across_colours(hlod):
    done = as_it_says(hlod, "reused_colour")
    assert (done.stderr, "from XLA's buffer assignment" in done.stdout) == ("", True)


def test_a_stale_assignment_fails_a_gate_whatever_the_limit(hlod):
    as_it_says(hlod, "stale", status=1)
    failure = hlod.run("memory", FAULTS / "stale.hlo", "--max-peak=1T", status=1).stderr
    assert "cannot check the peak: XLA's buffer assignment cannot be used" in failure
    assert report(hlod, "memory", FAULTS / "stale.hlo")["source"] == "estimate"


def test_assumed_trips_count_for_a_loop_of_unknown_length(hlod):
    assert "the loop w (line" in as_it_says(hlod, "unknown_trips", status=1).stderr
    path = FAULTS / "unknown_trips.hlo"
    once, assumed = report(hlod, "copies", path), report(hlod, "copies", path, "--assume-trips=50")
    in_loop = once["in_unknown_loops"]["copy_bytes"]
    assert assumed["copy_bytes"] == once["copy_bytes"] + 49 * in_loop
    hlod.run("copies", path, "--max-copy-bytes=1MB", "--assume-trips=50")
    hlod.run("copies", path, "--max-copy-bytes=1MB", "--assume-trips=500", status=1)


@pytest.mark.parametrize("suffix", ["buffer-assignment", "live-range"])
def test_a_dump_that_is_cut_off_never_passes_with_less(hlod, suffix):
    shutil.copytree(SWAP.parent, hlod.directory / "dump")
    peak = report(hlod, "memory", SWAP)["peak_bytes"]
    path = hlod.directory / f"dump/{SWAP.stem}-{suffix}.txt"
    lines = path.read_text().splitlines(keepends=True)
    for count in range(0, len(lines), 3):
        for rest in ("", lines[count][:-4]):
            path.write_text("".join(lines[:count]) + rest)
            hlod.run("memory", f"dump/{SWAP.name}", "--max-peak", peak - 1000, status=1)


def test_every_form_of_a_dump_gives_xlas_figures(hlod):
    proto = SWAP.with_suffix(".hlo.pb")
    for path in SWAP.parent.glob("*.txt"):
        hlod.write(f"packed/{path.name}.gz", gzip.compress(path.read_bytes()))
    packed, alone = hlod.directory / f"packed/{SWAP.name}.gz", hlod.write("alone.pb", proto.read_bytes())
    plans = [report(hlod, "memory", path) for path in (SWAP, proto, packed, alone)]
    assert {(plan["source"], plan["temporary_bytes"]) for plan in plans} == {("xla", 1048836)}
    assert len({plan["peak_bytes"] for plan in plans[:3]}) == 1
    assert plans[3]["peak_bytes"] == pytest.approx(plans[0]["peak_bytes"], rel=0.001)


def test_a_method_drops_the_assignment_once_the_module_is_edited(daemon):
    daemon.call("module/open", uri=SWAP.as_uri())
    assert daemon.call("analysis/memory", uri=SWAP.as_uri())["source"] == "xla"
    daemon.call("module/edit", uri=SWAP.as_uri(), changes=[{"text": module("")}])
    edited = daemon.call("analysis/memory", uri=SWAP.as_uri())
    assert (edited["source"], "warning" in edited) == ("estimate", False)


@pytest.mark.parametrize("command", ["memory", "copies", "cost", "collectives"])
def test_reports_run_on_neurons_collectives(hlod, command):
    text = module("order = f32[] constant(0)\n  g = (f32[16], f32[]) all-gather(y, order), replica_groups={{0,1}}, dimensions={0}")
    done = hlod.run(command, "-", "--json", input=text)
    assert json.loads(done.stdout)["report"] == command
    assert (done.stderr.count("warning:"), "error:" in done.stderr) == (1, False)
