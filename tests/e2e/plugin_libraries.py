"""Real plugins for tests, each compiled once by `hlod plugin build`."""

import atexit
import contextlib
import functools
import os
import pathlib
import shutil
import subprocess
import tempfile

from conftest import PROGRAM, ROOT

MODULE = """HloModule sample

// A comment that edits must keep.
ENTRY main {
  a = f32[4] parameter(0)
  b = f32[4] parameter(1)
  difference = f32[4] subtract(a, b)
  ROOT size = f32[4] negate(difference)
}
"""
DEAD = MODULE.replace("  ROOT", "  unused = f32[4] negate(a)\n  ROOT")


@functools.cache
def compiled(source):
    """The library for a source file, given relative to the repository."""
    folder = pathlib.Path(tempfile.mkdtemp(prefix="hlod-plugin-"))
    atexit.register(shutil.rmtree, folder)
    shutil.copy(ROOT / source, folder)
    path = subprocess.check_output([PROGRAM, "plugin", "build", folder], text=True)
    return pathlib.Path(path.strip())


def bed():
    return compiled("tests/plugins/testbed.cc")


def patched(image, old, new):
    assert old in image
    assert len(new) == len(old)
    return image.replace(old, new)


def variant(version=0, loading="fine", name="patchable"):
    """The bytes of tests/plugins/patchable.c with other strings in it."""
    image = compiled("tests/plugins/patchable.c").read_bytes()
    image = patched(image, b"version_0000", b"version_%04d" % version)
    image = patched(image, b"loading:fine", b"loading:" + loading.encode())
    return patched(image, b"patchable\0", name.encode().ljust(10, b"\0"))


@contextlib.contextmanager
def slow_request(hlod, client, uri):
    """Within the block, a request on the open module is running. Yields its id."""
    os.mkfifo(gate := hlod.directory / "gate")
    client.call("plugin/load", path=str(hlod.write("slow.so", variant(1))))
    request_id = client.start("pass/run", uri=uri, passes=f"patchable{{gate={gate}}}")
    with gate.open("w"):
        yield request_id


def bundled_as_users(library, name):
    """A bundled plugin's bytes with a pass renamed, so that a user may load it, and that name."""
    image = (PROGRAM.parents[1] / "lib" / "hlod" / "plugins" / library).read_bytes()
    return patched(image, name.encode() + b"\0", name.upper().encode() + b"\0"), name.upper()


# Libraries that must not load, and what the error has to say.
BROKEN = {
    "truncated": (lambda: variant()[:5000], "it is truncated"),
    "empty": (lambda: b"", "it is truncated"),
    "text": (lambda: b"int main() {}", "not a shared library"),
    "no-entry": (
        lambda: patched(variant(), b"hlod_plugin_entry", b"hlod_plugin_other"),
        "does not export hlod_plugin_entry",
    ),
    "newer-abi": (lambda: variant(loading="abi2"), "version 2 of the plugin ABI"),
    "newer-sdk": (lambda: variant(loading="more"), "newer SDK"),
    "crashes": (lambda: variant(loading="segv"), "crashed with signal 11"),
    "hangs": (lambda: variant(loading="hang"), "time limit of 1 s"),
    "clash": (lambda: variant(name="dce"), "the name 'dce' is taken"),
    "bad-name": (lambda: variant(name="a,b"), "'a,b' cannot name a pass"),
}
