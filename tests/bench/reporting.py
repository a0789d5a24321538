"""What the reports cost beside `hlod check`, and how that grows."""

import subprocess

from harness import Figure, duration, growth, timed

REPORTS = ["memory", "copies", "cost", "collectives", "advise"]


def reports(bench):
    """Each report on a module 10 times larger, and cost and collectives beside `hlod check`."""

    def seconds(command, name):
        words = [bench.hlod, command, "--no-cache", bench.module(name)]
        return min(timed(bench.run, *words, stdout=subprocess.DEVNULL) for _ in range(5))

    check = seconds("check", "transformer_380")
    for report in REPORTS:
        small, large = (seconds(report, name) for name in ("transformer_38", "transformer_380"))
        yield growth(f"{report}, transformer_38 to 380", small, large, 12)
        if report in ("cost", "collectives"):
            detail = f"{duration(large)}, check {duration(check)}"
            yield Figure(f"{report} beside check", large / check, detail, at_most=2)
