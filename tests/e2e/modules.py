"""Small modules that the tests of the program share."""

SMALL = """HloModule small

ENTRY %main (p: f32[4]) -> f32[4] {
  %p = f32[4]{0} parameter(0)
  %n = f32[4]{0} negate(%p)
  %t = (f32[4]{0}, f32[4]{0}) tuple(%p, %n)
  ROOT %g = f32[4]{0} get-tuple-element(%t), index=1
}
"""
BROKEN = SMALL.replace("negate(%p)", "negate(%missing)")
LESS = """less {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT less = pred[] compare(a, b), direction=LT
}
"""
URI = "file:///small.hlo"


def chain(length):
    """One instruction after another, from %v0 to %v<length>."""
    steps = "".join(f"  %v{n + 1} = f32[4]{{0}} negate(%v{n})\n" for n in range(length))
    return f"HloModule chain\n\nENTRY %main {{\n  %v0 = f32[4]{{0}} parameter(0)\n{steps}}}\n"
