"""The server sends only what its client says that it understands."""

import pytest
from modules import SMALL, URI
from rpc import change, position

DEAD = SMALL.replace("  ROOT", "  %dead = f32[4]{0} abs(%p)\n  ROOT")
DOCUMENT = {"textDocument": {"uri": URI}}
WHOLE = {"range": {"start": position(0, 0), "end": position(99, 0)}}
RUN_DCE = {"command": "hlod.applyPasses", "arguments": [{"uri": URI, "passes": "dce"}]}


def editor_with(hlod, text=DEAD, **capabilities):
    client = hlod.lsp()
    client.initialize(**capabilities)
    client.did_open(URI, text)
    return client


def test_a_client_that_applies_no_edits_is_not_asked_to(hlod):
    client = editor_with(hlod)
    assert client.call("textDocument/codeAction", **DOCUMENT, **WHOLE) == []
    assert client.call("workspace/executeCommand", **RUN_DCE)["changes"][URI]
    assert "workspace/applyEdit" not in [message.get("method") for message in client.unclaimed]


def test_an_edit_that_the_editor_refuses_is_reported(hlod):
    client = editor_with(hlod, workspace={"applyEdit": True})
    client.call("workspace/executeCommand", **RUN_DCE)
    asked = client.incoming("workspace/applyEdit")
    client.send({"jsonrpc": "2.0", "id": asked["id"], "result": {"applied": False}})
    assert "did not apply" in client.incoming("window/showMessage")["params"]["message"]


@pytest.mark.parametrize(
    ("completion", "allowed"),
    [({}, set(range(1, 19))), ({"completionItemKind": {"valueSet": [14]}}, {14, None})],
)
def test_completion_kinds(hlod, completion, allowed):
    client = editor_with(hlod, textDocument={"completion": completion})
    client.did_change(URI, 2, change(4, 7, 99, ""))
    items = client.call("textDocument/completion", **DOCUMENT, position=position(4, 7))["items"]
    kinds = {item.get("kind") for item in items}
    assert len(kinds) == 2 and kinds <= allowed


@pytest.mark.parametrize("formats", [["plaintext", "markdown"], ["markdown", "plaintext"]])
def test_hover_takes_the_preferred_format(hlod, formats):
    client = editor_with(hlod, textDocument={"hover": {"contentFormat": formats}})
    hover = client.call("textDocument/hover", **DOCUMENT, position=position(4, 3))
    assert hover["contents"]["kind"] == formats[0]


@pytest.mark.parametrize(
    "known", [{}, {"relatedInformation": True, "tagSupport": {"valueSet": [1]}}]
)
def test_related_places_and_tags(hlod, known):
    text = DEAD + "// -----\n" + DEAD.replace("%dead", "%n")
    client = editor_with(hlod, text, textDocument={"publishDiagnostics": known})
    items = client.incoming("textDocument/publishDiagnostics")["params"]["diagnostics"]
    for member in ("relatedInformation", "tags"):
        assert any(member in item for item in items) == bool(known)
    assert any("\nline 15: " in item["message"] for item in items) != bool(known)


def test_semantic_token_types(hlod):
    client = editor_with(hlod, textDocument={"semanticTokens": {"tokenTypes": ["function"]}})
    data = client.call("textDocument/semanticTokens/range", **DOCUMENT, **WHOLE)["data"]
    assert set(data[3::5]) == {0}
