"""Measures hlod beside XLA, and prints each figure with its target.

The exit status is 1 if a figure is short or a benchmark fails. Use a quiet machine.
"""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

import comparing
import editing
import evaluation
import elision
import package
import keeping
import passes
import protobufs
import reporting
import scaling
import scheduling
import screen
import whole_module
from harness import ROOT, Bench, BenchmarkError
from rpc import RpcError

BENCHMARKS = {
    function.__name__.replace("_", "-"): function
    for function in [
        editing.edits,
        editing.edit_growth,
        editing.edit_memory,
        editing.lsp,
        screen.screen,
        editing.check_daemon,
        whole_module.cold,
        whole_module.whole_process,
        whole_module.peak_memory,
        protobufs.protobuf,
        whole_module.printing,
        scaling.scaling,
        reporting.reports,
        reporting.memory_beside_check,
        keeping.kept_reports,
        keeping.marks,
        comparing.diff,
        passes.passes,
        passes.rerun,
        elision.loops,
        elision.elision_cost,
        scheduling.memory_schedule,
        scheduling.memory_schedule_cost,
        package.optimize,
        package.optimize_cost,
        passes.plugin_loop,
        evaluation.evaluator,
    ]
}


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="all by default")
    parser.add_argument("--list", action="store_true", help="name the benchmarks")
    parser.add_argument("--small", action="store_true", help="try the harness on small inputs")
    parser.add_argument("--compare", action="store_true", help="check edited facts against XLA")
    parser.add_argument("--hlod", type=Path, default=ROOT / "build/bin/hlod")
    parser.add_argument("--corpus", type=Path, default=ROOT.parent / "shared" / "corpus")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is named {unknown[0]}; there are {', '.join(BENCHMARKS)}")
    return options


def report(bench, name):
    """Says whether the benchmark ran and met its targets."""
    print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
    met = True
    try:
        for figure in BENCHMARKS[name](bench):
            print(f"  {figure}", flush=True)
            met = met and not figure.is_short()
    except (BenchmarkError, RpcError, OSError) as error:
        print(f"  failed: {error}", flush=True)
        return False
    return met


def main():
    options = parse_options()
    if options.list:
        for name, function in BENCHMARKS.items():
            print(f"{name:14}{function.__doc__}")
        return
    if not options.corpus.exists():
        sys.exit(f"The large modules are not in {options.corpus}. --corpus names another folder.")
    processor = re.search(r"model name\s*: (.*)|$", Path("/proc/cpuinfo").read_text())[1]
    print(
        f"{processor or os.uname().machine}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    if options.small:
        print("Every module is replaced by a small one: these figures say nothing of the targets.")
    with tempfile.TemporaryDirectory(prefix="hlod-bench-") as scratch:
        bench = Bench(options, Path(scratch))
        lacking = [name for name in options.names or BENCHMARKS if not report(bench, name)]
    if lacking:
        sys.exit(f"\nshort or failed: {', '.join(lacking)}")


if __name__ == "__main__":
    main()
