"""Saves models as JAX's POST_SCHEDULER hook gets them, and prints XLA's compile times as JSON.

  ./dev xla scheduled_models.py OUT NAME...

A name is one of jit_programs.py's models, or a number: the rematerialized transformer with that
many layers.
"""

import json
import pathlib
import sys
import time

import jit_programs
from jax.extend import xla
from jaxlib import _hlo


def compile_and_save(name, path):
    """Returns the seconds that XLA took."""
    if name.isdigit():
        function, *arguments = jit_programs.training(layers=int(name), remat=True)
    else:
        function, *arguments = jit_programs.MODELS[name]()
    lowered, protos, stage = function.lower(*arguments), [], xla.PipelineStage.POST_SCHEDULER
    xla.register_hlo_module_transformation(protos.append, name="save", stage=stage)
    start = time.perf_counter()
    lowered.compile()
    seconds = time.perf_counter() - start
    xla.clear_hlo_module_transformation("save", stage=stage)
    path.write_text(_hlo.HloModule.from_serialized_hlo_module_proto(protos[0]).to_string())
    return seconds


if __name__ == "__main__":
    out, names = pathlib.Path(sys.argv[1]), sys.argv[2:]
    print(json.dumps({name: compile_and_save(name, out / f"{name}.hlo") for name in names}))
