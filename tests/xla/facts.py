"""XLA's analysis results as sorted lines that do not depend on its internal ids."""

import re

import binding

KINDS = ("dataflow", "ssa", "points-to", "alias", "sharing")


def facts(text, kind):
    module = binding.Module(text)
    if kind == "points-to":
        lines = _lines(_points_to_sets(module))
    elif kind == "alias":
        lines = _buffers(module)
    elif kind == "sharing":
        lines = _sharing(module)
    else:
        lines = _lines(_value_sets(module.dataflow(ssa=kind == "ssa")))
    return sorted(lines)


def _lines(sets):
    return [" ".join([f"{position}:", *sorted(values)]) for position, values in sets.items()]


def _values(text):
    return {
        name + (index or "{}") for name, index in re.findall(r"<\d+ ([^ {>]+)(\{[\d,]*\})?", text)
    }


def _value_sets(dataflow):
    body = binding.describe("HloDataflowAnalysis", dataflow).split("\n  HloValues:\n")[0]
    sets = {}
    for block in body.split("Instruction: \n  ")[1:]:
        name, rest = block.split(":", 1)
        parts = re.split(r"tuple index (\{[\d,]*\}):", rest)
        for index, values in (
            zip(parts[1::2], parts[2::2], strict=False) if parts[1:] else [("{}", rest)]
        ):
            sets[name + index] = _values(values)
    return sets


def _points_to_sets(module):
    body = binding.describe("TuplePointsToAnalysis", module.points_to()).split(
        "\nLogicalBuffers:\n"
    )[0]
    sets = {}
    for line in body.splitlines():
        if match := re.match(r" +instruction %(\S+) =", line):
            name = match[1]
        elif match := re.match(r" +(\{[\d,]*\}): (.*)", line):
            sets[name + match[1]] = {
                f"{n}{{{i}}}" for n, i in re.findall(r"([^ \[]+)\[([\d,]*)\]", match[2])
            }
    return sets


def _buffers(module):
    body = binding.describe("HloAliasAnalysis", module.alias()).split("\n  Buffers:\n")[1]
    return [" ".join(sorted(_values(line))) for line in body.splitlines() if "HloBuffer " in line]


def _sharing(module):
    dataflow = module.dataflow(ssa=True)
    everything = {
        i.address: i for c in module.computations().values() for i in module.instructions(c)
    }
    fused = {
        n
        for i in everything.values()
        if i.opcode == "fusion"
        for n in re.findall(r"calls=%([\w.-]+)", i.text)
    }
    forwarding = {"tuple", "get-tuple-element", "while", "conditional", "call", "opt-barrier"}

    def position(instruction, index):
        return f"{instruction.name}{{{','.join(map(str, index))}}}"

    return {
        f"{position(operand, operand_index)} -> {position(user, user_index)}"
        for name, computation in module.computations().items()
        if name not in fused
        for user in module.instructions(computation)
        if user.opcode not in forwarding
        for operand in map(everything.get, user.operands())
        for operand_index, _ in binding.leaves(operand.shape())
        for user_index, _ in binding.leaves(user.shape())
        if binding.can_share(dataflow, operand.address, operand_index, user.address, user_index)
    }
