"""Seeded arguments for a module, and comparison of what two runs give."""

import numpy as np

import binding


def arguments(text, seed=0, limit=4_000_000):
    types = [
        binding.array_type(leaf)
        for shape in binding.Module(text).parameter_shapes()
        for _, leaf in binding.leaves(shape)
    ]
    if sum(int(np.prod(sizes)) for _, sizes, _ in types) > limit:
        raise binding.XlaError("arguments too large to evaluate")
    random = np.random.default_rng(seed)

    def draw(dtype, sizes):
        if dtype.kind in "biu":
            return random.integers(0, 2 if dtype.kind == "b" else 4, sizes)
        real = random.uniform(-1, 1, sizes)
        return real + 1j * random.uniform(-1, 1, sizes) if dtype.kind == "c" else real

    return [np.asarray(draw(dtype, sizes)).astype(dtype) for dtype, sizes, _ in types]


def evaluate(text, arrays):
    return binding.Module(text).evaluate(arrays)


def difference(expected, actual):
    """Says where two lists of arrays differ; None where they agree."""
    if len(expected) != len(actual):
        return f"{len(actual)} results, expected {len(expected)}"
    for number, (want, got) in enumerate(zip(expected, actual, strict=False)):
        if want.shape != got.shape:
            return f"result {number} has shape {got.shape}, expected {want.shape}"
        if want.dtype.kind in "biu":
            same = want == got
        else:
            tolerance = {1: 0.25, 2: 3e-2}.get(want.dtype.itemsize, 1e-3)
            want, got = want.astype(np.complex128), got.astype(np.complex128)
            scale = np.abs(want[np.isfinite(want)]).max(initial=1e-2)
            same = np.isclose(
                got, want, rtol=tolerance, atol=tolerance * scale / 10, equal_nan=True
            )
        if not np.all(same):
            at = tuple(int(i) for i in np.argwhere(~np.atleast_1d(same))[0])
            got, want = np.atleast_1d(got, want)
            return f"result {number} at {at}: {got[at]}, expected {want[at]}"
    return None
