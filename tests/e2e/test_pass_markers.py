"""What XLA's custom calls, frontend attributes and annotations ask of the bundled passes."""

import re
import subprocess

import pytest
from conftest import DATA
from test_passes import MORE, body, entry, loop, opcodes

FAULTS = DATA / "faults" / "passes"


def as_its_first_line_says(hlod, name):
    path = FAULTS / f"{name}.hlo"
    command, *flags = path.read_text().split("\n")[0].removeprefix("// Run: hlod ").split()
    return hlod.run(command, path, *flags).stdout


def optimize(hlod, text, passes):
    return hlod.run("opt", "-", f"--passes={passes}", "--stage=early", input=text).stdout


def is_left_alone(hlod, text, passes):
    return optimize(hlod, text, passes) == hlod.run("print", "-", input=text).stdout


LEFT_ALONE = [
    *("endless_inner_loop", "inline_late", "kept_loop", "layout_copy", "must_fuse_twins"),
    *("no_hoisting", "offloading", "scheduled_copy", "scheduled_twins", "sharded_parameter"),
    *("sharding_annotation", "two_allocations"),
]
HOLDS = {
    "inline_must_fuse": [r'negate\(.*MUST_FUSE="1"', r'sine\(.*MUST_FUSE="1"'],
    "inline_origin": [
        r'negate\(.*origin={{"c/n"}}.*op_name="jit\(f\)/jit\(inner\)/neg"',
        r'sine\(.*origin={{"c/s"}}.*op_name="jit\(f\)/jit\(inner\)/sin"',
    ],
    "manual_loop_state": [r"while\(.*sharding={{manual}, {manual}, {manual}, {manual}}"],
    "negative_zero": [r"constant\(-0\.0\)"],
    "one_value_constant": [r"constant\((7|{7, 7, )"],
    "origin": [r'reshape\(%v\), origin={{"b"}}'],
    "repeated_operand": [r"f32\[6,2\]\S* broadcast\(", r"f32\[6,3\]\S* broadcast\("],
}


def test_every_sample_has_a_test():
    assert {path.stem for path in FAULTS.iterdir()} == {*LEFT_ALONE, *HOLDS, "comments"}


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_sample_is_left_alone(hlod, name):
    assert as_its_first_line_says(hlod, name) == hlod.run("print", FAULTS / f"{name}.hlo").stdout


@pytest.mark.parametrize("name", HOLDS)
def test_sample_keeps_its_meaning(hlod, name):
    output = as_its_first_line_says(hlod, name)
    for pattern in HOLDS[name]:
        assert re.search(pattern, output), output


def test_only_the_comments_of_removed_instructions_go(hlod):
    path = hlod.write("comments.hlo", before := (FAULTS / "comments.hlo").read_text())
    patch = as_its_first_line_says(hlod, "comments")
    subprocess.run(["patch", "--fuzz=0", path], input=patch, text=True, check=True)
    lost = set(re.findall(r"C\d\d", before)) - set(re.findall(r"C\d\d", path.read_text()))
    assert "t2 =" not in path.read_text()
    assert lost <= {"C10", "C11", "C21", "C22", "C23"}


def test_a_sharding_call_goes_with_the_last_other_user_of_its_operand(hlod):
    text = entry("""n = f32[4] negate(x)
  dead = f32[4] sine(n)
  hint = f32[4] custom-call(n), custom_call_target="Sharding", sharding={replicated}
  of_parameter = f32[4] custom-call(y), custom_call_target="Sharding", sharding={replicated}
  ROOT r = f32[4] cosine(x)""")
    assert set(re.findall(r"%(\w+) = ", optimize(hlod, text, "dce"))) == {"x", "y", "of_parameter", "r"}


@pytest.mark.parametrize(
    ("attributes", "left"), [("", 2), (', frontend_attributes={_xla_cse_safe_zero_operand=""}', 1)]
)
def test_custom_calls_without_operands_merge_only_if_they_say_so(hlod, attributes, left):
    call = f'f32[4] custom-call(), custom_call_target="Mine"{attributes}'
    text = entry(f"a = {call}\n b = {call}\n ROOT r = f32[4] add(a, b)")
    assert opcodes(optimize(hlod, text, "cse")).count("custom-call") == left


@pytest.mark.parametrize("target", ["MoveToHost", "SPMDFullToShardShape", "xla.sdy.Anything"])
def test_a_call_that_marks_a_place_keeps_the_whole_body_in_its_loop(hlod, target):
    lines = f"""e = f32[4] exponential(w)
  sum = f32[4] add(total, e)
  next = f32[4] custom-call(sum), custom_call_target="{target}" """
    text = MORE + body("step", lines) + entry(loop("r", "step"))
    assert is_left_alone(hlod, text, "licm")
    assert not is_left_alone(hlod, text.replace(target, "Other"), "licm")


def test_a_loop_leaves_another_only_if_it_is_known_to_end_or_to_run(hlod):
    inner = body("step", "next = f32[4] add(total, total)")
    outer = body("outer", loop("fixed", "step", "w", "w") + "next = f32[4] add(total, fixed)")
    text = MORE + inner + outer + entry(loop("r", "outer"))
    assert opcodes(optimize(hlod, text, "licm{max-growth=inf}"), "main").count("while") == 2


def test_a_state_that_is_manual_in_part_is_not_widened(hlod):
    text = (FAULTS / "manual_loop_state.hlo").read_text()
    assert is_left_alone(hlod, text.replace("{{manual},", "{{replicated},"), "licm")


def test_a_widened_loop_keeps_its_origin(hlod):
    step = body("step", "e = f32[4] exponential(w)\n next = f32[4] add(total, e)")
    origin = '{"l" {0}}, {"l" {1}}, {"l" {2}}'
    main = entry(loop("r", "step")).replace("body=step", f"body=step, origin={{({origin})}}")
    assert f"origin={{({origin}, {{}})}}" in optimize(hlod, MORE + step + main, "licm")


def test_a_pruned_fusion_keeps_the_origin_of_what_is_left(hlod):
    text = """fused {
  a = f32[4] parameter(0)
  ROOT t = (f32[4], f32[4]) tuple(a, a)
}
""" + entry("""f = (f32[4], f32[4]) fusion(x), kind=kLoop, calls=fused, origin={({"u"}, {"v"})}
  ROOT g = f32[4] get-tuple-element(f), index=1""")
    assert 'origin={{"v"}}' in optimize(hlod, text, "dce")


def test_inlining_describes_nested_calls_and_loops_from_outside(hlod):
    step = body("step", 'next = f32[4] add(total, w), metadata={op_name="while/body/add"}')
    inner = entry(loop("r", "step") + "ROOT n = f32[4] negate(r)").replace("ENTRY main", "inner")
    call = 'ROOT c = f32[4] call(x, y), to_apply={}, metadata={{op_name="{}" {}}}'
    middle = entry(call.format("inner", "g", "")).replace("ENTRY main", "middle")
    main = entry(call.format("middle", "f", 'source_file="a.py" source_line=7'))
    output = optimize(hlod, MORE + step + inner + middle + main, "call-inliner")
    assert re.search(r'negate\(.*op_name="f/g" source_file="a.py" source_line=7', output)
    assert 'op_name="f/g/while/body/add"' in output


UNKNOWN = {
    "attribute": ("f32[4]", ", novelty=1"),
    "sharding": ("f32[4]", ", sharding={scattered}"),
    "type": ("f3e1m1[4]", ""),
}


@pytest.mark.parametrize("kind", UNKNOWN)
def test_what_hlod_does_not_know_is_not_merged_or_simplified(hlod, kind):
    shape, attributes = UNKNOWN[kind]
    text = f"""ENTRY main {{
  x = {shape} parameter(0)
  a = {shape} negate(x){attributes}
  b = {shape} negate(x){attributes}
  c = {shape} negate(a)
  ROOT r = ({shape}, {shape}) tuple(b, c)
}}"""
    assert is_left_alone(hlod, text, "algsimp,cse,constant_folding,dce")


def test_the_entry_s_result_keeps_its_layout_and_sharding(hlod):
    # `f` has two callers, so neither module is safe as written.
    callee = "f {\n ROOT p = f32[2,3] parameter(0)\n}\n"
    twice = "x = f32[2,3] parameter(0)\n a = f32[2,3] call(x), to_apply=f\n"
    twice += "b = f32[2,3] call(a), to_apply=f"
    for rest in ("\n ROOT c = f32[2,3]{0,1} copy(b)", ", sharding={maximal device=0}\n ROOT c = f32[2,3] copy(b)"):
        text = f"{callee}ENTRY main {{\n {twice}{rest}\n}}"
        assert "copy" in opcodes(hlod.run("opt", "-", "--passes=algsimp", input=text).stdout)
