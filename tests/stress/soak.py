#!/usr/bin/env python3
"""Many clients send mixed requests to one daemon, while its plugins crash and reload.

Fails if a reply is lost or wrong, if a module ends unlike a fresh analysis of its text, or if the
daemon's memory or descriptors keep growing. The daemon has a socket and folders of its own.
"""

import argparse
import collections
import concurrent.futures
import contextlib
import itertools
import json
import pathlib
import random
import re
import statistics
import sys
import tempfile
import threading
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from conftest import DATA, Hlod  # noqa: E402
from plugin_libraries import bed, variant  # noqa: E402
from processes import footprint  # noqa: E402
from rpc import Code, RpcError, frame, position, request  # noqa: E402

KINDS = ("dataflow", "ssa", "points-to", "alias", "sharing")
SHARED, FRESH = "file:///shared.hlo", "file:///fresh.hlo"
SOURCES = [p.read_text() for p in sorted(DATA.glob("jax/*.hlo")) if p.stat().st_size < 40_000]
NAME = re.compile(r"%([\w.-]+)")


def line_change(number, text):
    return {"range": {"start": position(number, 0), "end": position(number, 10**6)}, "text": text}


def findings(client, uri):
    report = client.call("textDocument/diagnostic", textDocument={"uri": uri})
    yield "the diagnostics", json.dumps(report).replace(uri, "")
    for kind in KINDS:
        yield f"the {kind} facts", client.call("analysis/dump", uri=uri, kind=kind)


def assert_fresh(client, uri):
    """The module's diagnostics and facts are those of its text, opened anew."""
    client.call("module/open", uri=FRESH, text=client.call("module/text", uri=uri)["text"])
    for kept, fresh in zip(findings(client, uri), findings(client, FRESH), strict=True):
        assert kept == fresh, f"{kept[0]} of {uri} are stale"


class User:
    """One client with a document of its own: an editor's buffer if its number is odd."""

    def __init__(self, hlod, number, seed):
        self.hlod, self.client, self.is_editor = hlod, hlod.connect(), number % 2 == 1
        self.random, self.uri = random.Random(f"{seed} {number}"), f"file:///{number}.hlo"
        self.file = f"{number}.hlo"
        self.original = SOURCES[number % len(SOURCES)].split("\n")
        self.lines, self.version, self.sent = list(self.original), 1, collections.Counter()
        self.client.initialize(textDocument={"diagnostic": {}})
        if self.is_editor:
            self.client.did_open(self.uri, "\n".join(self.lines))
        else:
            self.call("module/open", uri=self.uri, text="\n".join(self.lines))

    def call(self, method, allowed=(), **params):
        self.sent[method] += 1
        try:
            return self.client.call(method, **params)
        except RpcError as error:
            if error.code not in allowed:
                raise
            return error

    def some_line(self):
        return self.random.randrange(len(self.lines))

    def some_name(self):
        return self.random.choice(NAME.findall(self.original[self.some_line()]) or ["absent"])

    def damaged(self, line):
        renamed = NAME.sub(lambda _: "%" + self.some_name(), line, count=1)
        cut = line[: self.random.randrange(len(line) + 1)]
        return self.random.choice(["", cut, renamed, line.replace("add", "multiply")])

    def set_lines(self, new_lines):
        changes = [line_change(number, text) for number, text in new_lines.items()]
        for number, text in new_lines.items():
            self.lines[number] = text
        self.version += 1
        if self.is_editor:
            self.client.did_change(self.uri, self.version, *changes)
            self.diagnostics()
        else:
            assert (
                self.call("module/edit", uri=self.uri, changes=changes)["version"] == self.version
            )

    def diagnostics(self):
        return self.call("textDocument/diagnostic", textDocument={"uri": self.uri})["items"]

    def edit(self):
        number = self.some_line()
        self.set_lines({number: self.damaged(self.original[number])})

    def mend(self):
        self.set_lines({n: line for n, line in enumerate(self.original) if line != self.lines[n]})

    def edit_shared(self):
        lines = SOURCES[0].split("\n")
        number = self.random.randrange(len(lines))
        text = self.damaged(lines[number]) if self.random.random() < 0.05 else lines[number]
        version = self.call("module/text", uri=SHARED)["version"]
        changes = [line_change(number, text)]
        self.call(
            "module/edit", [Code.CONTENT_MODIFIED], uri=SHARED, version=version, changes=changes
        )

    def ask(self):
        self.call("analysis/at", [Code.INVALID_PARAMS], uri=self.uri, instruction=self.some_name())

    def hover(self):
        where = position(self.some_line(), self.random.randrange(40))
        self.call("textDocument/hover", textDocument={"uri": self.uri}, position=where)

    def read_back(self):
        assert self.call("module/text", uri=self.uri)["text"] == "\n".join(self.lines)

    def cancel(self):
        self.sent["analysis/dump"] += 1
        started = self.client.start("analysis/dump", uri=self.uri, kind=self.random.choice(KINDS))
        self.client.notify("$/cancelRequest", id=started)
        reply = self.client.wait_for(lambda message: message.get("id") == started)
        assert "result" in reply or reply["error"]["code"] == Code.CANCELLED

    def batch(self):
        methods = ["daemon/stats", "no/such", "module/text", "pass/list"]
        self.sent.update(methods)
        self.client.send([request(method, method, uri=SHARED) for method in methods])
        replies = self.client.wait_for(lambda message: isinstance(message, list))
        assert [reply["id"] for reply in replies] == methods

    def build(self):
        self.hlod.write(self.file, "\n".join(self.lines))
        words, directory = ["check", self.file], str(self.hlod.directory)
        status = self.call("command/run", arguments=words, directory=directory)["status"]
        assert status == any(d["severity"] == 1 for d in self.diagnostics())

    def run_pass(self):
        self.mend()
        passes = self.random.choice(["algsimp,dce", "patchable"])
        # The plugin may be half rewritten just now.
        self.call("pass/run", uri=self.uri, passes=passes, allowStale=True)

    def crash_pass(self):
        self.mend()
        how = self.random.choice(["crash", "abort", "throw", "exit"])
        error = self.call("pass/run", [Code.FAILED], uri=self.uri, passes=f"misbehave{{how={how}}}")
        assert "misbehave" in error.message
        self.read_back()

    def vanish(self):
        passer_by = type(self.client).connect(self.hlod.socket)
        message = frame(request(1, "analysis/dump", uri=SHARED, kind="ssa")) * 2
        passer_by.write(message[: self.random.randrange(len(message))])
        passer_by.close()

    def work(self, requests):
        weights = {
            **{self.edit: 200, self.mend: 100, self.edit_shared: 30, self.ask: 250},
            **{self.hover: 250, self.read_back: 30, self.cancel: 30, self.batch: 10},
            **{self.build: 10, self.run_pass: 10, self.crash_pass: 5, self.vanish: 5},
        }
        while self.sent.total() < requests:
            self.random.choices(list(weights), weights.values())[0]()
            assert all("method" in message for message in self.client.unclaimed), "a stray reply"
            self.client.unclaimed.clear()
        self.read_back()


def rewrite_plugin(path, done):
    """As a linker would: in place, and now and then broken."""
    for version in itertools.count(1):
        image = variant(version % 10_000, loading="segv" if version % 5 == 0 else "fine")
        path.write_bytes(image[:3000] if version % 7 == 0 else image)
        if done.wait(0.3):
            return


def soak(hlod, clients, requests, seed):
    """Returns the daemon's footprint as it went along."""
    plugin = hlod.write("patchable.so", variant())
    owner = hlod.daemon("--plugin", bed(), "--plugin", plugin)
    server = owner.process
    threading.Thread(target=server.stderr.read, daemon=True).start()
    owner.call("module/open", uri=SHARED, text=SOURCES[0])
    users = [User(hlod, number, seed) for number in range(clients)]
    started, done, samples = time.monotonic(), threading.Event(), []
    with concurrent.futures.ThreadPoolExecutor(clients + 1) as pool, contextlib.ExitStack() as end:
        end.callback(done.set)
        rewriting = pool.submit(rewrite_plugin, plugin, done)
        working = [pool.submit(user.work, requests / clients) for user in users]
        while concurrent.futures.wait(working, timeout=0.2).not_done and server.poll() is None:
            with contextlib.suppress(OSError):  # A worker may end while we look.
                samples.append(footprint(server.pid))
    assert server.poll() is None, f"the daemon ended with status {server.returncode}"
    for future in [rewriting, *working]:
        future.result()
    seconds = time.monotonic() - started

    for user in users:
        assert_fresh(user.client, user.uri)
    assert_fresh(users[0].client, SHARED)
    owner.incoming("plugin/reloaded")
    owner.call("daemon/version")  # Gathers the others.
    sent = sum((user.sent for user in users), collections.Counter())
    print(f"{sent.total()} requests from {clients} clients in {seconds:.0f} s, all answered")
    print(f"{sent['pass/run']} runs of passes, {1 + len(owner.unclaimed)} reloads")
    print("every module equals a fresh analysis")
    server.terminate()
    assert server.wait(60) == 0
    return samples


def assert_flat(samples):
    """The first quarter is for warming up: every client has to meet every kind of request."""
    size = len(samples) // 4
    quarters = [samples[n * size : (n + 1) * size] for n in range(4)]
    for column, (name, slack) in enumerate([("MiB resident", 4), ("descriptors", 32)]):
        medians = [round(statistics.median(s[column] for s in quarter)) for quarter in quarters]
        print(f"{name}, by quarter: {medians}")
        assert medians[3] <= 1.05 * medians[1] + slack, f"{name}: still growing"


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="HLOD names the program.")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="hlod-soak-") as folder:
        hlod = Hlod(pathlib.Path(folder), pathlib.Path(folder))
        try:
            assert_flat(soak(hlod, args.clients, args.requests, args.seed))
        finally:
            hlod.stop()


if __name__ == "__main__":
    main()
