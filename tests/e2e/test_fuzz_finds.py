"""What a fuzzer once found stays mended, and its seeds pass."""

import subprocess
import sys

import pytest
from conftest import IS_SANITIZED, ROOT

FUZZ = ROOT / "tests" / "fuzz"


@pytest.mark.parametrize("name", ["text", "edits", "frames", "npy", "proto"])
def test_replay(hlod, name):
    subprocess.run([sys.executable, FUZZ / "seeds.py", hlod.directory], check=True)
    seeds = sorted(hlod.directory.glob(f"{name}/*"))[:: 8 if IS_SANITIZED else 1]
    assert seeds
    hlod.program = hlod.program.with_name(f"fuzz_{name}")
    done = hlod.run(
        *seeds, *FUZZ.glob(f"found/{name}/*"), status=None, errors="replace", timeout=600
    )
    assert done.returncode == 0, done.stderr[done.stderr.rfind("running ") :]
