"""`--validate` names the pass, the rule and the input."""

import re

import pytest
from conftest import DATA
from plugin_libraries import compiled
from rpc import RpcError

MODULE = """ENTRY main {
  x = f32[2] parameter(0)
  nothing = f32[2] subtract(x, x)
  once = f32[2] negate(nothing)
  twice = f32[2] negate(once)
  ROOT out = f32[2] USER
}
"""
RUNNABLE, FOREIGN = "copy(twice)", 'custom-call(twice), custom_call_target="kernel"'


def validate(hlod, user, *options, status=0):
    text = MODULE.replace("USER", user)
    return hlod.run("opt", "-", "--validate", *options, input=text, status=status).stderr


@pytest.mark.parametrize("user", [RUNNABLE, FOREIGN])
def test_the_wrong_rule_is_named_and_not_the_one_after_it(hlod, user):
    library = compiled("tests/plugins/two_rules.cc")
    error = validate(hlod, user, "--plugin", library, "--passes=two-rules", status=1)
    assert "pass 'two-rules' failed: rule 'self-subtract' on 'nothing'" in error
    assert "nan and is now 0" in error
    assert "%x = f32[2] {" in error


def run_wrong(hlod, name, text, *options, status=1):
    library = compiled("tests/plugins/wrong.cc")
    arguments = ["--plugin", library, f"--passes={name}", "--validate", *options]
    return hlod.run("opt", "-", *arguments, input=text, status=status)


@pytest.mark.parametrize("path", sorted((DATA / "validate").glob("*.hlo")), ids=lambda p: p.stem)
def test_each_wrong_pass_is_caught(hlod, path):
    text = path.read_text()
    done = run_wrong(hlod, re.search(r"--passes=(\w+)", text)[1], text)
    assert re.search(r"changed the results: .*(and is now|is gone)", done.stderr)
    assert done.stdout == ""


def test_a_module_that_cannot_run_is_checked_by_regions(hlod):
    notes = validate(hlod, FOREIGN, "--passes=algsimp")
    assert "algsimp: validated: the same results in 1 rewritten region" in notes
    assert "unchecked" not in notes


# Only a backend can say whether the outer call may go.
CALLED_TWICE = """ENTRY main {
  x = f32[2] parameter(0)
  once = f32[2] custom-call(x), custom_call_target="normalize"
  ROOT twice = f32[2] custom-call(once), custom_call_target="normalize"
}
"""


def test_what_cannot_be_checked_fails_unless_it_is_allowed(hlod):
    refused = run_wrong(hlod, "drop_repeats", CALLED_TWICE)
    assert "--allow-unchecked" in refused.stderr
    assert "unchecked: %twice in %main: the pass changed %twice" in refused.stderr
    assert refused.stdout == ""
    allowed = run_wrong(hlod, "drop_repeats", CALLED_TWICE, "--allow-unchecked", status=0)
    assert "not validated\n  unchecked: %twice" in allowed.stderr
    assert "twice" not in allowed.stdout


SUM = """ENTRY main {
  x = f32[64] parameter(0)
  y = f32[64] parameter(1)
  z = f32[64] parameter(2)
  first = f32[64] add(x, y)
  ROOT sum = f32[64] add(first, z)
}
"""


def test_a_tolerance_accepts_rounding_and_nothing_more(hlod):
    assert "changed the results" in run_wrong(hlod, "reassociate", SUM).stderr
    close = run_wrong(hlod, "reassociate", SUM, "--tolerance", "1e-5", status=0)
    assert "validated: the same" in close.stderr
    far = run_wrong(hlod, "swap_sub", SUM.replace("add", "subtract"), "--tolerance", "1e-5")
    assert "--tolerance=1e-05" in far.stderr
    for wrong in ["-1", "1", "nan", "close"]:
        assert "from 0" in run_wrong(hlod, "reassociate", SUM, f"--tolerance={wrong}", status=2).stderr
    assert "needs --validate" in hlod.run("opt", "-", "--tolerance=0.1", input=SUM, status=2).stderr


def test_the_method_takes_the_same_options(daemon):
    daemon.call("plugin/load", path=str(compiled("tests/plugins/wrong.cc")))
    for text, name, option in [
        (SUM, "reassociate", {"tolerance": 1e-5}),
        (CALLED_TWICE, "drop_repeats", {"allowUnchecked": True}),
    ]:
        daemon.call("module/open", uri=f"mem:{name}", text=text)
        request = {"uri": f"mem:{name}", "passes": name, "validate": True}
        with pytest.raises(RpcError, match=name):
            daemon.call("pass/run", **request)
        assert daemon.call("pass/run", **request, **option)["changed"]


def test_a_late_module_also_runs_in_its_buffers(hlod):
    text = MODULE.replace("USER", "abs(twice)")
    notes = hlod.run("opt", "-", "--validate", "--passes=algsimp", input="HloModule m, is_scheduled=true\n" + text).stderr
    assert "and in its buffers" in notes


def test_fast_math_is_held_to_finite_inputs(hlod):
    assert "validated: the same" in validate(hlod, RUNNABLE, "--passes=algsimp{fast-math=true}")


@pytest.mark.parametrize("path", sorted((DATA / "hazards").glob("*.hlo")), ids=lambda p: p.stem)
def test_the_bundled_passes_survive_the_hazards(hlod, path):
    passes = "--passes=algsimp,licm,tuple-simplifier,constant_folding,cse,dce"
    assert "ENTRY" in hlod.run("opt", path, passes, "--validate").stdout
