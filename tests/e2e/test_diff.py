import json

BEFORE = """HloModule m
ENTRY main {
  x = f32[1024] parameter(0)
  a = f32[1024] exponential(x), metadata={op_name="exp" source_file="model.py" source_line=3}
  ROOT b = f32[1024] multiply(a, x), metadata={op_name="mul" source_file="model.py" source_line=4}
}
"""
RENAMED = BEFORE.replace("a =", "a.7 =").replace("(a,", "(a.7,").replace("line=3", "line=9")
AFTER = BEFORE.replace("exponential", "sine").replace("multiply(a,", "multiply(c,").replace(
    "  ROOT", '  c = f32[1024] copy(a), metadata={op_name="<b>" source_file="model.py" source_line=3}\n  ROOT'
)


def test_names_are_no_difference_and_changes_are_listed_by_line(hlod):
    before, after = hlod.write("a.hlo", BEFORE), hlod.write("b.hlo", AFTER)
    assert hlod.run("diff", before, hlod.write("renamed.hlo", RENAMED)).stdout == "No difference\n"
    report = json.loads(hlod.run("diff", before, after, "--json", status=1).stdout)
    assert [(e["name"], e["opcode"], e["source"]["line"]) for e in report["added"]] == [("c", "copy", 3)]
    assert report["removed"] == []
    [changed] = report["changed"]
    assert changed["changes"] == [{"kind": "opcode", "before": "exponential", "after": "sine"}]
    assert report["totals"]["copy_bytes"] == {"before": 0, "after": 4096}
    text = hlod.run("diff", before, after, status=1).stdout
    assert text.startswith("1 added, 0 removed, 1 changed\n") and "\nmodel.py:3\n" in text
    page = hlod.run("diff", before, after, "--html", status=1).stdout
    assert "exponential(%x)</code></td><td><code>%a = f32[1024]{0} sine(%x)" in page


def test_a_donation_is_a_difference(hlod):
    donating = BEFORE.replace("HloModule m", "HloModule m, input_output_alias={ {}: (0, {}, may-alias) }")
    done = hlod.run("diff", hlod.write("a.hlo", BEFORE), hlod.write("b.hlo", donating), status=1)
    assert "alias of output {}: none to parameter 0{}" in done.stdout


def test_folders_are_paired_by_module_and_stage(hlod):
    for name, text in {
        "a/module_0001.jit_f.before_optimizations.txt": BEFORE,
        "b/module_0042.jit_f.before_optimizations.txt": RENAMED,
        "a/module_0001.jit_f.0003.simplification.after_algsimp.before_dce.txt": BEFORE,
        "b/module_0042.jit_f.0005.simplification.after_algsimp.before_dce.txt": AFTER,
        "b/module_0043.jit_g.before_optimizations.txt": BEFORE,
    }.items():
        hlod.write(name, text)
    report = json.loads(hlod.run("diff", "a", "b", "--json", status=1).stdout)
    assert {module["stage"]: module["differs"] for module in report["modules"]} == {
        "jit_f.before_optimizations": False,
        "jit_f.simplification.after_algsimp.before_dce": True,
    }
    assert report["only_after"] == ["b/module_0043.jit_g.before_optimizations.txt"]
    assert hlod.run("diff", "a", "a").stdout == "No difference\n"
    hlod.run("diff", "a", hlod.write("c.hlo", BEFORE), status=2)


def test_the_method_gives_the_commands_json(hlod, daemon):
    before, after = hlod.write("a.hlo", BEFORE), hlod.write("b.hlo", AFTER)
    for path in (before, after):
        daemon.call("module/open", uri=path.as_uri())
    expected = json.loads(hlod.run("diff", before, after, "--json", status=1).stdout)
    assert daemon.call("analysis/diff", before=before.as_uri(), uri=after.as_uri()) == expected
    assert daemon.call("analysis/diff", before=after.as_uri(), uri=before.as_uri())["removed"]
    assert not daemon.call("analysis/diff", before=after.as_uri(), uri=after.as_uri())["differs"]
