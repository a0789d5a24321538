"""hlod's passes inside JAX's compiles."""

import collections
import contextlib
import functools
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ParamSpec, TypeVar

import jax

from . import _compile
from ._pipeline import DEFAULT, Pipeline, Run, Stage, StrPath

__all__ = ["Jitted", "Optimization", "Run", "jit", "optimize"]

Params = ParamSpec("Params")
Result = TypeVar("Result")


class _Blocks(threading.local):
    def __init__(self) -> None:
        self.open: list[contextlib.ExitStack] = []


class Optimization:
    """A context manager and a decorator. Printed, it says what changed in each module."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._scope = _compile.Scope(pipeline)
        self._blocks = _Blocks()

    @property
    def runs(self) -> Sequence[Run]:
        """One for each module and stage so far. Code that came from a cache makes none."""
        return tuple(self._scope.runs)

    def __enter__(self) -> "Optimization":
        block = contextlib.ExitStack()
        block.enter_context(_compile.active(self._scope))
        self._blocks.open.append(block)
        return self

    def __exit__(self, *exception: object) -> None:
        self._blocks.open.pop().close()

    def __call__(self, function: Callable[Params, Result]) -> Callable[Params, Result]:
        @functools.wraps(function, updated=())
        def optimized(*args: Params.args, **kwargs: Params.kwargs) -> Result:
            with _compile.active(self._scope):
                return function(*args, **kwargs)

        vars(optimized)["optimization"] = self
        return optimized

    def __repr__(self) -> str:
        lines = [line for run in self.runs if run.changed or run.left_alone for line in _told(run)]
        return "\n".join(lines) or "hlod has changed no module"


def _told(run: Run) -> list[str]:
    if run.left_alone:
        return [f"{run.module}: left alone by {run.passes}, as {run.left_alone}"]
    applied = collections.Counter(r.message or r.rule for r in run.remarks if r.applied)
    details = (f"  {what}" + (f" ({n} times)" if n > 1 else "") for what, n in applied.items())
    return [f"{run.module}: changed by {run.passes}", *details]


def optimize(
    passes: str | Iterable[str] | None = None,
    *,
    stage: Stage | None = None,
    plugins: Iterable[StrPath] = (),
) -> Optimization:
    """Runs passes on what this thread compiles inside the block, or the decorated function.

    By default these are `copy-elision` and `memory-schedule`, on the CPU. `passes` is a pipeline
    as `hlod opt` takes it, which runs on every backend: at XLA's hook before the scheduler
    ("pre", the default) or after it ("post"), or before all of XLA's pipeline ("early").
    The innermost block decides.
    """
    if callable(passes):
        raise TypeError("write @hlod.jax.optimize(), with parentheses")
    if passes is not None:
        return Optimization(Pipeline.of(passes, stage or "pre", plugins))
    if stage or plugins:
        raise ValueError("name the passes that `stage` and `plugins` are for")
    return Optimization(DEFAULT)


class Jitted:
    """What `hlod.jax.jit` returns."""

    def __init__(self, function: Callable[..., Any], pipeline: Pipeline, **options: Any) -> None:
        functools.update_wrapper(self, function, updated=())
        self._jitted = jax.jit(function, **options)
        self.optimization = Optimization(pipeline)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves((args, kwargs))):
            raise TypeError(
                "hlod.jax.jit compiles its function alone, so it must be the outermost "
                "transformation: write hlod.jax.jit(jax.grad(f)), not the reverse"
            )
        with self.optimization:
            return self._jitted(*args, **kwargs)

    def lower(self, *args: Any, **kwargs: Any) -> jax.stages.Lowered:
        """As `jax.jit`'s, with the passes applied."""
        return _compile.bound(self.optimization._scope, self._jitted.lower(*args, **kwargs))

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., Any]:
        if instance is None:
            return self
        return functools.partial(self, instance)


def jit(
    function: Callable[..., Any],
    /,
    *,
    passes: str | Iterable[str],
    plugins: Iterable[StrPath] = (),
    **options: Any,
) -> Jitted:
    """`jax.jit(function, **options)`, with passes that run before XLA's pipeline."""
    return Jitted(function, Pipeline.of(passes, "early", plugins), **options)
