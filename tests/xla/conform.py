"""Holds hlod's command line against the real XLA, module by module.

  ./dev xla conform.py HLOD FILE_OR_FOLDER... [--check a,b] [--sample N] [--at-least PERCENT]

A module counts for a check only where XLA itself has an answer, and one in corpus/scale
only if it is named. Every disagreement is listed in --log. The exit status is 1 if a check
stays under --at-least or counts nothing. XLA's answers are remembered beside its installation,
so a second run costs little more than hlod's own time.
"""

import argparse
import collections
import functools
import hashlib
import os
import pathlib
import pickle
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import zlib

import numpy as np

import binding
import cli
import facts
import numerics
from binding import XlaError, isolated

LICM = "while-loop-invariant-code-motion"
ALL_PASSES = f"algsimp,{LICM},tuple-simplifier,constant_folding,cse,dce"
EFFECTS = r" (?:send|recv|infeed|outfeed)\(|custom_call_has_side_effect=true"
UNSTABLE = r" (rng|rng-bit-generator|rng-get-and-update-state|custom-call)\("


class Skip(Exception):
    """The check does not apply to this module."""


class Disagreement(Exception):
    pass


ANSWERS = sqlite3.connect(
    os.path.join(sys.prefix, "xla-answers.db"), timeout=60, isolation_level=None
)
ANSWERS.executescript(
    "pragma journal_mode=wal; pragma synchronous=off;"
    "create table if not exists answers(key primary key, reply)"
)
HARNESS = (
    b"".join(pathlib.Path(m.__file__).read_bytes() for m in (binding, cli, facts, numerics))
    + pathlib.Path(__file__).read_bytes()
)


def remembered(function, *args, seconds=60):
    key = hashlib.sha1(HARNESS + pickle.dumps((function.__name__, args, seconds))).digest()
    if row := ANSWERS.execute("select reply from answers where key = ?", (key,)).fetchone():
        reply = pickle.loads(row[0])
    else:
        try:
            reply = isolated(function, *args, seconds=seconds)
        except XlaError as error:
            reply = error
        if len(stored := pickle.dumps(reply)) < 1 << 20:
            ANSWERS.execute("insert or replace into answers values (?, ?)", (key, stored))
    if isinstance(reply, XlaError):
        raise reply
    return reply


def xla(function, *args, seconds=20):
    try:
        return remembered(function, *args, seconds=seconds)
    except XlaError as error:
        raise Skip from error


def xla_on_output(function, *args):
    try:
        return remembered(function, *args)
    except XlaError as error:
        raise Disagreement(f"XLA refuses the output: {error}") from error


class Case:
    def __init__(self, hlod, text, scratch, seconds=20):
        self.program, self.text, self.scratch, self.seconds = (
            hlod,
            text,
            pathlib.Path(scratch),
            seconds,
        )

    @functools.cached_property
    def fault(self):
        try:
            return remembered(cli.verify, self.text)
        except XlaError as error:
            return str(error)

    @functools.cached_property
    def canonical(self):
        if self.fault:
            raise Skip
        text = xla(cli.printed, self.text)
        xla(cli.verify, text)
        return text

    @functools.cached_property
    def has_layouts(self):
        """Whether the module is scheduled and passes XLA's layout-sensitive verifier."""
        try:
            return "is_scheduled=true" in self.canonical and not xla(
                cli.verify, self.canonical, True
            )
        except Skip:
            return False

    @functools.cached_property
    def evaluation(self):
        """Arguments and XLA's results for them, or None."""
        try:
            if re.search(UNSTABLE, self.canonical):
                return None
            arrays = xla(numerics.arguments, self.canonical)
            return arrays, xla(numerics.evaluate, self.canonical, arrays, seconds=self.seconds)
        except Skip:
            return None

    def hlod(self, command, text, *args, status=0):
        (path := self.scratch / "module.hlo").write_text(text)
        try:
            done = subprocess.run(
                [self.program, command, path, *args], capture_output=True, timeout=60
            )
        except subprocess.TimeoutExpired:
            raise Disagreement("no answer in 60 s") from None
        if done.returncode != status:
            raise Disagreement(
                f"exit {done.returncode}, expected {status}: {done.stderr.decode(errors='replace')}"
            )
        return done.stdout.decode(errors="replace")


def same_lines(expected, actual):
    for want, got in zip([*expected, "(end)"], [*actual, "(end)"], strict=False):
        if want != got:
            at = max(0, len(os.path.commonprefix([want, got])) - 60)
            raise Disagreement(f"expected `{want[at : at + 140]}`, got `{got[at : at + 140]}`")


def accept(case):
    if case.fault:
        raise Skip
    case.hlod("check", case.text)


def reject(case):
    """An invalid module as it is; a valid one with a wrong dimension or a missing line."""
    text = case.text
    if case.fault:
        xla(cli.printed, text)
    else:
        chance = random.Random(zlib.crc32(text.encode()))
        lines = list(re.finditer(r"(?m)^  (?:ROOT )?%\S+ = \(*\w+\[(\d+).*\n", case.canonical))
        if not lines:
            raise Skip
        line = chance.choice(lines)
        (start, end), new = (
            (line.span(1), str(int(line[1]) + 1)) if chance.random() < 0.75 else (line.span(), "")
        )
        text = case.canonical[:start] + new + case.canonical[end:]
        if not Case(None, text, case.scratch).fault:
            raise Skip
    case.hlod("check", text, status=1)


def printing(case):
    text, expected = case.text, case.canonical
    if "{...}" in text:  # XLA makes up values for elided constants; hlod keeps them elided
        text, expected = expected, xla(cli.printed, expected)
    # XLA prints a negative zero as -0 and reads that as +0, so hlod may print -0.0.
    same_lines(
        *(
            re.sub(r"-0\.0\b", "-0", t).rstrip().splitlines()
            for t in (expected, case.hlod("print", text))
        )
    )


def analysis(kind, case):
    expected = xla(facts.facts, case.canonical, kind)
    same_lines(expected, sorted(case.hlod("analyze", case.canonical, "--kind", kind).splitlines()))


def run(case):
    if not case.evaluation:
        raise Skip
    arrays, expected = case.evaluation
    paths = [case.scratch / f"argument{n}.npy" for n in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=False):
        np.save(path, array)
    case.hlod("run", case.canonical, *paths, "--out", case.scratch / "results")
    try:
        actual = [
            np.load(case.scratch / "results" / f"{n}.npy").view(want.dtype)
            for n, want in enumerate(expected)
        ]
    except (OSError, ValueError) as error:
        raise Disagreement(str(error)) from None
    if fault := numerics.difference(expected, actual):
        raise Disagreement(fault)


def interface(text):
    """What no pass may change: the entry's shapes and the side effects that it reaches."""
    reached = cli.optimized(text, ["dce", "flatten-call-graph"])
    signature = re.search(r"(?m)^ENTRY \S+ (.*) \{$", reached)[1]
    return re.findall(r"\w+\[.*?\]|->", signature), sorted(re.findall(EFFECTS, reached))


def optimize(case, passes, *flags, finite_only=False):
    """Runs hlod's passes; the output must verify, keep its interface and compute the same."""
    expected_interface = xla(interface, case.canonical)
    output = case.hlod("opt", case.canonical, f"--passes={passes}", *flags)
    xla_on_output(cli.verify, output, case.has_layouts)
    if xla_on_output(interface, output) != expected_interface:
        raise Disagreement("the entry's shapes or the side effects changed")
    if case.evaluation:
        arrays, expected = case.evaluation
        if not finite_only or all(np.isfinite(result).all() for result in expected):
            if fault := numerics.difference(
                expected, xla_on_output(numerics.evaluate, output, arrays)
            ):
                raise Disagreement(fault)
    return output


def sound(case):
    optimize(case, ALL_PASSES)


def work(text, only_in_loops):
    module = binding.Module(text)
    bodies = set(re.findall(r"body=%([\w.-]+)", module.text()))
    return sum(
        i.opcode not in ("parameter", "constant", "tuple", "get-tuple-element")
        for name, computation in module.computations().items()
        if name in bodies or not only_in_loops
        for i in module.instructions(computation)
    )


def strength(theirs, ours, only_in_loops, case):
    """Where XLA's pass removes work, hlod's leaves no more. Only for unscheduled modules."""

    def after(passes):
        return xla(
            work,
            xla(cli.optimized, case.canonical, [*passes, "tuple-simplifier", "dce"]),
            only_in_loops,
        )

    if "is_scheduled=true" in case.canonical:
        raise Skip
    if (
        only_in_loops
        and " while(" not in case.canonical
        or (target := after([theirs])) >= after([])
    ):
        raise Skip
    output = optimize(
        case, f"{ours},tuple-simplifier,dce", "--stage=early", finite_only="fast-math" in ours
    )
    if (left := xla_on_output(work, output, only_in_loops)) > target:
        raise Disagreement(f"{left} instructions left, XLA leaves {target}")


CHECKS = {
    "accept": accept,
    "reject": reject,
    "print": printing,
    **{kind: functools.partial(analysis, kind) for kind in facts.KINDS},
    "run": run,
    "sound": sound,
    "algsimp": functools.partial(strength, "algsimp", "algsimp{fast-math=true}", False),
    "licm": functools.partial(strength, LICM, LICM + "{max-growth=inf}", True),
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("hlod")
    parser.add_argument("inputs", nargs="+", type=pathlib.Path)
    parser.add_argument(
        "--check", type=lambda s: s.split(","), default=list(CHECKS), help=",".join(CHECKS)
    )
    parser.add_argument("--sample", type=int)
    parser.add_argument(
        "--seconds", type=float, default=20, help="how long XLA may evaluate one module"
    )
    parser.add_argument("--at-least", type=float, default=100)
    parser.add_argument("--log", default=os.path.join(tempfile.gettempdir(), "conform.log"))
    args = parser.parse_args()
    paths = sorted(
        p
        for i in args.inputs
        for p in ([i] if i.is_file() else [*i.rglob("*.hlo"), *i.rglob("*.hlo.xz")])
    )
    paths = [p for p in paths if p.parent.name != "scale" or p in args.inputs]
    if args.sample:
        paths = random.Random(0).sample(paths, min(args.sample, len(paths)))
    counted, agreed = collections.Counter(), collections.Counter()
    with open(args.log, "w", buffering=1) as log:
        for path in paths:
            with tempfile.TemporaryDirectory() as scratch:
                case = Case(args.hlod, cli.read(path), scratch, args.seconds)
                for name in args.check:
                    try:
                        CHECKS[name](case)
                        agreed[name] += 1
                    except Skip:
                        continue
                    except Disagreement as why:
                        print(name, path, " ".join(str(why).split())[:400], sep="\t", file=log)
                    counted[name] += 1
    print(f"{len(paths)} modules; disagreements are in {args.log}")
    print(", ".join(f"{name} {agreed[name]}/{counted[name]}" for name in args.check))
    sys.exit(
        any(not counted[n] or 100 * agreed[n] < args.at_least * counted[n] for n in args.check)
    )


if __name__ == "__main__":
    main()
