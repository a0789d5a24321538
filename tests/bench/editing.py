"""What an edit costs, and the requests that follow it."""

import re
import shutil
import statistics
from functools import partial

from harness import (
    OTHER_OPCODE,
    XLA_ANALYSES,
    XLA_COLD,
    BenchmarkError,
    Figure,
    binary_instructions,
    duration,
    faster,
    growth,
    last_instruction,
    mebibytes,
    medians,
    memory_of,
    open_with_every_analysis,
    timed,
)
from rpc import change, position

WIDE = "rewire a wide tuple"
EDIT_TARGETS = {
    "transformer_380": 5_000,
    "transformer_3800": 50_000,
    "loops_200": 1_500,
    "loops_120.optimized": 1_500,
    "llama31_8b": 1_000,
    "mixtral": 1_000,
}


def edit_times(bench, name, path):
    """The median and the p99 of each kind of edit, from edit_bench.py."""
    rounds = bench.count(1000 if name in ("transformer_38", "transformer_3800") else 100)
    # Given a time for XLA, edit_bench.py neither takes its own nor compares the final facts.
    known = [] if bench.options.compare else ["--xla-seconds=1"]
    output = bench.oracle("edit_bench.py", bench.hlod, path, f"--edits={rounds}", *known)
    rows = re.findall(r"(?m)^(.+?) +n=\d+ +median +([\d.]+) ms, p99 +([\d.]+) ms", output)
    if not rows:
        raise BenchmarkError(f"edit_bench.py printed no times: {output}")
    return {kind: (float(m) / 1e3, float(p) / 1e3) for kind, m, p in rows if kind != "open"}


def edits_beside_xla(bench, name):
    measure = partial(edit_times, bench, name, bench.printed_module(name))
    runs, xla = bench.beside_xla(name, measure)
    return {kind: medians(run[kind] for run in runs) for kind in runs[0]}, xla


def edits(bench):
    """An edit with every analysis current, against XLA's parse, verify and analyses."""
    for name, target in EDIT_TARGETS.items():
        times, xla = bench.once(edits_beside_xla, bench, name)
        for kind, (median, _) in times.items():
            at_least = target // 25 if kind == WIDE else target
            yield faster(f"{name}: {kind}", median, xla.seconds(XLA_COLD), at_least)
        slowest = max(median for kind, (median, _) in times.items() if kind != WIDE)
        what = f"{name}: the slowest, XLA's analyses alone"
        yield faster(what, slowest, xla.seconds(XLA_ANALYSES))


def edit_growth(bench):
    """An edit in a module 100 times larger, and its p99 against its median."""
    small, _ = bench.once(edits_beside_xla, bench, "transformer_38")
    large, _ = bench.once(edits_beside_xla, bench, "transformer_3800")
    for kind, (median, p99) in large.items():
        if kind != WIDE and kind in small:
            yield growth(f"{kind}: transformer_38 to 3800", small[kind][0], median, 2)
        if kind != WIDE:
            yield growth(f"{kind}: median to p99", median, p99, 10)


def edit_memory(bench):
    """Resident memory over 100,000 edits, each of which brings a new name."""
    path, rounds = bench.module("transformer_38"), bench.count(50_000)
    places = binary_instructions(path.read_text().split("\n"), 100)
    uri, resident = path.as_uri(), []
    with bench.server() as client:
        open_with_every_analysis(client, path, last_instruction(path))
        for n in range(rounds):
            line, match = places[n % len(places)]
            added = f"  %added.{n} = {match.string.split(' = ', 1)[1]}\n"
            client.call("module/edit", uri=uri, changes=[change(line, 0, 0, added)])
            client.call("analysis/at", uri=uri, instruction=f"added.{n}")
            whole_line = {"start": position(line, 0), "end": position(line + 1, 0)}
            client.call("module/edit", uri=uri, changes=[{"range": whole_line, "text": ""}])
            if n in (rounds // 10, rounds - 1):
                resident.append(memory_of(client.process, "VmRSS"))
    yield growth(f"from edit {rounds // 5:,} to edit {2 * rounds:,}", *resident, 1.05, mebibytes)


def request_times(bench, name):
    text, document = bench.module(name).read_text(), {"uri": "file:///bench.hlo"}
    places, times = binary_instructions(text.split("\n"), bench.count(500)), {}
    with bench.server() as client:
        client.did_open(document["uri"], text)
        for request in ("hover", "definition", "references", "completion"):
            seconds = []
            for line, match in places:
                part = "name" if request == "references" else "operand"
                params = {"textDocument": document, "position": position(line, match.start(part))}
                if request == "references":
                    params["context"] = {"includeDeclaration": True}
                seconds.append(timed(client.call, f"textDocument/{request}", **params))
            times[request] = statistics.median(seconds)
    return times


def lsp(bench):
    """Editor requests in a module 10 times larger."""
    small, large = request_times(bench, "transformer_38"), request_times(bench, "transformer_380")
    for request in small:
        yield growth(f"{request}: transformer_38 to 380", small[request], large[request], 2)


def check_times(bench, name):
    """Of the first check, and of one after a change."""
    path = shutil.copy(bench.module(name), bench.scratch / "changing.hlo")
    lines, seconds = path.read_text().split("\n"), []
    try:
        first = timed(bench.run, bench.hlod, "check", "--daemon", path)
        for line, match in dict(binary_instructions(lines, 21)).items():
            opcode, (start, end) = OTHER_OPCODE[match["opcode"]], match.span("opcode")
            lines[line] = lines[line][:start] + opcode + lines[line][end:]
            path.write_text("\n".join(lines))
            seconds.append(timed(bench.run, bench.hlod, "check", "--daemon", path))
    finally:
        bench.run(bench.hlod, "call", "daemon/shutdown")
    return first, statistics.median(seconds)


def check_daemon(bench):
    """`hlod check --daemon` after one line changed on disk, against XLA's parse and verify."""
    name = "transformer_380"
    runs, xla = bench.beside_xla(name, partial(check_times, bench, name))
    first, later = medians(runs)
    yield faster(name, later, xla.seconds(["parse", "verify"]), 100)
    yield Figure(f"{name}: against the first check", first / later, duration(first))
