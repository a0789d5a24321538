"""Writes the fuzzers' first inputs, made from the project's own files, to FOLDER/NAME/."""

import io
import json
import random
import re
import sys
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "e2e"))
from protobuf import field, written_by_xla  # noqa: E402
from rpc import change, frame, notification, position, request  # noqa: E402

LARGEST = 4096  # As -max_len in ./dev: speed falls with size.
NAME = rb"[\w.-]+"
EDITOR_METHODS = """hover definition references documentHighlight implementation declaration
completion signatureHelp prepareRename rename prepareCallHierarchy inlayHint semanticTokens/range
codeAction documentSymbol foldingRange diagnostic didClose"""


def modules():
    """The test data, and what is written out in the unit tests."""
    for path in sorted(TESTS.rglob("*.hlo")):
        yield from path.read_bytes().split(b"// -----\n")
    for path in sorted(TESTS.glob("unit/**/*.cc")):
        for _, raw in re.findall(rb'(?s)R"(\w*)\((.*?)\)\1"', path.read_bytes()):
            if b"ENTRY" in raw:
                yield raw


def needed(text, definitions):
    """The definitions that the text names, and those that they name, in their order."""
    names, kept = set(re.findall(NAME, text)), []
    for name, definition in reversed(definitions):
        if name in names:
            kept.insert(0, definition)
            names.update(re.findall(NAME, definition))
    return b"".join(kept)


def excerpts(module):
    """For each instruction of the last computation, a module of what it needs."""
    module = re.sub(rb"\s*//.*|, metadata={.*?}|ROOT (?=(?s:(?!\n}).)*\n}\s*$)", b"", module)
    computations = re.findall(rb"(?ms)^(?:ENTRY )?%?(" + NAME + rb")([^\n]*{\n.*?^}\n)", module)
    if not computations:
        return
    lines = re.findall(rb"(?m)^ +%?(" + NAME + rb")( = .*\n)", computations.pop()[1])
    callees, lines = (
        [(name, name + rest) for name, rest in each] for each in (computations, lines)
    )
    for index, (_, line) in enumerate(lines[:200]):
        pieces = re.split(rb"parameter\(\d+\)", needed(line, lines[:index]) + line)
        body = pieces[0] + b"".join(b"parameter(%d)%s" % pair for pair in enumerate(pieces[1:]))
        yield needed(body, callees) + b"ENTRY e {\n" + body + b"}\n"


def text():
    """Small modules whole. Of all, excerpts: one error in a file keeps the passes from the rest."""
    seeds = {}
    for module in modules():
        seeds.update(dict.fromkeys([module, *(e for e in excerpts(module) if len(e) < 1000)]))
    return (seed for seed in seeds if len(seed) < LARGEST)


def edits():
    """Each module, with some of its lines cut and pasted elsewhere."""
    chance = random.Random(0)
    for module in text():
        if module.count(b"\n") < 12:
            continue
        lines = list(re.finditer(rb"(?m)^.{1,200}\n", module))
        parts = [module]
        for _ in range(2 if lines else 0):
            line, place = chance.choice(lines), chance.choice(lines).start()
            for at, length, new in [(line.start(), len(line[0]), b""), (place, 0, line[0])]:
                parts.append(bytes(digit + 1 for digit in (*divmod(at, 255), length)) + new)
        yield b"\0".join(parts)


def sessions():
    """For each method, messages that open a module, edit it and then call that method."""
    module = (TESTS / "data" / "editing.hlo").read_text()
    document, span = {"uri": "m"}, {"start": position(0, 0), "end": position(41, 1)}
    edits = [change(38, 2, 3, "é\n")]
    opened = {**document, "version": 1, "text": module}
    in_editor = [
        request(1, "initialize", capabilities={"general": {"positionEncodings": ["utf-8"]}}),
        notification("textDocument/didOpen", textDocument=opened),
    ]
    for name in EDITOR_METHODS.split():
        params = {"textDocument": document, "position": position(36, 45), "range": span}
        call = request(2, f"textDocument/{name}", **params, newName="x", context={})
        edit = {"textDocument": {**document, "version": 2}, "contentChanges": edits}
        yield [*in_editor, call, notification("textDocument/didChange", **edit), call]
    item = {**document, "name": "main", "selectionRange": span}
    for method in "callHierarchy/incomingCalls", "callHierarchy/outgoingCalls", "workspace/symbol":
        yield [*in_editor, request(2, method, item=item, query="m"), request(3, "shutdown")]
    for method, params in {
        "module/edit": {"changes": edits, "version": 1},
        "module/text": {},
        "module/close": {},
        "analysis/at": {"instruction": "loop", "computation": "main", "index": [0], "uses": True},
        "analysis/dump": {"kind": "ssa"},
        "analysis/memory": {"module": 0, "buffers": True, "assignment": "allocation 0: size 4"},
        "analysis/copies": {},
    }.items():
        call = request(2, method, **document, **params)
        batch = [call, notification("$/cancelRequest", id=2), request(3, "daemon/stats")]
        yield [request(1, "module/open", **document, text=module), call, batch]


def frames():
    messages = [
        request(1, "module/open", uri="file:///m.hlo", text="HloModule é\U0001f600\n"),
        request("a", "module/edit", uri="file:///m.hlo", changes=[change(0, 1, 2, "x")]),
        notification("$/cancelRequest", id=-1.5e3),
        {"jsonrpc": "2.0", "id": 2, "result": None},
    ]
    yield b"".join(map(frame, messages))
    yield b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n" + frame(messages)
    work = {"arguments": ["check", '{"\\'], "requestId": 3, "sandboxDir": "box", "cancel": False}
    yield (json.dumps(work) + json.dumps(work, indent=1)).encode()
    for messages in sessions():
        yield "\n".join(json.dumps(message, separators=(",", ":")) for message in messages).encode()


def npy():
    for dtype in ["?", "u1", "<i4", ">f4", "<f8", ">c8", "<c16", "V1", "V2"]:
        for shape, order, version in [((), "C", 1), ((2, 3), "F", 2), ((0, 2), "C", 3)]:
            file = io.BytesIO()
            np.lib.format.write_array(file, np.zeros(shape, dtype, order), (version, 0))
            yield file.getvalue()


def proto():
    """What XLA wrote for each attribute, and the smallest of those in each wrapper."""
    protos = list(written_by_xla(TESTS / "data"))
    wrapped = field(1, min(protos, key=len))
    location = field(3, field(3, b"") + field(4, 0))
    allocation = field(2, 8) + field(9, field(1, 1) + field(3, 8))
    assignment = field(1, field(1, 1) + location) + field(3, allocation)
    return [*protos, wrapped + field(3, assignment), field(1, wrapped) + field(4, b"cpu")]


if __name__ == "__main__":
    for generator in (text, edits, frames, npy, proto):
        folder = Path(sys.argv[1], generator.__name__)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(generator()):
            (folder / str(number)).write_bytes(seed)
