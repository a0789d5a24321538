"""No command that replaces a module's text loses the comments in it."""

import re

import pytest
from conftest import DATA

SOURCE = (DATA / "comments.hlo").read_text()


def labels(text):
    return sorted(re.findall(r"\bC\d\d\b", text))


@pytest.mark.parametrize("passes", ["algsimp,cse,licm", "call-inliner,licm,tuple-simplifier,dce"])
def test_opt_in_place_keeps_every_comment(hlod, passes):
    path = hlod.write("m.hlo", SOURCE)
    printed = hlod.run("opt", "m.hlo", f"--passes={passes}").stdout
    assert labels(printed) == []
    hlod.run("opt", "m.hlo", f"--passes={passes}", "-o", "m.hlo")
    assert labels(path.read_text()) == labels(SOURCE)
    assert "p, // C25 first part\n" in path.read_text() or "algsimp" not in passes
    assert hlod.run("print", "m.hlo").stdout == printed


def test_print_in_place_keeps_every_comment_and_separator(hlod):
    source = SOURCE + "// -----\n" + SOURCE
    path = hlod.write("m.hlo", source)
    printed = hlod.run("print", "m.hlo").stdout
    hlod.run("print", "m.hlo", "-o", "./m.hlo")
    assert labels(path.read_text()) == labels(source)
    assert hlod.run("print", "m.hlo").stdout == printed


def test_without_comments_the_result_in_place_is_as_printed(hlod):
    path = hlod.write("m.hlo", "e {\n p = f32[] parameter(0)\n d = f32[] sine(p)\n ROOT n = f32[] negate(p)\n}")
    printed = hlod.run("opt", "m.hlo", "--passes=dce").stdout
    hlod.run("opt", "m.hlo", "--passes=dce", "-o", "m.hlo")
    assert path.read_text() == printed
