"""Clients that break the protocol get its errors, and others notice nothing."""

import os
import socket

import pytest
from modules import SMALL, URI
from rpc import Code, frame, request


@pytest.fixture
def bystander(hlod, daemon):
    """Another client, whose module must be as it was when the test ends."""
    client = hlod.connect()
    client.call("module/open", uri=URI, text=SMALL)
    yield client
    assert client.call("module/text", uri=URI) == {"version": 1, "text": SMALL}


pytestmark = pytest.mark.usefixtures("bystander")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"\r\n", Code.PARSE_ERROR),
        (b"Content-Type: text\r\n\r\n{}", Code.PARSE_ERROR),
        (b"hello\r\n", Code.PARSE_ERROR),
        (b'{"jsonrpc": "2.0"}', Code.PARSE_ERROR),
        (b"Content-Length: -1\r\n\r\n", Code.PARSE_ERROR),
        (b"Content-Length: 1e3\r\n\r\n", Code.PARSE_ERROR),
        (b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n", Code.PARSE_ERROR),
        (b"X" * 9000, Code.PARSE_ERROR),
        (b"Content-Length: %d\r\n\r\n" % (2**30 + 1), Code.INVALID_REQUEST),
        (b"Content-Length: %d\r\n\r\n" % 2**80, Code.INVALID_REQUEST),
    ],
    ids=range(10),
)
def test_a_bad_header_is_answered_and_ends_the_connection(daemon, data, code):
    daemon.write(data)
    reply = daemon.receive()
    assert (reply["id"], reply["error"]["code"]) == (None, code)
    assert daemon.receive() is None


@pytest.mark.parametrize(
    ("body", "request_id", "code"),
    [
        (b"", None, Code.PARSE_ERROR),
        (b"{", None, Code.PARSE_ERROR),
        (b'{"a": "\xff"}', None, Code.PARSE_ERROR),
        (b'{"a": "\\ud8zz"}', None, Code.PARSE_ERROR),
        (b'{"a": "%s\xff"}' % (b"x" * 100_000), None, Code.PARSE_ERROR),
        (b'{"a": "%s\n"}' % (b"x" * 100_000), None, Code.PARSE_ERROR),
        (b"[" * 100_000, None, Code.PARSE_ERROR),
        (b"[%s0]" % (b"0," * 2**22), None, Code.PARSE_ERROR),
        ([], None, Code.INVALID_REQUEST),
        ([0] * 10_001, None, Code.INVALID_REQUEST),
        ("text", None, Code.INVALID_REQUEST),
        ({"id": 1, "method": "daemon/stats"}, 1, Code.INVALID_REQUEST),
        ({"jsonrpc": "2.0", "id": 1}, 1, Code.INVALID_REQUEST),
        ({"jsonrpc": "2.0", "id": 1, "method": 3}, 1, Code.INVALID_REQUEST),
        ({"jsonrpc": "2.0", "id": [], "method": "daemon/stats"}, None, Code.INVALID_REQUEST),
        ({**request(1, "module/text"), "params": 3}, 1, Code.INVALID_REQUEST),
        ({**request(1, "module/text"), "params": [URI]}, 1, Code.INVALID_PARAMS),
        (request("x", "no/such"), "x", Code.NOT_FOUND),
        (request(1, "module/text", uri=3), 1, Code.INVALID_PARAMS),
        (request(1, "module/open", uri=URI, text=3), 1, Code.INVALID_PARAMS),
        (request(1, "analysis/at", uri=URI, instruction="none"), 1, Code.INVALID_PARAMS),
        (request(1, "analysis/dump", uri=URI, kind="taint"), 1, Code.INVALID_PARAMS),
        (request(1, "command/run", arguments=[], directory="."), 1, Code.INVALID_PARAMS),
    ],
    ids=range(23),
)
def test_a_bad_message_is_answered_and_the_connection_goes_on(daemon, body, request_id, code):
    daemon.send(body)
    reply = daemon.receive()
    assert (reply["id"], reply["error"]["code"]) == (request_id, code)
    assert daemon.call("daemon/version")["protocol"] == 1


def test_a_response_that_nobody_awaits_is_ignored(daemon):
    daemon.send({"jsonrpc": "2.0", "id": 99, "result": None})
    daemon.call("daemon/stats")
    assert daemon.unclaimed == []


def test_frames_may_be_split_anywhere_and_carry_other_headers(daemon):
    data = b"Content-Type: application/json\r\n" + frame(request(1, "daemon/version")).lower()
    for byte in data + frame(request(2, "daemon/version")):
        daemon.write(bytes([byte]))
    assert daemon.result(1) == daemon.result(2)


def test_requests_are_answered_after_the_client_stops_writing(daemon):
    daemon.write(frame(request(1, "module/text", uri=URI)) + frame(request(2, "daemon/stats"))[:-5])
    daemon.socket.shutdown(socket.SHUT_WR)
    replies = {reply["id"]: reply for reply in iter(daemon.receive, None)}
    assert replies[1]["result"]["text"] == SMALL
    assert replies[None]["error"]["code"] == Code.PARSE_ERROR


def test_clients_that_vanish_in_mid_request(hlod, daemon):
    message = frame(request(1, "analysis/dump", uri=URI, kind="ssa"))
    for size in range(0, 3 * len(message), 7):
        client = hlod.connect()
        client.write((message * 3)[:size])
        client.close()
    assert daemon.call("daemon/stats")["modules"][0]["uri"] == URI


def test_a_pipe_is_refused_as_a_module(hlod, daemon):
    os.mkfifo(pipe := hlod.directory / "pipe")
    assert "not a regular file" in daemon.error("module/open", uri=pipe.as_uri()).message


def test_the_daemon_runs_only_pure_commands(hlod, daemon):
    assert daemon.call("command/run", arguments=["lsp"], directory="/")["status"] == 2
