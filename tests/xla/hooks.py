"""What the scripts need to put a function at one of XLA's hooks."""

import contextlib

from jax.extend import xla
from jaxlib import _hlo


def text_of(proto):
    printing = _hlo.HloPrintOptions()
    printing.print_large_constants = True
    return _hlo.HloModule.from_serialized_hlo_module_proto(proto).to_string(printing)


@contextlib.contextmanager
def installed(hook, stage):
    xla.register_hlo_module_transformation(hook, name="hlod", stage=stage)
    try:
        yield
    finally:
        xla.clear_hlo_module_transformation("hlod", stage=stage)
