"""What memory-schedule saves inside jax.jit, and what it costs."""

import json
import os
import re
import subprocess

from harness import ROOT, BenchmarkError, Figure, faster, growth
from passes import pass_seconds

MODELS = ["train", "train_remat", "train_scan", "train_scan_remat"]
MODELS += ["train_convolutional", "train_recurrent"]
ROW = re.compile(r"^(\S+)\t.*\t(XLA (\d+) KiB, or (\d+) KiB with its flag; hlod (\d+) KiB)", re.M)


def models(bench):
    return MODELS[-1:] if bench.options.small else MODELS


def memory_schedule(bench):
    """XLA's temporaries with the better of its two schedulers, over those after the pass."""
    command = [ROOT / "tests/xla/oracle", "jit_bench.py", bench.hlod, "memory", *models(bench)]
    # It fails on a short figure too, which should be shown as one.
    done = subprocess.run(command, env=os.environ, capture_output=True, text=True, check=False)
    rows = ROW.findall(done.stdout)
    if len(rows) != len(models(bench)):
        raise BenchmarkError(f"jit_bench.py: {(done.stdout + done.stderr)[-1000:]}")
    ratios = []
    for name, detail, default, frugal, ours in rows:
        ratios.append(min(int(default), int(frugal)) / int(ours))
        yield Figure(f"{name}: less memory", ratios[-1], detail, at_least=0.98)
    yield Figure("the best of them", max(ratios), "10% less", at_least=1.12)


def memory_schedule_cost(bench):
    """The pass against XLA's compile, and on a model with ten times the layers."""
    few, many = ("1", "2") if bench.options.small else ("3", "30")
    names = [*models(bench), few, many]
    compiles = json.loads(bench.oracle("scheduled_models.py", bench.scratch, *names))
    seconds = {}
    with bench.server() as client:
        for name in names:
            runs = []
            for _ in range(3):
                uri = (bench.scratch / f"{name}.hlo").as_uri()
                client.call("module/open", uri=uri)
                runs.append(pass_seconds(client, uri, ["memory-schedule"]))
                client.call("module/close", uri=uri)
            seconds[name] = min(runs)
    for name in models(bench):
        yield faster(f"{name}: the pass, against the compile", seconds[name], compiles[name], 10)
    yield growth(f"memory-schedule, {few} to {many} layers", seconds[few], seconds[many], 15)
