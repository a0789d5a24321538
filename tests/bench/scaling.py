"""What ten times the size costs, for every command and pass on every awkward kind of module."""

import dataclasses
import re

import awkward
from harness import FACTS, BenchmarkError, duration, growth, mebibytes, process_cost

TARGET = 15
# At the second, the vectors of a kind pass the 64 KiB below which `advise` weighs nothing.
SIZES = [210, 2100, 21_000]
# A command goes on to the next size only below these, so one that is quadratic ends soon.
SLOW_SECONDS, LONG_OUTPUT = 0.25, 4 << 20
TIME_LIMIT = 30
# A figure over the target is measured again, since another process may have been in the way.
MOST_ROUNDS = 3
# These read no module, or leave the time to another program.
NOT_MEASURED = {"plugin", "cache", "call", "serve", "lsp"}


@dataclasses.dataclass
class Sample:
    """A kind at a size, as two stages of a dump that differ a little."""

    folder: str
    path: str
    changed: str
    root: str


def write_sample(bench, kind, size):
    folder = bench.scratch / f"{kind}_{size}"
    folder.mkdir()
    stages = ["0000.all.after_pipeline-start.before_grow", "0001.all.after_grow.before_end"]
    paths = [folder / f"module_0001.m.{stage}.txt" for stage in stages]
    paths[1].write_text(awkward.module_text(kind, size + 1))
    paths[0].write_text(text := awkward.module_text(kind, size))
    root = re.match(r" *(?:ROOT )?(\S+)", text.rsplit("\n", 3)[1])[1]
    return Sample(str(folder), *map(str, paths), root)


def command_lines(bench):
    """By label. A command that is not named here takes a file and nothing else."""
    special = {
        "print": {"print": "{path}", "print --to=proto": "--to=proto {path}"},
        "analyze": {f"analyze {kind}": f"--kind={kind} {{path}}" for kind in FACTS},
        "run": {"run": "--seed=0 {path}"},
        "diff": {"diff": "{path} {changed}"},
        "blame": {"blame": "{folder}"},
        "graph": {"graph": "--around={root} --computation=main {path}"},
        "reduce": {"reduce": "--test=true -o {folder}.hlo {path}"},
        "opt": {
            f"opt {name}": f"--passes={name} {{path}}"
            for name in re.findall(
                r"(?m)^\S+", bench.run(bench.hlod, "opt", "--list-passes").stdout
            )
        },
    }
    listing = bench.run(bench.hlod, "--help").stdout.split("Subcommands:")[1].split("\n\n")[0]
    lines = {}
    for command in re.findall(r"(?m)^  (\S+)", listing):
        if command in NOT_MEASURED:
            continue
        is_cached = "--no-cache" in bench.run(bench.hlod, command, "--help").stdout
        for label, words in special.get(command, {command: "{path}"}).items():
            lines[label] = [command, *["--no-cache"] * is_cached, *words.split()]
    return lines


def tenfold(bench, words, kind):
    """The figures of time and memory between the two largest sizes that were reached."""

    def cost(size):
        sample = dataclasses.asdict(bench.once(write_sample, bench, kind, size))
        line = [word.format(**sample) for word in words]
        # To `diff`, a difference is a failure.
        return process_cost(bench, *line, limit=TIME_LIMIT, may_fail=words[0] == "diff")

    sizes = [20, 200] if bench.options.small else SIZES
    costs = [cost(size) for size in sizes[:2]]
    while len(costs) < len(sizes):
        if costs[-1].seconds > SLOW_SECONDS or costs[-1].output_bytes > LONG_OUTPUT:
            break
        costs.append(cost(sizes[len(costs)]))
    (small, large), (few, many) = costs[-2:], sizes[len(costs) - 2 : len(costs)]

    what, target = f"{kind}, {few:,} to {many:,}", TARGET
    if words[0] == "analyze" and large.output_bytes > TARGET * small.output_bytes:
        longer = large.output_bytes / small.output_bytes
        what, target = f"{what}, {longer:.0f}x the facts", round(TARGET * longer / 10)
    before, after = small.seconds, large.seconds
    for _ in range(MOST_ROUNDS - 1):
        if target < after / before < 2 * target:
            before, after = min(before, cost(few).seconds), min(after, cost(many).seconds)
    return [
        growth(f"time: {what}", before, after, target, duration),
        growth(f"memory: {what}", small.peak_bytes, large.peak_bytes, target, mebibytes),
    ]


def scaling(bench):
    """Ten times the size, as whole processes: each command's worst kind, and all that are short."""
    failures = []
    for label, words in command_lines(bench).items():
        rows = []
        for kind in awkward.KINDS:
            try:
                rows.append(tenfold(bench, words, kind))
            except BenchmarkError as error:
                failures.append(f"{label} on {kind}: {error}")
        for figures in zip(*rows, strict=True):
            worst = max(figures, key=lambda figure: figure.ratio / figure.at_most)
            for figure in [each for each in figures if each.is_short()] or [worst]:
                yield dataclasses.replace(figure, what=f"{label}: {figure.what}")
    if failures:
        raise BenchmarkError("\n".join(failures))
