"""check, print and analyze in a process of their own."""

import json
import os
import pty
import re

import pytest
from modules import BROKEN, SMALL


def test_a_valid_module_passes_in_silence(hlod):
    done = hlod.run("check", "-", input=SMALL)
    assert (done.stdout, done.stderr) == ("", "")


def test_an_error_shows_its_place_its_line_and_a_caret(hlod):
    hlod.write("m.hlo", BROKEN)
    head, line, caret = hlod.run("check", "m.hlo", status=1).stderr.splitlines()[:3]
    column = int(re.fullmatch(r"m\.hlo:5:(\d+): error: .*missing.*", head)[1])
    assert line == "  %n = f32[4]{0} negate(%missing)"
    assert caret.index("^") == column - 1
    assert line[column - 1 : len(caret)].lstrip("%") == "missing"


def test_a_long_line_is_clipped_around_the_caret(hlod):
    padding = "/* " + "é" * 50_000 + " */"
    text = SMALL.replace("negate(%p)", f"negate({padding} %missing {padding})")
    line, caret = hlod.run("check", "-", input=text, status=1).stderr.splitlines()[1:3]
    assert len(line) < 200 and line.startswith("...") and line.endswith("...")
    assert line[caret.index("^") : len(caret)].lstrip("%") == "missing"


def test_control_characters_do_not_reach_the_terminal(hlod):
    text = BROKEN.replace("negate(", "negate(/* \x1b[2J */")
    assert "\x1b" not in hlod.run("check", "-", input=text, status=1).stderr


def test_positions_in_a_later_module_are_the_files(hlod):
    done = hlod.run("check", "-", input=SMALL + "// -----\n" + BROKEN, status=1)
    assert done.stderr.startswith("<stdin>:14:")


def test_each_module_of_a_file_is_printed(hlod):
    one = hlod.run("print", "-", input=SMALL).stdout
    assert "ROOT %g = f32[4]{0} get-tuple-element(%t), index=1" in one
    assert (
        hlod.run("print", "-", input=SMALL + "// -----\n" + SMALL).stdout == f"{one}// -----\n{one}"
    )


@pytest.mark.parametrize(
    ("written", "printed"),
    [("a a.0", "a a.1"), ("a.0 a", "a.0 a.1"), ("a.01 a.1", "a.1 a.0"), ("a.0 a.10", "a.0 a.10")],
)
def test_names_that_differ_may_still_be_one_to_xla(hlod, written, printed):
    first, second = written.split()
    text = f"ENTRY e {{\n {first} = f32[] constant(1)\n {second} = f32[] abs({first})\n}}"
    assert re.findall(r"%(\S+) =", hlod.run("print", "-", input=text).stdout) == printed.split()


def test_shared_attributes_are_printed_with_each_instructions_callee(hlod):
    names = ["f", "longer", "g"]
    text = "".join(f"%{name} {{\n %{name}_p = f32[] parameter(0)\n}}\n" for name in names)
    tails = [f'to_apply=%{name}, metadata={{op_name="c"}}' for name in names]
    calls = "".join(f" %v{n + 1} = f32[] call(%v{n}), {tails[n % 3]}\n" for n in range(12))
    done = hlod.run("print", "-", input=f"{text}ENTRY %e {{\n %v0 = f32[] parameter(0)\n{calls}}}")
    assert re.findall(r"to_apply=.*", done.stdout) == tails * 4


@pytest.mark.parametrize("blanks", [65_000, 65_530, 66_000])
def test_a_fault_far_into_a_statement_has_its_column(hlod, blanks):
    line = f"  %n = f32[4]{{0}} get-tuple-element({' ' * blanks}%p), index=0"
    text = SMALL.replace("  %n = f32[4]{0} negate(%p)", line)
    errors = hlod.run("check", "-", input=text, status=1).stderr
    assert errors.startswith(f"<stdin>:5:{line.index('%p') + 2}: error")


def test_analyze(hlod):
    assert "g{}: n{}" in hlod.run("analyze", "-", "--kind", "ssa", input=SMALL).stdout.splitlines()


def test_an_invalid_module_is_printed_only_on_request(hlod):
    text = SMALL.replace("%n = f32[4]", "%n = f32[5]")
    assert hlod.run("print", "-", input=text, status=1).stdout == ""
    assert "f32[5]" in hlod.run("print", "-", "--no-verify", input=text).stdout


@pytest.mark.parametrize("unknown", ["frobnicate(%p)", "negate(%p), frobnication=3"])
def test_what_is_unknown_warns_unless_strict(hlod, unknown):
    text = SMALL.replace("negate(%p)", unknown)
    assert ": warning: " in hlod.run("check", "-", input=text).stderr
    assert ": error: " in hlod.run("check", "--strict", "-", input=text, status=1).stderr
    assert unknown in hlod.run("print", "-", input=text).stdout


def test_layouts_count_only_on_request(hlod):
    text = """HloModule m
ENTRY e {
  p = f32[2,3]{1,0} parameter(0)
  t = (f32[2,3]{0,1}) tuple(p)
  ROOT g = f32[2,3]{1,0} get-tuple-element(t), index=0
}
"""
    hlod.run("check", "-", input=text)
    hlod.run("check", "--layout-sensitive", "-", input=text, status=1)


def test_a_dump_folder_is_reported_in_order(hlod):
    names = [f"dump/module_{n:04}.txt" for n in range(20)] + ["dump/sub/last.hlo"]
    for name in names:
        hlod.write(name, BROKEN)
    hlod.write("dump/module_0000-buffer-assignment.txt", "BufferAssignment:\n")
    hlod.write("dump/module_0000.ll", "; ModuleID\n")
    errors = hlod.run("check", "dump", "--jobs=4", status=1).stderr
    assert re.findall(r"(?m)^(\S+):\d+:\d+: error", errors) == names


def test_a_folder_without_modules_fails(hlod):
    assert "no HLO text" in hlod.run("check", ".", status=1).stderr


def test_an_unreadable_file_does_not_hide_the_others(hlod):
    hlod.write("m.hlo", BROKEN)
    errors = hlod.run("check", "absent.hlo", "m.hlo", status=1).stderr
    assert "cannot read absent.hlo: No such file" in errors and "m.hlo:5:" in errors


@pytest.mark.parametrize("how", [[], ["--daemon"]])
def test_progress_shows_on_a_terminal_and_is_erased(hlod, how):
    files = [hlod.write(f"{n}.hlo", SMALL) for n in range(3)]
    assert hlod.run("check", *how, *files).stderr == ""
    ours, theirs = pty.openpty()
    hlod.run("check", *how, *files, stderr=theirs)
    os.write(theirs, b"\n")
    os.close(theirs)
    with open(ours, "rb") as terminal:
        shown = terminal.readline()
    assert b"checked 2 of 3 files" in shown and shown.endswith(b"\r\x1b[K\r\n")


def test_sarif_counts_utf16_columns(hlod):
    line = "  %n = f32[4]{0} negate(/* 😀 */ %missing)"
    hlod.write("a b.hlo", SMALL.replace("  %n = f32[4]{0} negate(%p)", line))
    report = json.loads(hlod.run("check", "--sarif", "a b.hlo", status=1).stdout)
    assert report["version"] == "2.1.0"
    (run,) = report["runs"]
    (result,) = run["results"]
    assert result["level"] == "error"
    assert run["tool"]["driver"]["rules"] == [{"id": result["ruleId"]}]
    location = result["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "a%20b.hlo"
    assert location["region"]["endLine"] == 5
    assert location["region"]["endColumn"] == len(line.encode("utf-16-le")) // 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "a command is required"),
        (["chek"], "did you mean 'check'"),
        (["check"], "FILE"),
        (["check", "--frobnicate", "m.hlo"], "--frobnicate"),
        (["check", "--jobs=many", "m.hlo"], "whole number"),
        (["check", "--json", "--sarif", "m.hlo"], "either"),
        (["analyze", "m.hlo", "--kind=taint"], "taint"),
        (["print", "a.hlo", "b.hlo"], "b.hlo"),
        (["call", "daemon/stats", "{"], "invalid JSON"),
    ],
)
def test_wrong_usage(hlod, words, message):
    done = hlod.run(*words, status=2)
    assert message in done.stderr and done.stdout == ""


def test_help_and_version(hlod):
    assert re.fullmatch(r"hlod \d+\.\d+\.\d+\n", hlod.run("--version").stdout)
    for command in ("check", "print", "analyze", "serve", "lsp", "call"):
        assert f"\n  {command} " in hlod.run("--help").stdout
        assert f"Examples:\n  hlod {command}" in hlod.run(command, "--help").stdout


def test_a_full_disk_is_reported(hlod):
    with open("/dev/full", "w") as full:
        done = hlod.run("print", "-", input=SMALL, stdout=full, status=1)
    assert "No space left on device" in done.stderr


def test_a_closed_pipe_is_reported(hlod):
    reader, writer = os.pipe()
    os.close(reader)
    done = hlod.run("print", "-", input=SMALL, stdout=writer, status=1)
    os.close(writer)
    assert "Broken pipe" in done.stderr


def test_a_closed_output_is_reported(hlod):
    done = hlod.run("call", "daemon/stats", preexec_fn=lambda: os.close(1), status=1)
    assert "cannot write to standard output" in done.stderr
