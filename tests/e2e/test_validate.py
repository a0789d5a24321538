"""`--validate` names the pass, the rule and the input."""

import pytest
from conftest import DATA
from plugin_libraries import compiled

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


def test_what_cannot_run_is_listed(hlod):
    notes = validate(hlod, FOREIGN, "--passes=algsimp")
    assert "rewritten region" in notes
    assert "unchecked: the module as a whole" in notes
    assert '"kernel"' in notes


def test_fast_math_is_held_to_finite_inputs(hlod):
    assert "validated: the same" in validate(hlod, RUNNABLE, "--passes=algsimp{fast-math=true}")


@pytest.mark.parametrize("path", sorted((DATA / "hazards").glob("*.hlo")), ids=lambda p: p.stem)
def test_the_bundled_passes_survive_the_hazards(hlod, path):
    passes = "--passes=algsimp,licm,tuple-simplifier,constant_folding,cse,dce"
    assert "ENTRY" in hlod.run("opt", path, passes, "--validate").stdout
