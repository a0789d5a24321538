"""What a module costs as a protobuf."""

import base64
import statistics

from harness import (
    Figure,
    duration,
    last_instruction,
    open_with_every_analysis,
    timed,
)

ROUNDS = 7


def xla_proto(bench, name):
    """As XLA writes it, with the fields that hlod's own would leave out."""
    packed, path = bench.scratch / "packed.pb", bench.scratch / f"{name}.pb"
    bench.oracle("protobufs.py", "--pack", bench.module(name), packed)
    path.write_bytes(packed.read_bytes()[4:])
    return path


def beside_text(what, measure, proto, text, at_most=None):
    rounds = [(measure(proto), measure(text)) for _ in range(ROUNDS)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    detail = f"protobuf {duration(ours)}, text {duration(theirs)}"
    return Figure(what, ours / theirs, detail, at_most=at_most)


def protobuf(bench):
    """Opening a protobuf, against the same module's text."""
    for name, at_most in [("transformer_380", 1), ("loops_120.optimized", None)]:
        text, proto = bench.module(name), xla_proto(bench, name)
        root = last_instruction(text)

        def opening(path, root=root):
            with bench.server() as client:
                return timed(open_with_every_analysis, client, path, root)

        def checking(path):
            return timed(bench.run, bench.hlod, "check", "--no-cache", path)

        yield beside_text(f"{name}: every analysis", opening, proto, text, at_most)
        yield beside_text(f"{name}: hlod check", checking, proto, text)

        data = base64.b64encode(proto.read_bytes()).decode()
        with bench.server() as client:
            seconds = timed(client.call, "pass/transform", proto=data, passes="algsimp,dce")
        cold = opening(text)
        detail = f"{duration(seconds)}, opening its text {duration(cold)}"
        yield Figure(f"{name}: pass/transform with algsimp,dce", seconds / cold, detail)
