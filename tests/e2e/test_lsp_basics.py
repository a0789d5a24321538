"""LSP's lifecycle, transports, positions, synchronization and diagnostics."""

import subprocess

import pytest
from modules import BROKEN, SMALL, URI
from rpc import Code, change, frame, notification, position, replacing, request

DOCUMENT = {"uri": URI}
START = frame(request(1, "initialize", capabilities={}))
END = frame(request(2, "shutdown")) + frame(notification("exit"))


def errors(editor, uri=URI):
    report = editor.call("textDocument/diagnostic", textDocument={"uri": uri})
    return [item for item in report["items"] if item["severity"] == 1]


def text_of(editor):
    return editor.call("module/text", uri=URI)["text"]


def test_the_lifecycle(hlod):
    client = hlod.lsp()
    client.did_open(URI, SMALL)
    assert (
        client.error("textDocument/diagnostic", textDocument=DOCUMENT).code == Code.NOT_INITIALIZED
    )
    assert client.initialize()["serverInfo"]["name"] == "hlod"
    assert (
        client.error("textDocument/diagnostic", textDocument=DOCUMENT).code == Code.INVALID_PARAMS
    )
    assert client.error("initialize", capabilities={}).code == Code.INVALID_REQUEST
    assert client.call("shutdown") is None
    assert (
        client.error("textDocument/diagnostic", textDocument=DOCUMENT).code == Code.INVALID_REQUEST
    )
    client.notify("exit")
    assert client.process.wait(60) == 0


@pytest.mark.parametrize("ending", [frame(notification("exit")), b""], ids=["exit", "end"])
def test_leaving_without_shutdown_fails(hlod, ending):
    assert b"capabilities" in hlod.run("lsp", input=START + ending, text=False, status=1).stdout


def test_exit_on_the_socket_ends_only_that_connection(hlod, daemon):
    daemon.write(START + END)
    assert [reply["id"] for reply in iter(daemon.receive, None)] == [1, 2]
    assert hlod.connect().call("daemon/stats")["pid"] == daemon.process.pid


def test_files_serve_as_well_as_pipes_and_logs_stay_out_of_the_output(hlod):
    piped = hlod.run("lsp", "--log-level=debug", input=START + END, text=False)
    assert b"debug: client 1: initialize" in piped.stderr
    replies = hlod.directory / "replies"
    with hlod.write("script", START + END).open() as script, replies.open("w") as output:
        assert hlod.run("lsp", stdin=script, stdout=output).stderr == ""
    assert replies.read_bytes() == piped.stdout


def test_a_failing_output_is_reported(hlod):
    with open("/dev/full", "w") as full:
        server = hlod.start("lsp", stdin=subprocess.PIPE, stdout=full, stderr=subprocess.PIPE)
    server.stdin.write(START)
    server.stdin.flush()
    assert server.wait(60) == 1
    assert b"No space left" in server.stderr.read()


@pytest.mark.parametrize(
    ("encoding", "codec", "width"), [("utf-16", "utf-16-le", 2), ("utf-8", "utf-8", 1)]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_positions(hlod, encoding, codec, width, line_end):
    editor = hlod.lsp()
    answer = editor.initialize(general={"positionEncodings": [encoding]})
    assert answer["capabilities"]["positionEncoding"] == encoding
    text = BROKEN.replace("negate(", "negate(/* é😀 */").replace("\n", line_end)
    end = len("  %n = f32[4]{0} negate(/* é😀 */%missing".encode(codec)) // width
    editor.did_open(URI, text)
    assert [error["range"]["end"] for error in errors(editor)] == [position(4, end)]
    editor.did_change(URI, 2, change(4, end - len("missing"), end, "p"))
    assert text_of(editor) == text.replace("missing", "p")
    assert errors(editor) == []


def test_a_column_past_the_line_means_its_end(editor):
    editor.did_open(URI, SMALL)
    editor.did_change(URI, 2, change(0, 999, 999, "er"), change(9, 0, 0, "// end"))
    assert text_of(editor) == SMALL.replace("small", "smaller") + "// end"


def test_a_change_past_the_last_line_ends_with_the_text(editor):
    editor.did_open(URI, SMALL)
    rest = {"range": {"start": position(1, 0), "end": position(2**31 - 1, 7)}, "text": "// a"}
    editor.did_change(URI, 2, rest, change(99, 3, 3, "b"), change(0, 15, 10, "m"))
    assert text_of(editor) == "HloModule m\n// ab"


@pytest.mark.parametrize("padding", [0, 100_000])
def test_a_lone_surrogate_counts_as_one_character(editor, padding):
    rest = "// \\ud800" + "x" * padding
    editor.did_open(URI, "/*\ud83d😀\ude00?*/" + SMALL + rest)
    editor.did_change(URI, 2, change(0, 6, 7, "\udfff"))
    assert text_of(editor) == "/*\ufffd😀\ufffd\ufffd*/" + SMALL + rest


@pytest.mark.parametrize("name", ["manual", "%replicated", "shard_as", "StackFrames", "token"])
def test_rename_refuses_the_keywords_of_xla(editor, name):
    editor.did_open(URI, SMALL)
    at = {"textDocument": DOCUMENT, "position": position(4, 3)}
    assert "keyword" in editor.error("textDocument/rename", **at, newName=name).message


def test_failed_and_stale_changes_change_nothing(editor):
    editor.did_open(URI, SMALL)
    editor.did_change(URI, 2, change(4, 0, 9, ""), change(0, 0, 0, 5))
    assert "open it again" in editor.incoming("window/showMessage")["params"]["message"]
    editor.did_change(URI, 1, change(4, 0, 9, ""))
    assert editor.error("module/edit", uri=URI, changes=[]).code == Code.FAILED
    assert text_of(editor) == SMALL


def test_diagnostics_are_pushed_to_a_client_that_does_not_pull(hlod):
    editor = hlod.lsp()
    editor.initialize()

    def pushed():
        params = editor.incoming("textDocument/publishDiagnostics")["params"]
        return params.get("version"), sum(d["severity"] == 1 for d in params["diagnostics"])

    editor.did_open(URI, BROKEN)
    assert pushed() == (1, 1)
    editor.did_change(URI, 2, replacing(BROKEN, "missing", "p"))
    assert pushed() == (2, 0)
    editor.did_change(URI, 5, {"text": BROKEN})
    assert pushed() == (5, 1)
    editor.notify("textDocument/didClose", textDocument=DOCUMENT)
    assert pushed() == (None, 0)


def test_a_duplicate_name_points_to_the_first(editor):
    uri = "file:///a%20b/%C3%A9.hlo"
    editor.did_open(
        uri, SMALL + "// -----\n" + SMALL.replace("  %t =", "  %n = f32[] constant(0)\n  %t =")
    )
    error = errors(editor, "file:///a b/%c3%a9.hlo")[0]
    location = error["relatedInformation"][0]["location"]
    assert error["range"]["start"]["line"] == 14
    assert (location["uri"], location["range"]["start"]["line"]) == (uri, 13)


def test_a_buffer_belongs_to_its_connection(hlod, daemon):
    uri = hlod.write("m.hlo", SMALL).as_uri()
    daemon.initialize(textDocument={"diagnostic": {}})
    daemon.did_open(uri, BROKEN)
    assert len(errors(daemon, uri)) == 1
    other = hlod.connect()
    assert other.error("module/text", uri=uri).code == Code.INVALID_PARAMS
    hlod.run("check", "--daemon", "m.hlo")
    daemon.notify("exit")
    assert daemon.receive() is None
    assert [module["owner"] for module in other.call("daemon/stats")["modules"]] == ["build"]


def test_hover_stays_short_on_a_wide_tuple(editor):
    shape, operands = ", ".join(["f32[]"] * 30_000), ", ".join(["%p"] * 30_000)
    lines = ["  %p = f32[] parameter(0)", f"  ROOT %t = ({shape}) tuple({operands})"]
    editor.did_open(URI, "\n".join(["HloModule m", "ENTRY %e {", *lines, "}"]))
    hover = editor.call("textDocument/hover", textDocument=DOCUMENT, position=position(3, 8))
    assert 0 < len(hover["contents"]["value"]) < 2000
