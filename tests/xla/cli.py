"""What the real XLA says about an HLO text file (plain or .xz; - is standard input)."""

import argparse
import json
import lzma
import sys
import time

import binding
import facts
import numerics


def read(path):
    if str(path) == "-":
        return sys.stdin.read()
    with (lzma.open if str(path).endswith(".xz") else open)(path, "rt", encoding="utf-8") as source:
        return source.read()


def printed(text):
    return binding.Module(text).text()


def verify(text, layout_sensitive=False):
    binding.Module(text).verify(layout_sensitive)


def optimized(text, passes):
    module = binding.Module(text)
    for name in passes:
        module.run_pass(name)
    return module.text()


def timings(text, passes=()):
    seconds = {}

    def timed(name, function, *args):
        start = time.perf_counter()
        result = function(*args)
        seconds[name] = round(time.perf_counter() - start, 5)
        return result

    binding.Module("e { p = f32[] parameter(0) }").verify()  # leave first-call costs out
    module = timed("parse", binding.Module, text)
    timed("verify", module.verify)
    timed("dataflow+alias", module.alias)
    timed("points-to", module.points_to)
    timed("print", module.text)
    for name in passes:
        timed(name, module.run_pass, name)
    return seconds


def equivalence(first, second):
    arrays = numerics.arguments(first)
    return numerics.difference(numerics.evaluate(first, arrays), numerics.evaluate(second, arrays))


def answer(args):
    text = read(args.file)
    if args.command == "print":
        return printed(text)
    if args.command == "verify":
        return verify(text) or "ok\n"
    if args.command == "opt":
        return optimized(text, args.passes)
    if args.command == "time":
        return json.dumps(timings(text, args.passes)) + "\n"
    if args.command == "run":
        arrays = numerics.arguments(text)
        return f"arguments: {arrays}\nresults: {numerics.evaluate(text, arrays)}\n"
    if args.command == "equiv":
        if fault := equivalence(text, read(args.other)):
            raise binding.XlaError(fault)
        return "same results\n"
    return "".join(line + "\n" for line in facts.facts(text, args.command))


def main():
    parser = argparse.ArgumentParser(prog="./dev xla", description=__doc__)
    parser.add_argument(
        "command", choices=["print", "verify", *facts.KINDS, "opt", "run", "equiv", "time"]
    )
    parser.add_argument("file")
    parser.add_argument("other", nargs="?", help="the second module, for equiv")
    parser.add_argument(
        "--passes", type=lambda s: s.split(","), default=[], help=",".join(binding.PASSES)
    )
    try:
        sys.stdout.write(binding.isolated(answer, parser.parse_args(), seconds=1800))
    except binding.XlaError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
