"""Modules of shapes that make a careless algorithm quadratic. Each function yields lines."""


def tuple_of(count):
    return f"({', '.join(['f32[]'] * count)})"


def entry(lines):
    yield "ENTRY main {"
    yield "  v0 = f32[] parameter(0)"
    yield from lines
    yield "}"


def chain(length):
    lines = (f"  v{i} = f32[] negate(v{i - 1})" for i in range(1, length))
    yield from entry([*lines, f"  ROOT result = f32[] negate(v{length - 1})"])


def users(count):
    lines = (f"  v{i} = f32[] add(v{i - 1}, v0)" for i in range(1, count))
    yield from entry([*lines, f"  ROOT result = f32[] add(v{count - 1}, v0)"])


def loop_state(width):
    """Half of the state passes through, and half is computed."""
    state = tuple_of(width)
    yield f"condition {{\n  s = {state} parameter(0)\n  ROOT go = pred[] constant(false)\n}}"
    yield f"body {{\n  s = {state} parameter(0)"
    for i in range(width):
        yield f"  old{i} = f32[] get-tuple-element(s), index={i}"
        if i % 2:
            yield f"  new{i} = f32[] add(old{i}, old{i - 1})"
    elements = (f"new{i}" if i % 2 else f"old{i}" for i in range(width))
    yield f"  ROOT next = {state} tuple({', '.join(elements)})\n}}"
    yield from entry(
        [
            *(f"  v{i} = f32[] negate(v0)" for i in range(1, width)),
            f"  start = {state} tuple({', '.join(f'v{i}' for i in range(width))})",
            f"  loop = {state} while(start), condition=condition, body=body",
            "  ROOT result = f32[] get-tuple-element(loop), index=1",
        ]
    )


def nested_loops(depth):
    def loop(level, start):
        return f"f32[] while({start}), condition=condition{level}, body=body{level}"

    for level in range(depth):
        yield f"condition{level} {{\n  s = f32[] parameter(0)"
        yield "  ROOT go = pred[] compare(s, s), direction=LT\n}"
        yield f"body{level} {{\n  s = f32[] parameter(0)"
        yield f"  ROOT next = {loop(level - 1, 's') if level else 'f32[] negate(s)'}\n}}"
    yield from entry([f"  ROOT result = {loop(depth - 1, 'v0')}"])


def callers(count):
    yield "callee {\n  p = f32[] parameter(0)\n  ROOT negated = f32[] negate(p)\n}"
    lines = []
    for i in range(1, count + 1):
        lines.append(f"  c{i} = f32[] call(v{i - 1}), to_apply=callee")
        lines.append(f"  v{i} = f32[] abs(c{i})")
    yield from entry([*lines, f"  ROOT result = f32[] negate(v{count})"])


def constant(size):
    """`size` bytes of text."""
    elements = [f"{i % 9973 / 9973:.6f}" for i in range(size // 10)]
    shape = f"f32[{len(elements)}]"
    table = f"  table = {shape} constant({{{', '.join(elements)}}})"
    yield from entry([table, f"  ROOT result = {shape} negate(table)"])


# With the larger of the two sizes that are compared.
SHAPES = {
    "one long chain": (chain, 1_000_000),
    "one value with many users": (users, 100_000),
    "a wide loop state": (loop_state, 5_000),
    "nested loops": (nested_loops, 100),
    "one computation with many callers": (callers, 50_000),
    "a large constant": (constant, 100_000_000),
}


def module_text(generator, size):
    return "\n".join([f"HloModule {generator.__name__}", *generator(size), ""])
