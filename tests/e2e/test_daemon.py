"""--daemon, and the daemon's life: start, replacement, access, memory and exit."""

import concurrent.futures
import json
import os
import pathlib
import re
import signal
import socket
import stat
import subprocess
import sys

import pytest
from modules import BROKEN, SMALL, URI, chain
from rpc import Client, change

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


def stats(hlod):
    return json.loads(hlod.run("call", "daemon/stats").stdout)


def listen(path):
    path.parent.mkdir(mode=0o700, exist_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    listener.listen()
    listener.settimeout(60)
    return listener


@pytest.mark.parametrize(
    "words",
    [
        ["check", "good.hlo", "bad.hlo", "absent.hlo", "folder", "./bad.hlo"],
        ["check", "--sarif", "bad.hlo"],
        ["check", "-"],
        ["check", "/dev/stdin"],
        ["print", "latin1.hlo"],
        ["print", "bad.hlo"],
        ["print", "folder"],
        ["analyze", "good.hlo", "--kind=alias"],
    ],
    ids=" ".join,
)
def test_the_daemon_gives_the_same_bytes(hlod, words):
    hlod.write("good.hlo", SMALL)
    hlod.write("bad.hlo", BROKEN)
    hlod.write(os.fsdecode(b"folder/\xe9.hlo"), BROKEN)
    hlod.write("latin1.hlo", SMALL.replace("(%p)", '(%p), backend_config={"é":1}').encode("latin1"))

    def outcome(*how):
        done = hlod.run(*words, *how, input=BROKEN.encode(), text=False, status=None)
        return done.returncode, done.stdout, done.stderr

    assert outcome() == outcome("--daemon") == outcome("--daemon")


@pytest.mark.parametrize(
    ("words", "given"),
    [
        (["opt", "m.hlo", "--passes=dce", "-o", "/dev/stdout"], ""),
        (["copies", "m.hlo", "-o", "/dev/stderr"], ""),
        (["copies", "m.hlo", "--baseline", "-"], '{"module": "small", "copy_bytes": 0, "copies": []}'),
        (["copies", "m.hlo", "--baseline=/dev/fd/0"], '{"module": "small", "copy_bytes": 0, "copies": []}'),
        (["print", "@/dev/stdin"], "m.hlo\n"),
    ],
)
def test_streams_are_the_clients_in_any_argument(hlod, words, given):
    hlod.write("m.hlo", SMALL)
    own = hlod.run(*words, input=given)
    remote = hlod.run(words[0], "--daemon", *words[1:], input=given)
    assert own.stdout or own.stderr
    assert (remote.stdout, remote.stderr) == (own.stdout, own.stderr)


def test_a_changed_file_is_applied_as_edits(hlod):
    text = chain(20_000)
    path = hlod.write("m.hlo", text)
    hlod.run("check", "--daemon", "m.hlo")
    before, times = stats(hlod)["work"]["statements_parsed"], path.stat()
    # Neither the size nor the time gives the change away.
    hlod.write("m.hlo", text.replace("(%v10)", "(%w10)").replace("(%v19000)", "(%w19000)"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    errors = hlod.run("check", "--daemon", "m.hlo", status=1).stderr
    assert errors == hlod.run("check", "m.hlo", status=1).stderr and errors.count(": error: ") == 2
    for changed in (text.replace("  %v9000 =", "\n\n  %v9000 ="), text):
        hlod.write("m.hlo", changed)
        hlod.run("check", "--daemon", "m.hlo")
    assert before > 20_000 and stats(hlod)["work"]["statements_parsed"] - before < 50


def test_a_build_sees_the_disk_and_not_an_open_module(hlod, daemon):
    daemon.call("module/open", uri=hlod.write("m.hlo", SMALL).as_uri(), text=BROKEN)
    hlod.run("check", "--daemon", "m.hlo")


def test_fifty_clients_at_once_get_one_daemon(hlod):
    clients = [hlod.start("call", "daemon/stats", stdout=subprocess.PIPE) for _ in range(50)]
    assert len({json.loads(client.communicate(timeout=60)[0])["pid"] for client in clients}) == 1


def test_a_stale_socket_is_replaced(hlod):
    killed = hlod.serve()
    killed.kill()
    killed.wait()
    assert hlod.socket.exists() and stats(hlod)["pid"] != killed.pid


@pytest.mark.parametrize(
    ("unsaved", "heard"), [(0, {"daemon/version", "daemon/shutdown"}), (1, {"daemon/version"})]
)
def test_another_version_is_replaced_unless_it_holds_edits(hlod, unsaved, heard):
    methods = set()

    def old_daemon(listener):
        for _ in range(1 if unsaved else 2):
            peer = Client(listener.accept()[0])
            for message in iter(peer.receive, None):
                methods.add(message["method"])
                identity = {"version": "0.0.1", "build": "old", "protocol": 1, "unsaved": unsaved}
                peer.send({"jsonrpc": "2.0", "id": message["id"], "result": identity})
            peer.close()

    with listen(hlod.socket) as listener, concurrent.futures.ThreadPoolExecutor() as pool:
        serving = pool.submit(old_daemon, listener)
        done = hlod.run("check", "--daemon", hlod.write("m.hlo", SMALL))
        serving.result()
    assert methods == heard and ("unsaved edits" in done.stderr) == bool(unsaved)
    assert len(stats(hlod)["modules"]) == 1 - unsaved


def test_serve_replaces_neither_a_live_daemon_nor_a_file(hlod, daemon):
    assert "already listens" in hlod.run("serve", status=1).stderr
    hlod.write("notes", "keep")
    assert "not a socket" in hlod.run("serve", "--socket=notes", status=1).stderr
    assert "107 bytes" in hlod.run("serve", "--socket=" + "x" * 108, status=1).stderr


def test_the_socket_is_private(hlod):
    hlod.serve(umask=0)
    assert stat.S_IMODE(hlod.socket.stat().st_mode) == 0o600
    assert stat.S_IMODE(hlod.socket.parent.stat().st_mode) == 0o700


def test_the_daemon_has_no_socket_but_unix_ones(daemon):
    daemon.call("daemon/stats")
    process = pathlib.Path(f"/proc/{daemon.process.pid}")
    links = " ".join(os.readlink(descriptor) for descriptor in (process / "fd").iterdir())
    unix = {line.split()[6] for line in (process / "net" / "unix").read_text().splitlines()}
    assert set() < set(re.findall(r"socket:\[(\d+)\]", links)) <= unix


def test_a_folder_that_others_can_enter_is_refused(hlod):
    hlod.socket.parent.mkdir()
    hlod.socket.parent.chmod(0o777)
    for words in (["serve"], ["call", "daemon/stats"]):
        assert "no one else" in hlod.run(*words, status=1).stderr


def start_as_nobody(hlod, statements, path):
    """Python with a socket `s`. It changes user last, since it may live in root's home."""
    script = f"import os, socket, sys; os.setuid({NOBODY}); s = socket.socket(socket.AF_UNIX); "
    hlod.runtime.chmod(0o777)
    command = [sys.executable, "-uc", script + statements, path]
    hlod.processes.append(subprocess.Popen(command, stdout=subprocess.PIPE))
    return hlod.processes[-1]


@needs_root
def test_another_users_client_is_refused(hlod):
    server = hlod.serve("--socket", path := hlod.runtime / "open.sock")
    path.chmod(0o666)
    stranger = start_as_nobody(hlod, "s.connect(sys.argv[1]); print(s.recv(1))", path)
    assert stranger.communicate(timeout=60)[0] == b"b''\n"
    assert b"another user" in server.stderr.readline()


@needs_root
def test_another_users_server_is_refused(hlod):
    path = hlod.runtime / "theirs.sock"
    statements = "s.bind(sys.argv[1]); s.listen(); print(); print(s.accept()[0].recv(1))"
    stranger = start_as_nobody(hlod, statements, path)
    stranger.stdout.readline()
    assert "another user" in hlod.run("call", "--socket", path, "daemon/stats", status=1).stderr
    assert stranger.stdout.readline() == b"b''\n"


@pytest.mark.parametrize("how", ["signal", "request"])
def test_the_daemon_ends_cleanly(hlod, daemon, how):
    daemon.call("module/open", uri=URI, text=SMALL)
    if how == "signal":
        daemon.process.send_signal(signal.SIGTERM)
    else:
        hlod.run("call", "daemon/shutdown")
    assert daemon.process.wait(60) == 0
    assert daemon.receive() is None and not hlod.socket.exists()


def test_an_idle_daemon_exits_unless_it_holds_edits(hlod):
    holding = hlod.serve("--idle-exit=1")
    hlod.run("call", "module/open", json.dumps({"uri": URI, "text": SMALL}))
    # Two in a row take longer than the first could have.
    for _ in range(2):
        assert hlod.serve("--idle-exit=1", "--socket", hlod.runtime / "idle.sock").wait(60) == 0
    hlod.run("call", "module/close", json.dumps({"uri": URI}))
    assert holding.wait(60) == 0


def test_the_least_recently_used_saved_modules_are_dropped(hlod):
    hlod.serve("--memory-budget=7")
    client, text = hlod.connect(), chain(5600)
    uris = {name: hlod.write(name, text).as_uri() for name in ("edited", "a", "b", "c")}

    def held():
        modules = client.call("daemon/stats")["modules"]
        return {module["uri"].rsplit("/", 1)[1] for module in modules if module["memory"]}

    for name in ("edited", "a", "b"):
        client.call("module/open", uri=uris[name])
        if name == "edited":
            client.call("module/edit", uri=uris[name], changes=[change(0, 0, 0, "\n")])
    client.call("module/text", uri=uris["a"])
    hlod.run("check", "--daemon", "c")
    assert held() == {"edited", "a", "c"}
    assert client.call("module/text", uri=uris["b"]) == {"version": 1, "text": text}
    assert held() == {"edited", "b", "c"}
    hlod.write("a", SMALL)
    assert "changed on disk" in client.error("module/text", uri=uris["a"]).message
