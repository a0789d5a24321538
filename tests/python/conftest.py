"""These tests run in the Python that has JAX, on eight CPU devices."""

import os
import pathlib
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
FOLDERS = [str(ROOT / "python"), str(ROOT / "tests" / "xla"), str(ROOT / "tests" / "python")]
sys.path += FOLDERS
os.environ.setdefault("HLOD_PROGRAM", os.environ.get("HLOD", str(ROOT / "build/bin/hlod")))
os.environ["PYTHONPATH"] = os.pathsep.join(FOLDERS)
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=8"


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory):
    for kind in ("CACHE", "CONFIG", "STATE"):
        os.environ[f"XDG_{kind}_HOME"] = str(tmp_path_factory.mktemp(kind.lower()))


@pytest.fixture(scope="session")
def plugin_image(tmp_path_factory, own_folders):
    """The bytes of tests/plugins/visible.cc, compiled."""
    folder = tmp_path_factory.mktemp("plugin")
    (folder / "visible.cc").write_bytes((ROOT / "tests/plugins/visible.cc").read_bytes())
    command = [os.environ["HLOD_PROGRAM"], "plugin", "build", folder]
    return pathlib.Path(subprocess.check_output(command, text=True).strip()).read_bytes()


@pytest.fixture
def plugin(plugin_image, tmp_path):
    (path := tmp_path / "visible.so").write_bytes(plugin_image)
    return path


def python(code, *arguments):
    """What a new Python prints."""
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
