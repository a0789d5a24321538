import os
import pathlib
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT, python

import hlod
from hlod._daemon import daemon

PATH = ROOT / "tests/data/jax/stencil.optimized.hlo"


def text(size):
    return f"ENTRY e {{\n  p = f32[{size}] parameter(0)\n  ROOT n = f32[{size}] negate(p)\n}}"


def wait_for_the_end_of(pid):
    status, deadline = pathlib.Path(f"/proc/{pid}/stat"), time.monotonic() + 30
    with pytest.raises(OSError):
        while ") Z " not in status.read_text():
            assert time.monotonic() < deadline, "the daemon lives on"
            time.sleep(0.02)
        raise ProcessLookupError


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(8) as pool:
        peaks = pool.map(lambda size: hlod.memory(text(size)).peak_bytes, range(1, 33))
        of_one_file = pool.map(lambda _: hlod.copies(PATH).copy_bytes, range(8))
    assert list(peaks) == [8 * size for size in range(1, 33)]
    assert len(set(of_one_file)) == 1
    assert daemon().call("daemon/stats")["modules"] == []


def test_the_daemon_needs_no_jax_and_ends_with_a_killed_python_whose_fork_lives_on():
    output = python(
        """if True:
        import os, sys, time, hlod
        from hlod._daemon import daemon
        hlod.memory(sys.argv[1])
        assert "jax" not in sys.modules
        print(daemon().pid, flush=True)
        done, tell = os.pipe()
        if os.fork() == 0:
            print(hlod.memory(sys.argv[1]).peak_bytes, daemon().pid, os.getpid(), flush=True)
            os.kill(daemon().pid, 9)
            os.closerange(1, 3)
            os.write(tell, b"!")
            time.sleep(60)
        os.read(done, 1)
        print(hlod.memory(sys.argv[1]).peak_bytes, flush=True)
        os._exit(0)""",
        text(2),
    )
    parents, in_child, childs, child, in_parent = map(int, output.split())
    wait_for_the_end_of(parents)
    os.kill(child, signal.SIGKILL)
    assert in_child == in_parent == 16 and parents != childs


def test_ctrl_c_interrupts_a_request_and_spares_the_daemon():
    output = python(
        """if True:
        import os, signal, sys, threading, hlod
        from hlod._daemon import daemon
        os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pid = daemon().pid
        os.kill(pid, signal.SIGSTOP)
        threading.Timer(0.2, os.killpg, (0, signal.SIGINT)).start()
        try:
            hlod.memory(sys.argv[1] + " " * 5_000_000)
        except KeyboardInterrupt:
            os.kill(pid, signal.SIGCONT)
            print(hlod.memory(sys.argv[1]).peak_bytes, daemon().pid == pid)""",
        text(2),
    )
    assert output == "16 True"


def test_a_daemon_that_died_is_replaced():
    first = daemon()
    os.kill(first.pid, signal.SIGKILL)
    with pytest.raises(hlod.DaemonError, match="status -9"):
        first.call("daemon/version")
    assert hlod.memory(text(1)).peak_bytes == 8
