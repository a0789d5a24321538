"""A bundled pass can be stopped, and works out its growth before it makes it."""

import re

import pytest
from conftest import DATA, IS_SANITIZED, capped
from modules import URI
from rpc import Code
from test_passes import opcodes

SLOW = DATA / "faults" / "slow"
LONG_LOOPS = (SLOW / "constant_loops.hlo").read_text()
ENDLESS = "constant_folding{max-steps=1000000000000000}"


def opt(hlod, text, passes, *flags, **options):
    return hlod.run("opt", "-", f"--passes={passes}", *flags, input=text, **capped(), **options)


def test_the_time_limit_stops_a_bundled_pass(hlod):
    done = opt(hlod, LONG_LOOPS, ENDLESS, "--pass-time-limit=1", status=1)
    assert "pass 'constant_folding' failed: passed the time limit of 1 s" in done.stderr


def test_the_time_limit_is_also_checked_between_calls(hlod):
    done = opt(hlod, nested_calls(12), "call-inliner", "--pass-time-limit=0", status=1)
    assert "passed the time limit of 0 s" in done.stderr


def test_cancelling_stops_a_bundled_pass_and_frees_its_document(daemon):
    daemon.call("module/open", uri=URI, text=LONG_LOOPS)
    held = daemon.start("pass/run", uri=URI, passes=ENDLESS)
    daemon.call("pass/list")
    daemon.notify("$/cancelRequest", id=held)
    assert daemon.wait_for(lambda reply: reply.get("id") == held)["error"]["code"] == Code.CANCELLED
    assert daemon.call("module/text", uri=URI)["text"] == LONG_LOOPS


def test_folding_has_one_budget_and_long_loops_starve_nothing(hlod):
    last = " six = s32[] constant(6)\n square = s32[] multiply(six, six)\n ROOT t = tuple(square,"
    text = LONG_LOOPS.replace(" ROOT t = tuple(", last)
    done = opt(hlod, text, "constant_folding{max-steps=400000}", "--remarks")
    limits = [int(steps) for steps in re.findall(r"limit of (\d+) steps", done.stderr)]
    assert len(limits) == opcodes(text).count("while") > 5
    # The evaluator reports its steps in batches of 2^14.
    assert sum(limits) <= 400_000 + 18_000 * len(limits)
    assert "constant(36)" in done.stdout


def nested_calls(depth):
    """Each level calls the one below twice."""
    text = "f0 {\n x = f32[] parameter(0)\n ROOT y = f32[] sine(x)\n}\n"
    for n in range(depth):
        calls = f" y = f32[] call(x), to_apply=f{n}\n ROOT z = f32[] call(y), to_apply=f{n}"
        text += f"f{n + 1} {{\n x = f32[] parameter(0)\n{calls}\n}}\n"
    return (
        text
        + f"ENTRY e {{\n x = f32[] parameter(0)\n ROOT y = f32[] call(x), to_apply=f{depth}\n}}"
    )


def test_exponential_growth_is_refused_before_any_of_it_is_made(hlod):
    done = opt(hlod, nested_calls(30), "call-inliner", "--remarks")
    assert done.stderr.count("remark:") == 1
    assert "would pass max-instructions" in done.stderr
    assert "max-instructions" in opt(hlod, nested_calls(30), "flatten-call-graph", status=1).stderr
    assert opcodes(opt(hlod, nested_calls(6), "call-inliner").stdout).count("sine") == 64
    assert opcodes(opt(hlod, nested_calls(6), "flatten-call-graph").stdout).count("sine") == 64


@pytest.mark.parametrize("second_input", ["y", "minus_y"])
def test_nested_loops_that_share_a_body_grow_in_proportion(hlod, second_input):
    text = (SLOW / "nested_shared_loops.hlo").read_text()
    second = f" minus_y = f32[8] negate(y)\n t1 = \\1 tuple(o,g0,{second_input})"
    text = re.sub(r" t1 = (\S+) tuple\(o,g0,y\)", second, text)
    output = opt(hlod, text, "licm").stdout
    assert "tanh" not in opcodes(output, "b0")
    assert len(opcodes(output)) < (3 * len(opcodes(text)) if second_input == "y" else 30_000)


@pytest.mark.parametrize("name", ["copy-elision", "flatten-call-graph"])
def test_a_wide_switch_is_not_searched_for_each_branch(hlod, name):
    """A billion steps would not fit the cap."""
    count = 500 if IS_SANITIZED else 50_000
    body = " p = (f32[8]) parameter(0)\n x = f32[8] get-tuple-element(p), index=0\n"
    branches = ", ".join(f"b{n}" for n in range(count))
    text = "".join(f"b{n} {{\n{body}}}\n" for n in range(count)) + (
        "ENTRY e {\n i = s32[] parameter(0)\n x = f32[8] parameter(1)\n t = (f32[8]) tuple(x)\n"
        f" c = f32[8] conditional(i{', t' * count}), branch_computations={{{branches}}}\n}}"
    )
    done = hlod.run("opt", "-", f"--passes={name}", input=text, **capped(seconds=8))
    assert done.stdout.count("get-tuple-element(") == count
