"""Saves the modules that XLA's hooks hand over for the programs of jit_bench.py.

  oracle hook_modules.py OUT [--timed]

Writes OUT/NAME.pre.hlo for each loop. With --timed it adds the models, compiles each program to the
end, and prints XLA's seconds as JSON.
"""

import argparse
import json
import pathlib
import time

import data_structures
import jax
import jit_programs
from hooks import installed, text_of
from jax.extend import xla


def module_at_hook(lowered):
    """Stops the compile there, which spares the code generator."""
    texts = []

    def hook(proto):
        texts.append(text_of(proto))
        raise InterruptedError

    with installed(hook, xla.PipelineStage.PRE_SCHEDULER):
        try:
            lowered.compile()
        except jax.errors.JaxRuntimeError:
            if not texts:
                raise
    return texts[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=pathlib.Path)
    parser.add_argument("--timed", action="store_true")
    options = parser.parse_args()
    loops = {**jit_programs.LOOPS, **data_structures.LOOPS}
    makers = {name: make for name, (make, _) in loops.items()}
    seconds = {}
    for name, make in (makers | (jit_programs.MODELS if options.timed else {})).items():
        function, *arguments = make()
        lowered = function.lower(*arguments)
        (options.out / f"{name}.pre.hlo").write_text(module_at_hook(lowered))
        if options.timed:
            start = time.perf_counter()
            lowered.compile()
            seconds[name] = time.perf_counter() - start
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
