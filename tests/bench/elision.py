"""What copy-elision gains inside jax.jit, and what it costs."""

import json
import re
import statistics
import subprocess

from harness import ROOT, BenchmarkError, Figure, duration, growth
from loop_modules import GROWING
from passes import pass_seconds

NO_HARM = 0.7  # As in jit_bench.py.


def loop_figures(bench, programs):
    script = [ROOT / "tests" / "xla" / "oracle", "jit_bench.py", bench.hlod, "speed"]
    names = ["--programs", ROOT / "tests" / "xla" / programs]
    # Its status only repeats whether a figure is short.
    done = subprocess.run([*script, *names], capture_output=True, text=True, check=False)
    rows = re.findall(r"(?m)^(\w+)\t.*\t(.+ ms), ([\d.]+)x, ([\d.]+)x asked", done.stdout)
    if not rows or ", 0 faults" not in done.stdout:
        raise BenchmarkError(f"jit_bench.py: {done.stdout}{done.stderr[-1000:]}")
    return [
        Figure(name, float(ratio), times, at_least=float(asked) if float(asked) > 1 else NO_HARM)
        for name, times, ratio, asked in rows
    ]


def loops(bench):
    """JAX's loops after copy-elision, against plain XLA."""
    for programs, target in [("jit_programs.py", 12), ("data_structures.py", None)]:
        figures = loop_figures(bench, programs)
        yield from figures
        mean = statistics.geometric_mean(figure.ratio for figure in figures)
        yield Figure(programs, mean, "the geometric mean", at_least=target)


def elision_seconds(client, text):
    times = []
    for _ in range(5):
        uri = "file:///elided.hlo"
        client.call("module/open", uri=uri, text=text)
        times.append(pass_seconds(client, uri, ["copy-elision"]))
        client.call("module/close", uri=uri)
    return statistics.median(times)


def elision_cost(bench):
    """The time of copy-elision, against XLA's compile and against a tenth of the module."""
    compiles = json.loads(bench.oracle("hook_modules.py", bench.scratch, "--timed"))
    with bench.server() as client:
        ours = {
            name: elision_seconds(client, (bench.scratch / f"{name}.pre.hlo").read_text())
            for name in compiles
        }
        worst = max(compiles, key=lambda name: ours[name] / compiles[name])
        detail = f"hlod {duration(ours[worst])}, XLA {duration(compiles[worst])}"
        what = f"the worst of {len(compiles)} programs, {worst}"
        yield Figure(what, ours[worst] / compiles[worst], detail, at_most=0.1)
        for family in GROWING:
            small, large = (elision_seconds(client, family(bench.count(n))) for n in (200, 2000))
            yield growth(f"ten times the module: {family.__name__}", small, large, at_most=15)
