"""What reports and the check of in-place marks cost after an edit."""

import statistics

from harness import OTHER_OPCODE, BenchmarkError, Figure, binary_instructions, duration, timed
from rpc import change

# The method's parameters, and how much faster it should be than at first.
KEPT_REPORTS = {
    "copies": ({}, 20),
    "cost": ({}, 20),
    "collectives": ({}, 20),
    "memory": ({"peak_only": True}, 10),
}


def change_an_opcode(line, match, _shapes):
    return [change(line, *match.span("opcode"), OTHER_OPCODE[match["opcode"]])]


def insert_an_operation(line, match, shapes):
    name, operand = f"inserted.{line}", match["operand"]
    added = f"  %{name} = {shapes[operand]} negate(%{operand})\n"
    return [change(line, *match.span("operand"), name), change(line, 0, 0, added)]


EDITS = {"change an opcode": change_an_opcode, "insert an operation": insert_an_operation}


def edits_of(kind, text, count):
    """Lists of changes, from the end of the text, so that none shifts the next."""
    lines = text.split("\n")
    definitions = (line.split(" ", 5)[2:5] for line in lines if line.startswith("  %"))
    shapes = {name[1:]: shape for name, _, shape in definitions}
    places = dict(binary_instructions(lines, count))
    return [EDITS[kind](line, places[line], shapes) for line in sorted(places, reverse=True)]


def without_errors(result):
    if errors := [item for item in result["diagnostics"] if item["severity"] == 1]:
        raise BenchmarkError(errors[0]["message"])


def report_times(bench, report, params):
    """Of the first request, and the median of those after each kind of edit."""
    path, firsts, later = bench.module("transformer_380"), [], {}
    method, uri = f"analysis/{report}", path.as_uri()
    for kind in EDITS:
        with bench.server() as client:
            without_errors(client.call("module/open", uri=uri))
            firsts.append(timed(client.call, method, uri=uri, **params))
            seconds = []
            for changes in edits_of(kind, path.read_text(), bench.count(21)):
                without_errors(client.call("module/edit", uri=uri, changes=changes))
                seconds.append(timed(client.call, method, uri=uri, **params))
            later[kind] = statistics.median(seconds)
    return min(firsts), later


def kept_reports(bench):
    """Each report after an edit of transformer_380, against its first request."""
    for report, (params, target) in KEPT_REPORTS.items():
        first, later = report_times(bench, report, params)
        for kind, seconds in later.items():
            detail = f"{duration(seconds)}, at first {duration(first)}"
            yield Figure(f"{report}: {kind}", first / seconds, detail, at_least=target)


def edit_seconds(bench, text, kind):
    uri, seconds = "file:///bench.hlo", []
    with bench.server() as client:
        without_errors(client.call("module/open", uri=uri, text=text))
        for changes in edits_of(kind, text, bench.count(101)):
            seconds.append(timed(client.call, "module/edit", uri=uri, changes=changes))
    return statistics.median(seconds)


def with_marked_slices(text):
    """Every seventh product of the entry is seen through a marked slice of all of it."""
    lines = text.split("\n")
    entry = next(n for n, line in enumerate(lines) if line.startswith("ENTRY"))
    dots = [n for n in range(entry, len(lines)) if " dot(" in lines[n]]
    for n in dots[::7]:
        name, _, shape = lines[n].split(" ", 5)[2:5]
        sizes = shape[shape.index("[") + 1 : shape.index("]")].split(",")
        ranges = ", ".join(f"[0:{size}]" for size in sizes)
        lines[n] = (
            f"{lines[n].replace(name, f'%whole.{n}', 1)}\n"
            f"  {name} = {shape} slice(%whole.{n}), slice={{{ranges}}}, "
            'frontend_attributes={hlod_in_place="true"}'
        )
    return "\n".join(lines)


def marks(bench):
    """An edit of transformer_380 with a thousand in-place marks, against one without."""
    plain = bench.module("transformer_380").read_text()
    marked = with_marked_slices(plain)
    for kind in EDITS:
        without, seconds = edit_seconds(bench, plain, kind), edit_seconds(bench, marked, kind)
        detail = f"{duration(seconds)}, plain {duration(without)}"
        yield Figure(kind, seconds / without, detail, at_most=5)
