"""The process's own daemon, and JSON-RPC to it.

The daemon serves its standard streams, so nobody else can reach it, and it ends when they close,
however Python ends. Two threads move the bytes: Ctrl-C then never cuts a message in half.
"""

import contextlib
import itertools
import json
import os
import queue
import socket
import subprocess
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from ._program import program
from .errors import DaemonError, HloError

Json = dict[str, Any]


def _held_if(
    is_needed: bool, lock: contextlib.AbstractContextManager[Any]
) -> contextlib.AbstractContextManager[Any]:
    return lock if is_needed else contextlib.nullcontext()


class Daemon:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, where the terminal's Ctrl-C does not reach it.
            self._process = subprocess.Popen(
                [program(), "lsp"],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                start_new_session=True,
            )
        self._numbers = itertools.count()
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._waiting: dict[int, Future[Any]] = {}  # Guarded by the lock, as is the next.
        self.ending: str | None = None
        self._plugins: set[str] = set()
        self._plugins_lock = threading.Lock()
        self._files_lock = threading.RLock()
        for name, work in [("hlod-writer", self._write), ("hlod-reader", self._read)]:
            threading.Thread(target=work, name=name, daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def call(self, method: str, **params: Any) -> Any:
        number, reply = next(self._numbers), Future[Any]()
        with self._lock:
            if self.ending:
                raise DaemonError(self.ending)
            self._waiting[number] = reply
        self._send(id=number, method=method, params=params)
        try:
            return reply.result()
        except KeyboardInterrupt:
            self._send(method="$/cancelRequest", params={"id": number})
            raise

    @contextlib.contextmanager
    def opened(self, **source: Any) -> Iterator[tuple[str, list[Json]]]:
        """A module's URI and diagnostics. `source` has the parameters of module/open."""
        number = next(self._numbers)
        # A file has one URI, so threads take turns at files.
        with _held_if("uri" in source, self._files_lock):
            uri = source.setdefault("uri", f"python:{number}")
            try:
                yield uri, self.call("module/open", **source)["diagnostics"]
            finally:
                self._send(id=number, method="module/close", params={"uri": uri})

    @contextlib.contextmanager
    def plugins(self, paths: tuple[str, ...]) -> Iterator[None]:
        """Has just these libraries loaded for the block, as they now are on disk.

        Blocks with libraries take turns, since two of them may have a pass of the same name.
        """
        with _held_if(bool(paths), self._plugins_lock):
            for path in self._plugins - set(paths) if paths else ():
                self._plugins.remove(path)
                self.call("plugin/unload", path=path)
            for path in paths:
                loaded = self.call("plugin/load", path=path)["plugins"]
                self._plugins.add(path)
                if errors := [plugin["error"] for plugin in loaded if "error" in plugin]:
                    raise HloError("\n".join(errors))
            yield

    def disown(self) -> None:
        """In the child of a fork, where the open socket would keep the parent's daemon alive."""
        os.close(self._socket.detach())
        self._process.returncode = 0  # Not ours to wait for.

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._outgoing.put(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def _write(self) -> None:
        with contextlib.suppress(OSError):  # The reader tells of the daemon's end.
            for frame in iter(self._outgoing.get, None):
                self._socket.sendall(frame, socket.MSG_NOSIGNAL)

    def _read(self) -> None:
        with contextlib.suppress(OSError, ValueError), self._socket.makefile("rb") as stream:
            while header := stream.readline():
                stream.readline()
                self._deliver(json.loads(stream.read(int(header.removeprefix(b"Content-Length:")))))
        self._outgoing.put(None)
        self._socket.close()
        ending = f"hlod ended with status {self._process.wait()} before it answered"
        with self._lock:
            self.ending = ending
        for reply in self._waiting.values():
            reply.set_exception(DaemonError(ending))

    def _deliver(self, message: Json) -> None:
        with self._lock:
            reply = self._waiting.pop(message.get("id", -1), None)
        if reply and "error" in message:
            reply.set_exception(HloError(message["error"]["message"]))
        elif reply:
            reply.set_result(message["result"])


_current: Daemon | None = None
_starting = threading.Lock()


def daemon() -> Daemon:
    """Starts one on first use, after a fork, and if the last one has ended."""
    global _current
    with _starting:
        if not _current or _current.ending:
            _current = Daemon()
        return _current


def _forget_in_child() -> None:
    global _current, _starting
    if _current and not _current.ending:
        _current.disown()
    _current, _starting = None, threading.Lock()


os.register_at_fork(after_in_child=_forget_in_child)
