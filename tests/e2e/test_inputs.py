"""HLO as people save it: compressed, in logs, cut off, and in dump folders."""

import gzip
import json
import lzma
import shutil

import pytest
from conftest import DATA, IS_SANITIZED, capped

DUMP = DATA / "proto/dump"
TEXT = next(DUMP.glob("*optimizations.txt")).read_text()
PROTO = next(DUMP.glob("*.hlo.pb")).read_bytes()
LINES = TEXT.splitlines()


def zstd(data):
    """One frame of one block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd\x00\x50" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def printed(hlod, data, *options):
    return hlod.run("print", hlod.write("saved", data), *options).stdout


def errors(hlod, data):
    report = json.loads(hlod.run("check", hlod.write("saved", data), "--json", status=1).stdout)
    return [found for found in report["files"][0]["diagnostics"] if found["severity"] == "error"]


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, zstd])
def test_compressed(hlod, compress):
    assert printed(hlod, compress(TEXT.encode())) == printed(hlod, TEXT)
    assert printed(hlod, compress(PROTO), "--daemon") == printed(hlod, PROTO)
    (error,) = errors(hlod, compress(TEXT.encode())[:-40])
    assert "cut off" in error["message"]


def test_past_the_limit_a_compressed_file_is_refused_in_little_memory(hlod):
    frame = b"\x28\xb5\x2f\xfd\x00\x50" + b"\x02\x00\x10 " * 2**14 + b"\x0b\x00\x00 "
    hlod.write("bomb.hlo.zst", frame)
    done = hlod.run("check", "bomb.hlo.zst", status=1, **capped(mebibytes=1024))
    assert "over the limit" in done.stderr


LOGS = {
    "each line": "".join(f"I0102 03:04:{i % 60:02}.5 {i * 7:5} a.cc:98] {s}\n" for i, s in enumerate(LINES)),
    "trimmed": "".join(f"(worker pid=12) {line}".rstrip() + "\r\n" for line in LINES),
    "first line": f"starting\nINFO:root:after optimization: {TEXT}INFO:root:done {{\n",
    "both": "".join(f"web-1 | {s}\n" for s in ["up", "E a.cc:1] " + LINES[0], *LINES[1:], "bye"]),
    "interleaved": "".join(f"[0] {line}\nWARNING: low on memory\n" for line in LINES),
    "mentioned": f"compiling HloModule jit_swap\nwaiting\n{TEXT}done with HloModule jit_swap\n",
    "colours": TEXT.replace("f32", "\x1b[1;32mf32\x1b[0m\x1b[K").replace("Hlo", "\x1b[35mHlo"),
    "markdown": f"It fails:\n\n```\n{TEXT}```\n",
}


@pytest.mark.parametrize("kind", LOGS)
def test_a_module_in_a_log(hlod, kind):
    assert printed(hlod, LOGS[kind]) == printed(hlod, TEXT)


def test_each_graph_that_pytorch_saved_is_a_module(hlod):
    saved = (DATA / "saved/torch_xla_save_file.txt").read_text() + "\n"
    one = printed(hlod, (DATA / "saved/log_prefix.log").read_text())
    assert printed(hlod, saved * 2) == f"{one}// -----\n{one}"
    broken = saved + saved.replace("%p0.1)", "%p9)")
    line = broken[: broken.index("%p9")].count("\n") + 1
    assert hlod.run("check", "-", input=broken, status=1).stderr.startswith(f"<stdin>:{line}:")


@pytest.mark.parametrize("data", [gzip.compress(TEXT.encode()), LOGS["first line"].encode()], ids=["gzip", "log"])
def test_no_output_replaces_a_compressed_file_or_a_log(hlod, data):
    path = hlod.write("saved", data)
    for command in (["print"], ["opt", "--passes=dce"], ["opt", "--passes=dce", "--daemon"]):
        hlod.run(*command, "saved", "-o", "saved", status=2)
        assert path.read_bytes() == data


def test_wherever_a_dump_is_cut_it_gets_one_error(hlod):
    ends = [*range(20, len(TEXT) - 4, 997 if IS_SANITIZED else 97), TEXT.index("ENTRY")]
    for end in ends:
        hlod.write(f"cut/{end}.hlo", TEXT[:end])
    hlod.write("cut/log.hlo", LOGS["each line"][:-500])
    shutil.copy(DATA / "saved/cut_off.hlo", hlod.directory / "cut")
    for file in json.loads(hlod.run("check", "cut", "--json", status=1).stdout)["files"]:
        assert [found["code"] for found in file["diagnostics"]] == ["cut-off"], file


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("module @jit_f {\n  func.func @main() {}\n}", "dialect='hlo'"),
        ("I0102 a.cc:1] module @jit_f {\n  func.func @main() {}\n}", "dialect='hlo'"),
        ("[Sync]\n## BEGIN_GRAPH\nIR {\n  %0 = f32[] prim::Constant()\n}", "TENSORS_FMT=hlo"),
        ('name: "jit_f"\n', "--xla_dump_hlo_as_proto"),
    ],
)
def test_other_formats_get_advice(hlod, text, advice):
    (error,) = errors(hlod, text)
    assert advice in error["message"]


def test_which_files_of_a_folder_are_modules(hlod):
    folder = shutil.copytree(DUMP, hlod.directory / "dump")
    modules = {
        "empty.txt": "",
        "comment.txt": "// from a bug\nHloModule m\nbroken",
        "mark.txt": "\ufeffHloModule m\nbroken",
        "module_1.f.before_optimizations.txt": "\0\0\0",
        "alone.hlo.pb": PROTO,
        "mine.pb": PROTO,
        "packed.txt.gz": gzip.compress(TEXT.encode()),
    }
    others = {
        "notes.txt": "See the HloModule in the other file.\n",
        "module_1.f.after_optimizations-live-range.txt": "",
        "packed.hlo.pb": PROTO,
        "usage.pb": next(DUMP.glob("*report.pb")).read_bytes(),
    }
    for name, data in (modules | others).items():
        hlod.write(f"dump/{name}", data)
    report = json.loads(hlod.run("check", "dump", "--json", status=1).stdout)
    expected = [*modules, next(folder.glob("*swap*optimizations.txt")).name]
    assert [file["file"] for file in report["files"]] == sorted(f"dump/{name}" for name in expected)
