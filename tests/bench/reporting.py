"""What the reports cost beside `hlod check`, and how that grows."""

import subprocess

from harness import Figure, duration, growth, timed

REPORTS = ["memory", "copies", "cost", "collectives", "advise"]


def seconds(bench, command, name, rounds=5):
    words = [bench.hlod, command, "--no-cache", bench.module(name)]
    return min(timed(bench.run, *words, stdout=subprocess.DEVNULL) for _ in range(rounds))


def beside_check(report, taken, check):
    detail = f"{duration(taken)}, check {duration(check)}"
    return Figure(f"{report} beside check", taken / check, detail, at_most=2)


def reports(bench):
    """Each report on a module 10 times larger, and cost and collectives beside `hlod check`."""
    check = seconds(bench, "check", "transformer_380")
    for report in REPORTS:
        small, large = (
            seconds(bench, report, name) for name in ("transformer_38", "transformer_380")
        )
        yield growth(f"{report}, transformer_38 to 380", small, large, 12)
        if report in ("cost", "collectives"):
            yield beside_check(report, large, check)


def memory_beside_check(bench):
    """`hlod memory` on transformer_3800."""
    memory, check = (seconds(bench, word, "transformer_3800", 3) for word in ("memory", "check"))
    yield beside_check("memory", memory, check)
