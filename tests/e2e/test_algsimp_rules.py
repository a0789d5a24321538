"""Each rule of the simplifier, on the cases in tests/data/algsimp.

A case is an instruction with one of these comments. It becomes the root, and what it does not use
is removed first. The module is declared early, and the evaluator checks every run.

    // fires RULE: RESULT       the rule rewrites it, and in the end the root is RESULT
    // fast-math RULE: RESULT   the same with fast-math=true; without, the rule must not fire
    // keeps RULE               the rule must not fire, with fast-math or without
"""

import re
from typing import NamedTuple

import pytest
from conftest import DATA


class Case(NamedTuple):
    id: str
    text: str
    root: str
    kind: str
    rule: str
    result: str


def cases_in(path):
    text = path.read_text()
    for line in re.finditer(r"(?m)^  (\w+) = .*// (\S+) ([\w-]+)(?:: (.*))?$", text):
        rooted = f"{text[: line.start(1)]}ROOT {text[line.start(1) :]}"
        yield Case(f"{path.stem}-{line[1]}-{line[3]}", rooted, *line.groups())


CASES = [case for path in sorted((DATA / "algsimp").glob("*.hlo")) for case in cases_in(path)]


def root_expression(module):
    """The entry as one term. Parameters go by their names and scalar constants by their values."""
    terms = {}
    pattern = r"(?m)^  (ROOT )?%(\S+) = (.*?[\]})]) ([a-z][\w-]*)\((.*?)\)(?:,|$)"
    for root, name, shape, opcode, inside in re.findall(pattern, module[module.index("ENTRY") :]):
        if opcode == "parameter":
            terms[name] = name
        elif opcode == "constant":
            terms[name] = inside if shape.endswith("[]") else opcode
        else:
            operands = [terms[operand] for operand in re.findall(r"%([\w.-]+)", inside)]
            terms[name] = f"{opcode}({', '.join(operands)})"
        if root:
            return terms[name]
    raise AssertionError(f"no root in {module}")


def simplify(hlod, case, fast_math):
    """Whether the case's rule fired on its instruction, and the root that is left."""
    passes = f"--passes=dce,algsimp{{fast-math={str(fast_math).lower()}}}"
    flags = ["--remarks", "--validate", "--stage=early"]
    done = hlod.run("opt", "-", passes, *flags, input=case.text)
    fired = f"remark: algsimp: {case.rule} on '{case.root}'" in done.stderr
    return fired, root_expression(done.stdout)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_case(hlod, case):
    if case.kind == "fires":
        assert simplify(hlod, case, fast_math=False) == (True, case.result)
        return
    assert not simplify(hlod, case, fast_math=False)[0]
    if case.kind == "fast-math":
        assert simplify(hlod, case, fast_math=True) == (True, case.result)
    else:
        assert case.kind == "keeps"
        assert not simplify(hlod, case, fast_math=True)[0]


def test_every_rule_has_a_case_where_it_fires_and_one_where_it_must_not(hlod):
    listing = re.search(r"(?m)^algsimp\n((?: .*\n)+)", hlod.run("opt", "--list-passes").stdout)[1]
    rules = set(re.findall(r"(?m)^ +rule ([\w-]+):", listing))
    assert rules == {case.rule for case in CASES if case.kind != "keeps"}
    assert rules == {case.rule for case in CASES if case.kind != "fires"}
