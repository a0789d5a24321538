"""Where hlod enters JAX's compiles. All that it assumes of JAX's internals there is in this file.

Everything that JAX compiles goes through `MeshComputation.compile`, on the thread that asked.
A computation remembers its executable, and JAX's caches share computations. So optimized code
is compiled from a copy and remembered apart: it neither skips the passes nor outlives the block.
"""

import contextlib
import copy
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import jax
from jax._src.interpreters.pxla import MeshComputation

from . import _early, _hooks
from ._pipeline import Pipeline, Run


class Scope:
    """A pipeline, and the runs that it has made."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.runs: list[Run] = []


class _Slot(threading.local):
    """The innermost scope of a thread."""

    scope: Scope | None = None

    @contextlib.contextmanager
    def holding(self, scope: Scope, key: Any) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            with key(scope.pipeline.identity()):
                yield
        finally:
            self.scope = outer


_early_slot, _hook_slot = _Slot(), _Slot()
# Their values are part of the keys of JAX's caches in memory.
_early_key, _hook_key = jax.make_user_context(), jax.make_user_context()
_warned: set[str] = set()
_plain_compile: Callable[..., Any] = MeshComputation.compile


def active(scope: Scope) -> contextlib.AbstractContextManager[None]:
    """Applies `scope` to what this thread compiles in the block."""
    if "early" in scope.pipeline.stages:
        return _early_slot.holding(scope, _early_key)
    _hooks.require_hooks()
    return _hook_slot.holding(scope, _hook_key)


def bound(scope: Scope, lowered: jax.stages.Lowered) -> jax.stages.Lowered:
    """`lowered`, with the passes of an early scope applied."""
    result = copy.copy(lowered)
    result._lowering = _after_early_passes(scope, lowered._lowering)
    return result


def warn_once(message: str) -> None:
    if message not in _warned:
        _warned.add(message)
        warnings.warn(message, stacklevel=3)


def _with_module(computation: Any, module: Any) -> Any:
    twin = copy.copy(computation)
    twin._hlo, twin._executable, twin._hlod_executables = module, None, {}
    return twin


def _after_early_passes(scope: Scope, computation: Any) -> Any:
    module, run = _early.rewritten(scope.pipeline, computation._hlo)
    scope.runs.append(run)
    return _with_module(computation, module)


def _at_hooks(scope: Scope, computation: Any, *args: Any, **options: Any) -> Any:
    platform, measured = computation.compile_args["backend"].platform, scope.pipeline.platforms
    if measured and platform not in measured:
        warn_once(f"hlod's default passes are not measured on {platform}, and do not run there")
        return _plain_compile(computation, *args, **options)
    with _hooks.hooked(scope.pipeline, computation._hlo) as (module, job):
        executable = _plain_compile(_with_module(computation, module), *args, **options)
    scope.runs += job.runs
    for run in job.runs:
        if run.left_alone:
            warn_once(f"hlod leaves {run.module} as XLA made it: {run.left_alone}")
    return executable


def _compile(computation: Any, *args: Any, **options: Any) -> Any:
    early, hooks = _early_slot.scope, _hook_slot.scope
    if not early and not hooks:
        return _plain_compile(computation, *args, **options)
    # As in JAX, only a compile with no options of its own is remembered.
    has_options = any(value is not None for value in (*args, *options.values()))
    remembered = {} if has_options else vars(computation).setdefault("_hlod_executables", {})
    key = tuple(scope and scope.pipeline.identity() for scope in (early, hooks))
    if key not in remembered:
        if early:
            computation = _after_early_passes(early, computation)
        remembered[key] = (
            _at_hooks(hooks, computation, *args, **options)
            if hooks
            else _plain_compile(computation, *args, **options)
        )
    return remembered[key]


MeshComputation.compile = _compile
