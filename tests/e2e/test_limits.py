"""Input past a limit is refused within a cap on memory and time, and faults are located."""

import functools
import json
import os
import re
import subprocess

import pytest
from conftest import IS_SANITIZED, capped
from modules import SMALL, URI, chain


@pytest.fixture
def run(hlod):
    return functools.partial(hlod.run, **capped())


def entry(*lines):
    return "\n".join(["HloModule m", "ENTRY e {", "  p = f32[4] parameter(0)", *lines, "}\n"])


DEEP = 100_000
REFUSED = {
    "shape": (entry(f"q = {'(' * DEEP}f32[]{')' * DEEP} parameter(1)"), "nest"),
    "operands": (entry(f"q = f32[4] {'negate(f32[4] ' * DEEP}p{')' * DEEP}"), "nest"),
    "literal": (entry(f"q = f32[1] constant({'{' * DEEP}1{'}' * DEEP})"), ""),
    "brackets": (entry(f"q = f32[4] abs(p), frobnication={'{' * DEEP}{'}' * DEEP}"), "nest"),
    "inline": (entry(f"q = f32[4] {'call(), to_apply={ r = f32[4] ' * DEEP}"), "nest"),
    "origin": (entry(f"q = f32[4] abs(p), origin={{{'(' * DEEP}{')' * DEEP}}}"), "nest"),
    "rank": (entry(f"q = f32[{','.join('1' * DEEP)}] parameter(1)"), "64"),
    "elements": (entry("q = f32[4294967296,4294967296] parameter(1)"), "elements"),
    "dimension": (entry(f"q = f32[{10**30}] parameter(1)"), ""),
    "devices": (entry(f"q = f32[4] abs(p), sharding={{devices=[{2**40}]<=[{2**40}]}}"), "devices"),
    "groups": (
        entry(f"q = f32[4] all-to-all(p), replica_groups=[1,{2**40}]<=[{2**40}]"),
        "devices",
    ),
    "reshape": (entry("q = f32[5] reshape(p)"), ""),
    "callee": (entry("q = f32[4] call(p), to_apply=absent"), "absent"),
    "recursion": (entry("q = f32[4] call(p), to_apply=e"), ""),
    "cycle": (entry("q = f32[4] abs(r)", "r = f32[4] abs(q)"), "'r'"),
    "duplicate": (entry("p = f32[4] parameter(1)"), "'p'"),
    "sharding": (entry("q = f32[4] abs(p), sharding={devices=[2,2]0,1}"), ""),
    "index": (entry("q = f32[4] get-tuple-element((f32[4]) tuple(p)), index=1"), ""),
    "axis": (entry("q = f32[4] reverse(p), dimensions={1}"), ""),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_are_located_and_short(run, name):
    text, cause = REFUSED[name]
    errors = run("check", "-", input=text, status=1).stderr
    assert re.match(rf"<stdin>:4:\d+: error: .*{cause}", errors)
    assert len(errors) < 2000


def test_a_huge_shape_takes_no_memory_until_it_is_evaluated(run):
    text = "HloModule m\nENTRY e {\n  ROOT i = f32[1000000000000] iota(), iota_dimension=0\n}\n"
    for words in (["check"], ["print"], ["analyze", "--kind=alias"]):
        run(*words, "-", input=text)
    assert "limit" in run("run", "-", input=text, status=1).stderr


def test_a_file_cut_off_within_its_computation_has_an_error(daemon):
    for size in range(SMALL.index("ENTRY") + 1, SMALL.rindex("}")):
        diagnostics = daemon.call("module/open", uri=URI, text=SMALL[:size])["diagnostics"]
        assert any(diagnostic["severity"] == 1 for diagnostic in diagnostics), SMALL[:size]


def test_a_file_past_the_limit_is_refused_unread(hlod, run):
    os.truncate(hlod.write("huge.hlo", ""), 2**31 + 1)
    for how in ([], ["--daemon"]):
        done = run("check", *how, "huge.hlo", stdin=subprocess.DEVNULL, status=1)
        assert "over the limit" in done.stderr


def test_diagnostics_are_capped_and_errors_survive_the_cap(run):
    opcodes = (f"unknown{number}" for number in range(10**6))  # Each is warned of once.
    text = re.sub("negate", lambda _: next(opcodes), chain(3000)).replace("(%v2999)", "(%missing)")
    report = json.loads(run("check", "--json", "-", input=text, status=1).stdout)
    diagnostics = report["files"][0]["diagnostics"]
    assert len(diagnostics) == 1001
    assert diagnostics[-1]["code"] == "too-many-diagnostics"
    assert [d["line"] for d in diagnostics if d["severity"] == "error"] == [3004]


def test_a_tuple_of_too_many_parts_is_refused(run):
    text = entry(f"q = ({'u8[],' * 2**22}u8[]) parameter(1)")
    assert re.match(r"<stdin>:4:\d+: .*4194304", run("check", "-", input=text, status=1).stderr)


def test_a_vast_constant_without_braces_takes_no_memory(run):
    done = run("print", "-", input=entry("q = f32[1000000000000] constant(1)"))
    assert "constant(1)" in done.stdout and "warning" in done.stderr


def test_json_in_a_configuration_may_nest_to_any_depth(run):
    deep = '{"a":[' * DEEP + "]}" * DEEP
    assert (
        deep in run("print", "-", input=entry(f"q = f32[4] abs(p), backend_config={deep}")).stdout
    )


@pytest.mark.parametrize(
    "operation",
    [
        "abs(p), sharding={{devices=[3,{n}]<=[{n},3]T(1,0) last_tile_dim_replicate}}",
        "abs(p), sharding={{devices=[2,{n}]<=[2,{n}]T(1,0) last_tile_dim_replicate}}",
        "abs(p), sharding={{devices=[1,2,{n}]<=[2,{n}]T(1,0) last_tile_dims={{replicated,manual}}}}",
        "collective-broadcast(p), replica_groups=[{n},3]<=[3,{n}]T(1,0)",
    ],
    ids=["regular", "to sort", "to transpose", "groups"],
)
def test_many_devices_in_the_short_notation_stay_short(run, operation):
    text = entry(*(f"q{n} = f32[4] {operation.format(n=n)}" for n in range(300_001, 310_000, 2)))
    assert len(run("print", "-", input=text).stdout) < 2 * len(text)


def test_deep_calls_are_refused_only_where_they_are_run_or_expanded(run):
    text = "HloModule m\nc0 {\n p = f32[] parameter(0)\n}\n" + "".join(
        f"c{n + 1} {{\n p = f32[] parameter(0)\n c = f32[] call(p), to_apply=c{n}\n}}\n"
        for n in range(5000)
    )
    for words in (["print"], ["analyze", "--kind=alias"], ["opt", "--passes=algsimp,cse,dce"]):
        run(*words, "-", input=text)
    for words in (["run", "--seed=0"], ["memory"], ["copies"]):
        assert "nest more than 1000" in run(*words, "-", input=text, status=1).stderr


# Eight bytes of stack for each instruction, as a million have on the default stack.
LINKS = int(os.environ.get("HLOD_CHAIN", 4000 if IS_SANITIZED else 32_000))
FOR_CHAIN = capped(mebibytes=512 + LINKS // 250, seconds=300, stack=8 * LINKS)
ON_CHAIN = [
    *(f"analyze --kind={kind}" for kind in ("dataflow", "ssa", "points-to", "alias", "sharing")),
    *("check", "check --daemon", "print", "memory", "copies", "graph --around=v9 --radius=9999999"),
    *("run --seed=0", "run --seed=0 --planned", "opt --passes=algsimp,dce --validate --diff"),
    "opt --passes=call-inliner,flatten-call-graph,licm,tuple-simplifier,constant_folding,cse",
    "opt --passes=sort-in-place,slice-in-place,copy-insertion",
]


@pytest.mark.parametrize("command", ON_CHAIN)
def test_a_long_chain_needs_no_stack(hlod, command):
    assert (
        "error"
        not in hlod.run(*command.split(), hlod.write("m.hlo", chain(LINKS)), **FOR_CHAIN).stderr
    )


def test_a_long_chain_of_constants_is_folded(hlod):
    text = chain(LINKS).replace("parameter(0)", "constant({1, 2, 3, 4})")
    done = hlod.run("opt", "-", "--passes=constant_folding,dce", input=text, **FOR_CHAIN)
    assert "negate" not in done.stdout
