"""Passes before XLA's pipeline: from StableHLO to HLO, through hlod, and back."""

import jax.extend
from jax._src.interpreters import mlir
from jax._src.lib import _jax
from jaxlib.mlir import ir

from ._pipeline import Pipeline, Run

# Attributes of arguments and results that come back from HLO in another form.
_CONVERTED = {"sdy.sharding", "tf.aliasing_output"}


def rewritten(pipeline: Pipeline, module: ir.Module) -> tuple[ir.Module, Run]:
    name = ir.StringAttr(module.operation.attributes["sym_name"]).value
    computation = _jax.mlir.mlir_module_to_xla_computation(mlir.module_to_bytecode(module))
    run, changed = pipeline.run("early", name, computation.as_serialized_hlo_module_proto())
    if not changed:
        return module, run
    with module.context:
        result = ir.Module.parse(jax.extend.mlir.hlo_to_stablehlo(changed))
        _restore_interface(module, result)
    return result, run


def _restore_interface(original: ir.Module, result: ir.Module) -> None:
    """Brings back what HLO has no place for: device counts, donors, layout modes, memory kinds."""
    for name in ("mhlo.num_partitions", "mhlo.num_replicas"):
        result.operation.attributes[name] = original.operation.attributes[name]
    old, new = (ir.SymbolTable(m.operation)["main"].attributes for m in (original, result))
    for name in {"arg_attrs", "res_attrs"} & set(old):
        before = [_entries(item) for item in old[name]]
        after = [_entries(item) for item in new[name]] if name in new else [{}] * len(before)
        merged = (
            {key: value for key, value in lost.items() if key not in _CONVERTED} | kept
            for lost, kept in zip(before, after, strict=True)
        )
        new[name] = ir.ArrayAttr.get([ir.DictAttr.get(entries) for entries in merged])


def _entries(dictionary: ir.Attribute) -> dict[str, ir.Attribute]:
    return {entry.name: entry.attr for entry in ir.DictAttr(dictionary)}
