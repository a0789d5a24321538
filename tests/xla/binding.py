"""Calls XLA's own parser, verifier, analyses, passes and evaluator inside jaxlib.

jaxlib links all of them but gives Python only the parser and printer. Its shared
library keeps its symbol table, so the rest is reached by address. The object
layouts below hold for the one build that `./dev setup` pins. Objects are never freed:
run each module in a process of its own (`isolated`), which also survives XLA's
aborts on input that it does not expect.
"""

import ctypes as C
import functools
import json
import os
import pickle
import re
import select
import signal
import struct
import subprocess
import sys

import jaxlib
import ml_dtypes
import numpy as np
from jaxlib import _hlo as hlo
from jaxlib import _jax

LIBRARY = os.path.join(os.path.dirname(jaxlib.__file__), "libjax_common.so")
PASSES = {
    "algsimp": "AlgebraicSimplifier",
    "while-loop-invariant-code-motion": "WhileLoopInvariantCodeMotion",
    "dce": "HloDCE",
    "tuple-simplifier": "TupleSimplifier",
    "constant_folding": "HloConstantFolding",
    "flatten-call-graph": "FlattenCallGraph",
}
DTYPES = {
    "pred": np.bool_,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "bf16": ml_dtypes.bfloat16,
    "c64": np.complex64,
    "c128": np.complex128,
    "f8e4m3fn": ml_dtypes.float8_e4m3fn,
    "f8e5m2": ml_dtypes.float8_e5m2,
    **{f"s{n}": getattr(np, f"int{n}") for n in (8, 16, 32, 64)},
    **{f"u{n}": getattr(np, f"uint{n}") for n in (8, 16, 32, 64)},
}


class XlaError(Exception):
    """XLA refused the input, aborted on it or ran out of time."""


def _load_symbols():
    cache = os.path.join(sys.prefix, "xla-symbols.json")
    if not os.path.exists(cache):
        wanted = re.compile(
            r"(vtable for )?xla::(Hlo\w+|\w*Alias\w*|TuplePointsToAnalysis|Algebraic\w+"
            r"|WhileLoopInv\w+|TupleSimplifier|FlattenCallGraph|Literal(Base)?|ShapeUtil)(::|$)"
            r"|std::_Function_handler<long \(xla::Shape const&\), long \(\*\)"
        )
        listing = subprocess.run(
            ["nm", "-C", "--defined-only", LIBRARY], capture_output=True, text=True, check=True
        ).stdout
        table = {
            line[19:]: int(line[:16], 16)
            for line in listing.splitlines()
            if wanted.match(line[19:]) and "[clone" not in line and "$_" not in line
        }
        with open(f"{cache}.{os.getpid()}", "w") as out:
            json.dump(table, out)
        os.replace(out.name, cache)
    with open("/proc/self/maps") as maps:
        base = next(int(m.split("-")[0], 16) for m in maps if "libjax_common.so" in m)
    with open(cache) as table:
        return {name: base + offset for name, offset in json.load(table).items()}


_SYMBOLS = _load_symbols()


@functools.cache
def _address(prefix):
    return _SYMBOLS.get(prefix) or next(a for n, a in _SYMBOLS.items() if n.startswith(prefix))


@functools.cache
def _function(prefix, arity):
    return C.CFUNCTYPE(C.c_uint64, *[C.c_uint64] * arity)(_address(prefix))


def _call(prefix, *args):
    return _function(prefix, len(args))(*args)


_KEPT = []
_NEVER = C.CFUNCTYPE(C.c_bool, C.c_void_p, C.c_void_p)(lambda *_: False)


def _new(size, content=b""):
    _KEPT.append(C.create_string_buffer(max(size, len(content)) + 64))
    address = -(-C.addressof(_KEPT[-1]) // 64) * 64
    C.memmove(address, content, len(content))
    return address


def _word(address):
    return C.c_uint64.from_address(address).value


def _words(*values):
    return _new(0, struct.pack(f"{len(values)}Q", *values))


def _object(class_name, fields=b""):
    return _new(1024, struct.pack("Q", _address(f"vtable for xla::{class_name}") + 16) + fields)


def _string(prefix, *args):
    result = _new(32)
    _call(prefix, result, *args)
    return C.string_at(_word(result), _word(result + 8)).decode(errors="replace")


def _status_or(prefix, *args, alignment=8):
    """Calls a function that returns absl::StatusOr<T>; gives the address of the T."""
    result = _new(1024)
    _call(prefix, result, *args)
    if (rep := _word(result)) != 1:
        raise XlaError(
            "error"
            if rep & 1
            else C.string_at(_word(rep + 8), _word(rep + 16)).decode(errors="replace")
        )
    return result + alignment


def _all_threads():
    return _words(1, 0, 0, 0)  # an empty flat_hash_set<string_view>


def _shape_index(index):
    if len(index) <= 2:  # absl::InlinedVector<int64_t, 2>
        return _words(len(index) << 1, *index, 0, 0)
    return _words(len(index) << 1 | 1, _words(*index), len(index))


def _wrapped(python_object):
    """The C++ object inside a nanobind instance."""
    address = id(python_object) + C.c_int32.from_address(id(python_object) + 16).value
    stored_inline = C.c_uint32.from_address(id(python_object) + 20).value & 4
    return address if stored_inline else _word(address)


def leaves(shape, index=()):
    """Every (shape index, array shape) under a jaxlib Shape."""
    if not shape.is_tuple():
        return [(index, shape)]
    return [leaf for i, s in enumerate(shape.tuple_shapes()) for leaf in leaves(s, (*index, i))]


def array_type(shape):
    """The numpy type, dimensions and major-to-minor order of an array shape."""
    name, dims, layout = re.match(r"(\w+)\[(.*?)\](?:\{([\d,]*))?", str(shape)).groups()
    if name not in DTYPES or not re.fullmatch(r"[\d,]*", dims):
        raise XlaError(f"the oracle has no array for {shape}")
    sizes = [int(d) for d in dims.split(",") if d]
    order = [int(d) for d in (layout or "").split(",") if d][::-1] or list(range(len(sizes)))
    return np.dtype(DTYPES[name]), sizes, order


class Instruction:
    def __init__(self, address):
        self.address = address
        self.text = _string("xla::HloInstruction::ToString[abi:cxx11]() const", address)
        self.name, self.shape_text, self.opcode = re.match(
            r"%(\S+) = (.*?[\]\})]) ([a-z][\w-]*)\(", self.text, re.S
        ).groups()

    def shape(self):
        return hlo.Shape(self.shape_text)

    def operands(self):
        tag = _word(self.address + 0x10)
        data = _word(self.address + 0x18) if tag & 1 else self.address + 0x18
        return [_word(data + 8 * i) for i in range(tag >> 1)]


class Module:
    def __init__(self, text):
        try:
            self.module = hlo.hlo_module_from_text(text)
        except _jax.JaxRuntimeError as error:
            raise XlaError(str(error)) from None
        self.address = _wrapped(self.module)

    def text(self):
        options = hlo.HloPrintOptions()
        options.print_large_constants = True
        return self.module.to_string(options)

    def computations(self):
        return {c.name: _word(_wrapped(c)) for c in self.module.computations()}

    def instructions(self, computation):
        vector = _new(24)
        _call("xla::HloComputation::MakeInstructionPostOrder() const", vector, computation)
        return [Instruction(_word(p)) for p in range(_word(vector), _word(vector + 8), 8)]

    def verify(self, layout_sensitive=False):
        handler = "std::_Function_handler<long (xla::Shape const&), long (*)(xla::Shape const&)>::"
        size_of = _words(
            _address("xla::ShapeUtil::ByteSizeOfElements("),
            0,
            _address(handler + "_M_manager"),
            _address(handler + "_M_invoke"),
        )
        verifier = _new(1024)
        mixed_precision = 1
        _call(
            "xla::HloVerifier::HloVerifier(bool, bool,",
            verifier,
            layout_sensitive,
            mixed_precision,
            _new(32),
            size_of,
            0,
        )
        self._run("HloVerifier", verifier)

    def run_pass(self, name):
        """Runs a pass with XLA's default options; says whether it changed the module."""
        if name == "algsimp":
            options = bytes(64) + bytes([0, 1, 1, 1, 0, 1, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0])
            options += struct.pack("q4?4xd?7xd", 4, 1, 1, 0, 0, 2.0, 0, 2.0)
            options += (
                bytes([0, 0, 0, 1, 0, 0, 1, 1, 0, 0])
                + bytes(6)
                + struct.pack("4Q", _new(8), 0, 0, 0)
            )
            instance = _object(PASSES[name], options)
        elif name == "flatten-call-graph":  # holds an absl::AnyInvocable that says what to skip
            instance = _object(
                PASSES[name], bytes(32) + struct.pack("Q", C.cast(_NEVER, C.c_void_p).value)
            )
        else:
            instance = _object(
                PASSES[name], bytes([0, 0, 1]) if name.startswith("while-loop") else b""
            )
        return self._run(PASSES[name], instance)

    def _run(self, class_name, instance):
        changed = _status_or(
            f"xla::{class_name}::RunImpl(xla::HloModule*", instance, self.address, _all_threads()
        )
        return C.c_bool.from_address(changed).value

    def dataflow(self, ssa):
        return _word(
            _status_or("xla::HloDataflowAnalysis::Run(", self.address, ssa, 0, _all_threads())
        )

    def points_to(self):
        return _word(_status_or("xla::TuplePointsToAnalysis::Run(", self.address))

    def alias(self):
        return _word(_status_or("xla::HloAliasAnalysis::Run(", self.address, _object("AliasInfo")))

    def entry(self):
        return self.computations()[re.search(r"^ENTRY %(\S+)", self.text(), re.M)[1]]

    def parameter_shapes(self):
        numbered = {
            int(re.search(r" parameter\((\d+)", i.text)[1]): i.shape()
            for i in self.instructions(self.entry())
            if i.opcode == "parameter"
        }
        return [numbered[n] for n in sorted(numbered)]

    def evaluate(self, arrays):
        """Runs HloEvaluator. Arguments and results are flat lists, tuples in depth-first order."""
        arrays, literals = iter(arrays), []
        data = "xla::LiteralBase::untyped_data("
        for shape in self.parameter_shapes():
            literals.append(_new(512))
            _call(
                "xla::Literal::Literal(xla::Shape const&, bool,",
                literals[-1],
                _wrapped(shape),
                1,
                0,
            )
            for index, leaf in leaves(shape):
                dtype, sizes, order = array_type(leaf)
                raw = np.asarray(next(arrays), dtype).reshape(sizes).transpose(order).tobytes()
                C.memmove(_call(data, literals[-1], _shape_index(index)), raw, len(raw))
        evaluator, max_loop_iterations = _new(8192), 100_000
        _call("xla::HloEvaluator::HloEvaluator(long)", evaluator, max_loop_iterations)
        result = _status_or(
            "xla::HloEvaluator::Evaluate(xla::HloComputation const&",
            evaluator,
            self.entry(),
            _words(*literals),
            len(literals),
            alignment=64,
        )
        shape = hlo.Shape(
            _string(
                "xla::ShapeUtil::HumanStringWithLayout[",
                _call("xla::LiteralBase::shape() const", result),
            )
        )
        outputs = []
        for index, leaf in leaves(shape):
            dtype, sizes, order = array_type(leaf)
            raw = C.string_at(
                _call(data, result, _shape_index(index)), int(np.prod(sizes)) * dtype.itemsize
            )
            physical = np.frombuffer(raw, dtype).reshape([sizes[d] for d in order])
            outputs.append(physical.transpose(np.argsort(order)) if order else physical)
        return outputs


def describe(class_name, analysis):
    return _string(f"xla::{class_name}::ToString[abi:cxx11]() const", analysis)


def can_share(dataflow, operand, operand_index, user, user_index):
    return bool(
        0xFF
        & _call(
            "xla::HloDataflowAnalysis::CanShareOperandBufferWithUser(",
            dataflow,
            operand,
            _shape_index(operand_index),
            user,
            _shape_index(user_index),
            _object("AliasInfo"),
        )
    )


def isolated(function, *args, seconds=60):
    """Returns function(*args), computed in a child process."""
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            try:
                reply = function(*args)
            except Exception as error:
                reply = error if isinstance(error, XlaError) else XlaError(f"oracle: {error!r}")
            with os.fdopen(writer, "wb") as out:
                pickle.dump(reply, out)
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as source:
        in_time = select.select([source], [], [], seconds)[0]
        raw = source.read() if in_time else os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    if not raw:
        raise XlaError("XLA aborted" if in_time else f"XLA gave no answer in {seconds} s")
    if isinstance(reply := pickle.loads(raw), XlaError):
        raise reply
    return reply
