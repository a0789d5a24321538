"""What a fuzzer once found stays mended, and its seeds pass."""

import subprocess
import sys

import pytest
from conftest import ROOT

FUZZ = ROOT / "tests" / "fuzz"


@pytest.mark.parametrize("name", ["text", "edits", "frames", "npy"])
def test_replay(hlod, name):
    subprocess.run([sys.executable, FUZZ / "seeds.py", hlod.directory], check=True)
    inputs = sorted([*hlod.directory.glob(f"{name}/*"), *FUZZ.glob(f"found/{name}/*")])
    assert inputs
    hlod.program = hlod.program.with_name(f"fuzz_{name}")
    done = hlod.run(*inputs, status=None, errors="replace", timeout=600)
    assert done.returncode == 0, done.stderr[done.stderr.rfind("running ") :]
