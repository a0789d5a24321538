"""hlod's own methods, and the scheduling of requests."""

import json

import pytest
from modules import BROKEN, SMALL, URI, chain
from plugin_libraries import slow_request
from rpc import Code, RpcError, change, notification, position, replacing, request


def test_open_edit_ask_close(daemon):
    opened = daemon.call("module/open", uri=URI, text=SMALL)
    assert (opened["version"], opened["diagnostics"]) == (1, [])
    assert daemon.call("analysis/at", uri=URI, instruction="g")["values"] == ["n{}"]

    edited = daemon.call("module/edit", uri=URI, changes=[replacing(SMALL, "index=1", "index=0")])
    assert (edited["version"], edited["diagnostics"]) == (2, [])
    assert daemon.call("analysis/at", uri=URI, instruction="g") == {
        "values": ["p{}"],
        "points_to": ["p{}"],
        "buffer": ["p{}"],
    }
    assert daemon.call("module/text", uri=URI)["text"] == SMALL.replace("index=1", "index=0")

    daemon.call("module/close", uri=URI)
    assert daemon.error("module/text", uri=URI).code == Code.INVALID_PARAMS


def test_a_module_is_read_from_its_file_and_outlives_the_connection(hlod, daemon):
    uri = hlod.write("é m.hlo", SMALL).as_uri()
    daemon.call("module/open", uri=uri)
    daemon.close()
    assert hlod.connect().call("module/text", uri=uri.replace("%20", " "))["text"] == SMALL


def test_a_failed_open_leaves_the_module_as_it_was(daemon):
    daemon.call("module/open", uri=URI, text=SMALL)
    assert daemon.error("module/open", uri=URI).code == Code.FAILED
    assert daemon.call("module/text", uri=URI) == {"version": 1, "text": SMALL}


def test_index_and_uses(daemon):
    daemon.call("module/open", uri=URI, text=SMALL)
    answer = daemon.call("analysis/at", uri=URI, instruction="t", index=[0], uses=True)
    assert answer["values"] == ["p{}"]
    use = {"value": "p{}", "instruction": "n", "computation": "main", "operand": 0, "index": []}
    assert use in answer["uses"]
    assert (
        daemon.error("analysis/at", uri=URI, instruction="t", index=[2]).code == Code.INVALID_PARAMS
    )


def test_an_ambiguous_name_needs_its_computation_or_module(daemon):
    other = "%other {\n  ROOT %p = f32[] parameter(0)\n}\n\nENTRY"
    daemon.call("module/open", uri=URI, text=SMALL.replace("ENTRY", other) + "// -----\n" + SMALL)
    where = {"uri": URI, "instruction": "p"}
    assert "'module'" in daemon.error("analysis/at", **where).message
    assert "'computation'" in daemon.error("analysis/at", **where, module=0).message
    assert daemon.call("analysis/at", **where, computation="other")["values"] == ["p{}"]


@pytest.mark.parametrize("kind", ["dataflow", "ssa", "points-to", "alias", "sharing"])
def test_dump_equals_the_command(hlod, daemon, kind):
    daemon.call("module/open", uri=URI, text=BROKEN)
    daemon.call("module/edit", uri=URI, changes=[replacing(BROKEN, "missing", "p")])
    expected = hlod.run("analyze", "-", "--kind", kind, input=SMALL).stdout
    assert daemon.call("analysis/dump", uri=URI, kind=kind) == {"text": expected}


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ({"changes": [change(0, 0, 0, "x")], "version": 7}, Code.CONTENT_MODIFIED),
        ({"changes": [change(4, 0, 5, "x"), change(99, 0, 0, "x")]}, Code.INVALID_PARAMS),
        ({"changes": [{"text": ""}, change(0, 0, 0, 5)]}, Code.INVALID_PARAMS),
        ({"changes": [change(4, 5, 2, "x")]}, Code.INVALID_PARAMS),
        ({"changes": [change(-1, 0, 0, "x")]}, Code.INVALID_PARAMS),
        ({"changes": [change(2**70, 0, 0, "x")]}, Code.INVALID_PARAMS),
        ({"changes": [{"range": {"start": position(0, 0)}, "text": ""}]}, Code.INVALID_PARAMS),
        ({"changes": "all"}, Code.INVALID_PARAMS),
        ({}, Code.INVALID_PARAMS),
    ],
)
def test_a_failed_edit_changes_nothing(daemon, params, code):
    daemon.call("module/open", uri=URI, text=SMALL)
    assert daemon.error("module/edit", uri=URI, **params).code == code
    assert daemon.call("module/text", uri=URI) == {"version": 1, "text": SMALL}
    assert daemon.call("module/edit", uri=URI, changes=[], version=1)["diagnostics"] == []


def test_an_edit_does_the_same_work_in_a_larger_module(daemon):
    def work(length):
        text = chain(length)
        daemon.call("module/open", uri=URI, text=text)
        before = daemon.call("daemon/stats")["work"]
        edit = replacing(text, "negate(%v50)", "abs(%v50)")
        done = daemon.call("module/edit", uri=URI, changes=[edit])["work"]
        after = daemon.call("daemon/stats")["work"]
        assert done == {name: after[name] - before[name] for name in after}
        return done

    small, large = work(500), work(50_000)
    assert small == large and 0 < small["statements_parsed"] < 10


def test_a_batch_is_answered_in_order(daemon):
    daemon.send(
        [
            request("a", "module/open", uri=URI, text=SMALL),
            notification("module/edit", uri=URI, changes=[change(0, 0, 0, "// new\n")]),
            7,
            request("b", "no/such"),
            request("c", "module/text", uri=URI),
        ]
    )
    replies = daemon.receive()
    assert [reply["id"] for reply in replies] == ["a", None, "b", "c"]
    assert [reply["error"]["code"] for reply in replies[1:3]] == [
        Code.INVALID_REQUEST,
        Code.NOT_FOUND,
    ]
    assert replies[3]["result"]["text"] == "// new\n" + SMALL


def test_a_batch_of_notifications_gets_no_reply(daemon):
    daemon.send([notification("no/such"), notification("daemon/stats")])
    daemon.call("daemon/stats")
    assert daemon.unclaimed == []


def test_a_slow_request_holds_up_only_its_document(hlod, daemon):
    daemon.call("module/open", uri=URI, text=SMALL)
    with slow_request(hlod, daemon, URI):
        daemon.send(
            request("doomed", "analysis/dump", uri=URI, kind="ssa"),
            request("edit", "module/edit", uri=URI, changes=[change(0, 0, 0, "\n")]),
            request("other", "module/open", uri="file:///other.hlo", text=SMALL),
        )
        assert daemon.receive()["id"] == "other"
        daemon.notify("$/cancelRequest", id="doomed")
        assert daemon.receive()["error"]["code"] == Code.CANCELLED
    assert [daemon.receive()["result"]["version"] for _ in range(2)] == [1, 2]


def test_a_long_pipeline_of_quick_requests_is_answered_in_full(daemon):
    daemon.call("module/open", uri=URI, text=SMALL)
    count = 25_000
    daemon.send(*(request(n, "analysis/at", uri=URI, instruction="g") for n in range(count)))
    assert [(r["id"], "result" in r) for r in (daemon.receive() for _ in range(count))] == [
        (n, True) for n in range(count)
    ]


def test_synchronous_mode_runs_one_thing_at_a_time(hlod):
    client, uri = hlod.lsp("--synchronous"), hlod.write("slow.hlo", chain(50_000)).as_uri()
    client.send(request(1, "module/open", uri=uri), request(2, "module/open", uri=URI, text=SMALL))
    assert [client.receive()["id"] for _ in range(2)] == [1, 2]


def test_a_long_text_keeps_its_escapes(daemon):
    text = SMALL + '// "é😀" \\ \t/\r\n' * 20_000
    for escaped in (True, False):
        message = request(1, "module/open", text=text, uri=URI)
        daemon.send(json.dumps(message, ensure_ascii=escaped).encode())
        daemon.result(1)
        assert daemon.call("module/text", uri=URI)["text"] == text


def test_call(hlod):
    params = json.dumps({"uri": URI, "text": SMALL})
    assert json.loads(hlod.run("call", "module/open", params).stdout)["version"] == 1
    assert json.loads(hlod.run("call", "module/text", "-", input=params).stdout)["text"] == SMALL
    assert "did you mean 'module/text'" in hlod.run("call", "module/txt", status=1).stderr
    with pytest.raises(RpcError, match="'uri' is missing"):
        hlod.connect().call("module/text")
