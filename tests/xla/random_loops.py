"""Writes random JAX loops, and compiles each with and without hlod's passes at XLA's real hooks.

  oracle random_loops.py HLOD [--first SEED] [--count N] [--passes PIPELINE] [--sabotage]

The results must be equal, and the arguments that were not donated untouched. Even seeds run at
PRE_SCHEDULER, odd ones at POST_SCHEDULER. A seed always gives the same program, so a run can go on
where another stopped. With --sabotage, a copy in a loop that the passes kept goes too.
"""

import argparse
import collections
import pathlib
import random
import re
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
from hooks import installed, text_of
from jax import lax
from jax.extend import xla
from jaxlib import _hlo

# XLA compiles a loop over the smallest into one kernel, with another emitter.
SHAPES = [(12,), (160,), (160,), (5, 32)]
LANES = 3


class Block:
    """Straight-line code. Its arrays are integers, so that results compare exactly."""

    def __init__(self, seed, arrays, counter, scalars, depth, older=()):
        self.random, self.depth = random.Random(seed), depth
        self.arrays, self.older = list(arrays), [*older, *arrays]
        self.counter, self.scalars = counter, [*scalars]
        self.rows = arrays[0].shape[0]

    def run(self):
        statements = [self.set, self.set, self.window, self.scatter, self.mask, self.whole]
        statements += [self.read, self.swap]
        if self.depth < 2:
            statements += [self.branch, self.branch, self.loop, self.scan]
        for _ in range(self.random.randint(1, 3 if self.depth == 0 else 2)):
            slot = self.random.randrange(len(self.arrays))
            self.older.append(self.arrays[slot])
            self.arrays[slot] = self.random.choice(statements)(self.arrays[slot])
        if self.random.random() < 0.3:
            self.random.shuffle(self.arrays)
        if self.random.random() < 0.1:
            self.arrays[-1] = self.random.choice(self.older)
        if self.random.random() < 0.5:
            self.read(None)
        return tuple(self.arrays), self.scalars[-1]

    def nested(self, seed, arrays, counter, total):
        return Block(seed, arrays, counter, [total], self.depth + 1, self.older[-1:]).run()

    def any_array(self):
        return self.random.choice(self.older + self.arrays)

    def index(self):
        i = self.counter
        kind = self.random.randrange(6)
        if kind == 0:
            return self.scalars[-1] & 3
        return [i + 1, i * 2 - 1, 1, i, i][kind - 1]

    def element(self):
        array = self.any_array()
        return array[(self.index(), 2)[: array.ndim]]

    def value(self):
        return self.element() if self.random.random() < 0.7 else self.scalars[-1] + 1

    def read(self, array):
        whole = self.random.random() < 0.15
        seen = self.any_array().sum() if whole else self.element()
        self.scalars.append(self.scalars[-1] * 3 + seen)
        return array

    def set(self, array):
        place = array.at[self.index()]
        return self.random.choice([place.set, place.add])(self.value())

    def swap(self, array):
        i, j = self.index(), self.index() + 2
        return array.at[i].set(array[j]).at[j].set(array[i])

    def window(self, array):
        part = lax.dynamic_slice_in_dim(self.any_array(), self.index(), 2)
        part = part[::-1] if self.random.random() < 0.5 else part + 1
        return lax.dynamic_update_slice_in_dim(array, part, self.index(), 0)

    def scatter(self, array):
        places = self.index() + jnp.array([0, 2])
        update = self.random.choice([array.at[places].set, array.at[places].add])
        return update(self.any_array()[places - 1])

    def mask(self, array):
        def change():
            return self.random.choice([self.set, self.swap, self.scatter])(array)

        arms = [change(), change() if self.random.random() < 0.3 else array]
        self.random.shuffle(arms)
        return jnp.where(self.value() & 1 == 0, *arms)

    def whole(self, array):
        other = self.any_array()
        return array * 2 - (other if self.random.random() < 0.5 else other[::-1])

    def take(self, array, arrays, total):
        """Adopts what a nested block gave, and returns the part that replaces `array`."""
        slot = next(n for n, known in enumerate(self.arrays) if known is array)
        self.scalars.append(total)
        self.arrays[:] = arrays
        return arrays[slot]

    def branch(self, array):
        def make(seed):
            if seed % 3 == 0:
                return lambda arrays, total: (arrays, total)
            return lambda arrays, total: self.nested(seed, arrays, self.counter, total)

        branches = [make(self.random.getrandbits(32)) for _ in range(self.random.choice([2, 2, 3]))]
        which, state = self.value() + self.counter, (tuple(self.arrays), self.scalars[-1])
        if len(branches) == 2:
            return self.take(array, *lax.cond(which & 1 == 0, *branches, *state))
        return self.take(array, *lax.switch(which & 3, branches, *state))

    def loop(self, array):
        seed = self.random.getrandbits(32)
        trips = self.random.choice([4, 5, self.counter & 3])

        def step(i, state):
            return self.nested(seed, state[0], i, state[1])

        return self.take(
            array, *lax.fori_loop(0, trips, step, (tuple(self.arrays), self.scalars[-1]))
        )

    def scan(self, array):
        def step(total, row):
            if row.ndim == 0:
                return total + row, row - total
            return total + row[self.counter + 1], row.at[self.counter].set(total)

        reverse = self.random.random() < 0.3
        total, rows = lax.scan(step, self.scalars[-1], array, reverse=reverse)
        self.scalars.append(total)
        return rows


def layered_step(seed, i, cache, total):
    """Products with constant layers of a stack, before or after its updates."""
    choices, vector = random.Random(seed), total + jnp.arange(cache.shape[2])
    for _ in range(choices.randint(2, 3)):
        old, start = cache, (choices.randrange(len(cache)), i, 0)
        cache = lax.dynamic_update_slice(cache, vector[None, None], start)
        layer = choices.choice([old, old, cache])[choices.randrange(len(cache))]
        vector = (layer @ vector) @ layer
    return (cache,), vector[0]


def program(seed):
    """A function, its arguments, and the numbers of those that are donated."""
    choices = random.Random(seed)
    shape, count = choices.choice(SHAPES), choices.choice([1, 1, 2, 2, 3])
    form = choices.choice(["fori", "fori", "while", "scan", "vmap"])
    trips, body_seed = choices.randint(4, 7), choices.getrandbits(32)
    keeps_original = choices.random() < 0.2
    if choices.random() < 0.06:
        form, shape, count, trips = "layers", (2, 8, 8), 1, 8

    def step(i, state):
        if form == "layers":
            return layered_step(body_seed, i, *state[0], state[1])
        # Under vmap, nested control flow costs XLA many times as much to compile.
        return Block(body_seed, state[0], i, [state[1]], int(form == "vmap")).run()

    def function(limit, *arrays):
        state = (arrays, jnp.int32(1))
        if form == "scan":
            state = lax.scan(lambda s, i: (s := step(i, s), s[1]), state, jnp.arange(trips))
        else:
            state = lax.fori_loop(0, trips if form in ("fori", "layers") else limit, step, state)
        return state, arrays[0] + 1 if keeps_original else ()

    data, lanes = np.random.default_rng(seed), (LANES,) if form == "vmap" else ()
    arguments = [data.integers(0, 8, lanes, np.int32)]
    arguments += [data.integers(-99, 99, lanes + shape, np.int32) for _ in range(count)]
    donated = [n + 1 for n in range(count) if choices.random() < 0.3]
    return (
        jax.jit(jax.vmap(function) if lanes else function, donate_argnums=donated),
        arguments,
        donated,
    )


def without_a_copy(text):
    """A bitcast of the same shape leaves an array where it is."""
    callees, entry = text.split("\nENTRY ")
    callees = re.sub(r"(= \w+\[\d[\d,]*\]\S* )copy\(", r"\1bitcast(", callees, count=1)
    return f"{callees}\nENTRY {entry}"


class Hook:
    def __init__(self, options):
        self.options, self.rules, self.before = options, collections.Counter(), None

    def __call__(self, proto):
        self.before = text_of(proto)
        command = [self.options.hlod, "opt", "-", f"--passes={self.options.passes}", "--remarks"]
        done = subprocess.run(command, input=self.before, text=True, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        self.rules.update(re.findall(r"remark: [\w-]+: ([\w-]+)", done.stderr))
        text = without_a_copy(done.stdout) if self.options.sabotage else done.stdout
        return _hlo.hlo_module_from_text(text).as_serialized_hlo_module_proto()


def fault(seed, hook):
    function, originals, donated = program(seed)
    stage = [xla.PipelineStage.PRE_SCHEDULER, xla.PipelineStage.POST_SCHEDULER][seed % 2]

    def run(executable):
        arguments = [jax.device_put(array.copy()) for array in originals]
        return [np.array(leaf) for leaf in jax.tree.leaves(executable(*arguments))], arguments

    # LLVM's optimizations take most of the time, and the reference does not need them.
    lowered = function.lower(*originals)
    expected, _ = run(lowered.compile({"xla_backend_optimization_level": 0}))
    hook.before = None
    with installed(hook, stage):
        ours = lowered.compile()
    assert hook.before, "the hook did not run"
    # Several runs: a constant may be overwritten, and XLA runs independent steps in parallel.
    for _ in range(3):
        results, arguments = run(ours)
        if not all(map(np.array_equal, expected, results)):
            return "wrong result"
        for number, argument in enumerate(arguments):
            if number not in donated and not np.array_equal(argument, originals[number]):
                return "an argument was overwritten"
    return None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("hlod")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--passes", default="copy-elision{min-bytes=0}")
    parser.add_argument("--sabotage", action="store_true")
    parser.add_argument("--keep", type=pathlib.Path, help="a folder for the modules of faults")
    options = parser.parse_args()
    hook, faults = Hook(options), 0
    for seed in range(options.first, options.first + options.count):
        try:
            problem = fault(seed, hook)
        except jax.errors.JaxRuntimeError as error:
            problem = " ".join(str(error).split())[:400]
        if problem:
            faults += 1
            print(f"seed {seed}: {problem}", flush=True)
            if options.keep:
                (options.keep / f"{seed}.hlo").write_text(hook.before or "")
        if (seed + 1) % 100 == 0:
            print(f"up to seed {seed}: {faults} faults", file=sys.stderr, flush=True)
    print(", ".join(f"{rule} {count}" for rule, count in sorted(hook.rules.items())))
    print(f"{options.count} programs, {faults} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
