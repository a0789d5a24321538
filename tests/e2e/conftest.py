"""Fixtures that run the real program, each test with folders and a daemon of its own."""

import contextlib
import os
import pathlib
import re
import shutil
import socket
import subprocess
import tempfile

import pytest
from processes import caps
from rpc import Client

ROOT = pathlib.Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
PROGRAM = pathlib.Path(os.environ.get("HLOD", ROOT / "build" / "bin" / "hlod")).resolve()
IS_SANITIZED = bool(re.search(rb"__[at]san_init", PROGRAM.read_bytes()))


def capped(mebibytes=512, seconds=30, **more):
    """Options that hold a process to these limits. A sanitizer's own tables are far over any."""
    return {} if IS_SANITIZED else {"preexec_fn": caps(mebibytes, seconds, **more)}


class Hlod:
    """Runs hlod in `directory`. Whatever it starts is stopped when the test ends."""

    def __init__(self, directory, runtime):
        self.program, self.directory, self.runtime = PROGRAM, directory, runtime
        self.socket = runtime / "hlod" / "daemon.sock"
        self.env = {key: value for key, value in os.environ.items() if key != "HLOD_SOCKET"}
        self.env["XDG_RUNTIME_DIR"] = str(runtime)
        for kind in ("CACHE", "CONFIG", "STATE"):
            self.env[f"XDG_{kind}_HOME"] = str(runtime / kind.lower())
        self.processes, self.clients = [], []

    def write(self, name, text):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def _options(self, options):
        return {"cwd": self.directory, "env": self.env, **options}

    def run(self, *args, status=0, **options):
        """Runs a command to its end and checks its status, unless that is None."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = self._options({**pipes, "text": True, "timeout": 120, **options})
        done = subprocess.run([self.program, *map(str, args)], check=False, **options)
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def other(self, *command, status=0, **options):
        """Runs another program in the same environment, and returns all that it printed."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, text=True, **pipes, **self._options(options))
        assert done.returncode == status, done.stdout
        return done.stdout

    def start(self, *args, **options):
        process = subprocess.Popen([self.program, *map(str, args)], **self._options(options))
        self.processes.append(process)
        return process

    def serve(self, *args, **options):
        """Starts `hlod serve`, and returns its process once it listens."""
        process = self.start("serve", "--log-level=info", *args, stderr=subprocess.PIPE, **options)
        line = process.stderr.readline()
        assert b"listening" in line, line
        return process

    def connect(self, path=None):
        self.clients.append(Client.connect(path or self.socket))
        return self.clients[-1]

    def daemon(self, *args, **options):
        """A client of a new `hlod serve`, whose process is the client's `process`."""
        process = self.serve(*args, **options)
        client = self.connect()
        client.process = process
        return client

    def lsp(self, *args):
        """A client of a new `hlod lsp`, not yet initialized."""
        ours, theirs = socket.socketpair()
        with theirs:
            self.clients.append(Client(ours, self.start("lsp", *args, stdin=theirs, stdout=theirs)))
        return self.clients[-1]

    def stop(self):
        with contextlib.suppress(OSError):
            self.connect().call("daemon/shutdown")
        for client in self.clients:
            client.close()
        for process in self.processes:
            with process:
                process.kill()


@pytest.fixture
def hlod(tmp_path):
    # A socket's path is limited to 107 bytes, which pytest's own folders can exceed.
    runtime = pathlib.Path(tempfile.mkdtemp(prefix="hlod-test-"))
    program = Hlod(tmp_path, runtime)
    yield program
    program.stop()
    shutil.rmtree(runtime, ignore_errors=True)


@pytest.fixture
def daemon(hlod):
    return hlod.daemon(**capped(mebibytes=1024))


@pytest.fixture
def editor(hlod):
    """An initialized client of `hlod lsp` that pulls its diagnostics."""
    client = hlod.lsp()
    client.initialize(textDocument={"diagnostic": {}})
    return client
