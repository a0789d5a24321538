"""Bazel's side of the JSON worker protocol."""

import json
import subprocess


def work_request(request_id, *args, **more):
    return json.dumps({"requestId": request_id, "arguments": list(map(str, args)), **more})


class BazelClient:
    def __init__(self, hlod, *first_words):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = hlod.start(*first_words, "--persistent_worker", text=True, **pipes)

    def write(self, text):
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def work(self, *args, **more):
        self.write(work_request(0, *args, **more))
        return self.receive()
