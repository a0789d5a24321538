"""Passes at XLA's two hooks.

A hook belongs to the whole process and runs on XLA's threads, so it cannot tell who asked for a
compile. Each module that is to be optimized therefore carries a tag, as a frontend attribute. The
tag also sets it apart in JAX's persistent cache, whose key covers the module but not the hooks.
"""

import contextlib
import dataclasses
import functools
import itertools
import re
import threading
from collections.abc import Iterator

import jax
import jax.extend
import jaxlib
from jaxlib.mlir import ir

from ._pipeline import Pipeline, Run, Stage

_TAG = re.compile(rb"hlod-compile-[0-9a-f]{32}-\d+;")
_LOST_DONATION = (
    f"it donates arguments, and jaxlib {jaxlib.__version__} drops the donations of a module that "
    "a hook has changed; jaxlib 0.11.1 keeps them"
)


@dataclasses.dataclass
class Job:
    """One compile in progress."""

    pipeline: Pipeline
    name: str
    must_stay: str | None  # Why the module may not be replaced.
    runs: list[Run] = dataclasses.field(default_factory=list)
    failure: Exception | None = None


_jobs: dict[bytes, Job] = {}  # By tag.
_lock = threading.Lock()


def require_hooks() -> None:
    if not hasattr(jax.extend, "xla") or _jaxlib_version() < (0, 10, 2):
        raise RuntimeError(
            "hlod.jax.optimize needs the hooks of jax and jaxlib 0.10.2 or later, but this is "
            f"jax {jax.__version__} with jaxlib {jaxlib.__version__}"
        )


@contextlib.contextmanager
def hooked(pipeline: Pipeline, module: ir.Module) -> Iterator[tuple[ir.Module, Job]]:
    """A copy of `module` on which the hooks run `pipeline`, if it is compiled in the block."""
    name = ir.StringAttr(module.operation.attributes["sym_name"]).value
    loses_donations = _jaxlib_version() < (0, 11, 1) and _donates(module)
    job = Job(pipeline, name, _LOST_DONATION if loses_donations else None)
    prefix = f"hlod-compile-{pipeline.fingerprint()}".encode()
    with _lock:
        for stage in pipeline.stages:
            _register(stage)
        # The lowest free number, so that the tag is the same in the next process as a rule.
        tag = next(t for n in itertools.count() if (t := b"%b-%d;" % (prefix, n)) not in _jobs)
        _jobs[tag] = job
    try:
        yield _tagged(module, tag.decode()), job
    except Exception:
        if job.failure:  # XLA keeps only its text.
            raise job.failure from None
        raise
    finally:
        with _lock:
            del _jobs[tag]


@functools.cache
def _register(stage: Stage) -> None:
    """For good: clearing a hook would race with other threads' compiles."""
    xla = jax.extend.xla
    place = xla.PipelineStage.PRE_SCHEDULER if stage == "pre" else xla.PipelineStage.POST_SCHEDULER
    hook = functools.partial(_hook, stage)
    xla.register_hlo_module_transformation(hook, name=f"hlod-{stage}", stage=place)


def _hook(stage: Stage, module: bytes) -> bytes | None:
    job = _jobs.get(tag[0]) if _jobs and (tag := _TAG.search(module)) else None
    if not job or stage not in job.pipeline.stages:
        return None
    try:
        run, changed = job.pipeline.run(stage, job.name, module)
    except Exception as error:
        job.failure = error
        raise
    if changed and job.must_stay:
        run, changed = dataclasses.replace(run, changed=False, left_alone=job.must_stay), None
    job.runs.append(run)
    return changed


def _tagged(module: ir.Module, tag: str) -> ir.Module:
    with module.context, ir.Location.unknown():
        copy = ir.Module.create()
        for operation in module.body.operations:
            copy.body.append(operation.operation.clone(ip=False))
        attributes = copy.operation.attributes
        for name in module.operation.attributes:
            attributes[name] = module.operation.attributes[name]
        key = "mhlo.frontend_attributes"
        others = ir.DictAttr(attributes[key]) if key in attributes else []
        named = {entry.name: entry.attr for entry in others}
        attributes[key] = ir.DictAttr.get({**named, "hlod": ir.StringAttr.get(tag)})
    return copy


def _donates(module: ir.Module) -> bool:
    attributes = ir.SymbolTable(module.operation)["main"].attributes
    arguments = str(attributes["arg_attrs"]) if "arg_attrs" in attributes else ""
    return "tf.aliasing_output" in arguments or "jax.buffer_donor" in arguments


@functools.cache
def _jaxlib_version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", jaxlib.__version__)[:3]))
