"""What an editor asks after an edit, and how long an edit waits behind a long request."""

import contextlib
import itertools
import statistics
import time

from harness import OTHER_OPCODE, Figure, binary_instructions, duration, growth, medians, timed
from rpc import RpcError, change, position

URI = "file:///bench.hlo"
DOCUMENT = {"textDocument": {"uri": URI}}
SCREEN_LINES = 60
SCREEN_REQUESTS = ["inlayHint", "semanticTokens/range", "codeAction"]
LONG_REQUESTS = {"textDocument/documentSymbol": DOCUMENT, "analysis/copies": {"uri": URI}}


class Typist:
    """Opens a module, and changes opcodes all over it."""

    def __init__(self, client, path, count):
        text = path.read_text()
        self.client, self.versions = client, itertools.count(2)
        self.places = list(dict(binary_instructions(text.split("\n"), count)).items())
        client.did_open(URI, text)
        client.call("textDocument/diagnostic", **DOCUMENT)

    def edit_and_hover(self):
        """Returns the line."""
        line, match = self.places.pop()
        edit = change(line, *match.span("opcode"), OTHER_OPCODE[match["opcode"]])
        self.client.did_change(URI, next(self.versions), edit)
        self.client.call("textDocument/hover", **DOCUMENT, position=position(line, 3))
        return line


def screen_times(bench, name):
    rows = []
    with bench.server() as client:
        typist = Typist(client, bench.module(name), bench.count(200))
        while typist.places:
            line = typist.edit_and_hover()
            shown = {"start": position(line, 0), "end": position(line + SCREEN_LINES, 0)}
            params = {**DOCUMENT, "range": shown, "context": {"diagnostics": []}}
            rows.append(
                [timed(client.call, f"textDocument/{r}", **params) for r in SCREEN_REQUESTS]
            )
    return medians(rows)


def seconds_to_first_byte(client, method):
    """Leaves out Python's reading of a long reply."""
    start = time.perf_counter()
    started = client.start(method, **DOCUMENT)
    client.reader.peek(1)
    seconds = time.perf_counter() - start
    client.result(started)
    return seconds


def edit_behind(client, typist, method):
    started = client.start(method, **LONG_REQUESTS[method])
    time.sleep(0.005)  # So that it is running.
    seconds = timed(typist.edit_and_hover)
    with contextlib.suppress(RpcError):
        client.result(started)
    return seconds


def screen(bench):
    """One screen's requests after an edit, the outline, and an edit behind a long request."""
    times = [screen_times(bench, name) for name in ("transformer_38", "transformer_3800")]
    for request, small, large in zip(SCREEN_REQUESTS, *times, strict=True):
        yield growth(f"{request}: transformer_38 to 3800", small, large, 2)

    with bench.server() as client:
        typist = Typist(client, bench.module("transformer_380"), 50)
        outlines = []
        for _ in range(6):
            outlines.append(seconds_to_first_byte(client, "textDocument/documentSymbol"))
            typist.edit_and_hover()
        first, later = outlines[0], statistics.median(outlines[1:])
        detail = f"{duration(first)}, then {duration(later)}"
        yield Figure("transformer_380: the outline, first and after an edit", first / later, detail)
        for method, params in LONG_REQUESTS.items():
            whole = timed(client.call, method, **params)
            typist.edit_and_hover()
            behind = statistics.median(edit_behind(client, typist, method) for _ in range(5))
            detail = f"{duration(behind)} behind a request of {duration(whole)}"
            yield Figure(f"an edit and a hover during {method}", whole / behind, detail)
