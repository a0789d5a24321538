"""Loops as XLA hands them over, with their copies, and three families of them that grow."""

import re

ARRAY = "s32[1024]{0}"
READ = f"""read.NAME {{
  array = {ARRAY} parameter(0)
  at = s32[] parameter(1)
  ROOT element = s32[1]{{0}} dynamic-slice(array, at), dynamic_slice_sizes={{1}}
}}
"""
MOVE = f"""move.NAME {{
  to = {ARRAY} parameter(0)
  from = {ARRAY} parameter(1)
  at = s32[] parameter(2)
  other = s32[] parameter(3)
  element = s32[1]{{0}} dynamic-slice(from, other), dynamic_slice_sizes={{1}}
  ROOT moved = {ARRAY} dynamic-update-slice(to, element, at)
}}
"""


def expand(lines):
    """`A` is the array's shape. `read(x, i)` is x[i], and `move(y, x, i, j)` is y[i] = x[j]."""
    fused = []

    def fuse(match):
        name, kind, operands = match.groups()
        body = {"read": READ, "move": MOVE}[kind].replace("NAME", name)
        # XLA's names are unique in the module.
        fused.append(re.sub(r"\b(array|to|from|at|other|element|moved)\b", rf"\1.{name}", body))
        shape = "s32[1]{0}" if kind == "read" else ARRAY
        return f"{name} = {shape} fusion({operands}), kind=kLoop, calls={kind}.{name}"

    lines = re.sub(r"(\S+) = (read|move)\((.*?)\)", fuse, re.sub(r"\bA\b", ARRAY, lines))
    return "".join(fused), lines


def state_of(count):
    return f"(s32[], {', '.join([ARRAY] * count)})"


def computations(name, lines, results, trips):
    """The body sees `i`, `j` = i + 1 and the arrays `x0`, `x1`..., and returns `results`."""
    fused, lines = expand(lines)
    state = state_of(len(results))
    arrays = "\n".join(
        f"x{n} = {ARRAY} get-tuple-element(state), index={n + 1}" for n in range(len(results))
    )
    return f"""{fused}
body{name} {{
  state = {state} parameter(0)
  counter = s32[] get-tuple-element(state), index=0
  i = s32[] copy(counter)
  one = s32[] constant(1)
  j = s32[] add(i, one)
  {arrays}
  {lines}
  ROOT next = {state} tuple(j, {", ".join(results)})
}}
more{name} {{
  state = {state} parameter(0)
  i = s32[] get-tuple-element(state), index=0
  trips = s32[] constant({trips})
  ROOT again = pred[] compare(i, trips), direction=LT
}}
"""


def call(name, arrays, note=""):
    state = state_of(len(arrays))
    return f"""first{name} = s32[] copy(zero)
  start{name} = {state} tuple(first{name}, {", ".join(arrays)})
  loop{name} = {state} while(start{name}), condition=more{name}, body=body{name}{note}
"""


def entry(count, lines):
    arguments = "\n".join(
        f"p{n} = {ARRAY} parameter({n})\nown{n} = {ARRAY} copy(p{n})" for n in range(count)
    )
    return f"ENTRY main {{\nzero = s32[] constant(0)\n{arguments}\n{lines}}}\n"


def loop(lines, results, trips=6, is_counted=True, header="", before=""):
    note = f', backend_config={{"known_trip_count":{{"n":"{trips}"}}}}' if is_counted else ""
    run = call("", [f"own{n}" for n in range(len(results))], note).replace("loop =", "ROOT loop =")
    body = computations("", lines, results, trips)
    if not is_counted:  # Nor can hlod count it.
        hidden = f"less = s32[] constant({-trips})\n  trips = s32[] negate(less)"
        body = body.replace(f"trips = s32[] constant({trips})", hidden)
    return f"HloModule m{header}\n{before}{body}{entry(len(results), run)}"


def swap(name, array):
    """Two copies, as XLA has them, around x[i], x[j] = x[j], x[i]. The result is `name`."""
    return f"""{name}.new = A copy({array})
  {name}.half = move({name}.new, {array}, i, j)
  {name}.both = move({name}.half, {array}, j, i)
  {name} = A copy({name}.both)
"""


def long_body(count):
    swaps = [swap(f"s{n}", f"s{n - 1}" if n else "x0") for n in range(count)]
    return loop("".join(swaps), [f"s{count - 1}"])


def wide_state(count):
    swaps = [swap(f"s{n}", f"x{n}") for n in range(count)]
    return loop("".join(swaps), [f"s{n}" for n in range(count)])


def many_loops(count):
    bodies = "".join(computations(n, swap(f"s{n}", "x0"), [f"s{n}"], 6) for n in range(count))
    runs = "".join(
        call(n, [f"after{n - 1}" if n else "own0"])
        + f"after{n} = {ARRAY} get-tuple-element(loop{n}), index=1\n"
        for n in range(count)
    )
    return f"HloModule m\n{bodies}{entry(1, runs)}"


GROWING = [long_body, wide_state, many_loops]
