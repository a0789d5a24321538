"""Protobufs in and out, through commands and through the daemon."""

import base64
import json
import os
import shutil

import pytest
from conftest import DATA, ROOT
from plugin_libraries import compiled
from protobuf import COMPUTATIONS, ID, INSTRUCTIONS, field, instructions, rewritten, values
from rpc import RpcError, replacing

STEM = DATA / "proto/dump/module_0102.jit_swap.cpu_after_optimizations"
TEXT, PROTO = (STEM.with_name(STEM.name + ending) for ending in (".txt", ".hlo.pb"))
TABLE = ", ".join(map(str, range(2000)))
SMALL = f"""HloModule small
ENTRY main {{
  x = f32[2000] parameter(0), metadata={{op_name="x"}}
  table = f32[2000] constant({{{TABLE}}})
  unused = f32[2000] abs(x)
  a = f32[2000] negate(x)
  b = f32[2000] subtract(table, a)
  ROOT c = f32[2000] multiply(b, x)
}}
"""
NEWER = field(900, b"newer")


def output(hlod, *args, input=None):
    return hlod.run(*args, input=input, text=False).stdout


def proto_of(hlod, text):
    return output(hlod, "print", "-", "--to=proto", input=text.encode())


@pytest.fixture
def small(hlod):
    """With fields that have no text: one of the module, and one in each instruction's metadata."""
    with_size = lambda data: data + field(8, 77)  # noqa: E731
    return rewritten(proto_of(hlod, SMALL), [COMPUTATIONS, INSTRUCTIONS, 7], with_size) + NEWER


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.mark.parametrize("kind", ["dataflow", "points-to", "alias"])
def test_a_dumped_protobuf_has_the_facts_of_its_text(hlod, kind):
    facts = [hlod.run("analyze", path, "--kind", kind).stdout for path in (TEXT, PROTO)]
    assert facts[0] and facts[0] == facts[1]


def test_the_assignment_comes_from_the_protobuf(hlod):
    alone = shutil.copy(PROTO, hlod.directory / "alone.pb")
    ours, text = (json.loads(hlod.run("memory", path, "--json").stdout) for path in (alone, TEXT))
    for key in ("source", "temporary_bytes", "peak_bytes"):
        assert ours[key] == text[key]


def test_any_wrapper_name_and_stream_will_do(hlod):
    (module,) = values(PROTO.read_bytes(), 1)
    snapshot = field(1, PROTO.read_bytes()) + field(3, field(1, b"")) + field(4, b"cpu")
    for data in (module, PROTO.read_bytes(), snapshot):
        assert output(hlod, "print", "-", "--from=proto", "--to=proto", input=data) == module
        path = hlod.write("any.name", data)
        assert output(hlod, "print", path, "--to=proto", "--daemon") == module


def test_from_overrules_the_bytes(hlod):
    assert "no HloModuleProto" in hlod.run("check", TEXT, "--from=proto", status=1).stderr
    hlod.run("check", PROTO)
    hlod.run("check", PROTO, "--from=text", status=1, errors="replace")


def test_a_pass_keeps_what_it_does_not_touch(hlod, small):
    changed = output(hlod, "opt", "-", "--passes=dce", "--to=proto", input=small)
    assert instructions(changed) == {k: v for k, v in instructions(small).items() if k != "unused"}
    assert changed.endswith(NEWER)
    assert output(hlod, "opt", "-", "--passes=dce", "--to=proto", input=changed) == changed


def test_so_does_a_pass_in_a_worker(hlod, small):
    library = compiled("plugins/sdk/examples/subtract_negation.cc")
    plugin = ["--plugin", library, "--passes=subtract-negation"]
    before = instructions(small)
    after = instructions(output(hlod, "opt", "-", *plugin, "--to=proto", input=small))
    assert [after[name] for name in ("x", "table")] == [before[name] for name in ("x", "table")]
    assert b"subtract" not in b"".join(values(each, 2)[0] for each in after.values())
    assert values(after["c"], ID) == values(before["c"], ID)


def test_diagnostics_and_diffs_show_the_text_form(hlod, small):
    path = hlod.write("small.pb", small)
    assert "\n-  %unused = " in hlod.run("opt", path, "--passes=dce", "--diff").stdout
    wrong = SMALL.replace("a = f32[2000]", "a = f32[3]").encode()
    hlod.write("wrong.pb", output(hlod, "print", "-", "--no-verify", "--to=proto", input=wrong))
    message = hlod.run("check", "wrong.pb", status=1).stderr
    assert message.startswith("wrong.pb:7:") and "%a = f32[3]{0} negate(%x)" in message


def test_an_unknown_field_is_warned_of_once(hlod, small):
    hlod.write("m.pb", rewritten(small, [COMPUTATIONS, INSTRUCTIONS], lambda data: data + NEWER))
    message = hlod.run("check", "m.pb").stderr
    assert message.count("warning") == 1 and "proto_field_900" in message


def test_a_cut_off_protobuf_gets_one_error(hlod):
    hlod.write("m.pb", PROTO.read_bytes()[:5000])
    message = hlod.run("memory", "m.pb", status=1).stderr
    assert message.count("error") == 1 and "cut off" in message


def test_only_a_bare_protobuf_may_be_replaced_and_only_by_one(hlod, small):
    for data, form in [(small, "text"), (PROTO.read_bytes(), "proto"), (SMALL.encode(), "proto")]:
        path = hlod.write("m", data)
        hlod.run("opt", "m", "--passes=dce", f"--to={form}", "-o", "m", status=2)
        assert path.read_bytes() == data
    path = hlod.write("m", small)
    hlod.run("opt", "m", "--passes=dce", "--to=proto", "-o", "m")
    assert "unused" not in instructions(path.read_bytes())


def test_modules_inside_the_header_go_both_ways(hlod):
    inner = 'ENTRY e {\n ROOT p = f32[] parameter(0), metadata={op_name=\\"inner\\"}\n}'
    table = f'{{\n {{"a"}} : {{"b" {{0}}}},\n "\n{inner}\n "\n {{"c"}} : {{"d"}}\n}}'
    data = proto_of(hlod, SMALL.replace("small", f"small, origin_recovery_table={table}"))
    text = output(hlod, "print", "-", input=data).decode()
    assert 'op_name=\\"inner\\"' in text and '{"c"} : {"d"}' in text
    assert values(proto_of(hlod, text), 20) == values(data, 20)
    changed = output(hlod, "opt", "-", "--passes=dce", "--to=proto", input=data)
    assert values(changed, 20) == values(data, 20)


def test_one_protobuf_holds_one_module(hlod):
    done = hlod.run("print", DATA / "proto/operations.hlo", "--to=proto", "--no-verify", status=1)
    assert "holds one module" in done.stderr and not done.stdout


def test_transform_tells_no_change_apart(daemon, small):
    first = daemon.call("pass/transform", proto=encoded(small), passes="dce")
    assert first["changed"] and "unused" not in instructions(base64.b64decode(first["proto"]))
    assert [remark["instruction"] for remark in first["remarks"]] == ["unused"]
    second = daemon.call("pass/transform", proto=first["proto"], passes="dce")
    assert not second["changed"] and "proto" not in second
    with pytest.raises(RpcError, match="cut off"):
        daemon.call("pass/transform", proto=encoded(small[:100]), passes="dce")


def test_an_open_protobuf_parses_no_text_until_it_is_edited(daemon, small):
    opened = daemon.call("module/open", uri="m", proto=encoded(small))
    assert not opened["diagnostics"] and opened["work"]["bytes_parsed"] == 0
    assert daemon.call("module/proto", uri="m")["proto"] == encoded(small)

    text = daemon.call("module/text", uri="m")["text"]
    assert "constant({...})" in text
    edit = replacing(text, "negate", "sine")
    assert not daemon.call("module/edit", uri="m", changes=[edit])["diagnostics"]
    ran = daemon.call("pass/run", uri="m", passes="dce", apply=True, to="proto")
    assert daemon.call("module/proto", uri="m")["proto"] == ran["proto"]
    before, after = instructions(small), instructions(base64.b64decode(ran["proto"]))
    assert {name for name in before if before[name] != after.get(name)} == {"a", "unused"}


def test_the_daemon_follows_a_file_that_changes_its_format(hlod, small):
    for data in (small, SMALL.replace("small", "text").encode(), PROTO.read_bytes(), small):
        hlod.write("m", data)
        assert hlod.run("print", "m", "--daemon").stdout == hlod.run("print", "m").stdout


def test_xla_agrees_both_ways(hlod):
    if not os.environ.get("HLOD_JAX_PYTHON"):
        pytest.skip("HLOD_JAX_PYTHON names no Python with JAX: ./dev setup installs one")
    script = [ROOT / "tests/xla/oracle", "protobufs.py", hlod.program]
    assert "write 10/10, read 10/10" in hlod.other(*script, DATA / "proto/operations.hlo", TEXT)


def test_a_long_protobuf_is_read_in_batches_with_ids_of_any_size(hlod):
    operands, root = 36, 6  # Field numbers: of an instruction, of a computation.
    steps = (
        f" c{n} = pred[] compare(v{n}, v0), direction=LT\n v{n + 1} = f32[] select(c{n}, v0, v{n})\n"
        for n in range(5000)
    )
    text = f"ENTRY e {{\n v0 = f32[] parameter(0)\n{''.join(steps)}}}"
    proto = proto_of(hlod, text)
    assert output(hlod, "print", "-", input=proto) == output(
        hlod, "print", "-", input=text.encode()
    )

    def changed(name, extra):
        old = instructions(proto)[name]
        return rewritten(proto, [COMPUTATIONS, INSTRUCTIONS], lambda i: i + extra * (i == old))

    far = rewritten(
        changed("v5000", field(ID, 2**31)), [COMPUTATIONS], lambda c: c + field(root, 2**31)
    )
    assert b"ROOT %v5000" in output(hlod, "print", "-", input=far)
    taken = values(instructions(proto)["v7"], ID)[0]
    for extra, message in [
        (field(operands, taken), b"'v4500': select cannot have 4 operands"),
        (field(ID, taken), b"'v4500': another instruction has its id"),
    ]:
        done = hlod.run("check", "-", input=changed("v4500", extra), text=False, status=1)
        assert message in done.stderr
