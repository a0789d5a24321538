"""Input past a limit is refused within a cap on memory and time, and faults are located."""

import re
import resource

import pytest
from modules import SMALL, URI, chain


def capped(stack=8 << 20):
    def set_limits():
        resource.setrlimit(resource.RLIMIT_DATA, (512 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)
        resource.setrlimit(resource.RLIMIT_STACK, (stack,) * 2)

    return set_limits


@pytest.fixture
def run(hlod):
    # A sanitizer's own tables are far over any cap.
    is_sanitized = re.search(rb"__[at]san_init", hlod.program.read_bytes())

    def run_capped(*args, stack=8 << 20, **options):
        return hlod.run(*args, preexec_fn=None if is_sanitized else capped(stack), **options)

    return run_capped


def entry(*lines):
    return "\n".join(["HloModule m", "ENTRY e {", "  p = f32[4] parameter(0)", *lines, "}\n"])


DEEP = 100_000
REFUSED = {
    "shape": (entry(f"q = {'(' * DEEP}f32[]{')' * DEEP} parameter(1)"), "nest"),
    "operands": (entry(f"q = f32[4] {'negate(f32[4] ' * DEEP}p{')' * DEEP}"), "nest"),
    "literal": (entry(f"q = f32[1] constant({'{' * DEEP}1{'}' * DEEP})"), ""),
    "brackets": (entry(f"q = f32[4] abs(p), frobnication={'{' * DEEP}{'}' * DEEP}"), "nest"),
    "rank": (entry(f"q = f32[{','.join('1' * DEEP)}] parameter(1)"), "64"),
    "elements": (entry("q = f32[4294967296,4294967296] parameter(1)"), "elements"),
    "dimension": (entry(f"q = f32[{10**30}] parameter(1)"), ""),
    "devices": (entry(f"q = f32[4] abs(p), sharding={{devices=[{2**40}]<=[{2**40}]}}"), "devices"),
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


@pytest.mark.parametrize(
    "words",
    [
        ["print"],
        ["analyze", "--kind=alias"],
        ["analyze", "--kind=sharing"],
        ["opt", "--passes=algsimp,dce"],
        ["run"],
    ],
    ids=" ".join,
)
def test_a_long_chain_needs_no_stack(run, words):
    """Eight bytes of stack for each instruction, as a million have on the default stack."""
    text = chain(32_000).replace("parameter(0)", "constant({1, 2, 3, 4})")
    assert run(*words, "-", input=text, stack=256_000).stdout
