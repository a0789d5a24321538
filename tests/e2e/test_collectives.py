"""`hlod collectives`. The sharded programs are those of tests/xla/make_dumps.py.

Their mesh has 2 devices along "data" and 4 along "model", and their arrays are of f32.
"""

import json
import math

import pytest
from reports import PLUS, RUNTIME_TRIPS, compiled, counting_loop, module, report

DATA, MODEL = 2, 4


def block(*sizes):
    """The bytes of one device's part of an array."""
    return 4 * math.prod(sizes)


def found(hlod, text, within=""):
    """The opcode, bytes, executions and group size of each whose op_name has `within`."""
    return sorted(
        (each["opcode"], each["bytes"], each["executions"], each["group_size"])
        for each in report(hlod, "collectives", text)["collectives"]
        if within in each.get("op_name", "")
    )


def test_collectives_written_by_hand(hlod):
    y = block(256 // DATA, 512 // MODEL)
    expected = [
        ("all-gather", y * DATA, 1, DATA),
        ("all-reduce", block(), 1, MODEL),
        ("all-to-all", y, 1, MODEL),
        ("collective-permute", y, 3, MODEL),
        ("reduce-scatter", y, 1, MODEL),
    ]
    assert found(hlod, compiled("sharded_by_hand")) == expected
    result = report(hlod, "collectives", compiled("sharded_by_hand"))
    assert result["total_bytes"] == 7 * y + 4
    lines = [each["source"]["line"] for each in sorted(result["collectives"], key=lambda c: c["opcode"])]
    assert [line - min(lines) for line in lines] == [3, 3, 2, 1, 0]


def test_before_partitioning_the_axes_have_the_users_names_and_no_gate_passes(hlod):
    text = compiled("sharded_by_hand.before_optimizations")
    assert found(hlod, text) == found(hlod, compiled("sharded_by_hand"))
    axes = {each["opcode"]: each["mesh_axes"] for each in report(hlod, "collectives", text)["collectives"]}
    assert axes.pop("all-gather") == ["data"]
    assert list(axes.values()) == [["model"]] * 4
    failure = hlod.run("collectives", "-", "--max-collective-bytes=1T", input=text, status=1)
    assert "not partitioned yet" in failure.stderr


def test_collectives_of_explicit_shardings(hlod):
    assert found(hlod, compiled("sharded_explicitly")) == [
        ("all-gather", block(256, 512), 1, DATA),  # The reshard of y,
        ("all-gather", block(256, 512), 1, MODEL),  # and of its gradient.
        ("all-reduce", block(256 // DATA, 512), 1, MODEL),  # The product sums over "model".
        ("all-reduce", 2 * block(512, 2048 // MODEL), 1, DATA),  # Both weights' gradients.
    ]


def test_collectives_of_a_sharding_constraint(hlod):
    text, x = compiled("sharded_by_constraint"), block(512 // DATA, 512 // MODEL)
    # Each keeps the size of a shard: the axes of y are exchanged, and a sort needs whole rows.
    assert [each[:3] for each in found(hlod, text, "/sin")] == [("all-to-all", x, 1), ("collective-permute", x, 1)]
    assert found(hlod, text, "/sort") == [("all-to-all", x, 1, MODEL)] * 2
    # One row of y goes round, each device offers a value and an index, and any row may be picked.
    assert found(hlod, text, "_roll") == [("collective-permute", block(512 // DATA), 1, MODEL)]
    assert found(hlod, text, "/reduce") == [("all-gather", block(512 // DATA, MODEL), 1, MODEL)] * 2
    assert found(hlod, text, "/gather") == [("all-gather", block(512, 512 // MODEL), 1, DATA)]
    assert len(found(hlod, text)) == text.count("channel_id=")


def test_collectives_of_a_sharded_training_step(hlod):
    text, layers, tokens = compiled("sharded_training"), 2, 8 // DATA * 128
    forward = found(hlod, text, "/jvp(Model)/while/")
    # Each layer gathers its six kernels along "data", and the four inputs of those along "model".
    kernels = [(64, 64)] * 4 + [(64, 256), (256, 64)]
    expected = [("all-gather", block(rows, columns // MODEL), layers, DATA) for rows, columns in kernels]
    expected += [("all-gather", block(tokens, width), layers, MODEL) for width in (64, 64, 64, 256)]
    # Its two norms each sum a mean and a mean square.
    expected += [("all-reduce", 2 * block(tokens), layers, MODEL)] * 2
    assert forward == sorted(expected)
    assert {each[2] for each in found(hlod, text, "transpose(jvp(Model))/while/")} == {layers}
    assert len(found(hlod, text)) == text.count("channel_id=")


WORK = "work = f32[8] multiply(y, y)"


@pytest.mark.parametrize(
    ("start", "done", "opcode", "size"),
    [
        ("f32[8] all-reduce-start(y), to_apply=plus", "f32[8] all-reduce-done(s)", "all-reduce", 32),
        ("(f32[8], f32[32]) all-gather-start(y), dimensions={0}", "f32[32] all-gather-done(s)", "all-gather", 128),
        (
            "(f32[8], f32[8], u32[], u32[]) collective-permute-start(y), source_target_pairs={{0,1},{1,2},{2,3}}",
            "f32[8] collective-permute-done(s)",
            "collective-permute",
            32,
        ),
        (
            "((f32[8]), f32[2]) reduce-scatter-start(y), dimensions={0}, to_apply=plus",
            "f32[2] reduce-scatter-done(s)",
            "reduce-scatter",
            8,
        ),
    ],
)
def test_an_asynchronous_pair_counts_once_with_the_work_between(hlod, start, done, opcode, size):
    lines = f"s = {start}\n  {WORK}\n  d = {done}\n  after = f32[8] add(work, y)"
    (scheduled,) = report(hlod, "collectives", module(lines, PLUS, ", is_scheduled=true, replica_count=4"))["collectives"]
    assert [scheduled[field] for field in ("name", "opcode", "bytes", "group_size")] == ["s", opcode, size, 4]
    assert (scheduled["done"]["name"], scheduled["overlap"]) == ("d", {"flops": 8, "bytes_accessed": 96})
    (unscheduled,) = report(hlod, "collectives", module(lines, PLUS, ", replica_count=4"))["collectives"]
    assert "overlap" not in unscheduled


def test_only_transfers_between_devices_count(hlod):
    lines = """t = token[] after-all()
  r = (f32[8], u32[], token[]) recv(t), channel_id=1{0}
  d = (f32[8], token[]) recv-done(r), channel_id=1{0}"""
    assert found(hlod, module(lines.format(""))) == [("recv", 32, 1, 2)]
    assert found(hlod, module(lines.format(", is_host_transfer=true"))) == []


def test_gates_count_iterations(hlod):
    def loop(**options):
        return counting_loop("y = f32[8] all-reduce(x), to_apply=plus", PLUS, **options)

    def run(text, *options, status):
        return hlod.run("collectives", "-", *options, input=text, status=status).stderr

    run(loop(), "--max-collective-bytes=320", status=0)
    assert "y (line 14)" in run(loop(), "--max-collective-bytes=319", status=1)
    unknown = loop(trips=RUNTIME_TRIPS)
    assert "--assume-trips" in run(unknown, "--max-collective-bytes=1G", status=1)
    run(unknown, "--max-collective-bytes=320", "--assume-trips=10", status=0)
    baseline = hlod.write("b.json", json.dumps(report(hlod, "collectives", loop())))
    run(loop(), "--baseline", baseline, status=0)
    assert "from 320 B to 352 B" in run(loop(trips="constant(11)"), "--baseline", baseline, status=1)
