"""The cache answers with the bytes of a fresh run, or not at all."""

import os
import random
import resource
import shutil
import signal
import subprocess

import pytest
from bazel_client import BazelClient
from conftest import DATA, IS_SANITIZED, ROOT

LSTM = DATA / "jax" / "lstm.hlo"
PADDED = DATA / "hazards" / "slice_of_pad.hlo"
WARNS = "HloModule m\nENTRY e {\n  a = f32[] parameter(0)\n  ROOT b = f32[] abs(a), novel=1\n}\n"
FAILS = WARNS.replace("ROOT b = f32[]", "ROOT b = s32[2]")


def statistics(hlod):
    lines = hlod.run("cache", "stats").stdout.splitlines()
    return dict(line.split(": ", 1) for line in lines)


def outcome(done):
    return done.returncode, done.stdout, done.stderr


def is_hit(hlod, *args, **options):
    """Runs a command, which must give what it gives with no cache."""
    before = statistics(hlod)["hits"]
    cached = hlod.run(*args, status=None, **options)
    assert outcome(cached) == outcome(hlod.run(*args, "--no-cache", status=None, **options))
    return statistics(hlod)["hits"] != before


def misses_then_hits(hlod, *args, **options):
    return [is_hit(hlod, *args, **options) for _ in range(2)] == [False, True]


@pytest.mark.parametrize(
    "args",
    [
        ["check", "warns.hlo", "fails.hlo"],
        ["check", "warns.hlo", "fails.hlo", "--sarif"],
        ["print", "warns.hlo"],
        ["analyze", LSTM, "--kind", "alias"],
        ["opt", PADDED, "--passes=algsimp,dce"],
        ["memory", LSTM],
        ["copies", LSTM, "--json"],
    ],
    ids=lambda args: args[0],
)
def test_same_bytes_in_process_from_the_cache_the_daemon_and_the_worker(hlod, args):
    hlod.write("warns.hlo", WARNS)
    hlod.write("fails.hlo", FAILS)
    status, out, err = outcome(hlod.run(*args, "--no-cache", status=None))
    assert out or err
    assert statistics(hlod)["entries"] == "0"
    assert misses_then_hits(hlod, *args)
    assert outcome(hlod.run(*args, "--daemon", status=None)) == (status, out, err)
    response = BazelClient(hlod).work(*args)
    assert (response["exitCode"], response["output"]) == (status, err + out)


@pytest.mark.parametrize("command", ["check", "print"])
def test_a_copy_of_a_file_hits_and_is_reported_under_its_own_name(hlod, command):
    assert not is_hit(hlod, command, hlod.write("first.hlo", WARNS))
    assert is_hit(hlod, command, hlod.write("second.hlo", WARNS))
    assert is_hit(hlod, command, "-", input=WARNS)
    assert hlod.run(command, "second.hlo").stderr.startswith("second.hlo:4:")


def test_output_that_names_the_file_is_not_reused_for_a_copy(hlod):
    for name in ("first.hlo", "second.hlo"):
        hlod.write(name, PADDED.read_text())
        assert misses_then_hits(hlod, "opt", name, "--passes=algsimp", "--diff")


def test_a_hit_writes_the_output_file(hlod):
    args = ["opt", PADDED, "--passes=algsimp,dce"]
    for _ in range(2):
        hlod.run(*args, "-o", "out.hlo")
        assert (hlod.directory / "out.hlo").read_text() == hlod.run(*args, "--no-cache").stdout
        (hlod.directory / "out.hlo").unlink()
    assert statistics(hlod)["hits"] == "1"


def test_times_are_never_remembered(hlod):
    hlod.run("opt", PADDED, "--passes=dce", "--time-passes")
    assert statistics(hlod)["entries"] == "0"


def test_the_input_the_command_and_the_options_are_in_the_key(hlod):
    path = hlod.write("m.hlo", WARNS)
    for command in [
        ["check"],
        ["check", "--strict"],
        ["check", "--layout-sensitive"],
        ["print"],
        ["opt"],
        ["opt", "--passes=algsimp"],
        ["opt", "--passes=algsimp{fast-math=true}"],
        ["analyze", "--kind=ssa"],
        ["analyze", "--kind=alias"],
    ]:
        assert misses_then_hits(hlod, *command, path), command
    old = path.stat()
    path.write_text(WARNS.replace("abs", "tan"))
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert misses_then_hits(hlod, "check", path)
    assert misses_then_hits(hlod, "print", path)


def test_a_file_that_the_command_looks_for_is_in_the_key(hlod):
    path = hlod.write("m.txt", LSTM.read_text())
    assert misses_then_hits(hlod, "memory", path)
    hlod.write("m-buffer-assignment.txt", "not an assignment")
    assert "warning" in hlod.run("memory", path).stderr
    (hlod.directory / "m-buffer-assignment.txt").unlink()
    assert hlod.run("memory", path).stderr == ""


def test_the_build_and_the_bundled_plugins_are_in_the_key(hlod, tmp_path):
    prefix, args = tmp_path / "prefix", ["opt", PADDED, "--passes=dce"]
    assert misses_then_hits(hlod, *args)
    shutil.copytree(hlod.program.parents[1] / "lib" / "hlod", prefix / "lib" / "hlod")
    (prefix / "bin").mkdir()
    hlod.program = shutil.copy(hlod.program, prefix / "bin" / "hlod")
    assert is_hit(hlod, *args)

    with open(prefix / "lib" / "hlod" / "plugins" / "dce.so", "ab") as plugin:
        plugin.write(b"\0")
    assert misses_then_hits(hlod, *args)

    notes = subprocess.check_output(["readelf", "--notes", hlod.program], text=True)
    build_id = bytes.fromhex(notes.split("Build ID:")[1].split()[0])
    hlod.program.write_bytes(hlod.program.read_bytes().replace(build_id, build_id[::-1]))
    assert misses_then_hits(hlod, *args)


def link(hlod, name, source, *flags):
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", name, *flags]
    command += [f"-I{ROOT}/plugins/sdk/include", "-L.", f"-Wl,-rpath,{hlod.directory}"]
    subprocess.run(command, input=source, text=True, cwd=hlod.directory, check=True)


SPEAKING_PLUGIN = """
#include <hlod/abi.h>
#include <stdio.h>
const char* word(void);
static void run(hlod_run* run, const void* data) { fprintf(stderr, "%s %s", GREETING, word()); }
static const hlod_pass pass = {sizeof(hlod_pass), "speak", "", run, .flags = FLAGS};
static const hlod_pass* const passes[] = {&pass};
static const hlod_plugin plugin = {
  sizeof(hlod_plugin), HLOD_ABI_VERSION, sizeof(hlod_api), passes, 1, "", "", ""};
const hlod_plugin* hlod_plugin_entry(void) { return &plugin; }
"""


def test_a_user_s_pass_is_cached_only_if_it_is_pure(hlod):
    source = SPEAKING_PLUGIN + '#include <stdlib.h>\nconst char* word(void) { return getenv("W"); }'
    link(hlod, "speak.so", source, '-DGREETING="hello"', "-DFLAGS=0")
    for word in ("world", "moon"):
        hlod.env["W"] = word
        assert word in hlod.run("opt", PADDED, "--plugin", "speak.so", "--passes=speak").stderr
    assert misses_then_hits(hlod, "opt", PADDED, "--plugin", "speak.so", "--passes=dce")


def test_a_plugin_and_the_libraries_that_it_needs_are_in_the_key(hlod):
    def says(text):
        args = ["opt", PADDED, "--plugin", "speak.so", "--passes=speak"]
        return misses_then_hits(hlod, *args) and text in hlod.run(*args).stderr

    pure = "-DFLAGS=HLOD_PASS_PURE"
    link(hlod, "libinner.so", 'const char* inner(void) { return "world"; }')
    link(hlod, "libword.so", "char* inner(void); char* word(void) { return inner(); }", "-linner")
    link(hlod, "speak.so", SPEAKING_PLUGIN, '-DGREETING="hello"', pure, "-lword")
    assert says("hello world")
    link(hlod, "speak.so", SPEAKING_PLUGIN, '-DGREETING="goodbye"', pure, "-lword")
    assert says("goodbye world")
    link(hlod, "libinner.so", 'const char* inner(void) { return "moon"; }')
    assert says("goodbye moon")


def test_clear_forgets(hlod):
    assert misses_then_hits(hlod, "print", LSTM)
    hlod.run("cache", "clear")
    assert misses_then_hits(hlod, "print", LSTM)


def test_the_size_is_capped(hlod):
    hlod.env["HLOD_CACHE_MEGABYTES"] = "1"
    for n in range(25):
        hlod.run("print", "-", input=WARNS.replace("novel=1", f"novel={'1' * 50_000}{n}"))
    figures = statistics(hlod)
    assert os.path.getsize(figures["path"]) <= 2**20
    assert 5 < int(figures["entries"]) < 25


def warns_and_answers_rightly(hlod, warning, **options):
    done = hlod.run("print", LSTM, **options)
    assert done.stdout == hlod.run("print", LSTM, "--no-cache").stdout
    [line] = done.stderr.splitlines()
    assert line.startswith("hlod: warning: the cache ") and warning in line


@pytest.mark.parametrize("part", [b"SQLite format", b"parameter"])
def test_a_corrupt_cache_starts_afresh(hlod, part):
    hlod.run("print", LSTM)
    with open(statistics(hlod)["path"], "r+b") as file:
        damaged = file.read().replace(part, part.upper())
        file.seek(0)
        file.write(damaged)
    warns_and_answers_rightly(hlod, "damaged")
    assert is_hit(hlod, "print", LSTM)


def test_a_full_disk(hlod):
    size = os.path.getsize(statistics(hlod)["path"])
    warns_and_answers_rightly(
        hlod,
        "not updated",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert misses_then_hits(hlod, "print", LSTM)


@pytest.mark.parametrize("has_entry", [False, True])
def test_a_read_only_cache(hlod, has_entry):
    if has_entry:
        hlod.run("print", LSTM)
    os.chmod(statistics(hlod)["path"], 0o444)
    if os.geteuid() == 0:  # Who may write anything, unless that right is given up.
        wrapper = f'#!/bin/sh\nexec setpriv --bounding-set=-dac_override "{hlod.program}" "$@"\n'
        hlod.program = hlod.write("unprivileged", wrapper)
        hlod.program.chmod(0o755)
    warns_and_answers_rightly(hlod, "readonly")


def variants(hlod, count):
    """Files, and what `print` makes of each."""
    printed = hlod.run("print", LSTM, "--no-cache").stdout

    def variant(text, n):
        return text.replace("HloModule ", f"HloModule v{n}_", 1)

    return [
        (hlod.write(f"{n}.hlo", variant(LSTM.read_text(), n)), variant(printed, n))
        for n in range(count)
    ]


def test_processes_share_a_new_cache(hlod):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    runs = [(hlod.start("print", path, **pipes), text) for path, text in variants(hlod, 6) * 2]
    for process, expected in runs:
        assert process.communicate() == (expected, "")
    assert statistics(hlod)["entries"] == "6"


# A signal sent from outside would seldom arrive within the moment that a write to the cache takes.
KILL_IN_MID_WRITE = """
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
ssize_t pwrite64(int file, const void* bytes, size_t size, off_t offset) {
  static int count;
  const int dies = ++count == atoi(getenv("FATAL_WRITE"));
  const ssize_t written = syscall(SYS_pwrite64, file, bytes, dies ? size / 2 : size, offset);
  if (dies) raise(SIGKILL);
  return written;
}
"""


def test_200_kills_leave_a_cache_that_answers_rightly(hlod):
    link(hlod, "killer.so", KILL_IN_MID_WRITE)
    hlod.env["HLOD_CACHE_MEGABYTES"] = "1"  # So that eviction is cut short too.
    chance, files, kills = random.Random(0), variants(hlod, 160), 0
    wanted = 20 if IS_SANITIZED else 200
    for _ in range(1000):
        path, expected = chance.choice(files)
        killer = {"LD_PRELOAD": "./killer.so", "FATAL_WRITE": str(chance.randint(1, 60))}
        done = hlod.run("print", path, env=hlod.env | killer, status=None)
        if done.returncode == -signal.SIGKILL:
            kills += 1
            done = hlod.run("print", path)
        assert outcome(done) == (0, expected, "")
        if kills == wanted:
            break
    figures = statistics(hlod)
    assert kills == wanted and int(figures["hits"]) > 0
    assert int(figures["entries"]) < int(figures["misses"])
