"""Unsaved edits outlast another client's `module/open`, and the end of the daemon."""

import pathlib
import signal
import stat

import pytest
from modules import SMALL, URI
from plugin_libraries import slow_request
from rpc import Code, change

EDITED = "// mine\n" + SMALL


def open_and_edit(hlod, client):
    uri = hlod.write("m.hlo", SMALL).as_uri()
    client.call("module/open", uri=uri)
    client.call("module/edit", uri=uri, changes=[change(0, 0, 0, "// mine\n")])
    return uri


def copies(hlod):
    return sorted((hlod.runtime / "state" / "hlod" / "unsaved").glob("*"))


def test_another_client_must_force_its_open(hlod, daemon):
    uri, other = open_and_edit(hlod, daemon), hlod.connect()
    for params in ({}, {"text": SMALL}):
        error = other.error("module/open", uri=uri, **params)
        assert error.code == Code.FAILED and "force" in error.message
    assert daemon.call("module/text", uri=uri) == {"version": 2, "text": EDITED}
    assert other.call("module/open", uri=uri, force=True)["version"] == 3


def test_the_edits_of_a_pass_count_too(hlod, daemon):
    uri = hlod.write("m.hlo", SMALL).as_uri()
    daemon.call("module/open", uri=uri)
    assert hlod.connect().call("pass/run", uri=uri, passes="tuple-simplifier", apply=True)["edits"]
    assert "unsaved" in daemon.error("module/open", uri=uri).message


def test_an_open_that_loses_nothing_of_another_needs_no_force(hlod, daemon):
    uri = open_and_edit(hlod, daemon)
    daemon.call("module/open", uri=uri)
    hlod.connect().call("module/open", uri=uri)
    open_and_edit(hlod, daemon)
    hlod.write("m.hlo", EDITED)
    hlod.connect().call("module/open", uri=uri, text=SMALL)
    hlod.connect().call("module/open", uri=uri, text=SMALL + "\n")
    assert "unsaved" in daemon.error("module/open", uri=uri).message


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, "request"])
def test_the_daemon_leaves_a_private_copy_and_says_where(hlod, how):
    daemon = hlod.daemon(umask=0)
    uri = open_and_edit(hlod, daemon)
    daemon.call("module/open", uri=hlod.write("saved.hlo", SMALL).as_uri())
    reply = daemon.call("daemon/shutdown") if how == "request" else daemon.process.send_signal(how)
    assert daemon.process.wait(60) == 0
    (copy,) = copies(hlod)
    assert copy.read_text() == EDITED and bytes(copy) in daemon.process.stderr.read()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (copy, copy.parent)] == [0o600, 0o700]
    assert how != "request" or reply == {"saved": [{"uri": uri, "path": str(copy)}]}


def test_a_module_in_use_is_saved_when_its_request_ends(hlod, daemon):
    daemon.call("module/open", uri=URI, text=EDITED)
    with slow_request(hlod, daemon, URI):
        (saved,) = hlod.connect().call("daemon/shutdown")["saved"]
        assert daemon.process.wait(60) == 0
    assert pathlib.Path(saved["path"]).read_text() == EDITED


def test_a_shutdown_that_cannot_save_is_refused(hlod, daemon):
    (hlod.runtime / "state").write_text("in the way")
    uri = open_and_edit(hlod, daemon)
    assert "cannot keep a copy" in daemon.error("daemon/shutdown").message
    assert hlod.connect().call("module/text", uri=uri)["text"] == EDITED
    daemon.call("daemon/shutdown", force=True)
    assert daemon.process.wait(60) == 1


def test_a_private_server_keeps_only_what_its_client_does_not_have(hlod, editor):
    open_and_edit(hlod, editor)
    editor.call("module/open", uri=URI, text=SMALL)
    editor.did_open("file:///buffer.hlo", SMALL)
    editor.call("shutdown")
    editor.notify("exit")
    assert editor.process.wait(60) == 0
    assert [copy.read_text() for copy in copies(hlod)] == [EDITED]
