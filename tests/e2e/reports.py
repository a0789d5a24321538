"""What the tests of reports share."""

import json
import lzma

from conftest import DATA

FAULTS = DATA / "faults/reports"
MARKUP = '</script><b id=injected>\\"&amp;'
UPDATE = "u = f32[8] dynamic-update-slice({}, two, i)\n"


def module(lines, ahead="", header=""):
    return f"""HloModule m{header}
{ahead}ENTRY main {{
  x = f32[8] parameter(0)
  i = s32[] parameter(1)
  two = f32[2] parameter(2)
  y = f32[8] negate(x)
  {lines}
}}
"""


def report(hlod, command, source, *options):
    """The JSON of a report on a path, or on HLO text."""
    path, text = ("-", source) if isinstance(source, str) else (source, None)
    return json.loads(hlod.run(command, path, "--json", *options, input=text).stdout)


NAMED = module(f'r = f32[16] concatenate(y, y), dimensions={{0}}, metadata={{op_name="{MARKUP}"}}')


def compiled(name):
    """`compiled.as_text()` of a program of tests/xla/make_dumps.py."""
    return lzma.decompress((DATA / f"compiled/{name}.hlo.xz").read_bytes()).decode()


def counting_loop(lines, ahead="", trips="constant(10)", header=""):
    """A loop from 0 to `trips`, whose body makes `y` from `x`. Both are f32[8]."""
    return f"""HloModule m{header}
{ahead}body {{
  s = (s32[], f32[8], s32[]) parameter(0)
  i = s32[] get-tuple-element(s), index=0
  x = f32[8] get-tuple-element(s), index=1
  n = s32[] get-tuple-element(s), index=2
  one = s32[] constant(1)
  next = s32[] add(i, one)
  {lines}
  ROOT t = (s32[], f32[8], s32[]) tuple(next, y, n)
}}
more {{
  s = (s32[], f32[8], s32[]) parameter(0)
  i = s32[] get-tuple-element(s), index=0
  n = s32[] {trips}
  ROOT less = pred[] compare(i, n), direction=LT
}}
ENTRY main {{
  x = f32[8] parameter(0)
  n = s32[] parameter(1)
  zero = s32[] constant(0)
  t = (s32[], f32[8], s32[]) tuple(zero, x, n)
  ROOT loop = (s32[], f32[8], s32[]) while(t), condition=more, body=body
}}
"""


RUNTIME_TRIPS = "get-tuple-element(s), index=2"
PLUS = "plus {\n  a = f32[] parameter(0)\n  b = f32[] parameter(1)\n  ROOT c = f32[] add(a, b)\n}\n"
