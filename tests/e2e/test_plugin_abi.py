"""Plugins that were compiled against the first release's SDK load and run without a rebuild."""

import pytest
from conftest import ROOT

FIRST_SDK = ROOT / "tests" / "plugins" / "first_sdk"
EXAMPLES = ROOT / "plugins" / "sdk" / "examples"
MODULE = """HloModule m
ENTRY main {
  a = f32[4] parameter(0)
  b = f32[4] parameter(1)
  minus_b = f32[4] negate(b)
  difference = f32[4] subtract(a, minus_b)
  minus = f32[4] negate(difference)
  plus = f32[4] negate(minus)
  ROOT size = f32[4] abs(plus)
}
"""


def link(hlod, compiler, source):
    flags = ["-shared", "-fPIC", "-fvisibility=hidden", f"-I{FIRST_SDK}", "-o", "old.so"]
    hlod.other(*compiler, *flags, source)


@pytest.mark.parametrize(
    ("compiler", "source", "name", "rewritten"),
    [
        (["c++", "-std=c++20"], "subtract_negation.cc", "subtract-negation", "add(%a, %b)"),
        (["cc", "-std=c11"], "double_negation.c", "double-negation", "abs(%difference)"),
    ],
)
def test_a_plugin_of_the_first_release_runs(hlod, compiler, source, name, rewritten):
    link(hlod, compiler, EXAMPLES / source)
    done = hlod.run("opt", "-", "--plugin=old.so", f"--passes={name}", input=MODULE)
    assert rewritten in done.stdout


def test_a_struct_below_its_first_size_is_refused(hlod):
    source = (EXAMPLES / "double_negation.c").read_text()
    link(hlod, ["cc"], hlod.write("short.c", source.replace("sizeof(hlod_pass)", "16")))
    refused = hlod.run("opt", "--list-passes", "--plugin=old.so", status=1)
    assert "hlod_pass.size is too small" in refused.stderr
