"""Edits a module through `hlod lsp` as an editor would, and times each edit beside XLA.

  ./dev xla edit_bench.py HLOD FILE [--edits N] [--at-least RATIO] [--xla-seconds S]

One measurement is a didChange, then a pull of diagnostics, a hover and analysis/at on the
edited instruction. XLA has no incremental mode: its cost is parse + verify + dataflow +
alias + points-to. Each edit's answers are checked, and at the end the analyses are compared
with XLA's for the edited text. With --xla-seconds XLA is not run, nor is that comparison.
--at-least holds for the median of each kind of edit; a wide tuple needs a 25th of it.
"""

import argparse
import collections
import json
import random
import re
import subprocess
import sys
import time

import cli
import facts
from binding import isolated

DOCUMENT = {"uri": "file:///edited.hlo"}
BINARY = re.compile(r"  %\S+ = (\S+) (add|multiply)\(%([^,]+), ")
TUPLE = re.compile(r"  (?:ROOT )?%\S+ = \(.*?\) tuple\(([^)]*)\)")
DEFINITION = re.compile(r"  (?:ROOT )?%(\S+) = (\w\S*) ")


class Editor:
    def __init__(self, hlod, text):
        self.lines, self.version, self.seconds = text.split("\n"), 1, collections.defaultdict(list)
        self.server = subprocess.Popen([hlod, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.call(
            "initialize",
            processId=None,
            rootUri=None,
            capabilities={"textDocument": {"diagnostic": {}}},
        )
        self.send(method="initialized", params={})
        opening = self.frame(
            method="textDocument/didOpen",
            params={"textDocument": {**DOCUMENT, "languageId": "hlo", "version": 1, "text": text}},
        )
        self.measure(
            "open", opening, next(n for n, line in enumerate(self.lines) if BINARY.match(line))
        )

    @staticmethod
    def frame(**message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def send(self, **message):
        self.server.stdin.write(self.frame(**message))
        self.server.stdin.flush()

    def call(self, method, **params):
        self.send(id=0, method=method, params=params)
        return self.receive()[1]

    def receive(self):
        while True:
            headers = b"".join(iter(lambda: self.server.stdout.readline().strip(), b""))
            if not (length := re.search(rb"Content-Length: (\d+)", headers)):
                sys.exit("the server ended")
            reply = json.loads(self.server.stdout.read(int(length[1])))
            if "method" not in reply:
                return (
                    (reply["id"], reply["result"])
                    if "result" in reply
                    else sys.exit(str(reply["error"]))
                )

    def measure(self, kind, message, line, valid=True, index=(), holds=None):
        """`holds` names the instruction whose values the edited position must now have."""
        column = self.lines[line].index("%") + 1
        name = self.lines[line][column : self.lines[line].index(" = ")]
        position = {"line": line, "character": column}
        message += self.frame(
            id=1, method="textDocument/diagnostic", params={"textDocument": DOCUMENT}
        )
        message += self.frame(
            id=2,
            method="textDocument/hover",
            params={"textDocument": DOCUMENT, "position": position},
        )
        if valid:
            message += self.frame(
                id=3, method="analysis/at", params={**DOCUMENT, "instruction": name, "index": index}
            )
        start = time.perf_counter()
        self.server.stdin.write(message)
        self.server.stdin.flush()
        replies = dict(self.receive() for _ in range(2 + valid))
        self.seconds[kind].append(time.perf_counter() - start)
        errors = [item for item in replies[1]["items"] if item.get("severity", 1) == 1]
        if valid == bool(errors):
            sys.exit(f"after '{kind}' on line {line + 1}, the errors are {errors[:1]}")
        if valid:
            expected = (
                self.call("analysis/at", **DOCUMENT, instruction=holds)["values"]
                if holds
                else [name + "{}"]
            )
            if not replies[2] or not expected or replies[3]["values"] != expected:
                sys.exit(
                    f"after '{kind}' on line {line + 1}: "
                    f"values {replies[3]['values']}, expected {expected}"
                )

    def edit(self, kind, line, *changes, **expectation):
        """Each change is (first column, end column, new text) on `line`, applied in order."""
        for first, end, text in changes:
            self.lines[line : line + 1] = (
                self.lines[line][:first] + text + self.lines[line][end:]
            ).split("\n")
        self.version += 1
        content = [
            {
                "range": {
                    "start": {"line": line, "character": first},
                    "end": {"line": line, "character": end},
                },
                "text": text,
            }
            for first, end, text in changes
        ]
        params = {"textDocument": {**DOCUMENT, "version": self.version}, "contentChanges": content}
        self.measure(
            kind, self.frame(method="textDocument/didChange", params=params), line, **expectation
        )

    def pick(self, pattern, chance):
        start = chance.randrange(len(self.lines))
        for offset in range(len(self.lines)):
            if match := pattern.match(self.lines[line := (start + offset) % len(self.lines)]):
                return line, match
        sys.exit(f"no line matches {pattern.pattern}")


def edit_once(editor, shapes, loop_roots, chance):
    line, match = editor.pick(BINARY, chance)
    editor.edit(
        "change an opcode", line, (*match.span(2), "multiply" if match[2] == "add" else "add")
    )
    line, match = editor.pick(BINARY, chance)
    editor.edit("break an operand", line, (match.end(3), match.end(3), "_typo"), valid=False)
    editor.edit("mend it", line, (match.end(3), match.end(3) + 5, ""))
    line, match = editor.pick(BINARY, chance)
    if shape := shapes.get(match[3]):
        name = f"inserted.{editor.version}"
        editor.edit(
            "insert an alias",
            line,
            (*match.span(3), name),
            (0, 0, f"  %{name} = {shape} bitcast(%{match[3]})\n"),
            holds=match[3],
        )
    line, match = editor.pick(TUPLE, chance)
    operands = list(re.compile(r"%([\w.-]+)").finditer(match.string, *match.span(1)))
    old = chance.choice(operands) if operands else None
    if others := [
        o[1] for o in operands if o[1] != old[1] and shapes.get(o[1], 0) == shapes.get(old[1], 1)
    ]:
        in_loop = match.string.split(" = ")[0].split("%")[1] in loop_roots
        kind = (
            "rewire a loop"
            if in_loop
            else "rewire a wide tuple"
            if len(operands) > 100
            else "rewire a tuple"
        )
        other = chance.choice(others)
        editor.edit(kind, line, (*old.span(1), other), index=[operands.index(old)], holds=other)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("hlod")
    parser.add_argument("file")
    parser.add_argument(
        "--edits", type=int, default=100, help="rounds of up to five edits; take 1,000 for a p99"
    )
    parser.add_argument("--at-least", type=float, default=0)
    parser.add_argument("--xla-seconds", type=float)
    args = parser.parse_args()
    text = cli.read(args.file)
    if not args.xla_seconds:
        text = isolated(cli.printed, text, seconds=1800)
        args.xla_seconds = sum(
            s for step, s in isolated(cli.timings, text, seconds=1800).items() if step != "print"
        )
        compared = ("ssa", "points-to", "alias")
    else:
        compared = ()
    editor, chance = Editor(args.hlod, text), random.Random(0)
    shapes = {m[1]: m[2] for line in editor.lines if (m := DEFINITION.match(line))}
    bodies = set(re.findall(r"body=%([\w.-]+)", text))
    loop_roots = {
        root for name, root in re.findall(r"(?ms)^%(\S+) .*?^  ROOT %(\S+)", text) if name in bodies
    }
    for _ in range(args.edits):
        edit_once(editor, shapes, loop_roots, chance)
    with open(f"/proc/{editor.server.pid}/status") as status:
        print(
            "hlod peak memory:", int(re.search(r"VmHWM:\s+(\d+)", status.read())[1]) // 1024, "MiB"
        )
    for kind in compared:
        ours = sorted(editor.call("analysis/dump", **DOCUMENT, kind=kind)["text"].splitlines())
        if ours != isolated(facts.facts, "\n".join(editor.lines), kind, seconds=1800):
            sys.exit(f"after the edits, {kind} differs from XLA's")
    editor.server.kill()
    ratios = {}
    for kind, times in editor.seconds.items():
        times.sort()
        median, p99 = times[len(times) // 2], times[len(times) * 99 // 100]
        ratios[kind] = args.xla_seconds / median * (25 if "wide" in kind else 1)
        print(
            f"{kind:20} n={len(times):<4} median {median * 1e3:9.3f} ms, p99 {p99 * 1e3:9.3f} ms, "
            f"{args.xla_seconds / median:.1f}x XLA's {args.xla_seconds:.3f} s"
        )
    worst = min((kind for kind in ratios if kind != "open"), key=ratios.get)
    print(f"weakest: {worst}, counted as {ratios[worst]:.0f}x")
    sys.exit(ratios[worst] < args.at_least)


if __name__ == "__main__":
    main()
