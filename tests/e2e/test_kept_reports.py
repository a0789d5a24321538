"""Reports that the daemon keeps through edits, and the peak by itself."""

import random
import re

import pytest
from conftest import DATA
from reports import RUNTIME_TRIPS, counting_loop, report
from rpc import change

REPORTS = [
    ("memory", {}),
    ("memory", {"peak_only": True, "by": "line"}),
    ("copies", {"assume_trips": 3}),
    ("cost", {"by": "scope", "top": 4}),
    ("collectives", {}),
]
BINARY = re.compile(r" +(?:ROOT )?\S+ = (f32\S+) (add|multiply)\(([^,]+), ")


def random_changes(lines, chance):
    """Another opcode, or a new instruction ahead of an operand. `lines` gets them too."""
    n, match = chance.choice([(n, m) for n, line in enumerate(lines) if (m := BINARY.match(line))])
    if chance.random() < 0.5:
        edits = [(*match.span(2), "add" if match[2] == "multiply" else "multiply")]
    else:
        name, opcode = f"%new.{len(lines)}", chance.choice(["tanh", "copy", "bitcast"])
        edits = [(*match.span(3), name), (0, 0, f"  {name} = {match[1]} {opcode}({match[3]})\n")]
    for first, end, text in edits:
        lines[n : n + 1] = (lines[n][:first] + text + lines[n][end:]).split("\n")
    return [change(n, *edit) for edit in edits]


@pytest.mark.parametrize("name", ["lstm", "convnet.optimized", "collectives.optimized"])
def test_after_each_edit_a_report_equals_that_of_a_new_module(daemon, name):
    lines, chance = (DATA / f"jax/{name}.hlo").read_text().split("\n"), random.Random(0)
    daemon.call("module/open", uri="file:///kept.hlo", text="\n".join(lines))
    for _ in range(12):
        daemon.call("module/open", uri="file:///new.hlo", text="\n".join(lines))
        for kind, params in REPORTS:
            kept = daemon.call(f"analysis/{kind}", uri="file:///kept.hlo", **params)
            assert kept == daemon.call(f"analysis/{kind}", uri="file:///new.hlo", **params)
        daemon.call("module/close", uri="file:///new.hlo")
        daemon.call("module/edit", uri="file:///kept.hlo", changes=random_changes(lines, chance))


def test_each_assumed_trip_count_has_its_own_answer(hlod, daemon):
    text = counting_loop("y = f32[8] negate(x)", trips=RUNTIME_TRIPS)
    daemon.call("module/open", uri="file:///m.hlo", text=text)
    for trips in (3, None, 7, 3):
        params = {"assume_trips": trips} if trips else {}
        expected = report(hlod, "cost", text, *([f"--assume-trips={trips}"] if trips else []))
        assert daemon.call("analysis/cost", uri="file:///m.hlo", **params) == expected


@pytest.mark.parametrize("path", ["jax/lstm.hlo", "dumps/stencil.cpu_after_optimizations.txt"])
def test_the_peak_by_itself_is_that_of_the_whole_report(hlod, path):
    whole = report(hlod, "memory", DATA / path)
    alone = report(hlod, "memory", DATA / path, "--peak-only", "--top=2")
    largest, everything = alone["peak"].pop("buffers"), whole["peak"].pop("buffers")
    assert "peak_bytes" in alone and "temporary_bytes" not in alone
    assert alone.items() <= whole.items()
    assert len(largest) == 2 and "offset" not in largest[0]
    assert all(
        part.items() <= full.items() for part, full in zip(largest, everything[:2], strict=True)
    )
    assert hlod.run("memory", DATA / path, "--peak-only").stdout.startswith("Peak: ")
    hlod.run("memory", DATA / path, "--peak-only", "--max-peak=1", status=1)
