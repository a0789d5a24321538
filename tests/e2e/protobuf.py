"""Just enough of protobuf's wire format to take XLA's messages apart and to put them together."""

import struct

# Field numbers: of a module, of a computation, of an instruction.
COMPUTATIONS, INSTRUCTIONS, NAME, ID = 3, 2, 1, 35


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def fields(data):
    """Each field's number and value. These messages have only varints and bytes."""
    at = 0

    def read_varint():
        nonlocal at
        at += 1
        return data[at - 1] if data[at - 1] < 0x80 else data[at - 1] & 0x7F | read_varint() << 7

    while at < len(data):
        tag, value = read_varint(), read_varint()
        if tag & 7:
            value, at = data[at : at + value], at + value
        yield tag >> 3, value


def values(data, number):
    return [value for found, value in fields(data) if found == number]


def instructions(module):
    """Each instruction's bytes, by its name."""
    found = [each for part in values(module, COMPUTATIONS) for each in values(part, INSTRUCTIONS)]
    return {values(each, NAME)[0].decode(): each for each in found}


def rewritten(data, path, rewrite):
    """With each message under that path of field numbers rewritten."""
    if not path:
        return rewrite(data)
    return b"".join(
        field(number, rewritten(value, path[1:], rewrite) if number == path[0] else value)
        for number, value in fields(data)
    )


def written_by_xla(data):
    packed = (data / "proto/operations.pb").read_bytes()
    while packed:
        end = 4 + struct.unpack_from("<I", packed)[0]
        yield packed[4:end]
        packed = packed[end:]
