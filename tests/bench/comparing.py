"""What `diff` costs beside `hlod check`, and how that grows."""

import subprocess

from harness import (
    OTHER_OPCODE,
    BenchmarkError,
    Figure,
    binary_instructions,
    duration,
    growth,
    timed,
)


def seconds(bench, *words, status=0):
    def run():
        done = subprocess.run([bench.hlod, *words], env=bench.env, capture_output=True, text=True)
        if done.returncode != status:
            raise BenchmarkError(f"hlod {words[0]}: {done.stderr[-1000:]}")

    return min(timed(run) for _ in range(3))


def beside_check(what, ours, check, at_most):
    return Figure(what, ours / check, f"{duration(ours)}, check {duration(check)}", at_most=at_most)


def diff(bench):
    """`hlod diff` with a copy that has ten edits, beside checking both."""
    times = []
    for name in ("transformer_38", "transformer_380"):
        path, edited = bench.module(name), bench.scratch / "edited.hlo"
        lines = path.read_text().split("\n")
        for line, match in binary_instructions(lines, 10):
            start, end = match.span("opcode")
            lines[line] = lines[line][:start] + OTHER_OPCODE[match["opcode"]] + lines[line][end:]
        edited.write_text("\n".join(lines))
        times.append(seconds(bench, "diff", path, edited, status=1))
    check = sum(seconds(bench, "check", "--no-cache", file) for file in (path, edited))
    yield beside_check("transformer_380", times[1], check, 5)
    yield growth("transformer_38 to 380", *times, 15)
