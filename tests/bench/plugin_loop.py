"""The pass author's loop: how long the scaffold compiles, and from a save to the diff.

Usage: plugin_loop.py HLOD MODULE.hlo [--rounds N]
"""

import argparse
import os
import pathlib
import resource
import statistics
import subprocess
import tempfile
import time
from typing import IO

BASELINE = "#include <vector>\n#include <string>\n#include <functional>\n"
# Notes when the compiler starts and ends, so that both times of a ratio are from the same round.
TIMED_COMPILER = '#!/bin/sh\ndate +%s.%N >"$0.log"\n{compiler} "$@" && date +%s.%N >>"$0.log"\n'
# The scaffold's own rule finds nothing in most real modules. This one does.
OLD_RULE = "match(root, m::subtract(&x, m::negate(&y)))) return Builder(root).add(x, y);"
NEW_RULE = "match(root, m::rsqrt(&x))) return Builder(root).make(Opcode::kSqrt, {x});"


def build_seconds(hlod: str, folder: pathlib.Path) -> float:
    """Processor time, which other work on the machine disturbs least."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([hlod, "plugin", "build", folder], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_of_diff(output: IO[str]) -> float:
    """Reads one round of `hlod plugin dev`, and returns when its diff began to arrive."""
    first_line = output.readline()
    arrival = time.time()
    if not first_line.startswith("--- "):
        raise SystemExit(f"expected a diff, found: {first_line}")
    while not (line := output.readline()).startswith("-- waiting"):
        if not line:
            raise SystemExit("hlod plugin dev ended")
    return arrival


def save_to_diff(
    hlod: str, project: pathlib.Path, module: str, rounds: int
) -> list[tuple[float, float]]:
    """For each save: the seconds until the diff, and those of them that the compiler took."""
    compiler = project.parent / "compiler"
    compiler.write_text(TIMED_COMPILER.format(compiler=os.environ.get("CXX", "c++")))
    compiler.chmod(0o700)
    source = project / f"{project.name}.cc"
    text = source.read_text().replace(OLD_RULE, NEW_RULE)
    source.write_text(text)
    command = [hlod, "plugin", "dev", str(project), module, "--no-validate"]
    environment = {**os.environ, "CXX": str(compiler)}
    times = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as dev:
        assert dev.stdout
        try:
            time_of_diff(dev.stdout)
            for number in range(rounds):
                saved = time.time()
                source.write_text(text.replace('"simplify"', f'"round-{number}"'))
                arrival = time_of_diff(dev.stdout)
                start, end = map(float, compiler.with_suffix(".log").read_text().split())
                times.append((arrival - saved, end - start))
        finally:
            dev.terminate()
    return times


def report(what: str, reference: str, pairs: list[tuple[float, float]], target: float) -> None:
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(a / b for a, b in pairs)
    print(f"{what}: {ours:.3f} s; {reference}: {theirs:.3f} s; {ratio:.2f}x (target: {target}x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hlod")
    parser.add_argument("module")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    hlod, rounds = arguments.hlod, arguments.rounds
    with tempfile.TemporaryDirectory() as scratch:
        project, baseline = pathlib.Path(scratch, "bench"), pathlib.Path(scratch, "baseline")
        subprocess.run([hlod, "plugin", "new", project], check=True, stdout=subprocess.DEVNULL)
        baseline.mkdir()
        (baseline / "baseline.cc").write_text(BASELINE)
        builds = [
            (build_seconds(hlod, project), build_seconds(hlod, baseline)) for _ in range(rounds)
        ]
        report("scaffold", "three standard headers", builds, 2)
        report(
            "save to diff", "compiler", save_to_diff(hlod, project, arguments.module, rounds), 1.3
        )


if __name__ == "__main__":
    main()
