import signal
import subprocess
import time

import pytest
from conftest import DATA, PROGRAM
from plugin_libraries import DEAD, bed, compiled
from processes import is_running

LOOP = DATA / "hazards" / "rotating_loop_state.hlo"


def instructions(path):
    return [line for line in path.read_text().splitlines() if line.startswith("  ")]


@pytest.mark.parametrize(
    "sample, opcode, most",
    [("jax/lstm.hlo", "tanh", 2), ("jax/stencil.optimized.hlo", "fusion", 4), ("jax/branches.hlo", "conditional", 7), ("jax/lstm.hlo", "while", 8)],
)
def test_a_module_shrinks_to_what_the_test_is_after(hlod, sample, opcode, most):
    hlod.run("reduce", DATA / sample, "--test", f"grep -q ' {opcode}('", "-o", "small.hlo")
    small = hlod.directory / "small.hlo"
    assert f" {opcode}(" in small.read_text() and len(instructions(small)) <= most
    assert "metadata" not in small.read_text()
    hlod.run("check", small)


def test_candidates_are_valid_and_never_repeat(hlod):
    test = hlod.write("test it.sh", f'md5sum <"$1" >>seen\n"{PROGRAM}" check "$1" || touch invalid\ngrep -q " while(" "$1"')
    hlod.run("reduce", LOOP, "--test", f"sh '{test}'", "-o", "small.hlo", "--jobs=1")
    seen = (hlod.directory / "seen").read_text().splitlines()
    assert len(seen) == len(set(seen)) > 10
    assert not (hlod.directory / "invalid").exists()


def test_the_original_must_be_interesting_and_is_never_replaced(hlod):
    done = hlod.run("reduce", LOOP, "--test", "echo boring; false", "-o", "small.hlo", status=1)
    assert "original" in done.stderr and "boring" in done.stderr
    assert not (hlod.directory / "small.hlo").exists()
    path = hlod.write("mine.hlo", LOOP.read_text())
    hlod.run("reduce", path, "--test", "true", "-o", "./mine.hlo", status=2)
    assert path.read_text() == LOOP.read_text()


def test_a_test_that_hangs_is_not_interested(hlod):
    path = hlod.write("m.hlo", "ENTRY e {\n  p = f32[] parameter(0)\n  ROOT n = f32[] negate(p)\n}")
    test = hlod.write("test.sh", 'grep -q "negate(" "$1" || sleep 100')
    hlod.run("reduce", path, "--test", f"sh {test}", "--time-limit=1", "--jobs=4", "-o", "small.hlo")
    assert "negate(" in (hlod.directory / "small.hlo").read_text()


def test_ctrl_c_keeps_the_best_so_far_and_ends_the_tests(hlod):
    hlod.env["TMPDIR"] = str(temporary := hlod.write("tmp/keep", "").parent)
    test = hlod.write("test.sh", 'grep -q " while(" "$1" || exit\necho >>calls\n[ $(wc -l <calls) -le 2 ] && exit\nsleep 100 &\necho $! >pid.new\nmv pid.new pid\nwait')
    process = hlod.start("reduce", LOOP, "--test", f"sh {test}", "--jobs=1", "-o", "small.hlo", stderr=subprocess.PIPE)
    while not (pid := hlod.directory / "pid").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert b"so far is in small.hlo" in process.communicate()[1] and process.returncode == 1
    assert 0 < len(instructions(hlod.directory / "small.hlo")) < len(instructions(LOOP))
    assert [path.name for path in temporary.iterdir()] == ["keep"]
    for _ in range(500):
        if not is_running(int(pid.read_text())):
            return
        time.sleep(0.02)
    pytest.fail("the test's child lives on")


def test_opt_reduces_a_wrong_result(hlod):
    arguments = ["--plugin", compiled("tests/plugins/wrong.cc"), "--passes=swap_sub", "--validate"]
    done = hlod.run("opt", DATA / "jax/transformer_scan.hlo", *arguments, "--reduce=small.hlo", status=1)
    assert "changed the results" in done.stderr and done.stdout == ""
    assert len(instructions(hlod.directory / "small.hlo")) == 3
    assert "changed the results" in hlod.run("opt", "small.hlo", *arguments, status=1).stderr


def test_opt_reduces_a_crash_and_writes_nothing_without_a_failure(hlod):
    path = hlod.write("m.hlo", DEAD)
    hlod.run("opt", path, "--passes=dce", "--reduce=small.hlo")
    assert not (hlod.directory / "small.hlo").exists()
    hlod.run("opt", path, "--plugin", bed(), "--passes=misbehave{how=crash}", "--reduce=small.hlo", status=1)
    assert len(instructions(hlod.directory / "small.hlo")) == 1
