"""Takes a JAX function to HLO, through hlod, and runs the result in JAX again.

python round_trip.py [HLOD]        with JAX 0.10
"""

import subprocess
import sys

import jax
import jax.extend
import jax.numpy as jnp
import numpy as np
from jaxlib import _hlo


def crop(image: jax.Array) -> jax.Array:
    return jnp.tanh(jax.lax.pad(image, 0.0, [(2, 2, 0), (2, 2, 0)])[2:-2, 2:-2])


def to_text(lowered: jax.stages.Lowered) -> str:
    options = _hlo.HloPrintOptions()
    options.print_large_constants = True  # Otherwise they are lost as {...}.
    return str(lowered.compiler_ir("hlo").get_hlo_module().to_string(options))


def run_text(text: str, *arguments: jax.Array) -> list[jax.Array]:
    proto = _hlo.hlo_module_from_text(text).as_serialized_hlo_module_proto()
    stablehlo = jax.extend.mlir.hlo_to_stablehlo(proto)
    executable = jax.extend.backend.get_backend().compile_and_load(stablehlo, jax.devices()[:1])
    return list(executable.execute(arguments))


def main() -> None:
    hlod = sys.argv[1] if len(sys.argv) > 1 else "hlod"
    image = jnp.linspace(-1, 1, 64).reshape(8, 8)
    before = to_text(jax.jit(crop).lower(image))
    command = [hlod, "opt", "-", "--passes=algsimp,dce"]
    after = subprocess.check_output(command, input=before, text=True)
    print(after)
    [result] = run_text(after, image)
    np.testing.assert_array_equal(result, jax.jit(crop)(image))
    print("JAX computes the same from hlod's module")


if __name__ == "__main__":
    main()
