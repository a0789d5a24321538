"""Modules of shapes that make a careless algorithm quadratic. Each function yields lines.

awkward.py KIND SIZE prints one.
"""

import sys

VECTOR = "f32[8]"


def listed(pattern, numbers):
    return ", ".join(pattern.format(n) for n in numbers)


def tuple_of(count, shape=VECTOR):
    return f"({', '.join([shape] * count)})"


def computation(name, *lines):
    yield f"{name} {{"
    yield from (f"  {line}" for line in lines)
    yield "}"


def entry(*lines):
    return computation("ENTRY main", *lines)


def parameters(count):
    return [f"p{k} = {VECTOR} parameter({k})" for k in range(count)]


def gathered(pattern, count, shape=VECTOR):
    return f"ROOT all = {tuple_of(count, shape)} tuple({listed(pattern, range(count))})"


def series(length, operation, shape=VECTOR):
    """v0 is a parameter. In `operation`, {v} is the value before and {k} its number."""
    steps = (f"v{k + 1} = {shape} {operation.format(v=f'v{k}', k=k)}" for k in range(length))
    return [f"v0 = {shape} parameter(0)", *steps]


def loop_state(width):
    return f"(s32[], {tuple_of(width)[1:]}"


def loop_callees(results, lines):
    """Three rounds. Within the body, the state is g0, g1 and so on."""
    state = loop_state(len(results))
    counter = [f"s = {state} parameter(0)", "i = s32[] get-tuple-element(s), index=0"]
    yield from computation(
        "body",
        *counter,
        "one = s32[] constant(1)",
        "j = s32[] add(i, one)",
        *(f"g{k} = {VECTOR} get-tuple-element(s), index={k + 1}" for k in range(len(results))),
        *lines,
        f"ROOT next = {state} tuple(j, {', '.join(results)})",
    )
    yield from computation(
        "condition", *counter, "n = s32[] constant(3)", "go = pred[] compare(i, n), direction=LT"
    )


def loop(results, lines=()):
    width = len(results)
    yield from loop_callees(results, lines)
    yield from entry(
        *parameters(width),
        "zero = s32[] constant(0)",
        f"start = {loop_state(width)} tuple(zero, {listed('p{}', range(width))})",
        f"ROOT loop = {loop_state(width)} while(start), condition=condition, body=body",
    )


def dus_chain(n):
    """An unrolled cache: read a row, write a row."""
    cache = f"f32[{n + 1},8]"
    lines = [f"v0 = {cache} parameter(0)", "zero = s32[] constant(0)"]
    for k in range(n):
        lines += [
            f"i{k} = s32[] constant({k + 1})",
            f"s{k} = f32[1,8] slice(v{k}), slice={{[{k}:{k + 1}],[0:8]}}",
            f"t{k} = f32[1,8] tanh(s{k})",
            f"v{k + 1} = {cache} dynamic-update-slice(v{k}, t{k}, i{k}, zero)",
        ]
    return entry(*lines)


def dus_fan(n):
    """Many updates of one array."""
    lines = ["x = f32[64] parameter(0)", "u = f32[1] parameter(1)", "v = f32[64] negate(x)"]
    for k in range(n):
        lines += [f"i{k} = s32[] constant({k})", f"d{k} = f32[64] dynamic-update-slice(v, u, i{k})"]
    return entry(*lines, gathered("d{}", n, "f32[64]"))


def wide_loop(n):
    """Each element of the state is computed from itself and the next."""
    sums = [f"a{k} = {VECTOR} add(g{k}, g{(k + 1) % n})" for k in range(n)]
    return loop([f"a{k}" for k in range(n)], sums)


def rotate(n):
    """Each element of the state takes the place of another."""
    return loop([f"g{(k + 1) % n}" for k in range(n)])


def wide_inv(n):
    """Half of the state is invariant, and so is a function of each such element."""
    lines = []
    for k in range(1, n, 2):
        lines += [f"e{k} = {VECTOR} tanh(g{k - 1})", f"a{k} = {VECTOR} add(g{k}, e{k})"]
    return loop([f"a{k}" if k % 2 else f"g{k}" for k in range(n)], lines)


def optimizer_step(n):
    sums = [f"a{k} = {VECTOR} add(p{k}, p{(k + 1) % n})" for k in range(n)]
    return entry(*parameters(n), *sums, gathered("a{}", n))


def donated(n):
    """Every parameter is the place of a result."""
    yield f", input_output_alias={{ {listed('{{{0}}}: ({0}, {{}}, may-alias)', range(n))} }}"
    yield from optimizer_step(n)


def donors(n):
    """Every parameter may become the place of any result."""
    yield f", buffer_donor={{ {listed('({}, {{}})', range(n))} }}"
    yield from optimizer_step(n)


def elements(array, n):
    return [f"s{k} = f32[1] slice({array}), slice={{[{k}:{k + 1}]}}" for k in range(n)]


def concat(n):
    """An array is taken apart and put together."""
    whole = f"ROOT c = f32[{n}] concatenate({listed('s{}', range(n))}), dimensions={{0}}"
    return entry(f"x = f32[{n}] parameter(0)", *elements("x", n), whole)


def append(n):
    """x = concatenate([x, row]) in a Python loop."""
    lines = ["c0 = f32[1] parameter(0)", "y0 = f32[1] parameter(1)"]
    for k in range(n):
        lines += [
            f"y{k + 1} = f32[1] tanh(y{k})",
            f"c{k + 1} = f32[{k + 2}] concatenate(c{k}, y{k + 1}), dimensions={{0}}",
        ]
    return entry(*lines)


def unstack(n):
    """Values are stacked, and each is taken out again."""
    stack = f"c = f32[{n}] concatenate({listed('v{}', range(1, n + 1))}), dimensions={{0}}"
    rows = series(n, "tanh({v})", "f32[1]")
    return entry(*rows, stack, *elements("c", n), gathered("s{}", n, "f32[1]"))


def shared_loops(n):
    """One jitted function with a loop, called many times."""
    yield from loop_callees(["a", "g1"], [f"e = {VECTOR} tanh(g1)", f"a = {VECTOR} add(g0, e)"])
    yield from computation(
        "f",
        f"x = {VECTOR} parameter(0)",
        "zero = s32[] constant(0)",
        f"start = {loop_state(2)} tuple(zero, x, x)",
        f"loop = {loop_state(2)} while(start), condition=condition, body=body",
        f"ROOT result = {VECTOR} get-tuple-element(loop), index=1",
    )
    yield from entry(*series(n, "call({v}), to_apply=f"))


def unary(name, opcode):
    x = f"x_{name}"
    return computation(name, f"{x} = {VECTOR} parameter(0)", f"y_{name} = {VECTOR} {opcode}({x})")


def switch(n):
    """One conditional with many branches."""
    for k in range(n):
        yield from unary(f"b{k}", "negate" if k % 2 else "tanh")
    branches = f"branch_computations={{{listed('b{}', range(n))}}}"
    yield from entry(
        "i = s32[] parameter(0)",
        f"x = {VECTOR} parameter(1)",
        f"ROOT c = {VECTOR} conditional(i, {listed('x', range(n))}), {branches}",
    )


def reducers(n):
    """Reductions of one array that differ only in their reducers."""
    for k in range(n):
        yield from computation(
            f"r{k}",
            f"a{k} = f32[] parameter(0)",
            f"b{k} = f32[] parameter(1)",
            f"k{k} = f32[] constant({k})",
            f"m{k} = f32[] add(a{k}, k{k})",
            f"ROOT c{k} = f32[] add(m{k}, b{k})",
        )
    yield from entry(
        f"x = {VECTOR} parameter(0)",
        "zero = f32[] constant(0)",
        *(f"v{k} = f32[] reduce(x, zero), dimensions={{0}}, to_apply=r{k}" for k in range(n)),
        gathered("v{}", n, "f32[]"),
    )


def fusions(n):
    """An unrolled loop after optimization: fusions of one array that differ only inside."""
    yield ", is_scheduled=true"
    for k in range(n):
        element = f"ROOT s{k} = f32[1] slice(a{k}), slice={{[{k}:{k + 1}]}}"
        yield from computation(f"f{k}", f"a{k} = f32[{n}] parameter(0)", element)
    yield from entry(
        f"x = f32[{n}] parameter(0)",
        *(f"v{k} = f32[1] fusion(x), kind=kLoop, calls=f{k}" for k in range(n)),
        gathered("v{}", n, "f32[1]"),
    )


def sorts(n):
    """A chain of sorts, each of which could work in place."""
    yield from computation(
        "less",
        "a = f32[] parameter(0)",
        "b = f32[] parameter(1)",
        "ROOT c = pred[] compare(a, b), direction=LT",
    )
    lines = ["v0 = f32[64] parameter(0)"]
    for k in range(n):
        lines += [
            f"n{k} = f32[64] negate(v{k})",
            f"v{k + 1} = f32[64] sort(n{k}), dimensions={{0}}, to_apply=less",
        ]
    yield from entry(*lines)


def copies(n):
    """A chain of copies in a scheduled module."""
    yield ", is_scheduled=true"
    yield from entry(*series(n, "copy({v})"))


def barriers(n):
    """Fifty values pass through a chain of barriers."""
    state = tuple_of(50)
    chained = (f"t{k + 1} = {state} opt-barrier(t{k})" for k in range(n // 10))
    return entry(*parameters(50), f"t0 = {state} tuple({listed('p{}', range(50))})", *chained)


def conds(n):
    """lax.cond in an unrolled loop. One branch is the identity."""
    for k in range(n):
        yield from computation(f"a{k}", f"ROOT x{k} = {VECTOR} parameter(0)")
        yield from unary(f"b{k}", "negate")
    choice = "conditional(p, {v}, {v}), true_computation=a{k}, false_computation=b{k}"
    yield from entry("p = pred[] parameter(1)", *series(n, choice))


def tape(n):
    """Forward, then backward: everything is alive at once."""
    backward = (f"g{k} = {VECTOR} multiply(g{k + 1}, v{k})" for k in reversed(range(n)))
    return entry(*series(n, "tanh({v})"), f"g{n} = {VECTOR} negate(v{n})", *backward)


def users(n):
    """One value with many users."""
    return entry(*series(n, "add({v}, v0)"))


def nested_loops(n):
    """A level for each hundred of the size."""
    inner = "negate(v0)"
    for level in range(max(1, n // 100)):
        never = "ROOT go = pred[] compare(s, s), direction=LT"
        yield from computation(f"condition{level}", "s = f32[] parameter(0)", never)
        yield from computation(f"body{level}", *series(1, inner, "f32[]"))
        inner = f"while(v0), condition=condition{level}, body=body{level}"
    yield from entry(*series(1, inner, "f32[]"))


def constant(n):
    """One line, with a hundred numbers for each of the size."""
    numbers = listed("{:.6f}", (i % 9973 / 9973 for i in range(100 * n)))
    shape = f"f32[{100 * n}]"
    return entry(f"table = {shape} constant({{{numbers}}})", f"result = {shape} negate(table)")


KINDS = {
    kind.__name__: kind
    for kind in [
        *(dus_chain, dus_fan, wide_loop, rotate, wide_inv, donated, donors, concat, append),
        *(unstack, shared_loops, switch, reducers, fusions, sorts, copies, barriers, conds, tape),
        *(users, nested_loops, constant),
    ]
}


def module_text(kind, size):
    """A first line that starts with a comma continues the header."""
    text = "\n".join(KINDS[kind](size))
    return "HloModule m" + ("" if text.startswith(",") else "\n") + text + "\n"


if __name__ == "__main__":
    sys.stdout.write(module_text(sys.argv[1], int(sys.argv[2])))
