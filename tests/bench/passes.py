"""What the bundled passes cost, and the loop in which a pass is written."""

import re
import statistics
import sys
from functools import partial

from harness import (
    OTHER_OPCODE,
    ROOT,
    BenchmarkError,
    Figure,
    binary_instructions,
    duration,
    faster,
)
from rpc import change

LICM = "while-loop-invariant-code-motion"


def pass_seconds(client, uri, passes, **params):
    """As the host times them: the plugin boundary and the verifier count, the text edits do not."""
    reply = client.call("pass/run", uri=uri, passes=passes, **params)
    return sum(run["seconds"] for run in reply["runs"])


def first_run_seconds(bench, name, passes):
    uri = bench.module(name).as_uri()
    with bench.server() as client:
        client.call("module/open", uri=uri)
        return pass_seconds(client, uri, passes)


def passes(bench):
    """Passes on a parsed module, against XLA's of the same names."""
    for name, label, names, target in [
        ("transformer_380", "algsimp and dce", ["algsimp", "dce"], 6),
        ("mixtral", "algsimp and dce", ["algsimp", "dce"], 6),
        ("llama31_405b", "licm", [LICM], 1),
    ]:
        measure = partial(first_run_seconds, bench, name, names)
        seconds, xla = bench.beside_xla(name, measure, names)
        yield faster(f"{name}: {label}", statistics.median(seconds), xla.seconds(names), target)


def rerun(bench):
    """algsimp again after one edit, against its first run. The result must be a full run's."""
    name, again = "transformer_380", []
    uri, fresh = bench.module(name).as_uri(), "file:///fresh.hlo"
    with bench.server() as client:
        client.call("module/open", uri=uri)
        first = pass_seconds(client, uri, ["algsimp"], apply=True)
        for round_number in range(5):
            lines = client.call("module/text", uri=uri)["text"].split("\n")
            line, match = binary_instructions(lines, 5)[round_number]
            # A new opcode, and a reshape to the same shape for the pass to remove.
            shape, operand = match.string.split(" ")[4], match["operand"]
            needless = f"  %needless.{round_number} = {shape} reshape(%{operand})\n"
            changes = [
                change(line, *match.span("operand"), f"needless.{round_number}"),
                change(line, *match.span("opcode"), OTHER_OPCODE[match["opcode"]]),
                change(line, 0, 0, needless),
            ]
            client.call("module/edit", uri=uri, changes=changes)
            client.call("module/open", uri=fresh, **client.call("module/text", uri=uri))
            again.append(pass_seconds(client, uri, ["algsimp"], apply=True))
            pass_seconds(client, fresh, ["algsimp"], apply=True)
            ours, full = (client.call("module/text", uri=u)["text"] for u in (uri, fresh))
            client.call("module/close", uri=fresh)
            if ours != full or "%needless" in ours:
                raise BenchmarkError(
                    f"after editing line {line + 1}, a full run gives another text"
                )
    median = statistics.median(again)
    yield Figure(name, first / median, f"{duration(first)}, then {duration(median)}", at_least=100)


def plugin_loop(bench):
    """From saving a pass to its diff, against the compiler alone."""
    script = ROOT / "tests" / "bench" / "plugin_loop.py"
    rounds = f"--rounds={1 if bench.options.small else 5}"
    output = bench.run(
        sys.executable, script, bench.hlod, bench.module("llama31_8b"), rounds
    ).stdout
    rows = re.findall(r"(?m)^(.+?): (.+); ([\d.]+)x \(target: ([\d.]+)x\)$", output)
    if not rows:
        raise BenchmarkError(f"plugin_loop.py printed no ratios: {output}")
    for what, detail, ratio, target in rows:
        yield Figure(what, float(ratio), detail, at_most=float(target))
