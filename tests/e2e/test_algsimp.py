"""What holds for all of the simplifier's rules: options, annotations, and incremental runs."""

import random
import re

import pytest
from conftest import DATA
from modules import LESS, URI
from rpc import replacing


def entry(*lines, header="HloModule m", before=""):
    body = "".join(f"  {line}\n" for line in lines)
    return f"{header}\n{before}ENTRY main {{\n{body}}}\n"


def simplify(hlod, text, passes="algsimp"):
    """The module that is left, and the rules that fired."""
    done = hlod.run("opt", "-", f"--passes={passes}", "--remarks", "--validate", input=text)
    return done.stdout, re.findall(r"remark: algsimp: ([\w-]+)", done.stderr)


def line_of(module, opcode):
    return re.search(rf"(?m)^.* {opcode}\(.*$", module)[0]


def test_slices_of_pads_meet_all_four_rules(hlod):
    _, rules = simplify(hlod, (DATA / "hazards" / "slice_of_pad.hlo").read_text())
    assert set(rules) == {
        "slice-identity",
        "slice-in-padding",
        "slice-undoes-pad",
        "slice-inside-pad",
    }


@pytest.mark.parametrize("name", ["clamped_starts", "crop_before_window", "elided_constants"])
@pytest.mark.parametrize("passes", ["algsimp", "algsimp{fast-math=true}"])
def test_hazards_keep_their_results(hlod, name, passes):
    module, rules = simplify(hlod, (DATA / "hazards" / f"{name}.hlo").read_text(), passes)
    assert set(rules) <= {"pad-to-slice"}, module


def test_identities_that_fail_in_floats_need_fast_math(hlod):
    text = (DATA / "hazards" / "ieee_identities.hlo").read_text()
    assert simplify(hlod, text)[1] == ["add-negation"]


TWICE_NEGATED = entry("x = f32[4] parameter(0)", "a = f32[4] negate(x)", "b = f32[4] negate(a)")


def test_a_rule_can_be_switched_off(hlod):
    assert simplify(hlod, TWICE_NEGATED)[1] == ["double-negation"]
    assert simplify(hlod, TWICE_NEGATED, "algsimp{disable=double-negation}")[1] == []


def test_an_unknown_rule_gets_a_suggestion(hlod):
    passes = "--passes=algsimp{disable=double-negaton}"
    assert "'double-negation'" in hlod.run("opt", "-", passes, input=TWICE_NEGATED, status=2).stderr


def test_metadata_sharding_and_control_edges_survive(hlod):
    text = entry(
        "x = f32[2,6] parameter(0)",
        "early = f32[2,6] sine(x)",
        "a = f32[12] reshape(x)",
        'b = f32[4,3] reshape(a), sharding={devices=[2,1]0,1}, metadata={op_name="kept"}, '
        "control-predecessors={early}",
        "late = f32[2,6] cosine(x), control-predecessors={b}",
        "ROOT all = (f32[4,3], f32[2,6]) tuple(b, late)",
    )
    module, rules = simplify(hlod, text)
    assert rules == ["reshape-of-reshape"]
    reshape = line_of(module, "reshape")
    for part in ("(%x)", "devices=[2,1]0,1", 'op_name="kept"', "control-predecessors={%early}"):
        assert part in reshape
    assert f"control-predecessors={{{reshape.split()[0]}" in line_of(module, "cosine")


SCHEDULED = "HloModule m, is_scheduled=true"
LEFT_ALONE = {
    "copy that changes a scheduled layout": entry(
        "x = f32[2,3]{1,0} parameter(0)", "c = f32[2,3]{0,1} copy(x)", header=SCHEDULED
    ),
    "copy whose layout a bitcast reads": entry(
        "x = f32[2,3]{1,0} parameter(0)", "c = f32[2,3]{0,1} copy(x)", "b = f32[6] bitcast(c)"
    ),
    "reshapes between scheduled layouts": entry(
        "x = f32[2,3]{0,1} parameter(0)",
        "a = f32[6]{0} reshape(x)",
        "b = f32[3,2]{1,0} reshape(a)",
        header=SCHEDULED,
    ),
    "copy between two shardings": entry(
        "x = f32[4] parameter(0), sharding={replicated}",
        "c = f32[4] copy(x), sharding={devices=[2]0,1}",
    ),
    "copy for an in-place sort": entry(
        "x = f32[4] parameter(0)",
        "c = f32[4] copy(x)",
        's = f32[4] sort(c), dimensions={0}, to_apply=less, frontend_attributes={hlod_in_place="true"}',
        before=LESS,
    ),
    "read that would follow an in-place sort": entry(
        "p = f32[4] parameter(0)",
        "x = f32[4] sine(p)",
        "a = f32[4] negate(x)",
        "s = f32[4] sort(x), dimensions={0}, to_apply=less, control-predecessors={a}, "
        'frontend_attributes={hlod_in_place="true"}',
        "b = f32[4] negate(a)",
        "ROOT sum = f32[4] add(s, b)",
        before=LESS,
    ),
    "operand that waits for something": entry(
        "x = f32[4] parameter(0)",
        "early = f32[4] sine(x)",
        "a = f32[4] negate(x), control-predecessors={early}",
        "b = f32[4] negate(a)",
    ),
    "body of a fusion": entry(
        "x = f32[4] parameter(0)",
        "f = f32[4] fusion(x), kind=kLoop, calls=fused",
        before="fused {\n p = f32[4] parameter(0)\n ROOT r = f32[4] reshape(p)\n}\n",
    ),
    "slice of a dynamic array": entry(
        "x = f32[<=4] parameter(0)",
        "zero = f32[] constant(0)",
        "a = f32[<=6] pad(x, zero), padding=0_2",
        "b = f32[2] slice(a), slice={[2:4]}",
    ),
}


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_left_alone(hlod, name):
    assert simplify(hlod, LEFT_ALONE[name], "algsimp{fast-math=true}")[1] == []


def test_side_effects_outlive_their_users(hlod):
    text = entry(
        'x = s32[] custom-call(), custom_call_target="f", custom_call_has_side_effect=true',
        "d = s32[] subtract(x, x)",
    )
    module, rules = simplify(hlod, text)
    assert rules == ["subtract-self"]
    assert " custom-call(" in module


def run(daemon, uri):
    """Applies the pass. Gives the rules that fired, and how many instructions it visited."""
    result = daemon.call("pass/run", uri=uri, passes="algsimp{count-visits=true}", apply=True)
    *fired, visits = result["remarks"]
    return [remark["rule"] for remark in fired], int(visits["message"].split()[-1])


def chain(opcodes):
    steps = (f"v{i + 1} = s32[4] {opcode}(v{i})" for i, opcode in enumerate(opcodes))
    return entry("v0 = s32[4] parameter(0)", *steps, f"ROOT out = s32[4] sign(v{len(opcodes)})")


def test_a_second_run_costs_the_same_in_a_larger_module(daemon):
    visits = []
    for size in (50, 5000):
        uri, text = f"file:///{size}.hlo", chain(["negate", "popcnt"] * size)
        daemon.call("module/open", uri=uri, text=text)
        assert run(daemon, uri) == ([], 2 * size + 2)
        assert run(daemon, uri) == ([], 0)
        daemon.call("module/edit", uri=uri, changes=[replacing(text, "popcnt(v21)", "negate(v21)")])
        fired, visited = run(daemon, uri)
        assert fired == ["double-negation"]
        visits.append(visited)
    assert visits[0] == visits[1] < 30


def test_a_change_to_a_reducer_reaches_its_callers(daemon):
    text = entry(
        "x = s32[4,1] parameter(0)",
        "zero = s32[] constant(0)",
        "r = s32[4] reduce(x, zero), dimensions={1}, to_apply=f",
        before="f {\n a = s32[] parameter(0)\n b = s32[] parameter(1)\n c = s32[] maximum(a, b)\n}\n",
    )
    daemon.call("module/open", uri=URI, text=text)
    assert run(daemon, URI)[0] == []
    daemon.call("module/edit", uri=URI, changes=[replacing(text, "maximum", "add")])
    assert run(daemon, URI)[0] == ["reduce-single"]


def canonical(text):
    """With its instructions named by their places."""
    places = {name: f"n{i}" for i, name in enumerate(re.findall(r"([\w.-]+) = ", text))}
    return re.sub(r"%?([\w.-]+)", lambda word: places.get(word[1], word[0]), text)


@pytest.mark.parametrize("seed", range(4))
def test_incremental_runs_equal_full_ones(daemon, seed):
    chance = random.Random(seed)
    lines = ["v0 = s32[4] parameter(0)", "v1 = s32[4] parameter(1)"]
    lines += [f"v{i} = s32[4] xor(v{i - 1}, v{chance.randrange(i - 1)})" for i in range(2, 60)]
    daemon.call("module/open", uri=URI, text=entry(*lines, "ROOT out = s32[4] sign(v59)"))
    firings = 0
    for _ in range(60):
        text = daemon.call("module/text", uri=URI)["text"]
        defined = list(
            re.finditer(r"%?([\w.-]+) = s32\[4\]\S* ((?!parameter|sign)[\w-]+\(.*)", text)
        )
        if not defined:
            break
        at = chance.randrange(len(defined))
        a, b = chance.choices((["v0", "v1"] + [line[1] for line in defined[:at]])[-3:], k=2)
        unary = [f"{opcode}({a})" for opcode in ("negate", "not")]
        binary = [f"{opcode}({a}, {b})" for opcode in ("add", "subtract", "multiply", "and")]
        old = defined[at][0]
        new = old.replace(defined[at][2], chance.choice(unary + binary))
        daemon.call("module/edit", uri=URI, changes=[replacing(text, old, new)])
        daemon.call("module/open", uri="file:///fresh.hlo", text=text.replace(old, new, 1))
        fired = run(daemon, URI)[0]
        assert fired == run(daemon, "file:///fresh.hlo")[0]
        texts = [daemon.call("module/text", uri=uri)["text"] for uri in (URI, "file:///fresh.hlo")]
        assert canonical(texts[0]) == canonical(texts[1])
        daemon.call("module/close", uri="file:///fresh.hlo")
        firings += len(fired)
    assert firings > 0
