"""`hlod run`, with arrays that NumPy writes and reads."""

import numpy as np
import pytest
from conftest import DATA

SCALE = """ENTRY main {
  p = (f32[2,3]{0,1}, bf16[]) parameter(0)
  x = f32[2,3] get-tuple-element(p), index=0
  factor = bf16[] get-tuple-element(p), index=1
  factors = bf16[2,3] broadcast(factor), dimensions={}
  y = f32[2,3]{0,1} multiply(x, factors)
  minus = bf16[] negate(factor)
  inner = (bf16[]) tuple(minus)
  ROOT out = (f32[2,3]{0,1}, (bf16[])) tuple(y, inner)
}
"""
X = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture
def scale(hlod):
    hlod.write("m.hlo", SCALE)
    np.save(hlod.directory / "x.npy", X)
    np.save(hlod.directory / "two.npy", np.array(0x4000, np.uint16).view("V2"))
    return hlod


@pytest.mark.parametrize("x", [X, np.asfortranarray(X), X.astype(">f4")])
def test_tuples_are_flat_lists_of_arrays(scale, x):
    np.save(scale.directory / "x.npy", x)
    scale.run("run", "m.hlo", "x.npy", "two.npy", "--out", "new/results")
    results = scale.directory / "new/results"
    assert np.array_equal(np.load(results / "0.npy"), 2 * X)
    assert np.load(results / "1.npy").view(np.uint16) == 0xC000


def test_prints_without_out(scale):
    printed = scale.run("run", "-", "x.npy", "two.npy", input=SCALE).stdout
    assert printed == "0: f32[2,3] { { 0, 2, 4 }, { 6, 8, 10 } }\n1: bf16[] -2\n"


def test_a_seed_fixes_the_arguments(scale):
    first, again, other = (scale.run("run", "m.hlo", "--seed", n).stdout for n in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "takes 2 arrays, not 0"),
        (["two.npy", "x.npy"], "cannot read two.npy as f32[2,3]"),
        (["m.hlo", "two.npy"], "not an .npy file"),
        (["x.npy", "missing.npy"], "missing.npy"),
        (["--seed=1", "--out=x.npy/results"], "cannot create x.npy/results"),
        (["--seed=1", "--max-steps=10"], "above the limit of 10 steps"),
        (["--seed=1", "--max-bytes=40"], "above the memory limit of 40"),
    ],
)
def test_faults_are_named(scale, arguments, message):
    assert message in scale.run("run", "m.hlo", *arguments, status=1).stderr


def test_a_vast_parameter_is_refused_where_it_stands(hlod):
    hlod.write("m.hlo", "ENTRY main {\n  x = f32[1000000000000] parameter(0)\n}\n")
    error = hlod.run("run", "m.hlo", "--seed=0", status=1).stderr
    assert error.startswith("m.hlo:2:3: error: cannot evaluate parameter %x: 4000000000000 bytes")


def test_infeed_takes_files_and_queues_are_shown(hlod):
    for name, array in {"z": np.zeros(4, np.float32), "yes": True, "no": False}.items():
        np.save(hlod.directory / f"{name}.npy", array)
    command = ["run", DATA / "hazards/loop_with_effects.hlo", "z.npy", "z.npy", "--infeed=yes.npy"]
    assert hlod.run(*command, "--infeed=no.npy").stdout.splitlines()[1:] == [
        "1: f32[4] {1, 1, 1, 1}",
        "infeed.0: pred[] true",
        "outfeed.0: f32[4] {1, 1, 1, 1}",
        "infeed.1: pred[] false",
    ]
    assert "used up" in hlod.run(*command, status=1).stderr
