"""What the tests of reports share."""

import json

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
