import json

import pytest
from rpc import position

START = """HloModule jit_f
ENTRY main {
  x = f32[8] parameter(0)
  e = f32[8] exponential(x), metadata={op_name="exp"}
  ROOT n = f32[8] negate(e), metadata={op_name="neg"}
}
"""
PARTITIONED = START.replace("negate(e)", "negate(r)").replace("  ROOT", "  r = f32[8] reverse(e), dimensions={0}\n  ROOT")
RENAMED = PARTITIONED.replace(" r =", " r.1 =").replace("(r)", "(r.1)")
FUSED = """HloModule jit_f
fused {
  p = f32[8] parameter(0)
  ROOT e.5 = f32[8] exponential(p), metadata={op_name="exp"}
}
ENTRY main {
  x = f32[8] parameter(0)
  f = f32[8] fusion(x), kind=kLoop, calls=fused, metadata={op_name="exp"}
  r.1 = f32[8] reverse(f), dimensions={0}
  ROOT n = f32[8] negate(r.1), metadata={op_name="neg"}
}
"""
COPIED = FUSED.replace("negate(r.1)", "negate(c)").replace("  ROOT n", "  c = f32[8] copy(r.1)\n  ROOT n")
STAGES = {
    "before_optimizations": START,
    "0000.spmd.after_pipeline-start.before_partition": START,
    "0001.cleanup.after_pipeline-start.before_dce": PARTITIONED,
    "0002.spmd.after_partition.before_cse": PARTITIONED,
    "0003.spmd.after_cse.before_fusion": RENAMED,
    "0004.late.after_fusion.before_copy-insertion": FUSED,
    "0005.copy-insertion.after_adding_copies": COPIED,
    "cpu_after_optimizations": COPIED,
}


@pytest.fixture
def dump(hlod):
    return [hlod.write(f"dump/module_0007.jit_f.{stage}.txt", text) for stage, text in STAGES.items()]


def test_an_instruction_is_followed_across_renames_and_fusion(hlod, dump):
    def blamed(name):
        report = json.loads(hlod.run("blame", "dump", name, "--json").stdout)
        return report["created_by"], [(e["pass"], e["name"]) for e in report["history"]]

    assert blamed("x") == (None, [(None, "x")])
    assert blamed("%c") == ("copy-insertion", [("copy-insertion", "c")])
    assert blamed("f") == ("fusion", [("fusion", "f")])
    assert blamed("e.5") == (None, [(None, "e"), ("fusion", "e.5")])
    assert blamed("r.1") == ("partition", [("partition", "r"), ("cse", "r.1"), ("fusion", "r.1")])
    text = hlod.run("blame", "dump", "r").stdout
    assert text.startswith("r in module_0007.jit_f was created by partition\n") and "gone  after cse" in text


def test_without_a_name_each_pass_has_its_figures(hlod, dump):
    [module] = json.loads(hlod.run("blame", "dump", "--json").stdout)["modules"]
    assert [(p["instructions"], p["copies"]) for p in module["passes"]] == [(3, 0)] * 2 + [(4, 0)] * 3 + [(6, 0)] + [(7, 1)] * 2
    assert module["passes"][2]["temporary_bytes"] > module["passes"][1]["temporary_bytes"]
    assert hlod.run("blame", "dump").stdout.splitlines()[-1].split()[:3] == ["7", "1", "+1"]


def test_errors_say_what_to_do(hlod, dump):
    assert "no dump has an instruction 'z'" in hlod.run("blame", "dump", "z", status=1).stderr
    hlod.write("dump/module_0008.jit_g.0000.a.after_b.before_c.txt", START)
    assert "--module" in hlod.run("blame", "dump", "x", status=1).stderr
    hlod.run("blame", "dump", "x", "--module=jit_g")
    hlod.write("plain/module_0001.jit_f.before_optimizations.txt", START)
    assert "--xla_dump_hlo_pass_re=.*" in hlod.run("blame", "plain", status=1).stderr


def test_a_hover_names_the_creating_pass(editor, dump):
    document = {"uri": dump[-1].as_uri()}
    editor.did_open(document["uri"], COPIED)

    def hover(line):
        return editor.call("textDocument/hover", textDocument=document, position=position(line, 2))["contents"]["value"]

    assert "Created by: copy-insertion" in hover(9).replace("`", "")
    assert "Created by: partition" in hover(8).replace("`", "")
    assert "Created by" not in hover(6)
