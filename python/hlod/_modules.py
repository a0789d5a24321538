"""From what a user holds to a module that is open in the daemon."""

import base64
import contextlib
import os
import pathlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Union

from ._daemon import Json, daemon
from .errors import HloError

if TYPE_CHECKING:
    from jax.stages import Compiled, Lowered

# A string is HLO text if it has a line break or a brace, and otherwise a path.
Program = Union["Compiled", "Lowered", os.PathLike[str], str]

_HLO_MODULE, _BUFFER_ASSIGNMENT = 1, 3  # Fields of an HloProto.
_ERROR = 1  # LSP's severity.


@contextlib.contextmanager
def opened(program: Program) -> Iterator[str]:
    """The module's URI. A request that fails in the block tells where the module is at fault."""
    name, source = _source_of(program)
    with daemon().opened(**source) as (uri, diagnostics):
        try:
            yield uri
        except HloError as error:
            located = [_located(name, item) for item in diagnostics if item["severity"] == _ERROR]
            if not located:
                raise
            raise HloError("\n".join(located)) from error


def _source_of(program: Program) -> tuple[str, Json]:
    if isinstance(program, str) and ("\n" in program or "{" in program):
        return "<text>", {"text": program}
    if isinstance(program, str | os.PathLike):
        return os.fspath(program), {"uri": pathlib.Path(program).absolute().as_uri()}
    stages = sys.modules.get("jax.stages")  # Whoever holds such an object has imported JAX.
    if stages and isinstance(program, stages.Lowered):
        # What XLA does to a module cannot be foretold from the module before it.
        return _source_of(program.compile())
    if stages and isinstance(program, stages.Compiled):
        return "<compiled>", {"proto": base64.b64encode(_hlo_proto(program)).decode()}
    raise TypeError(
        f"expected a Compiled, a Lowered, a path or HLO text, not {type(program).__name__}; "
        "for a function f, pass jax.jit(f).lower(*arguments)"
    )


def _hlo_proto(compiled: Any) -> bytes:
    module = compiled.runtime_executable().hlo_modules()[0].as_serialized_hlo_module_proto()
    assignment = getattr(compiled.memory_analysis(), "serialized_buffer_assignment_proto", b"")
    if not assignment:
        return bytes(module)
    return _field(_HLO_MODULE, module) + _field(_BUFFER_ASSIGNMENT, assignment)


def _field(number: int, message: bytes) -> bytes:
    """In protobuf's wire format: a tag, the length in groups of seven bits, and the bytes."""
    head, length = [number << 3 | 2], len(message)
    while length >= 0x80:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + message


def _located(name: str, diagnostic: Json) -> str:
    start = diagnostic["range"]["start"]
    return f"{name}:{start['line'] + 1}:{start['character'] + 1}: error: {diagnostic['message']}"
