"""Runs hlod's passes inside jax.jit, and holds the compiled program against plain XLA's.

  ./dev xla jit_bench.py HLOD same|speed|memory [NAME...] [--passes PIPELINE] [--stage pre|post]

same    Every pipeline at both of JAX's hooks keeps the results and leaves the arguments alone.
speed   After copy-elision, each loop is as many times faster as jit_programs.py asks.
memory  After memory-schedule, XLA needs no more temporary memory than with the better of its
        own two schedulers (2% are allowed).

Results are compared in all three. On the CPU both hooks come after fusion and copy insertion.
Wrong code can hang or abort, so the programs run in a child process.
"""

import argparse
import importlib.util
import json
import math
import os
import pathlib
import select
import subprocess
import sys
import time

BUNDLED = [
    "algsimp",
    "cse",
    "dce",
    "licm",
    "constant_folding",
    "tuple-simplifier",
    "call-inliner",
    "flatten-call-graph",
    "copy-insertion",
    "sort-in-place",
    "slice-in-place",
    "copy-elision",
    "memory-schedule",
]
DEFAULTS = {
    "same": (BUNDLED, ["pre", "post"]),
    "speed": (["copy-elision"], ["pre"]),
    "memory": (["memory-schedule"], ["post"]),
}
NO_HARM = 0.7  # What noise can make of an unchanged program.


def load(path):
    spec = importlib.util.spec_from_file_location("programs", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def child(hlod, check, path, cases):
    import jax
    import numpy as np
    from jax.extend import xla
    from jaxlib import _hlo

    def compiled(function, arguments, passes=None, stage=None, options=None):
        def hook(proto):
            printing = _hlo.HloPrintOptions()
            printing.print_large_constants = True
            text = _hlo.HloModule.from_serialized_hlo_module_proto(proto).to_string(printing)
            done = subprocess.run(
                [hlod, "opt", "-", f"--passes={passes}"], input=text, text=True, capture_output=True
            )
            if done.returncode:
                raise RuntimeError(done.stderr)
            calls.append(passes)
            return _hlo.hlo_module_from_text(done.stdout).as_serialized_hlo_module_proto()

        jax.clear_caches()
        lowered, calls = function.lower(*arguments), []
        if not passes:
            return lowered.compile(options)
        where = dict(stage=xla.PipelineStage[f"{stage.upper()}_SCHEDULER"])
        xla.register_hlo_module_transformation(hook, name="hlod", **where)
        try:
            program = lowered.compile()
        finally:
            xla.clear_hlo_module_transformation("hlod", **where)
        assert calls, "the hook did not run"
        return program

    def arrays(tree):
        return [np.array(leaf) for leaf in jax.tree.leaves(tree)]

    def close(want, got):
        return np.allclose(
            got, want, rtol=1e-4, atol=1e-5 * np.abs(want).max(initial=1e-3), equal_nan=True
        )

    def seconds(program, arguments):
        start = time.perf_counter()
        jax.block_until_ready(program(*arguments))
        return time.perf_counter() - start

    programs, current = load(path), None
    for name, passes, stage in cases:
        if name != current:
            current, (make, asked) = name, programs.LOOPS.get(name) or (programs.MODELS[name], 1)
            function, *originals = make()
            plain = compiled(function, originals)
            expected = arrays(plain(*originals))
        reply = {}
        try:
            ours, arguments = (
                compiled(function, originals, passes, stage),
                jax.tree.map(lambda a: a.copy(), originals),
            )
            # Several runs: a constant may be overwritten, and independent steps run in parallel.
            if not all(all(map(close, expected, arrays(ours(*arguments)))) for _ in range(3)):
                reply["fault"] = "WRONG RESULT"
            elif not all(map(np.array_equal, arrays(originals), arrays(arguments))):
                reply["fault"] = "AN ARGUMENT WAS OVERWRITTEN"
            elif check == "speed":
                before, after = map(
                    min,
                    zip(
                        *[(seconds(plain, originals), seconds(ours, arguments)) for _ in range(9)],
                        strict=False,
                    ),
                )
                reply = dict(
                    ratio=before / after,
                    met=before / after >= (asked if asked > 1 else NO_HARM),
                    text=f"{before * 1e3:.2f} ms to {after * 1e3:.2f} ms, "
                    f"{before / after:.1f}x, {asked}x asked",
                )
            elif check == "memory":
                frugal = compiled(
                    function,
                    originals,
                    options={"xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"},
                )
                default, theirs, got = (
                    p.memory_analysis().temp_size_in_bytes for p in (plain, frugal, ours)
                )
                reply = dict(
                    ratio=min(default, theirs) / got,
                    met=got <= 1.02 * min(default, theirs),
                    text=f"XLA {default >> 10} KiB, or {theirs >> 10} KiB with its flag; "
                    f"hlod {got >> 10} KiB",
                )
        except Exception as error:
            reply["fault"] = " ".join(str(error).split())[:200]
        print(json.dumps(reply), flush=True)


def replies(args, cases):
    """One reply for each case. A child that dies or hangs is replaced."""
    while cases:
        command = [
            sys.executable,
            __file__,
            "--child",
            json.dumps([args.hlod, args.check, str(args.programs), cases]),
        ]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        )
        while cases:
            in_time = select.select([process.stdout], [], [], args.seconds)[0]
            line = process.stdout.readline() if in_time else b""
            yield (
                cases.pop(0),
                json.loads(line) if line else {"fault": "ABORTED" if in_time else "HUNG"},
            )
            if not line or b"fault" in line:
                break
        process.kill()
        process.wait()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("hlod", type=os.path.abspath)
    parser.add_argument("check", choices=DEFAULTS)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--passes", action="append")
    parser.add_argument("--stage", action="append", choices=["pre", "post"])
    parser.add_argument(
        "--programs", type=pathlib.Path, default=pathlib.Path(__file__).with_name("jit_programs.py")
    )
    parser.add_argument(
        "--seconds", type=float, default=60, help="after which a case counts as hung"
    )
    args = parser.parse_args()
    programs, (passes, stages) = load(args.programs), DEFAULTS[args.check]
    names = args.names or [
        *(programs.LOOPS if args.check != "memory" else ()),
        *(programs.MODELS if args.check != "speed" else ()),
    ]
    cases = [
        (name, p, stage)
        for name in names
        for p in args.passes or passes
        for stage in args.stage or stages
    ]
    total, faults, short, ratios = len(cases), 0, 0, []
    for case, reply in replies(args, cases):
        faults, short = faults + ("fault" in reply), short + (reply.get("met") is False)
        ratios += [reply["ratio"]] if "ratio" in reply else []
        if reply:
            print(
                *case,
                reply.get("fault") or reply["text"] + ("" if reply["met"] else ": short"),
                sep="\t",
                flush=True,
            )
    mean = (
        f"; geometric mean {math.exp(sum(map(math.log, ratios)) / len(ratios)):.2f}x"
        if ratios
        else ""
    )
    print(f"{total} cases, {faults} faults, {short} short{mean}")
    sys.exit(bool(faults or short))


if __name__ == "__main__":
    child(*json.loads(sys.argv[2])) if sys.argv[1:2] == ["--child"] else main()
