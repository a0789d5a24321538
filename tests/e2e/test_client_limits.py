"""A client that asks for too much is refused or held back, by a daemon whose memory is capped.

The limits on a single message are among the faults in test_bad_clients.py.
"""

import contextlib

from modules import SMALL, URI
from plugin_libraries import slow_request
from rpc import Code, change, frame, notification, request


def codes(replies):
    return [reply["error"]["code"] for reply in replies if "error" in reply]


def requests_for_400_mib(daemon):
    daemon.call("module/open", uri=URI, text=SMALL + "// " + "x" * 2**22)
    return [request(n, "module/text", uri=URI) for n in range(100)]


def test_a_client_that_never_reads_is_dropped(hlod, daemon):
    daemon.send(*requests_for_400_mib(daemon))
    assert b"unread" in daemon.process.stderr.readline()
    assert hlod.connect().call("module/text", uri=URI)["version"] == 1


def test_the_replies_to_a_batch_are_limited(daemon):
    daemon.send(requests_for_400_mib(daemon))
    assert codes(daemon.receive()) == [Code.OVERLOADED] * (100 - 64)


def test_requests_past_the_limit_are_refused(hlod, daemon):
    daemon.call("module/open", uri=URI, text=SMALL)
    with slow_request(hlod, daemon, URI) as slow:
        daemon.send([request(n, "analysis/at", uri=URI, instruction="p") for n in range(10_000)])
        assert daemon.error("module/text", uri=URI).code == Code.OVERLOADED
    daemon.result(slow)
    assert codes(daemon.receive()) == [Code.OVERLOADED]


def test_edits_past_the_limit_wait_unread_and_none_is_lost(hlod, daemon):
    daemon.call("module/open", uri=URI, text=SMALL)
    edit = frame(notification("module/edit", uri=URI, changes=[change(0, 0, 1, "H")]))
    edits, written = memoryview(edit * 100_000), 0
    with slow_request(hlod, daemon, URI), contextlib.suppress(TimeoutError):
        daemon.socket.settimeout(1)
        while written < len(edits):
            written += daemon.socket.send(edits[written:])
    whole, rest = divmod(written, len(edit))
    assert whole < 30_000  # The limit, and what the socket's buffers hold.
    daemon.socket.settimeout(60)
    daemon.write(edit[rest:])
    assert daemon.call("module/text", uri=URI) == {"version": 2 + whole, "text": SMALL}
