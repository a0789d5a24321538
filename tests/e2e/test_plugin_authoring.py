"""`hlod plugin new`, `build` and `dev`, and the tutorial against an installed hlod."""

import os
import re
import shlex
import subprocess

import pytest
from conftest import PROGRAM, ROOT


def start_dev(hlod, *arguments):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return hlod.start(*arguments, **streams)


def next_round(dev):
    """What `hlod plugin dev` says until it waits again."""
    lines = []
    while not (line := dev.stdout.readline()).startswith("-- waiting"):
        assert line, "".join(lines)
        lines.append(line)
    return "".join(lines)


def test_the_tutorial_works_word_for_word(hlod):
    prefix = hlod.runtime / "prefix"
    hlod.other("cmake", "--install", PROGRAM.parents[1], "--prefix", prefix)
    hlod.program = prefix / "bin" / "hlod"
    hlod.env["PATH"] = f"{prefix / 'bin'}{os.pathsep}{hlod.env['PATH']}"
    hlod.env.pop("HLOD", None)

    page = (ROOT / "docs" / "writing-a-pass.md").read_text()
    blocks = re.findall(r"(?:`([^`\n]+)` read:\n\n)?^```(\w+)\n(.*?)^```", page, re.S | re.M)
    assert len(blocks) > 10
    variables, output, dev = "", "", None
    for path, language, body in blocks:
        if language == "cpp":
            hlod.write(path, body)
            assert next_round(dev).count(": remark: squares") == 2
        elif language != "sh":
            assert body.strip() in output
        elif body.startswith("hlod plugin dev"):
            dev = start_dev(hlod, *shlex.split(body)[1:])
            output = next_round(dev)
        else:
            # One shell session: what a block assigns, the next may use.
            script = f"{variables}\n{body}\necho library=${{library-}}"
            output = hlod.other("sh", "-ec", script, timeout=300)
            variables = output.splitlines()[-1]


def test_dev_follows_the_source_and_the_module_through_their_faults(hlod):
    source = (ROOT / "plugins" / "sdk" / "examples" / "double_negation.c").read_text()
    module = "e {\n  a = f32[] parameter(0)\n  b = f32[] negate(a)\n  ROOT c = f32[] negate(b)\n}\n"
    hlod.write("mine/mine.c", source)
    hlod.write("m.hlo", module)
    dev = start_dev(hlod, "plugin", "dev", "mine", "m.hlo")

    def after(name, text):
        hlod.write(name, text)
        return next_round(dev)

    first = next_round(dev)
    assert "-  b = f32[] negate(a)\n" in first
    assert "m.hlo:4:8: remark: double-negation" in first
    assert "double-negation: validated" in first
    assert "mine.c:1:" in after("mine/mine.c", "nonsense;;{\n")
    assert "failed: aborted" in after("mine/mine.c", source.replace("(void)data;", "abort();"))
    assert "changed the results" in after(
        "mine/mine.c", source.replace("api->operand(run, inner, 0)", "inner")
    )
    assert after("mine/mine.c", source) == first
    assert "m.hlo:3:" in after("m.hlo", module.replace("negate(a)", "negate(z)"))
    assert after("m.hlo", module.replace("negate(a)", "abs(a)")) == "nothing changed\n"


@pytest.mark.parametrize(
    ("command", "folder", "message"),
    [
        ("new", "dce", "already has a pass named 'dce'"),
        ("new", "my pass", "'my pass' cannot"),
        ("new", "taken", "sample.hlo already exists"),
        ("build", "taken", "no C++ or C file"),
        ("build", "missing", "is not a folder"),
    ],
)
def test_refusals_write_nothing(hlod, command, folder, message):
    kept = hlod.write("taken/sample.hlo", "mine")
    assert message in hlod.run("plugin", command, folder, status=1).stderr
    assert sorted(hlod.directory.rglob("*")) == [kept.parent, kept]
    assert kept.read_text() == "mine"
