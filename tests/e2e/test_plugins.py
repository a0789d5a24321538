"""Users' plugins in a real daemon: running, isolation and reloading."""

import os
import pathlib
import re
import shlex
import shutil
import signal

import pytest
from conftest import DATA, IS_SANITIZED
from modules import URI
from plugin_libraries import BROKEN, DEAD, MODULE, bed, bundled_as_users, slow_request, variant
from processes import children, footprint
from rpc import Code, replacing


@pytest.fixture
def client(hlod):
    connection = hlod.daemon("--pass-time-limit=1", "--pass-memory-limit=64")
    connection.call("module/open", uri=URI, text=MODULE)
    return connection


def run(client, passes, **params):
    return client.call("pass/run", **{"uri": URI, "passes": passes, **params})


def text(client, uri=URI):
    return client.call("module/text", uri=uri)["text"]


def version(client, **params):
    return int(run(client, "patchable", **params)["remarks"][0]["rule"].removeprefix("version_"))


def reloaded(client):
    return client.incoming("plugin/reloaded")["params"]


def test_a_daemon_whose_folder_is_gone_loads_plugins(hlod, tmp_path):
    folder = tmp_path / "gone"
    folder.mkdir()
    hlod.serve(cwd=folder)
    folder.rmdir()
    assert hlod.connect().call("plugin/load", path=str(bed()))["plugins"][0]["passes"]


def test_a_run_gives_edits_and_applies_them_on_request(client):
    client.call("plugin/load", path=str(bed()))
    preview = run(client, ["wrong", "dce"])
    assert preview["changed"]
    assert text(client) == MODULE
    [remark] = preview["remarks"]
    assert (remark["rule"], remark["range"]["start"]["line"]) == ("swap-operands", 6)

    applied = run(client, "wrong,dce", apply=True)
    assert applied["edits"] == preview["edits"]
    assert applied["version"] == preview["version"] + 1
    assert "subtract(b, a)" in text(client)
    assert "// A comment that edits must keep." in text(client)
    assert not run(client, "wrong")["changed"]


def test_bad_requests(client):
    assert client.error("pass/run", uri=URI, passes="dec").code == Code.INVALID_PARAMS
    assert client.error("pass/run", uri=URI, passes=7).code == Code.INVALID_PARAMS
    assert "No such file" in client.error("plugin/load", path="/no/such.so").message
    assert "was loaded" in client.error("plugin/unload", path="/no/such.so").message
    client.call("module/edit", uri=URI, changes=[replacing(MODULE, "(a, b)", "(a, c)")])
    assert "line 7 has one" in client.error("pass/run", uri=URI, passes="dce").message


def test_an_editor_s_document_is_never_changed(editor):
    editor.did_open(URI, DEAD)
    assert "only its editor" in editor.error("pass/run", uri=URI, passes="dce", apply=True).message
    assert [edit["newText"] for edit in run(editor, "dce")["edits"]] == [""]
    assert text(editor) == DEAD


def test_a_pass_sees_only_what_changed_since_its_last_kept_run(client):
    chain = "".join(
        f"  a{i} = f32[] abs(n{i})\n  b{i} = f32[] abs(a{i})\n  n{i + 1} = f32[] negate(b{i})\n"
        for i in range(300)
    )
    client.call("module/open", uri=URI, text=f"e {{\n  n0 = f32[] parameter(0)\n{chain}}}\n")
    client.call("plugin/load", path=str(bed()))

    def visited(**params):
        return int(run(client, "count-changes,dce", **params)["remarks"][-1]["message"])

    first = visited()
    assert first > 900
    assert visited(apply=True) == first
    assert visited(apply=True) == 0
    change = replacing(text(client), "n150 = f32[] negate", "n150 = f32[] abs")
    client.call("module/edit", uri=URI, changes=[change])
    assert 0 < visited(apply=True) < 20
    assert "n150" not in text(client)


def test_the_replica_follows_edits_and_other_passes(client, hlod):
    image, isolated = bundled_as_users("algsimp.so", "algsimp")
    client.call("plugin/load", path=str(hlod.write("copy.so", image)))
    for uri, name in ((URI, isolated), ("file:///twin.hlo", "algsimp")):
        client.call("module/open", uri=uri, text=(DATA / "jax" / "decode.hlo").read_text())
        run(client, f"{name},flatten-call-graph", uri=uri)
        for passes in ("call-inliner", "licm,cse", "tuple-simplifier,dce"):
            run(client, f"{passes},{name}", uri=uri, apply=True)
    assert text(client) == text(client, "file:///twin.hlo")


FAULTS = {
    "crash": "crashed with signal 11",
    "abort": "aborted\nIts standard error ends:\nlast words",
    "throw": "threw an exception: out of ideas",
    "exit": "exited with status 0",
    "loop": "passed the time limit of 1 s",
    "eat": "passed the memory limit of 64 MiB",
    "print": "wrote to standard output",
    "stale": "used a stale handle: an instruction that has been removed",
    "forged": "used a stale handle",
    "empty": "used an empty handle",
    "invalid": "left invalid HLO",
    "fail": "gave up",
    "cycle": "made 'negate' depend on 'size', which closes a cycle",
    "recursion": "made 'main' call 'main', which is recursion",
    "arity": "made a 'add' with 1 operands",
    "attribute": "gave a 'negate' the attribute 'index'",
    "used": "removed 'negate' while it still had users",
    "range": "asked for operand 9 of 'size', which has 1",
}


@pytest.mark.parametrize("how", FAULTS)
def test_a_fault_names_pass_and_cause_and_changes_nothing(client, hlod, how):
    client.call("plugin/load", path=str(bed()))
    facts = client.call("analysis/dump", uri=URI, kind="ssa")
    passes = f"wrong,misbehave{{how={how}}}"
    message = client.error("pass/run", uri=URI, passes=passes, apply=True).message
    cause = f"pass 'misbehave' failed: {FAULTS[how]}"
    assert cause in message
    assert text(client) == MODULE
    assert client.call("analysis/dump", uri=URI, kind="ssa") == facts
    assert run(client, "wrong")["changed"]
    assert cause in hlod.run(*shlex.split(message.split("To reproduce: hlod ")[1]), status=1).stderr


def test_a_lost_worker_is_replaced(client, hlod):
    client.call("plugin/load", path=str(hlod.write("p.so", variant(1))))
    assert version(client) == 1
    [worker] = children(client.process.pid)
    os.kill(worker, signal.SIGKILL)
    first = client.start("pass/run", uri=URI, passes="patchable")
    client.wait_for(lambda reply: reply.get("id") == first)  # It may still have met the old one.
    assert version(client) == 1


def test_others_are_served_and_a_run_ends_on_its_own_version(daemon, hlod):
    daemon.call("module/open", uri=URI, text=MODULE)
    with slow_request(hlod, daemon, URI) as held:
        library = hlod.write("slow.so", variant(2))
        assert reloaded(daemon) == {"path": str(library), "passes": ["patchable"]}
        other = hlod.connect()
        other.call("module/open", uri="file:///other.hlo", text=MODULE)
        remarks = run(other, "patchable", uri="file:///other.hlo")["remarks"]
        assert remarks[0]["rule"] == "version_0002"
    assert daemon.result(held)["remarks"][0]["rule"] == "version_0001"


def test_a_plugin_runs_from_a_copy_that_has_no_path(daemon, hlod):
    daemon.call("module/open", uri=URI, text=MODULE)
    with slow_request(hlod, daemon, URI):
        [running] = (run for worker in children(daemon.process.pid) for run in children(worker))
        code = re.findall(r"r-xp .* (/\S+)", pathlib.Path(f"/proc/{running}/maps").read_text())
    assert any(path.startswith("/memfd:") for path in code)
    assert not any(path.startswith((str(hlod.directory), str(hlod.runtime))) for path in code)


def test_cancelling_stops_a_pass(daemon, hlod):
    daemon.call("module/open", uri=URI, text=MODULE)
    with slow_request(hlod, daemon, URI) as held:
        daemon.notify("$/cancelRequest", id=held)
        assert (
            daemon.wait_for(lambda reply: reply.get("id") == held)["error"]["code"]
            == Code.CANCELLED
        )
    assert version(daemon) == 1


def overwrite(path, image):
    path.write_bytes(image)


def rename_over(path, image):
    path.with_suffix(".new").write_bytes(image)
    path.with_suffix(".new").rename(path)


def delete_then_write(path, image):
    path.unlink()
    path.write_bytes(image)


def remake_folder(path, image):
    shutil.rmtree(path.parent)
    path.parent.mkdir()
    rename_over(path, image)


def relink(path, image):
    target = path.parents[1] / f"target-{hash(image)}"
    target.write_bytes(image)
    path.unlink()
    path.symlink_to(target)


@pytest.mark.parametrize("save", [overwrite, rename_over, delete_then_write, remake_folder, relink])
def test_a_reload_changes_what_a_pass_does(client, hlod, save):
    library = hlod.write("build/p.so", variant(0))
    client.call("plugin/load", path=str(library))
    for number in (1, 2):
        run(client, "patchable", apply=True)
        assert run(client, "patchable")["remarks"][0]["message"] == "some"
        save(library, variant(number))
        assert reloaded(client)["passes"] == ["patchable"]
        assert run(client, "patchable", apply=True)["remarks"][0]["message"] == "everything"
        assert f"ROOT version_{number:04} = " in text(client)


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_library_is_refused_and_the_last_good_one_runs_only_on_request(client, hlod, kind):
    image, cause = BROKEN[kind]
    assert cause in client.error("plugin/load", path=str(hlod.write("bad.so", image()))).message
    library = hlod.write("p.so", variant(1))
    client.call("plugin/load", path=str(library))
    library.write_bytes(image())
    assert cause in reloaded(client)["error"]
    refusal = client.error("pass/run", uri=URI, passes="fixed-point(dce,patchable)").message
    assert "pass 'patchable' is out of date" in refusal
    assert cause in refusal
    assert version(client, allowStale=True) == 1
    assert not run(client, "dce")["changed"]
    for number in (1, 2):
        library.write_bytes(variant(number))
        assert "error" not in reloaded(client)
        assert version(client) == number


def test_a_folder_brings_new_libraries_until_it_is_unloaded(client, hlod):
    def users_passes():
        return [p["name"] for p in client.call("pass/list")["passes"] if not p["bundled"]]

    folder = hlod.write("plugins/a.so", variant(name="first")).parent
    hlod.write("plugins/b.so", b"junk")
    good, bad = client.call("plugin/load", path=str(folder))["plugins"]
    assert good["passes"] == ["first"]
    assert "not a shared library" in bad["error"]
    hlod.write("plugins/c.so", variant(name="second"))
    assert reloaded(client)["passes"] == ["second"]
    assert users_passes() == ["first", "second"]
    client.call("plugin/unload", path=str(folder))
    assert users_passes() == []


def test_a_thousand_reloads_leave_nothing_behind(hlod):
    hlod.env["TMPDIR"] = str(hlod.runtime)
    library = hlod.write("p.so", variant(0))
    client = hlod.daemon("--plugin", library)
    client.call("module/open", uri=URI, text=MODULE)

    def usage(numbers):
        for number in numbers:
            library.write_bytes(variant(number))
            assert "error" not in reloaded(client)
            assert version(client) == number
        return *footprint(client.process.pid), sorted(hlod.runtime.rglob("*"))

    reloads = 50 if IS_SANITIZED else 1000
    memory, *rest = usage(range(1, 1 + reloads // 10))
    later_memory, *later_rest = usage(range(1001, 1001 + reloads))
    assert later_rest == rest
    # A sanitizer holds on to freed memory. Keeping the copies alone would take 15 MiB.
    assert IS_SANITIZED or later_memory - memory < 3
