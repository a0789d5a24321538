"""`diff`, `blame` and `reduce` on what XLA really dumps."""

import json
import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT

import hlod

SHARDED = ["sharded_by_hand", "sharded_by_constraint", "sharded_explicitly"]
MAKE_DUMPS = ROOT / "tests/xla/make_dumps.py"
MOVES_DATA = r"%(\S+) = .*? (?:copy|all-[\w-]+|reduce-scatter|collective-permute)\("


@pytest.fixture(scope="module")
def dumps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    subprocess.run([sys.executable, MAKE_DUMPS, folder, "before", "after", *SHARDED], check=True)
    return folder


def test_a_changed_line_shows_alone_with_its_gradient(dumps):
    lines = MAKE_DUMPS.read_text().splitlines()
    [changed] = (number for number, line in enumerate(lines, 1) if "jnp.repeat(" in line)
    paths = (next(dumps.glob(f"{name}/*.before_optimizations.txt")) for name in ("before", "after"))
    diff = hlod.diff(*paths)
    assert {entry.source.line for entry in diff.added} == {changed}
    assert diff.removed == diff.changed == []
    assert any("transpose(jvp" in entry.op_name for entry in diff.added)


@pytest.mark.parametrize("name", SHARDED)
def test_copies_and_collectives_are_blamed_on_their_first_dump_or_an_earlier_one(dumps, name):
    folder = dumps / name
    stages = [
        *folder.glob("*.before_optimizations.txt"),
        *sorted(folder.glob("*.[0-9]*.after_*.txt")),
    ]
    texts = {path.name: path.read_text() for path in stages}
    instructions = re.findall(MOVES_DATA, (folder / "compiled.hlo").read_text())
    assert instructions
    for instruction in instructions:
        command = [os.environ["HLOD_PROGRAM"], "blame", folder, instruction, "--json"]
        blame = json.loads(subprocess.check_output(command))
        first = next(file for file, text in texts.items() if f"%{instruction} = " in text)
        origin, order = blame["history"][0], list(texts)
        assert f"%{origin['name']} = " in texts[origin["file"]]
        assert origin["file"] == first or (
            order.index(origin["file"]) < order.index(first) and origin["name"] != instruction
        )
        assert blame["created_by"] != "pipeline-start"
