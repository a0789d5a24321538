"""In a large buffer, no request holds up an edit or a hover, and a screen costs only itself."""

import random

import pytest
from modules import SMALL, URI
from plugin_libraries import slow_request
from rpc import Code, RpcError, change, notification, position, request

DOCUMENT = {"textDocument": {"uri": URI}}
HOVER = {**DOCUMENT, "position": position(4, 3)}
NEWLINE = {"textDocument": {"uri": URI, "version": 2}, "contentChanges": [change(1, 0, 0, "\n")]}


def lines(first, end):
    return {**DOCUMENT, "range": {"start": position(first, 0), "end": position(end, 0)}}


def large(count=1500):
    """Over 256 KiB, in which %p has `count` uses and line 4 is a copy."""
    uses = "".join(f"  %v{n} = f32[4]{{0}} negate(%p) // {'.' * 160}\n" for n in range(count))
    head = "HloModule m\n\nENTRY %e {\n  %p = f32[4]{0} parameter(0)\n  %c = f32[4]{0} copy(%p)\n"
    return head + uses + "  ROOT %r = f32[4]{0} abs(%c)\n}\n"


ON_P = {**DOCUMENT, "position": position(3, 3)}
LONG_REQUESTS = {
    "textDocument/documentSymbol": DOCUMENT,
    "textDocument/foldingRange": DOCUMENT,
    "textDocument/references": {**ON_P, "context": {"includeDeclaration": True}},
    "textDocument/rename": {**ON_P, "newName": "q"},
    "textDocument/semanticTokens/range": lines(0, 9999),
    "textDocument/inlayHint": lines(0, 9999),
    "analysis/dump": {"uri": URI, "kind": "ssa"},
    "analysis/copies": {"uri": URI},
    "pass/run": {"uri": URI, "passes": "dce"},
}


@pytest.mark.parametrize("method", LONG_REQUESTS)
def test_a_hover_overtakes_a_long_request_and_an_edit_cancels_it(editor, method):
    editor.did_open(URI, large())
    assert editor.call("textDocument/hover", **HOVER)
    long = request("long", method, **LONG_REQUESTS[method])
    editor.send(long, request("hover", "textDocument/hover", **HOVER))
    replies = [editor.receive() for _ in range(2)]
    assert [reply["id"] for reply in replies] == ["hover", "long"] and replies[1]["result"]
    editor.send(long, notification("textDocument/didChange", **NEWLINE))
    assert editor.receive()["error"]["code"] == Code.CONTENT_MODIFIED


def test_a_small_buffer_answers_everything_in_order(editor):
    editor.did_open(URI, SMALL)
    symbols = request("symbols", "textDocument/documentSymbol", **DOCUMENT)
    editor.send(symbols, notification("textDocument/didChange", **NEWLINE))
    assert editor.result("symbols")[0]["location"]["range"]["start"] == position(2, 7)


@pytest.mark.parametrize("how", ["edit", "close", "cancel"])
def test_a_running_request_holds_up_nothing(hlod, editor, how):
    editor.did_open(URI, large())
    with slow_request(hlod, editor, URI) as running:
        assert editor.call("textDocument/hover", **HOVER)
        assert editor.call("textDocument/foldingRange", **DOCUMENT)
        if how == "edit":
            editor.notify("textDocument/didChange", **NEWLINE)
        elif how == "close":
            editor.notify("textDocument/didClose", **DOCUMENT)
        else:
            editor.notify("$/cancelRequest", id=running)
        with pytest.raises(RpcError) as failure:
            editor.result(running)
    assert failure.value.code == (Code.CANCELLED if how == "cancel" else Code.CONTENT_MODIFIED)


def test_long_requests_among_edits_end_as_on_a_fresh_buffer(editor):
    chance, fresh = random.Random(1), "file:///fresh.hlo"
    editor.did_open(URI, large())
    for version in range(2, 30):
        method = chance.choice(list(LONG_REQUESTS))
        started = editor.start(method, **LONG_REQUESTS[method])
        if version % 4 == 0:
            editor.result(started)
        editor.call("textDocument/hover", **HOVER)
        added = f"  %new{version} = f32[4]{{0}} copy(%c)\n"
        editor.did_change(URI, version, change(chance.randrange(5, 1500), 0, 0, added))
    editor.did_open(fresh, editor.call("module/text", uri=URI)["text"])
    for method, params in LONG_REQUESTS.items():
        again = editor.call(method, **{**params, "uri": fresh, "textDocument": {"uri": fresh}})
        kept = editor.call(method, **params)
        if method == "pass/run":
            again, kept = again["edits"], kept["edits"]
        assert str(kept) == str(again).replace(fresh, URI), method
    errors = {reply["error"]["code"] for reply in editor.unclaimed if "error" in reply}
    assert errors <= {Code.CONTENT_MODIFIED}


def test_hints_come_at_once_and_the_reasons_for_copies_after_a_refresh(hlod):
    editor = hlod.lsp()
    editor.initialize(workspace={"inlayHint": {"refreshSupport": True}})
    editor.did_open(URI, large())

    def labels():
        return [hint["label"] for hint in editor.call("textDocument/inlayHint", **lines(4, 5))]

    assert labels() == []
    editor.incoming("workspace/inlayHint/refresh")
    (reason,) = labels()
    editor.did_change(URI, 2, change(5, 0, 0, "  %new = f32[4]{0} abs(%p)\n"))
    assert labels() == ["before the last edits: " + reason]
    editor.incoming("workspace/inlayHint/refresh")
    assert labels() == [reason]


def test_a_screen_after_an_edit_does_the_same_work_in_a_larger_buffer(editor):
    def work(count):
        editor.did_open(URI, large(count))
        editor.call("textDocument/diagnostic", **DOCUMENT)
        before = editor.call("daemon/stats")["work"]
        editor.did_change(URI, 2, change(120, 0, 0, "  %new = f32[4]{0} abs(%p)\n"))
        kinds = ("inlayHint", "semanticTokens/range", "codeAction")
        sizes = [len(str(editor.call(f"textDocument/{k}", **lines(100, 160)))) for k in kinds]
        after = editor.call("daemon/stats")["work"]
        return sizes, {name: after[name] - before[name] for name in after}

    small = work(1500)
    assert small == work(15_000) and 0 < small[1]["statements_parsed"] < 200
