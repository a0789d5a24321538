"""A small JSON-RPC client with Content-Length framing."""

import enum
import itertools
import json
import socket
import time


class Code(enum.IntEnum):
    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    NOT_INITIALIZED = -32002
    OVERLOADED = -32010
    CANCELLED = -32800
    CONTENT_MODIFIED = -32801
    FAILED = -32803


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.code, self.message = error["code"], error["message"]


def frame(message):
    """The bytes on the wire for a JSON value, or for a body that is already bytes."""
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def request(request_id, method, /, **params):
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


def notification(method, /, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def position(line, character):
    return {"line": line, "character": character}


def change(line, first, end, text):
    """An LSP content change within one line."""
    return {"range": {"start": position(line, first), "end": position(line, end)}, "text": text}


def replacing(text, old, new):
    """The change that replaces the first `old`, which is within a line of ASCII."""
    before = text[: text.index(old)]
    column = len(before.rsplit("\n", 1)[-1])
    return change(before.count("\n"), column, column + len(old), new)


class Client:
    """Talks over a connected socket. Reads give up after a minute rather than hang a test."""

    def __init__(self, connection, process=None):
        connection.settimeout(60)
        self.socket, self.process = connection, process
        self.reader = connection.makefile("rb")
        self.ids = itertools.count(1)
        self.unclaimed = []

    @classmethod
    def connect(cls, path):
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(path))
        return cls(connection)

    def close(self):
        self.reader.close()
        self.socket.close()

    def write(self, data):
        self.socket.sendall(data)

    def send(self, *messages):
        self.write(b"".join(map(frame, messages)))

    def receive(self):
        """The next message, or None once the server has closed the connection."""
        try:
            header = self.reader.readline()
        except ConnectionResetError:
            return None
        if not header:
            return None
        assert self.reader.readline() == b"\r\n"
        return json.loads(self.reader.read(int(header.removeprefix(b"Content-Length:"))))

    def wait_for(self, matches):
        """The first message that matches. Others are kept for later."""
        for index, message in enumerate(self.unclaimed):
            if matches(message):
                return self.unclaimed.pop(index)
        # Notifications may keep every single read from timing out.
        deadline = time.monotonic() + self.socket.gettimeout()
        while (message := self.receive()) is not None:
            if matches(message):
                return message
            self.unclaimed.append(message)
            if time.monotonic() > deadline:
                raise TimeoutError("the awaited message did not come")
        raise ConnectionError("the server closed the connection")

    def notify(self, method, /, **params):
        self.send(notification(method, **params))

    def start(self, method, /, **params):
        """Sends a request, and returns the id to give to `result`."""
        request_id = next(self.ids)
        self.send(request(request_id, method, **params))
        return request_id

    def result(self, request_id):
        reply = self.wait_for(lambda m: "method" not in m and m["id"] == request_id)
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    def call(self, method, /, **params):
        return self.result(self.start(method, **params))

    def error(self, method, /, **params):
        """The RpcError of a request that must fail."""
        try:
            result = self.call(method, **params)
        except RpcError as error:
            return error
        raise AssertionError(f"{method} succeeded with {result}")

    def incoming(self, method):
        """The next notification or request of that name from the server."""
        return self.wait_for(lambda m: m.get("method") == method)

    def initialize(self, **capabilities):
        result = self.call("initialize", processId=None, rootUri=None, capabilities=capabilities)
        self.notify("initialized")
        return result

    def did_open(self, uri, text):
        document = {"uri": uri, "languageId": "hlo", "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def did_change(self, uri, version, *changes):
        document = {"uri": uri, "version": version}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)
