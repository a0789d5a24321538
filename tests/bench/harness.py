"""What the benchmarks share: the corpus, XLA's times, a daemon, and the table of results."""

import contextlib
import dataclasses
import functools
import json
import lzma
import os
import re
import signal
import socket
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "e2e"))
from rpc import Client  # noqa: E402

MODULES = {
    "transformer_38": "scale/transformer_38.hlo.xz",
    "transformer_380": "scale/transformer_380.hlo.xz",
    "transformer_3800": "scale/transformer_3800.hlo.xz",
    "loops_200": "scale/loops_200.hlo.xz",
    "loops_120.optimized": "scale/loops_120.optimized.hlo.xz",
    "llama31_8b": "models/llama31_8b_bf16_1x8.hlo.xz",
    "llama31_405b": "models/llama31_405b_fp8_16x8.hlo.xz",
    "mixtral": "models/mixtral_8x7b_bf16_1x8.hlo.xz",
}
FACTS = ["dataflow", "ssa", "points-to", "alias", "sharing"]
XLA_ANALYSES = ["dataflow+alias", "points-to"]
XLA_COLD = ["parse", "verify", *XLA_ANALYSES]
# An instruction that has an opcode to change and an operand to ask about.
BINARY = re.compile(r"  %(?P<name>\S+) = \S+ (?P<opcode>add|multiply)\(%(?P<operand>[^,]+), ")
OTHER_OPCODE = {"add": "multiply", "multiply": "add"}


class BenchmarkError(Exception):
    pass


@dataclasses.dataclass
class Figure:
    what: str
    ratio: float
    detail: str
    at_least: float | None = None
    at_most: float | None = None

    def is_short(self):
        return not (self.at_least or 0) <= self.ratio <= (self.at_most or self.ratio)

    def __str__(self):
        target = f">= {self.at_least:,}x" if self.at_least else f"<= {self.at_most}x"
        verdict = "short" if self.is_short() else "met"
        if not self.at_least and not self.at_most:
            target = verdict = ""
        ratio = f"{self.ratio:,.{0 if self.ratio >= 100 else 2}f}x"
        return f"{self.what:58} {ratio:>10} {target:>11}  {verdict:5}  {self.detail}"


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def faster(what, ours, xla, at_least=None):
    return Figure(what, xla / ours, f"hlod {duration(ours)}, XLA {duration(xla)}", at_least)


def growth(what, small, large, at_most, show=duration):
    return Figure(what, large / small, f"{show(small)} to {show(large)}", at_most=at_most)


def mebibytes(count):
    return f"{count / 2**20:.1f} MiB"


def timed(function, *args, **named):
    start = time.perf_counter()
    function(*args, **named)
    return time.perf_counter() - start


def memory_of(process, field):
    """In bytes. VmHWM is the peak, VmRSS the present."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+) kB", status)[1]) * 1024


def binary_instructions(lines, count):
    """Line numbers and matches, spread evenly over the module."""
    found = [(n, match) for n, line in enumerate(lines) if (match := BINARY.match(line))]
    return [found[(2 * i + 1) * len(found) // (2 * count)] for i in range(count)]


@dataclasses.dataclass
class XlaRuns:
    runs: list[dict[str, float]]

    def seconds(self, steps):
        return statistics.median(sum(run[step] for step in steps) for run in self.runs)


class Bench:
    """One run of the benchmarks."""

    def __init__(self, options, scratch):
        self.options, self.scratch, self.hlod = options, scratch, options.hlod
        self.env = {**os.environ, "XDG_CACHE_HOME": str(scratch), "XDG_RUNTIME_DIR": str(scratch)}
        self.env.pop("HLOD_SOCKET", None)
        self.once = functools.cache(lambda function, *args: function(*args))

    def count(self, full):
        return max(2, full // 50) if self.options.small else full

    def run(self, *command, env=None, stdout=subprocess.PIPE):
        done = subprocess.run(
            command, env=env or self.env, stdout=stdout, stderr=subprocess.PIPE, text=True
        )
        if done.returncode:
            raise BenchmarkError(f"{' '.join(map(str, command))}: {done.stderr[-1000:]}")
        return done

    def oracle(self, *args):
        return self.run(ROOT / "tests" / "xla" / "oracle", *args, env=os.environ).stdout

    def module(self, name):
        """The path of a module of the corpus, unpacked."""
        name = "transformer_38" if self.options.small else name
        path = self.scratch / f"{name}.hlo"
        if not path.exists():
            packed = self.options.corpus / MODULES[name]
            path.write_bytes(lzma.decompress(packed.read_bytes()))
        return path

    def printed_module(self, name):
        """The same in the form that XLA prints, which the scale modules already have."""
        if MODULES[name].startswith("scale/"):
            return self.module(name)
        path = self.scratch / f"{name}.printed.hlo"
        path.write_text(self.once(self.oracle, "print", self.module(name)))
        return path

    def rounds(self, name):
        """How often to run XLA on a module. On the largest, one run takes a minute."""
        return 1 if self.options.small or name == "transformer_3800" else 5

    def xla_run(self, name, passes=()):
        """The seconds of each step, in a new process."""
        option = [f"--passes={','.join(passes)}"] if passes else []
        run = self.oracle if self.rounds(name) > 1 else functools.partial(self.once, self.oracle)
        return json.loads(run("time", self.module(name), *option))

    def beside_xla(self, name, measure, passes=()):
        """Results of `measure` and runs of XLA, taken in turn since a machine's speed drifts."""
        pairs = [(measure(), self.xla_run(name, passes)) for _ in range(self.rounds(name))]
        return [ours for ours, _ in pairs], XlaRuns([run for _, run in pairs])

    @contextlib.contextmanager
    def server(self):
        """A client of a new `hlod lsp`, which serves the daemon's methods too."""
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [self.hlod, "lsp"], stdin=theirs, stdout=theirs, env=self.env
            )
        with process, contextlib.closing(Client(ours, process)) as client:
            try:
                ours.settimeout(1800)
                client.initialize(textDocument={"diagnostic": {}})
                yield client
            finally:
                process.kill()


def open_with_every_analysis(client, path, instruction):
    diagnostics = client.call("module/open", uri=path.as_uri())["diagnostics"]
    if errors := [item for item in diagnostics if item["severity"] == 1]:
        raise BenchmarkError(f"{path.name}: {errors[0]['message']}")
    client.call("analysis/at", uri=path.as_uri(), instruction=instruction)


def last_instruction(path):
    """The name of the last root, which is the entry's."""
    text = path.read_bytes()
    return re.compile(rb"ROOT %?(\S+)").match(text, text.rindex(b"ROOT "))[1].decode()


def medians(rows):
    return tuple(map(statistics.median, zip(*rows, strict=True)))


def cold_cost(bench, path):
    """Seconds and peak bytes from a file to every analysis: the medians of three new processes."""
    instruction, costs = last_instruction(path), []
    for _ in range(3):
        with bench.server() as client:
            seconds = timed(open_with_every_analysis, client, path, instruction)
            costs.append((seconds, memory_of(client.process, "VmHWM")))
    return medians(costs)


@dataclasses.dataclass
class ProcessCost:
    seconds: float
    peak_bytes: int
    output_bytes: int


def process_cost(bench, *words, limit=600, may_fail=False):
    """Of one command of hlod. GNU time starts it, since a child of ours would inherit our peak."""
    output, peak = bench.scratch / "output", bench.scratch / "peak"
    command = ["time", "--quiet", "--format=%M", f"--output={peak}", bench.hlod, *words]
    with output.open("wb") as sink:
        start = time.perf_counter()
        with subprocess.Popen(
            command, env=bench.env, stdout=sink, stderr=subprocess.PIPE, start_new_session=True
        ) as process:
            timer = threading.Timer(limit, os.killpg, [process.pid, signal.SIGKILL])
            timer.start()
            errors = process.communicate()[1].decode(errors="replace")
            seconds = time.perf_counter() - start
            timer.cancel()
    if seconds >= limit:
        raise BenchmarkError(f"no end after {limit} s")
    if process.returncode and (errors or not may_fail):
        raise BenchmarkError(f"status {process.returncode}: {errors[-1000:].strip()}")
    cost = ProcessCost(seconds, int(peak.read_text()) * 1024, output.stat().st_size)
    output.unlink()
    return cost
