"""Where output goes: -o, `run --out`, patches and the terminal."""

import json
import os
import pty
import re
import stat

import pytest
from modules import BROKEN, SMALL
from rpc import frame, request

DEAD = SMALL.replace("  ROOT", "  %dead = f32[4]{0} abs(%p)\n  ROOT")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
both_ways = pytest.mark.parametrize("how", [[], ["--daemon"]], ids=["own", "daemon"])


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@both_ways
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"])
def test_output_to_a_descriptor_is_appended(hlod, how, name):
    hlod.write("m.hlo", SMALL)
    (hlod.directory / "link").symlink_to("/dev/stdout")
    log = hlod.write("log", "earlier\n")
    with log.open("a") as appending:
        hlod.run("print", "m.hlo", "-o", name, *how, stdout=appending)
    assert log.read_text() == "earlier\n" + hlod.run("print", "m.hlo").stdout


@both_ways
def test_a_new_file_follows_the_callers_umask_and_an_old_one_keeps_its_mode(hlod, how):
    hlod.serve(umask=0)
    hlod.write("m.hlo", SMALL)
    for umask in (0o077, 0):
        hlod.run("print", "m.hlo", "-o", "out", *how, umask=umask)
        assert stat.S_IMODE((hlod.directory / "out").stat().st_mode) == 0o600


def test_the_daemon_hands_the_file_to_its_client(hlod, daemon):
    hlod.write("m.hlo", SMALL)
    words = ["print", "m.hlo", "-o", "out"]
    reply = daemon.call("command/run", arguments=words, directory=str(hlod.directory), files=True)
    assert reply["output"] == [{"file": hlod.run(*words[:2]).stdout, "path": "out"}]
    assert not (hlod.directory / "out").exists()


def test_a_link_to_a_new_file_is_followed(hlod):
    (hlod.directory / "link").symlink_to("real")
    hlod.run("print", hlod.write("m.hlo", SMALL), "-o", "link")
    assert (hlod.directory / "real").read_text().startswith("HloModule")


@both_ways
@pytest.mark.parametrize(
    "line",
    [
        "opt m.hlo --passes=dce --diff -o m.hlo",
        "opt m.hlo --passes=dce --diff -o soft",
        "analyze m.hlo --kind=ssa -o hard",
        "analyze soft --kind=ssa -o ./m.hlo",
        "analyze - --kind=ssa -o m.hlo",
        "print -o flags @flags",
    ],
)
def test_no_output_replaces_an_input(hlod, how, line):
    path = hlod.write("m.hlo", DEAD)
    hlod.write("flags", "m.hlo\n")
    (hlod.directory / "soft").symlink_to(path)
    (hlod.directory / "hard").hardlink_to(path)
    before = files_in(hlod.directory)
    command, *words = line.split()
    for _ in ("fresh", "from the cache"):
        with path.open() as given:
            done = hlod.run(command, *how, *words, stdin=given, status=2)
        assert "would replace the input" in done.stderr
    assert files_in(hlod.directory) == before


def test_a_module_may_replace_its_own_file_but_a_failure_writes_nothing(hlod):
    path = hlod.write("m.hlo", DEAD)
    hlod.run("opt", "m.hlo", "--passes=dce", "-o", "m.hlo")
    hlod.run("print", hlod.write("bad.hlo", BROKEN), "-o", "m.hlo", status=1)
    assert "%dead" not in path.read_text() and "%g" in path.read_text()


def test_run_removes_its_stale_results_and_nothing_else(hlod):
    hlod.write(
        "two.hlo", "e {\n p = f32[4] parameter(0)\n ROOT t = (f32[4], f32[4]) tuple(p, p)\n}"
    )
    hlod.write("one.hlo", SMALL)
    for name in ("outfeed.0.npy", "2024.npy", "send.old.0.npy", "notes"):
        hlod.write(f"out/{name}", "old")
    hlod.run("run", "two.hlo", "--seed=1", "--out=out")
    hlod.run("run", "one.hlo", "out/1.npy", "--out=out")
    assert "1.npy" in files_in(hlod.directory / "out")
    hlod.run("run", "one.hlo", "--seed=1", "--out=out")
    assert set(files_in(hlod.directory / "out")) == {"0.npy", "2024.npy", "send.old.0.npy", "notes"}


def test_a_run_that_cannot_write_every_result_changes_none(hlod):
    parameters = "p = f32[4] parameter(0)\n q = f32[9999] parameter(1)"
    hlod.write("m.hlo", f"e {{\n {parameters}\n ROOT t = (f32[4], f32[9999]) tuple(p, q)\n}}")
    hlod.run("run", "m.hlo", "--seed=1", "--out=out")
    before = files_in(hlod.directory / "out")
    words = [hlod.program, "run", "m.hlo", "--seed=2", "--out=out"]
    assert "too large" in hlod.other("prlimit", "--fsize=8192", *words, status=1)
    assert files_in(hlod.directory / "out") == before


@pytest.mark.parametrize("tool", ["git apply", "patch -p0 -i", "patch -p1 -i"])
@pytest.mark.parametrize("name", ["m.hlo", "a/b/m.hlo", "a b/c d.hlo", "é\"'\\\t\x1b.hlo"])
def test_a_patch_applies_with_the_usual_tools(hlod, tool, name):
    hlod.other("git", "init", "--quiet")
    for spelling in (name, f"./{name}", hlod.directory / name, f".git/../{name}"):
        path = hlod.write(name, DEAD)
        hlod.run("opt", spelling, "--passes=dce", "--diff", "-o", "change")
        hlod.other(*tool.split(), "change")
        assert path.read_text() == SMALL


@both_ways
def test_control_characters_are_escaped_in_text_and_kept_in_json(hlod, how):
    name = "a\x1b[2J\x9b\x7f\rb.hlo"
    metadata = 'index=1, metadata={op_name="\\033[2J\x9b" source_file="\\007" source_line=1}'
    hlod.write(name, SMALL.replace("index=1", metadata))
    hlod.write("bad" + name, BROKEN + "\x1b\x9b")
    for words in (
        ["check", "bad" + name],
        ["check", "absent" + name],
        ["check", "--json", "bad" + name],
        ["copies", name],
        ["memory", name],
        ["opt", name, "--passes=" + name],
        ["print", "--" + name],
    ):
        done = hlod.run(*words, *how, status=None, text=False)
        output = (done.stdout + done.stderr).decode()
        assert output and not CONTROL.search(output), words
    assert json.loads(hlod.run("check", "--json", name, *how).stdout)["files"][0]["file"] == name


def test_a_patch_is_exact_but_on_a_terminal(hlod):
    hlod.write("m.hlo", DEAD.replace("index=1", "index=1 // \x1b]0;title"))
    words = ["opt", "m.hlo", "--passes=dce", "--diff"]
    assert "// \x1b]0;title" in hlod.run(*words).stdout
    screen, terminal = pty.openpty()
    hlod.run(*words, stdout=terminal)
    os.close(terminal)
    shown = b""
    while b"title" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    assert b"// \\x1b]0;title" in shown


def test_the_log_escapes_control_characters(hlod):
    done = hlod.run(
        "lsp",
        "--log-level=debug",
        input=frame({"jsonrpc": "2.0", "method": "\x1b"}) + frame(request(1, "daemon/version")),
        text=False,
    )
    assert b"\\x1b" in done.stderr and b"\x1b" not in done.stderr
