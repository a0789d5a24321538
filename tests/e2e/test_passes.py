"""The bundled passes other than algsimp and those for memory."""

import re

import pytest
from conftest import DATA

ALL = "call-inliner,flatten-call-graph,licm,tuple-simplifier,constant_folding,cse,dce,algsimp"
SUM = "sum {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT s = f32[] add(a, b)\n}\n"
STATE = "(s32[], f32[4], f32[4])"
MORE = f"""more {{
  state = {STATE} parameter(0)
  i = s32[] get-tuple-element(state), index=0
  three = s32[] constant(3)
  ROOT again = pred[] compare(i, three), direction=LT
}}
"""


def body(name, lines):
    """A loop body that passes on `w`, and replaces `total` with `next`."""
    return f"""{name} {{
  state = {STATE} parameter(0)
  i = s32[] get-tuple-element(state), index=0
  w = f32[4] get-tuple-element(state), index=1
  total = f32[4] get-tuple-element(state), index=2
  one = s32[] constant(1)
  j = s32[] add(i, one)
  {lines}
  ROOT out = {STATE} tuple(j, w, next)
}}
"""


def entry(lines):
    return f"ENTRY main {{\n  x = f32[4] parameter(0)\n  y = f32[4] parameter(1)\n  {lines}\n}}\n"


def loop(name, step, w="x", total="y"):
    return f"""{name}.zero = s32[] constant(0)
  {name}.init = {STATE} tuple({name}.zero, {w}, {total})
  {name}.loop = {STATE} while({name}.init), condition=more, body={step}
  {name} = f32[4] get-tuple-element({name}.loop), index=2
  """


def optimize(hlod, text, passes):
    return hlod.run("opt", "-", f"--passes={passes}", "--validate", "--remarks", input=text)


def opcodes(text, computation=None):
    if computation:
        text = re.search(rf"(?ms)^(?:ENTRY )?%{computation} .*?^}}", text)[0]
    return re.findall(r"[\]})] ([a-z-]+)\(", text)


def sample(name):
    return (DATA / name).read_text()


EXPONENTIAL = body("step", "e = f32[4] exponential(w)\n next = f32[4] add(total, e)")


def test_licm_hoists_through_nested_loops(hlod):
    text = MORE + EXPONENTIAL + body("outer", loop("next", "step", "w", "total"))
    output = optimize(hlod, text + entry(loop("r", "outer")), "licm").stdout
    assert opcodes(output).count("exponential") == opcodes(output, "main").count("exponential") == 1


def test_licm_keeps_a_shared_body_shared(hlod):
    text = MORE + EXPONENTIAL + entry(loop("a", "step") + loop("b", "step", "y", "a"))
    output = optimize(hlod, text, "licm").stdout
    assert output.count("body=%step") == 2
    assert opcodes(output).count("exponential") == opcodes(output, "main").count("exponential") == 2


def test_licm_copies_a_body_that_is_also_called(hlod):
    called = f"ROOT c = {STATE} call(r.loop), to_apply=step"
    output = optimize(hlod, MORE + EXPONENTIAL + entry(loop("r", "step") + called), "licm").stdout
    assert "exponential" in opcodes(output, "step")
    assert "exponential" in opcodes(output, "main")


@pytest.mark.parametrize("name", ["hazards/loop_with_effects.hlo", "legacy/infeed_condition.hlo"])
def test_licm_leaves_one_loop_and_its_effects(hlod, name):
    before = sample(name)
    output = hlod.run("opt", "-", "--passes=licm", input=before).stdout
    for opcode in ("while", "infeed", "outfeed"):
        assert opcodes(output).count(opcode) == opcodes(before).count(opcode)
    assert {"exponential", "multiply"} & set(opcodes(output, "main"))
    assert not {"infeed", "outfeed"} & set(opcodes(output, "main"))


def test_licm_leaves_state_that_rotates(hlod):
    output = optimize(hlod, sample("hazards/rotating_loop_state.hlo"), "licm").stdout
    assert "exponential" in opcodes(output, "step")


def test_licm_limits_the_growth_of_what_is_carried(hlod):
    grows = """wide = f32[4,4] broadcast(w), dimensions={0}
  next = f32[4] dot(wide, total), lhs_contracting_dims={1}, rhs_contracting_dims={0}"""
    text = MORE + body("step", grows) + entry(loop("r", "step"))
    kept = optimize(hlod, text, "licm")
    assert "broadcast" in opcodes(kept.stdout, "step")
    assert "64 bytes come from 16" in kept.stderr
    assert "broadcast" in opcodes(optimize(hlod, text, "licm{max-growth=4}").stdout, "main")

    shrinks = """wide = f32[4,4] broadcast(w), dimensions={0}
  zero = f32[] constant(0)
  narrow = f32[4] reduce(wide, zero), dimensions={0}, to_apply=sum
  next = f32[4] add(total, narrow)"""
    text = SUM + MORE + body("step", shrinks) + entry(loop("r", "step"))
    assert "broadcast" not in opcodes(optimize(hlod, text, "licm").stdout, "step")


@pytest.mark.parametrize(
    "header, attribute, home",
    [
        (", num_partitions=2", "", "main"),
        ("", "", "step"),
        (", num_partitions=2", ", constrain_layout=true", "step"),
        (", num_partitions=2", ", novel=1", "step"),
    ],
)
def test_licm_hoists_a_channel_only_if_no_other_module_waits_on_it(hlod, header, attribute, home):
    exchange = f"""n = f32[4] negate(w)
  all = f32[4]{{0}} all-reduce(n), channel_id=1, replica_groups={{}}, to_apply=sum{attribute}
  e = f32[4] exponential(all)
  next = f32[4] add(total, e)"""
    text = f"HloModule m{header}\n" + SUM + MORE + body("step", exchange) + entry(loop("r", "step"))
    validate = ["--validate"] * (not attribute)
    output = hlod.run("opt", "-", "--passes=licm", *validate, input=text).stdout
    assert opcodes(output).count("all-reduce") == opcodes(output, home).count("all-reduce") == 1
    assert "negate" not in opcodes(output, "step")


def test_cse_merges_commuted_operands_and_their_users(hlod):
    text = entry("""a = f32[4] add(x, y)
  b = f32[4] add(y, x)
  c = f32[4] subtract(a, x)
  d = f32[4] subtract(b, x)
  e = f32[4] subtract(x, b)
  ROOT t = (f32[4], f32[4], f32[4]) tuple(c, d, e)""")
    found = opcodes(optimize(hlod, text, "cse").stdout)
    assert (found.count("add"), found.count("subtract")) == (1, 2)


def test_no_pass_merges_or_drops_ordered_instructions(hlod):
    before = sample("hazards/ordered_duplicates.hlo")
    after = opcodes(optimize(hlod, before, ALL).stdout)
    for opcode in ("negate", "exponential", "send", "send-done", "recv", "recv-done"):
        assert after.count(opcode) == opcodes(before).count(opcode)


@pytest.mark.parametrize("name", [*ALL.split(","), "algsimp{fast-math=true}", "copy-insertion"])
def test_elided_constants_stay_unknown(hlod, name):
    output = hlod.run("opt", DATA / "hazards/elided_constants.hlo", f"--passes={name}").stdout
    assert output.count("constant({...})") == 2
    assert "subtract" in opcodes(output)


def test_no_pass_touches_an_unknown_opcode(hlod):
    lines = "a = f32[4] frobnicate(w)\n b = f32[4] frobnicate(w)\n next = f32[4] add(total, a)"
    text = MORE + body("step", lines) + entry(loop("r", "step"))
    output = hlod.run("opt", "-", f"--passes={ALL}", input=text).stdout
    assert opcodes(output, "step").count("frobnicate") == 2


def test_constant_folding_keeps_to_its_budget(hlod):
    text = entry("""a = s32[3] constant({1, 2, 3})
  b = s32[3] multiply(a, a)
  ROOT c = s32[6] concatenate(a, b), dimensions={0}""")
    assert "constant({1, 2, 3, 1, 4, 9})" in optimize(hlod, text, "constant_folding").stdout
    limited = optimize(hlod, text, "constant_folding{max-bytes=12}")
    assert "constant({1, 4, 9})" in limited.stdout
    assert "concatenate" in opcodes(limited.stdout)
    assert "exceed max-bytes" in limited.stderr


def test_constant_folding_leaves_what_depends_on_the_device(hlod):
    text = "f {\n a = u32[] parameter(0)\n id = u32[] replica-id()\n ROOT s = u32[] add(a, id)\n}\n"
    text += entry("one = u32[] constant(1)\n ROOT c = u32[] call(one), to_apply=f")
    assert "call" in opcodes(optimize(hlod, text, "constant_folding").stdout)


def test_tuple_simplifier_cancels_both_ways(hlod):
    text = """ENTRY main {
  p = (f32[], s32[]) parameter(0)
  a = f32[] get-tuple-element(p), index=0
  b = s32[] get-tuple-element(p), index=1
  t = (f32[], s32[]) tuple(a, b)
  u = ((f32[], s32[]), s32[]) tuple(t, b)
  ROOT v = (f32[], s32[]) get-tuple-element(u), index=0
}"""
    assert opcodes(optimize(hlod, text, "tuple-simplifier").stdout) == ["parameter"]


FUSED = """fused {
  a = f32[4] parameter(0)
  b = f32[4] parameter(1)
  s = f32[4] sine(a)
  c = f32[4] cosine(b)
  ROOT t = (f32[4], f32[4]) tuple(s, c)
}
"""
SECOND_OUTPUT = """f = (f32[4], f32[4]) fusion(x, y), kind=kLoop, calls=fused
  ROOT g = f32[4] get-tuple-element(f), index=1"""


def test_dce_removes_instructions_computations_and_parts_of_fusions(hlod):
    dead = "z = f32[] constant(0)\n r = f32[] reduce(x, z), dimensions={0}, to_apply=sum\n"
    output = optimize(hlod, SUM + FUSED + entry(dead + SECOND_OUTPUT), "dce").stdout
    assert set(opcodes(output)) == {"parameter", "cosine", "fusion"}
    assert "fusion(%y)" in output


def test_inlining_and_flattening_give_each_caller_its_own(hlod):
    callee = entry(SECOND_OUTPUT).replace("ENTRY main", "callee")
    calls = "a = f32[4] call(x, y), to_apply=callee\n ROOT b = f32[4] call(x, a), to_apply=callee"
    inlined = optimize(hlod, FUSED + callee + entry(calls), "call-inliner").stdout
    assert "call" not in opcodes(inlined)
    assert opcodes(inlined, "main").count("fusion") == 2
    flat = optimize(hlod, FUSED + callee + entry(calls), "flatten-call-graph").stdout
    assert len(set(re.findall(r"to_apply=%(\S+)", flat))) == 2
