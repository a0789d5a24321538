"""The language server on text that is half typed, very wide or very long."""

import json
import random

import pytest
from conftest import DATA, IS_SANITIZED
from modules import URI
from rpc import position

DOCUMENT = {"uri": URI}
FRESH = "file:///fresh.hlo"
AT_CARET = """hover definition references documentHighlight implementation declaration completion
signatureHelp prepareRename prepareCallHierarchy""".split()
IN_RANGE = ["inlayHint", "semanticTokens/range", "codeAction"]
ON_WHOLE = ["documentSymbol", "foldingRange"]


def end_of(text):
    return position(text.count("\n"), len(text.rsplit("\n", 1)[-1].encode("utf-16-le")) // 2)


class Typist:
    """After each edit, asks for everything, and compares the diagnostics with a fresh parse's."""

    def __init__(self, editor, text):
        self.editor, self.text, self.version = editor, text, 1
        editor.did_open(URI, text)

    def replace(self, begin, end, typed):
        editor, old = self.editor, self.text
        self.text, self.version = old[:begin] + typed + old[end:], self.version + 1
        span = {"start": end_of(old[:begin]), "end": end_of(old[:end])}
        editor.did_change(URI, self.version, {"range": span, "text": typed})
        caret = end_of(old[:begin] + typed)
        line = {"start": position(caret["line"], 0), "end": caret}
        requests = [
            editor.start(f"textDocument/{name}", textDocument=DOCUMENT, position=caret, range=line)
            for name in AT_CARET + IN_RANGE + ON_WHOLE
        ]
        editor.did_open(FRESH, self.text)
        assert self.diagnostics(URI) == self.diagnostics(FRESH), self.text
        for request in requests:
            editor.result(request)

    def diagnostics(self, uri):
        report = self.editor.call("textDocument/diagnostic", textDocument={"uri": uri})
        return json.dumps(report).replace(uri, "")


def test_typing_a_module_and_deleting_it(editor):
    module, typist = (DATA / "editing.hlo").read_text(), Typist(editor, "")
    stride = 13 if IS_SANITIZED else 1
    offsets = range(0, len(module), stride)
    for offset in offsets:
        typist.replace(offset, offset, module[offset : offset + stride])
    assert '"severity": 1' not in typist.diagnostics(URI)
    for offset in reversed(offsets):
        typist.replace(offset, len(typist.text), "")
    assert editor.call("module/text", uri=URI)["text"] == ""


@pytest.mark.parametrize("name", ["editing", "hazards/loop_with_effects", "syntax/async"])
def test_slips_of_the_finger_anywhere(editor, name):
    chance, typist = random.Random(0), Typist(editor, (DATA / f"{name}.hlo").read_text())
    for _ in range(20 if IS_SANITIZED else 100):
        begin = chance.randrange(len(typist.text))
        old = typist.text[begin : begin + chance.choice([0, 1, 1, 8, 60])]
        typed = chance.choice(["", "0", "1", "%", "(", "}", "\n", '"', "/*", "\n// -----\n"])
        typist.replace(begin, begin + len(old), typed)
        typist.replace(begin, begin + len(typed), old)


def test_a_value_with_very_many_users(editor):
    users = [f"  %n{i} = f32[] negate(%far)" for i in range(20_000)]
    lines = ["ENTRY %e {", "  %far = f32[] parameter(0)", *users, "  ROOT %r = f32[] abs(%fa", "}"]
    editor.did_open(URI, "\n".join(lines))

    def ask(name, line, character):
        where = position(line, character)
        return editor.call(f"textDocument/{name}", textDocument=DOCUMENT, position=where)

    assert "20000 uses" in ask("hover", 1, 4)["contents"]["value"]
    assert len(ask("references", 1, 4)) == 20_000
    assert 100 < len(ask("documentHighlight", 1, 4)) < 5000
    assert [item["label"] for item in ask("completion", 20_002, 99)["items"]] == ["far"]
    nearest = ask("completion", 20_002, len("  ROOT %r = f32[] abs(%"))
    assert nearest["isIncomplete"]
    assert [item["label"] for item in nearest["items"]] == [f"n{19_999 - i}" for i in range(50)]
    items = editor.call("textDocument/diagnostic", textDocument=DOCUMENT)["items"]
    assert [item["code"] for item in items if item["severity"] == 4] == ["many-unused"]
