"""Holds hlod's protobufs against XLA's, both ways.

  oracle protobufs.py HLOD FILE...
  oracle protobufs.py --pack FILE OUT

The first checks for each module that XLA reads hlod's protobuf as it reads its own, that hlod reads
XLA's as XLA does, and that a rewrite keeps every byte. Its exit status is 1 if one differs.
The second writes XLA's protobufs of FILE's modules, each after its length.
"""

import collections
import itertools
import pathlib
import re
import struct
import subprocess
import sys
from collections.abc import Iterator

from binding import XlaError, hlo, isolated


def modules(path: str) -> list[str]:
    return pathlib.Path(path).read_text().split("// -----\n")


def xla_proto(text: str) -> bytes:
    return bytes(hlo.hlo_module_from_text(text).as_serialized_hlo_module_proto())


def xla_text(proto: bytes) -> str:
    options = hlo.HloPrintOptions()
    options.print_large_constants = True
    return str(hlo.HloModule.from_serialized_hlo_module_proto(proto).to_string(options))


def xla_view(text: str, ours: bytes) -> tuple[bytes, str, str]:
    """XLA's own protobuf of the text, and how XLA prints that one and ours."""
    theirs = xla_proto(text)
    expected = xla_text(theirs)
    try:
        return theirs, expected, xla_text(ours)
    except RuntimeError as error:
        return theirs, expected, f"XLA refuses it: {error}"


def printed(hlod: str, data: bytes, *options: str) -> bytes:
    command = [hlod, "print", "--no-cache", "--no-verify", "-", *options]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    return done.stderr if done.returncode else done.stdout


def with_frames_spelled_out(text: str) -> list[str]:
    """Its lines. XLA numbers stack frames anew on each reading, in the order of the file."""
    tables: dict[str, list[str]] = {}
    for title in ("FileNames", "FunctionNames", "FileLocations", "StackFrames"):
        if table := re.search(rf"(?m)^{title}\n(\d+ .*\n)*", text):
            tables[title] = [row.split(" ", 1)[1] for row in table[0].splitlines()[1:]]
            text = text.replace(table[0], "")

    def stack(number: int) -> str:
        if not number:
            return ""
        location, parent = map(int, re.findall(r"\d+", tables["StackFrames"][number - 1]))
        file, function, *place = map(int, re.findall(r"\d+", tables["FileLocations"][location - 1]))
        names = tables["FileNames"][file - 1], tables["FunctionNames"][function - 1]
        return f"{names}{place}{stack(parent - 1)}"

    if tables:
        text = re.sub(r"stack_frame_id=(\d+)", lambda found: stack(int(found[1])), text)
    return text.strip().splitlines()


def first_difference(expected: str, actual: str) -> str:
    for ours, theirs in itertools.zip_longest(*map(with_frames_spelled_out, (actual, expected))):
        if ours != theirs:
            return f"- {str(theirs)[:400]}\n    + {str(ours)[:400]}"
    return ""


def compare(hlod: str, text: str) -> Iterator[tuple[str, str]]:
    """Each check, and what differs."""
    ours = printed(hlod, text.encode(), "--to=proto")
    theirs, expected, read_by_xla = isolated(xla_view, text, ours)
    yield "write", first_difference(expected, read_by_xla)
    # Through hlod's printer on both sides, which conform.py holds against XLA's.
    read = printed(hlod, theirs).decode()
    yield "read", first_difference(printed(hlod, expected.encode()).decode(), read)
    yield "rewrite", "" if printed(hlod, theirs, "--to=proto") == theirs else "the bytes differ"


def main(arguments: list[str]) -> int:
    if arguments[0] == "--pack":
        protos = map(xla_proto, modules(arguments[1]))
        packed = b"".join(struct.pack("<I", len(proto)) + proto for proto in protos)
        pathlib.Path(arguments[2]).write_bytes(packed)
        return 0
    agreed, tried = collections.Counter[str](), collections.Counter[str]()
    for path in arguments[1:]:
        for text in modules(path):
            try:
                for check, difference in compare(arguments[0], text):
                    tried[check] += 1
                    agreed[check] += not difference
                    if difference:
                        print(f"{path}: {check}:\n    {difference}")
            except XlaError as error:
                print(f"{path}: XLA has no answer: {str(error)[:200]}")
    print(", ".join(f"{check} {agreed[check]}/{count}" for check, count in tried.items()))
    return 0 if tried and agreed == tried else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
