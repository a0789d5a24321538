"""Early and late modules: a pass leaves a safe module safe, and still does what is safe."""

import os
import re
import shlex

import pytest
from conftest import DATA, PROGRAM, ROOT
from modules import LESS, URI
from plugin_libraries import bed, compiled
from rpc import Code, replacing
from test_passes import FUSED, MORE, body, entry, opcodes

SCHEDULED = "HloModule m, is_scheduled=true\n"
UPDATE = "u = f32[1] constant({1})\n i = s32[] constant(0)\n"
# `a` is needed after the update, so the update needs its copy.
NEEDED_COPY = entry(f"""{UPDATE} a = f32[4] negate(x)
  kept = f32[4] copy(a)
  updated = f32[4] dynamic-update-slice(kept, u, i)
  ROOT r = f32[4] add(updated, a)""")


def opt(hlod, text, passes, *flags, **options):
    return hlod.run("opt", "-", f"--passes={passes}", *flags, input=text, **options)


def names(module):
    return set(re.findall(r"%([\w.-]+) = ", module))


def stage_of(hlod, text, *flags):
    return opt(hlod, text, "stage", "--plugin", bed(), "--remarks", *flags).stderr.split()[-1]


def test_a_pass_is_told_the_stage(hlod):
    unsafe = NEEDED_COPY.replace("(kept,", "(a,")
    assert stage_of(hlod, NEEDED_COPY) == "late"
    assert stage_of(hlod, unsafe) == "unfinished"
    assert stage_of(hlod, SCHEDULED + unsafe) == "late"
    assert stage_of(hlod, unsafe, "--stage=late") == "late"
    assert stage_of(hlod, SCHEDULED + NEEDED_COPY, "--stage=early") == "early"
    assert "auto" in opt(hlod, unsafe, "dce", "--stage=soon", status=2).stderr


@pytest.mark.parametrize("header", ["", SCHEDULED])
def test_a_user_s_pass_may_not_leave_a_safe_module_unsafe(hlod, header):
    arguments = (header + NEEDED_COPY, "drop-copies", "--plugin", bed())
    refused = opt(hlod, *arguments, status=1)
    assert "left a safe module unsafe: r needs a after updated has written" in refused.stderr
    assert refused.stdout == ""
    command = shlex.split(refused.stderr.split("To reproduce: hlod ")[1])
    assert "left a safe module unsafe" in hlod.run(*command, status=1).stderr
    assert "copy" not in opcodes(opt(hlod, *arguments, "--stage=early").stdout)


def test_a_module_that_a_pass_has_made_safe_stays_safe(hlod):
    output = opt(hlod, NEEDED_COPY.replace("(kept,", "(a,"), "dce,copy-insertion,algsimp").stdout
    assert opcodes(output).count("copy") == 1


def test_a_refused_rewrite_is_not_offered_for_ever(hlod):
    text = entry(f"""{UPDATE} a = f32[4] negate(x)
  inner = f32[4] abs(a)
  updated = f32[4] dynamic-update-slice(a, u, i), control-predecessors={{inner}}
  outer = f32[4] abs(inner)
  ROOT r = f32[4] add(outer, updated)""")
    assert "outer" in names(opt(hlod, text, "count-changes", "--plugin", bed()).stdout)


def test_the_stage_follows_an_edit_of_the_calls(daemon):
    def removes_the_copy():
        return daemon.call("pass/run", uri=URI, passes="algsimp")["changed"]

    callees = "".join(f"{name} {{ ROOT c = f32[] constant(1) }}\n" for name in ("one", "two"))
    calls = "c1 = f32[] call(), to_apply=one\n c2 = f32[] call(), to_apply=two\n i = "
    safe = callees + NEEDED_COPY.replace("i = ", calls, 1)
    shared = safe.replace("to_apply=two", "to_apply=one ")
    daemon.call("module/open", uri=URI, text=shared)
    assert removes_the_copy()
    daemon.call("module/edit", uri=URI, changes=[replacing(shared, "to_apply=one \n", "to_apply=two\n")])
    assert not removes_the_copy()


def test_the_daemon_takes_a_stage_and_offers_a_refused_rewrite_again(daemon):
    def run(**params):
        return daemon.call("pass/run", uri=URI, passes="algsimp", **params)["changed"]

    far = "".join(f"a{n + 1} = f32[4] sine(a{n})\n" for n in range(9))
    text = entry(f"""a0 = f32[4] cosine(x)
  kept = f32[4] copy(y)
  {far} {UPDATE} barrier = f32[4] opt-barrier(kept)
  view = f32[4] opt-barrier(barrier)
  updated = f32[4] dynamic-update-slice(view, u, i)
  ROOT r = f32[4] add(a9, updated)""")
    daemon.call("module/open", uri=URI, text=text)
    assert run(stage="early")
    assert not run(apply=True)
    daemon.call("module/edit", uri=URI, changes=[replacing(text, "dynamic-update-slice(view, u, i)", "sine(view)")])
    assert run()
    assert daemon.error("pass/run", uri=URI, passes="dce", stage="soon").code == Code.INVALID_PARAMS


def late_loop(lines):
    """A loop that is safe as written, around a body that passes `w` on."""
    step = body("step", lines)
    return MORE + step + entry("""zero = s32[] constant(0)
  count = s32[] copy(zero)
  first = f32[4] copy(y)
  init = (s32[], f32[4], f32[4]) tuple(count, x, first)
  loop = (s32[], f32[4], f32[4]) while(init), condition=more, body=step
  ROOT r = f32[4] get-tuple-element(loop), index=2""")


IGNORES = "ignores {\n p = f32[4] parameter(0)\n q = f32[4] parameter(1)\n ROOT s = f32[4] sine(p)\n}\n"
# Only the data edges through `after` put the reader `early` ahead of the update.
ORDERED = f"""{UPDATE} a = f32[4] negate(x)
  early = f32[4] cosine(a)
  after = f32[4] AFTER
  part = f32[1] slice(after), slice={{[0:1]}}
  updated = f32[4] dynamic-update-slice(a, part, i)
  ROOT r = f32[4] add(updated, early)"""
FIRST_OUTPUT = """both = (f32[4], f32[4]) fusion(y, early), kind=kLoop, calls=fused
  after = f32[4] get-tuple-element(both), index=0"""

# The module, the passes, and an instruction that goes in an early module and stays in a late one.
MUST_STAY = {
    "copy for an update": (NEEDED_COPY, "algsimp", "kept"),
    "copy of a constant for a loop": (late_loop("next = f32[4] add(total, w)"), "constant_folding", "count"),
    "copy of a parameter for a loop": (late_loop("next = f32[4] add(total, w)"), "algsimp", "first"),
    "copy for an output": (entry("ROOT c = f32[4] copy(x)"), "algsimp", "c"),
    "copy for a second output": (
        entry("a = f32[4] sine(x)\n c = f32[4] copy(a)\n ROOT t = (f32[4], f32[4]) tuple(a, c)"),
        "algsimp",
        "c",
    ),
    "copy to another layout": (
        entry("""m = f32[2,2]{1,0} reshape(x)
  c = f32[2,2]{0,1} copy(m)
  ROOT r = f32[2,2]{0,1} sine(c)"""),
        "algsimp",
        "c",
    ),
    "read that would come after an update": (
        entry(f"""{UPDATE} a = f32[4] sine(x)
  minus = f32[4] negate(a)
  updated = f32[4] dynamic-update-slice(a, u, i), control-predecessors={{minus}}
  plus = f32[4] negate(minus)
  ROOT r = f32[4] multiply(updated, plus)"""),
        "algsimp",
        "plus",
    ),
    "operand that only gives an order": (
        entry("yes = pred[] constant(true)\n all = pred[4] broadcast(yes), dimensions={}\n" + ORDERED.replace("AFTER", "select(all, y, early)")),
        "algsimp",
        "after",
    ),
    "call that only gives an order": (
        IGNORES + entry(ORDERED.replace("AFTER", "call(y, early), to_apply=ignores")),
        "call-inliner",
        "after",
    ),
    "fusion's operand that only gives an order": (
        FUSED + entry(ORDERED.replace("after = f32[4] AFTER", FIRST_OUTPUT)),
        "dce",
        "b",
    ),
    "invariant that is updated in each iteration": (
        late_loop("""fresh = f32[4] exponential(w)
  part = f32[1] slice(total), slice={[0:1]}
  updated = f32[4] dynamic-update-slice(fresh, part, one)
  next = f32[4] add(total, updated)"""),
        "licm",
        "fresh",
    ),
}


@pytest.mark.parametrize("case", MUST_STAY)
def test_what_keeps_a_module_safe_stays(hlod, case):
    text, passes, name = MUST_STAY[case]
    assert name in names(opt(hlod, text, passes).stdout)
    assert name not in names(opt(hlod, text, passes, "--stage=early").stdout)


# The module, the passes, and an instruction that goes although the module is late.
MAY_GO = {
    "copy that nothing writes": (entry("c = f32[4] copy(x)\n ROOT r = f32[4] sine(c)"), "algsimp", "c"),
    "copy of a temporary for an output": (entry("a = f32[4] sine(x)\n ROOT c = f32[4] copy(a)"), "algsimp", "c"),
    "copy of a temporary for an update": (NEEDED_COPY.replace("(updated, a)", "(updated, y)"), "algsimp", "kept"),
    "copy that the schedule makes needless": (
        SCHEDULED + NEEDED_COPY.replace("  kept", "  b = f32[4] sine(a)\n  kept").replace("(updated, a)", "(updated, b)"),
        "copy-insertion",
        "kept",
    ),
    "twins in a loop": (
        late_loop("""a = f32[4] sine(total)
  b = f32[4] sine(total)
  next = f32[4] add(a, b)"""),
        "cse",
        "b",
    ),
    "invariant that is only read": (late_loop("e = f32[4] exponential(w)\n next = f32[4] add(total, e)"), "licm", "e"),
    "call of an expression": (IGNORES + entry("ROOT c = f32[4] call(x, y), to_apply=ignores"), "call-inliner", "c"),
}


@pytest.mark.parametrize("case", MAY_GO)
def test_what_is_safe_is_still_done(hlod, case):
    text, passes, name = MAY_GO[case]
    assert stage_of(hlod, text) == "late"
    assert name not in names(opt(hlod, text, passes, "--validate").stdout)


def test_an_output_that_becomes_a_parameter_or_a_constant_gets_a_copy(hlod):
    text = entry("""a = f32[4] negate(x)
  b = f32[4] negate(a)
  two = s32[] constant(2)
  four = s32[] add(two, two)
  ROOT t = (f32[4], s32[]) tuple(b, four)""")
    output = opt(hlod, text, "algsimp", "--validate").stdout
    assert sorted(opcodes(output)) == ["constant", "copy", "copy", "parameter", "parameter", "tuple"]


def test_a_reader_that_may_run_late_keeps_its_copy_and_its_operand(hlod):
    """Without a schedule, nothing puts `b` ahead of what would overwrite `a`."""
    text = NEEDED_COPY.replace("  kept", "  b = f32[4] sine(a)\n  kept").replace("(updated, a)", "(updated, b)")
    assert "kept" in names(opt(hlod, text, "fixed-point(copy-insertion)").stdout)
    text = LESS + entry("""a = f32[4] negate(x)
  b = f32[4] sine(a)
  s = f32[4] sort(a), dimensions={0}, to_apply=less
  ROOT r = f32[4] add(b, s)""")
    assert "sort(%copy)" in opt(hlod, text, "sort-in-place").stdout


@pytest.mark.parametrize(
    ("example", "root", "expected"),
    [("subtract_negation.cc", "subtract(p, n)", "add"), ("double_negation.c", "negate(n)", "copy")],
)
@pytest.mark.parametrize("is_in_loop", [False, True])
def test_a_user_s_pass_rewrites_the_root_of_a_fusion(hlod, example, root, expected, is_in_loop):
    fused = f"fused {{\n p = f32[4] parameter(0)\n n = f32[4] negate(p)\n ROOT r = f32[4] {root}\n}}\n"
    line = "next = f32[4] fusion({}), kind=kLoop, calls=fused"
    text = fused + (late_loop(line.format("total")) if is_in_loop else entry(line.format("x")))
    library = compiled(f"plugins/sdk/examples/{example}")
    output = opt(hlod, text, example.split(".")[0].replace("_", "-"), "--plugin", library).stdout
    assert opcodes(output, "fused") == ["parameter", expected]


def test_a_refusal_is_a_remark(hlod):
    assert "missed: algsimp: replace on 'kept'" in opt(hlod, NEEDED_COPY, "algsimp", "--remarks").stderr


def bundled_passes(hlod):
    return re.findall(r"(?m)^([\w-]+)", hlod.run("opt", "--list-passes").stdout)


@pytest.mark.parametrize("path", sorted((DATA / "jax").glob("*.optimized.hlo")), ids=lambda p: p.stem)
def test_every_pass_keeps_a_compiled_module_safe_with_its_schedule_and_without(hlod, path):
    passes = ",".join(bundled_passes(hlod) * 2)
    for text in (path.read_text(), path.read_text().replace(", is_scheduled=true", "")):
        opt(hlod, text, passes)


def test_inside_jax_the_passes_keep_the_results(hlod):
    """The short form of `jit_bench.py same`. Each pipeline starts with a pass that drops copies."""
    assert os.environ.get("HLOD_JAX_PYTHON"), "./dev setup installs JAX"
    rest = "cse,licm,tuple-simplifier,call-inliner,flatten-call-graph,sort-in-place,slice-in-place"
    pipelines = [f"--passes=algsimp,constant_folding,{rest},dce", "--passes=copy-insertion"]
    bench = [ROOT / "tests" / "xla" / "oracle", "jit_bench.py", PROGRAM, "same"]
    output = hlod.other(*bench, "swap", "three_branches", "pivots", *pipelines, "--seconds=300")
    assert "12 cases, 0 faults" in output
