"""What `hlod memory` and `copies` find, `run --planned`, and the passes that work in place."""

import json
import re
import shutil

import pytest
from conftest import DATA
from modules import LESS
from reports import UPDATE, module, report

DUMP = DATA / "dumps/stencil.cpu_after_optimizations.txt"
IN_PLACE = "sort-in-place,slice-in-place,copy-insertion"
MARK = 'frontend_attributes={hlod_in_place="true"}'


def reasons(hlod, text):
    return sorted(copy["reason"] for copy in report(hlod, "copies", text)["copies"])


def optimize(hlod, text, passes):
    return hlod.run("opt", "-", f"--passes={passes}", "--validate", input=text).stdout


# The others have unknown constants, several devices, or calls into LAPACK.
RUNNABLE = [
    path
    for path in sorted([*DATA.glob("jax/*.hlo"), *DATA.glob("hazards/*.hlo")])
    if not re.search(r"elided|collectives|spectral", path.name)
]


@pytest.mark.parametrize("path", RUNNABLE, ids=lambda path: path.name)
def test_a_planned_run_equals_a_plain_one(hlod, path):
    expected = hlod.run("run", path, "--seed=1").stdout
    assert hlod.run("run", path, "--seed=1", "--planned").stdout == expected
    changed = hlod.run("opt", path, f"--passes={IN_PLACE}").stdout
    assert hlod.run("run", "-", "--seed=1", "--planned", input=changed).stdout == expected
    assert all(copy["in_module"] for copy in report(hlod, "copies", changed)["copies"])


@pytest.mark.parametrize(
    ("lines", "header", "expected"),
    [
        (UPDATE.format("y"), "", []),
        (UPDATE.format("x"), "", ["parameter-not-donated"]),
        (UPDATE.format("x"), ", input_output_alias={ {}: (0, {}, may-alias) }", []),
        (UPDATE.format("x"), ", buffer_donor={ (0, {}) }", []),
        (UPDATE.format("y") + "r = f32[8] add(u, y)", "", ["read-after-update"]),
        # The order is ours to choose, so the reader goes first.
        (UPDATE.format("y") + "s = f32[8] sine(y)\n r = f32[8] add(u, s)", "", []),
        (
            UPDATE.format("y") + "s = f32[8] sine(y)\n r = f32[8] add(u, s)",
            ", is_scheduled=true",
            ["read-after-update"],
        ),
        ("c = f32[8] constant({1,2,3,4,5,6,7,8})\n" + UPDATE.format("c"), "", ["constant"]),
        ("t = (f32[8], f32[8]) tuple(y, y)", "", ["output-held-twice"]),
        ("c = f32[8] copy(y)\n r = f32[8] add(c, y)", "", ["not-needed"]),
        ("m = f32[2,4] reshape(y)\n c = f32[2,4]{0,1} copy(m)", "", ["changes-layout"]),
        ("c = f32[8]{0:S(1)} copy(y)", "", ["changes-memory-space"]),
        (f"s = f32[2] slice(y), slice={{[2:4]}}, {MARK}", "", ["part-of-buffer"]),
        (
            "r = f32[8] reverse(x), dimensions={0}",
            ", input_output_alias={ {}: (0, {}, may-alias) }",
            ["output-overwrites-parameter"],
        ),
    ],
)
def test_each_copy_has_its_reason(hlod, lines, header, expected):
    assert reasons(hlod, module(lines, header=header)) == expected


def test_a_reason_names_the_lines_involved(hlod):
    text = module(UPDATE.format("y") + "r = f32[8] add(u, y)")
    output = hlod.run("copies", "-", input=text).stdout
    assert "read by r (line 8) after the in-place update u (line 7)" in output


def test_copies_in_a_loop_count_once_for_each_iteration(hlod):
    copies = report(hlod, "copies", (DATA / "hazards/rotating_loop_state.hlo").read_text())["copies"]
    in_loop = [copy for copy in copies if copy["computation"] == "step"]
    assert {(copy["reason"], copy["executions"]) for copy in in_loop} == {("loop-state", 3)}
    assert copies[0]["total_bytes"] == 36


def test_an_update_that_reads_itself_gets_a_buffer_of_its_own(hlod):
    text = (DATA / "hazards/update_reads_itself.hlo").read_text()
    assert reasons(hlod, text) == ["read-during-update"]
    assert re.search(r"fusion\(%y, %copy\)", optimize(hlod, text, "copy-insertion"))


def test_the_order_of_branches_makes_no_difference(hlod):
    branches = """update {
  p = (f32[8], f32[2], s32[]) parameter(0)
  a = f32[8] get-tuple-element(p), index=0
  two = f32[2] get-tuple-element(p), index=1
  i = s32[] get-tuple-element(p), index=2
  ROOT u = f32[8] dynamic-update-slice(a, two, i)
}
keep {
  p = (f32[8], f32[2], s32[]) parameter(0)
  ROOT a = f32[8] get-tuple-element(p), index=0
}
"""
    for order in ("update, keep", "keep, update"):
        lines = f"""t = (f32[8], f32[2], s32[]) tuple(y, two, i)
  c = f32[8] conditional(i, t, t), branch_computations={{{order}}}"""
        assert " copy(" not in optimize(hlod, module(lines, branches), "copy-insertion")
        read_later = module(lines + "\n r = f32[8] add(c, y)", branches)
        assert optimize(hlod, read_later, "copy-insertion").count(" copy(") == 2


def test_copy_insertion_removes_what_nothing_needs(hlod):
    text = module("c = f32[8] copy(y)\n" + UPDATE.format("c"))
    assert " copy(" not in optimize(hlod, text, "copy-insertion")


def test_copy_insertion_leaves_a_carried_send_whole(hlod):
    flight = "(f32[8], u32[], token[])"
    loop = f"""more {{
  p = ({flight}, pred[]) parameter(0)
  ROOT again = pred[] get-tuple-element(p), index=1
}}
step {{
  p = ({flight}, pred[]) parameter(0)
  earlier = {flight} get-tuple-element(p), index=0
  sent = token[] send-done(earlier), channel_id=1
  data = f32[8] iota(), iota_dimension=0
  later = {flight} send(data, sent), channel_id=1
  no = pred[] constant(false)
  ROOT t = ({flight}, pred[]) tuple(later, no)
}}
"""
    lines = f"""start = token[] after-all()
  first = {flight} send(x, start), channel_id=1
  yes = pred[] constant(true)
  init = ({flight}, pred[]) tuple(first, yes)
  w = ({flight}, pred[]) while(init), condition=more, body=step
  last = {flight} get-tuple-element(w), index=0
  done = token[] send-done(last), channel_id=1"""
    output = hlod.run("opt", "-", "--passes=copy-insertion", input=module(lines, loop)).stdout
    assert set(re.findall(r" copy\(%(\w+)", output)) == {"yes", "no"}


def test_sorts_get_just_the_copies_they_need(hlod):
    output = optimize(hlod, (DATA / "hazards/sort_operands.hlo").read_text(), "sort-in-place")
    assert output.count(MARK) == 4
    assert sorted(re.findall(r" copy\(%(\w+)", output)) == ["returned", "twice", "x"]
    assert "sort(%private)" in output


def test_a_needless_copy_ahead_of_a_sort_goes(hlod):
    for source, stays in (("y", False), ("x", True)):
        lines = f"c = f32[8] copy({source})\n s = f32[8] sort(c), dimensions={{0}}, to_apply=less"
        assert (" copy(" in optimize(hlod, module(lines, LESS), "sort-in-place")) == stays


def test_only_contiguous_slices_of_intact_operands_become_views(hlod):
    def is_marked(slice_text, then):
        return MARK in optimize(hlod, module(f"s = {slice_text}\n{then}"), "slice-in-place")

    assert is_marked("f32[2] slice(y), slice={[2:4]}", "r = f32[2] sine(s)")
    assert not is_marked("f32[2] slice(y), slice={[2:6:2]}", "r = f32[2] sine(s)")
    overwritten = UPDATE.format("y") + "r = f32[10] concatenate(u, s), dimensions={0}"
    assert not is_marked("f32[2] slice(y), slice={[2:4]}", overwritten)


@pytest.mark.parametrize(
    ("lines", "safe", "unsafe"),
    [
        (f"s = f32[8] sort(y), dimensions={{0}}, to_apply=less, {MARK}\n", "add(s, x)", "add(s, y)"),
        (
            f"s = f32[8] slice(y), slice={{[0:8]}}, {MARK}\n" + UPDATE.format("y"),
            "add(u, x)",
            "add(u, s)",
        ),
    ],
)
def test_an_edit_that_makes_a_mark_unsafe_gets_a_diagnostic(daemon, lines, safe, unsafe):
    text = module(f"{lines}r = f32[8] {safe}", LESS)
    assert daemon.call("module/open", uri="file:///m.hlo", text=text)["diagnostics"] == []
    changes = [{"text": text.replace(safe, unsafe)}]
    edited = daemon.call("module/edit", uri="file:///m.hlo", changes=changes)
    assert [found["code"] for found in edited["diagnostics"]] == ["unsafe-in-place"]


def test_the_figures_are_xlas_where_its_assignment_lies_beside_the_dump(hlod):
    theirs = json.loads(hlod.run("memory", DUMP, "--json").stdout)
    assert (theirs["source"], theirs["temporary_bytes"]) == ("xla", 4210820)
    largest = theirs["peak"]["buffers"][0]
    assert (largest["name"], largest["source"]["line"]) == ("wrapped_pad", 109)

    ours = json.loads(hlod.run("memory", shutil.copy(DUMP, hlod.directory), "--json").stdout)
    assert ours["source"] == "estimate"
    assert ours["temporary_bytes"] == pytest.approx(4210820, rel=0.01)
    assert ours["lower_bound_bytes"] <= ours["temporary_bytes"]
    assert all(buffer["offset"] % 64 == 0 for buffer in ours["buffers"])


def test_an_assignment_for_another_module_is_left_aside(hlod):
    hlod.write("m-buffer-assignment.txt", next(DATA.glob("dumps/*-assignment.txt")).read_text())
    done = hlod.run("memory", hlod.write("m.txt", module("")))
    assert "estimate" in done.stdout
    assert "has no instruction" in done.stderr


def test_sizes_respect_tiles_and_memory_spaces(hlod):
    lines = """m = f32[2,4]{1,0:T(8,128)S(1)} reshape(y)
  r = f32[8] reshape(m)"""
    plan = report(hlod, "memory", module(lines))
    assert {"kind": "temporary", "bytes": 4096, "memory_space": 1} in plan["allocations"]


def test_a_donation_that_no_output_can_take_is_reported(hlod):
    plan = report(hlod, "memory", module("", header=", buffer_donor={ (0, {}), (2, {}) }"))
    assert [donation["name"] for donation in plan["unused_donations"]] == ["two"]
    assert plan["aliased_bytes"] == 32
