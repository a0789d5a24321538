"""The pass copy-elision: on loops written here, on JAX's, and inside jax.jit."""

import math
import os
import re

import pytest
from conftest import IS_SANITIZED, PROGRAM, ROOT
from loop_modules import ARRAY, GROWING, expand, loop, swap

SCHEDULES = pytest.mark.parametrize("header", ["", ", is_scheduled=true"])


def elide(hlod, text, options="", validate=True):
    flags = ["--remarks", "--validate"] if validate else ["--remarks"]
    return hlod.run("opt", "-", f"--passes=copy-elision{options}", *flags, input=text)


def repeated_copies(text, least=1000):
    """The large copies outside the entry, but for those that only a loop's last iteration runs."""
    text = re.sub(r"(?ms)^(ENTRY |%loop_has_ended).*?^}", "", text)
    sizes = re.findall(r"(?m)= \w+\[([\d,]+)\]\S* copy\(", text)
    return sum(math.prod(map(int, size.split(","))) >= least for size in sizes)


def oracle(hlod, script, *args, status=0):
    assert os.environ.get("HLOD_JAX_PYTHON"), "./dev setup installs JAX"
    hlod.env.pop("PYTHONPATH", None)  # It may lead to another Python's NumPy.
    return hlod.other(ROOT / "tests" / "xla" / "oracle", script, *args, status=status)


@SCHEDULES
def test_a_reader_gets_an_edge_to_the_update(hlod, header):
    lines = """new = A copy(x0)
      seen = s32[1]{0} constant({7})
      a = A dynamic-update-slice(new, seen, i)
      old = read(x0, i)
      b = A dynamic-update-slice(x1, old, i)
      back = A copy(a), control-predecessors={old}"""
    output = elide(hlod, loop(lines, ["back", "b"], header=header)).stdout
    assert repeated_copies(output) == 0 and "early_read" not in output
    assert re.search(r"%a = .*control-predecessors=\{%old\}", output)


@SCHEDULES
def test_a_late_read_leaves_its_fusion(hlod, header):
    text = loop(swap("s", "x0"), ["s"], header=header)
    done = elide(hlod, text)
    assert repeated_copies(done.stdout) == 0
    assert "on 's.new': saves 4096 bytes, 6 times" in done.stderr
    assert "on 'own0': it keeps an argument from being overwritten" in done.stderr
    for copy in re.findall(r"(\S+) = \S+ copy\(", text):
        assert done.stderr.count(f"-copy on '{copy}'") == 1


@pytest.mark.parametrize("options", ["{disable=extract-reads}", "{min-bytes=8192}"])
def test_options_hold_back_the_extraction(hlod, options):
    output = elide(hlod, loop(swap("s", "x0"), ["s"]), options).stdout
    assert repeated_copies(output) == 1 and "early_read" not in output


@SCHEDULES
def test_a_copy_stays_if_all_of_the_old_value_is_needed(hlod, header):
    lines = """old = A copy(x0)
      a = move(x0, x1, i, j), control-predecessors={old}
      b = A subtract(a, old)"""
    done = elide(hlod, loop(lines, ["a", "b"], header=header))
    assert repeated_copies(done.stdout) == 1
    assert "on 'old': b needs the old value after a has run" in done.stderr


def test_a_copy_stays_if_the_index_of_a_read_depends_on_the_update(hlod):
    lines = """old = A copy(x0)
      a = move(x0, x1, i, j), control-predecessors={old}
      found = read(a, i)
      at = s32[] bitcast(found)
      b = move(x1, old, i, at)"""
    assert repeated_copies(elide(hlod, loop(lines, ["a", "b"])).stdout) == 1


def test_two_updates_of_one_value_keep_one_copy(hlod):
    lines = """old = A copy(x0)
      again = A copy(old)
      seven = s32[1]{0} constant({7})
      a = A dynamic-update-slice(again, seven, i)
      b = A dynamic-update-slice(old, seven, j), control-predecessors={again}"""
    assert repeated_copies(elide(hlod, loop(lines, ["a", "b"])).stdout) == 1


def branch(name, lines):
    return f"{name} {{\n  given = {ARRAY} parameter(0)\n  {expand(lines)[1]}\n}}\n"


BRANCHES = (
    branch("idle", "ROOT same = A copy(given)")
    + branch(
        "update",
        """own = A copy(given)
        seven = s32[1]{0} constant({7})
        at = s32[] constant(3)
        ROOT new = A dynamic-update-slice(own, seven, at)""",
    )
    + branch("flip", "ROOT flipped = A reverse(given), dimensions={0}")
)


@SCHEDULES
@pytest.mark.parametrize("order", ["idle, update, flip", "flip, update, idle"])
def test_only_the_branch_that_needs_a_copy_has_one(hlod, header, order):
    lines = f"""chosen = A conditional(i, x0, x0, x0), branch_computations={{{order}}}
      back = A copy(chosen)"""
    output = elide(hlod, loop(lines, ["back"], header=header, before=BRANCHES)).stdout
    assert repeated_copies(output) == 1
    assert " copy(" in re.search(r"(?ms)^%flip .*?^}", output)[0]


LEAPFROG = """a = A copy(x0)
  b = A copy(x1)
  older = A copy(b), control-predecessors={a}
  newer = A subtract(b, a)"""
MIRROR = "a = A copy(x0)\n  flipped = A reverse(a), dimensions={0}"


@pytest.mark.parametrize("trips, is_counted", [(6, True), (7, True), (0, False), (5, False)])
@pytest.mark.parametrize("lines, results", [(LEAPFROG, ["older", "newer"]), (MIRROR, ["flipped"])])
def test_state_that_changes_places_is_not_copied(hlod, lines, results, trips, is_counted):
    output = elide(hlod, loop(lines, results, trips, is_counted)).stdout
    assert repeated_copies(output) == 0
    assert (" conditional(" in output) == (trips != 6)
    assert not is_counted or f'"n":"{(trips + 1) // 2}"' in output


def windowed(start, is_overwritten):
    """A fusion slices its own update of x0 at `start`, and the loop updates x0 at i."""
    fused = f"""window {{
      whole = {ARRAY} parameter(0)
      row = s32[1]{{0}} parameter(1)
      start = s32[] parameter(2)
      again = {ARRAY} dynamic-update-slice(whole, row, start)
      ROOT front = s32[512]{{0}} slice(again), slice={{[0:512]}}
    }}
    write {{
      target = {ARRAY} parameter(0)
      value = s32[1]{{0}} parameter(1)
      place = s32[] parameter(2)
      ROOT written = {ARRAY} dynamic-update-slice(target, value, place)
    }}"""
    last = "A dynamic-update-slice(a, seen, j)" if is_overwritten else "A bitcast(a)"
    lines = f"""new = A copy(x0)
      seen = s32[1]{{0}} constant({{7}})
      a = A fusion(new, seen, i), kind=kLoop, calls=write
      last = {last}
      half = s32[512]{{0}} fusion(x0, seen, {start}), kind=kLoop, calls=window
      b = A dynamic-update-slice(x1, half, i)
      back = A copy(last), control-predecessors={{half}}"""
    return {"lines": lines, "results": ["back", "b"], "before": fused}


@SCHEDULES
@pytest.mark.parametrize("is_overwritten", [False, True])
@pytest.mark.parametrize("start, source", [("i", "a"), ("j", "x0")])
def test_a_repeated_update_is_read_instead(hlod, header, is_overwritten, start, source):
    text = loop(**windowed(start, is_overwritten), header=header)
    output = elide(hlod, text, "{min-bytes=2048}").stdout
    assert repeated_copies(output) == 0
    assert re.search(rf"%half = \S+ fusion\(%{source}\b", output)


def masked(result):
    return f"""new = A copy(x0)
      seven = s32[1]{{0}} constant({{7}})
      updated = A dynamic-update-slice(new, seven, i)
      three = s32[] constant(3)
      early = pred[] compare(i, three), direction=LT
      mask = pred[1024]{{0}} broadcast(early), dimensions={{}}
      chosen = A select(mask, updated, x0)
      b = A add(x1, {result})"""


@SCHEDULES
def test_a_select_becomes_a_masked_update_unless_the_update_is_seen(hlod, header):
    output = elide(hlod, loop(masked("chosen"), ["chosen", "b"], header=header)).stdout
    assert repeated_copies(output) == 0 and f"{ARRAY} select(" not in output
    output = elide(hlod, loop(masked("updated"), ["chosen", "b"], header=header)).stdout
    assert f"{ARRAY} select(" in output


def test_a_donated_argument_is_not_newly_overwritten(hlod):
    donated = ", input_output_alias={ {1}: (0, {}, may-alias) }"
    output = elide(hlod, loop(swap("s", "x0"), ["s"], header=donated)).stdout
    assert repeated_copies(output) == 0 and "copy(%p0)" in output


def test_a_second_run_changes_nothing(hlod):
    for text in [loop(swap("s", "x0"), ["s"]), loop(LEAPFROG, ["older", "newer"], 7)]:
        once = elide(hlod, text).stdout
        assert "remark:" not in elide(hlod, once).stderr


@pytest.mark.parametrize("family", GROWING)
def test_a_large_module_stays_within_the_budget_of_work(hlod, family):
    done = elide(hlod, family(30 if IS_SANITIZED else 200), validate=False)
    assert repeated_copies(done.stdout) == 0


def test_no_loop_of_the_benchmarks_keeps_a_large_copy(hlod):
    oracle(hlod, "hook_modules.py", hlod.directory)
    before = 0
    for path in sorted(hlod.directory.glob("*.pre.hlo")):
        before += repeated_copies(path.read_text())
        after = repeated_copies(elide(hlod, path.read_text(), validate=False).stdout)
        assert after == 0, path.name
    assert before > 50


def test_random_loops_compute_the_same_inside_jax(hlod):
    count = 4 if IS_SANITIZED else 24
    output = oracle(hlod, "random_loops.py", PROGRAM, f"--count={count}")
    assert f"{count} programs, 0 faults" in output and "remove-copy" in output


def test_random_loops_notice_a_copy_that_is_removed_wrongly(hlod):
    seeds = ["--first=11", "--count=3"]  # Their loops need a copy.
    assert "wrong result" in oracle(
        hlod, "random_loops.py", PROGRAM, *seeds, "--sabotage", status=1
    )
