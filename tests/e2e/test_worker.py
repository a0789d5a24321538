"""`hlod --persistent_worker`, as Bazel drives it."""

import json
import os

import pytest
from bazel_client import BazelClient, work_request
from conftest import DATA

PADDED = DATA / "hazards" / "slice_of_pad.hlo"
OPT = ["opt", str(PADDED), "--passes=algsimp,dce"]


def test_requests_need_not_be_lines(hlod):
    name = hlod.write('odd }{ " \\', PADDED.read_text())
    indented = json.dumps({"arguments": ["check", "absent"], "inputs": [{"path": "x"}]}, indent=2)
    worker = BazelClient(hlod)
    for character in work_request(0, "check", name) + indented + "\r\n{}":
        worker.write(character)
    responses = [worker.receive() for _ in range(3)]
    assert [response["exitCode"] for response in responses] == [0, 1, 2]
    assert "absent" in responses[1]["output"]
    assert worker.process.communicate() == ("", "")
    assert worker.process.returncode == 0


def test_a_slow_request_holds_up_no_other(hlod):
    os.mkfifo(hlod.directory / "slow")
    worker = BazelClient(hlod)
    worker.write(work_request(1, "check", "slow"))
    worker.write("".join(work_request(n, *OPT, "-o", f"{n}.hlo") for n in range(2, 10)))
    assert sorted(worker.receive()["requestId"] for _ in range(2, 10)) == list(range(2, 10))
    assert {path.read_text() for path in hlod.directory.glob("*.hlo")} == {hlod.run(*OPT).stdout}
    hlod.write("slow", PADDED.read_text())
    assert worker.receive() == {"requestId": 1, "exitCode": 0, "output": ""}


def test_a_cancelled_request_is_answered_once_and_writes_nothing(hlod):
    os.mkfifo(hlod.directory / "slow")
    worker = BazelClient(hlod)
    worker.write(work_request(1, "opt", "slow", "-o", "out.hlo"))
    with open(hlod.directory / "slow", "w") as slow:
        worker.write(work_request(1, cancel=True) + work_request(77, cancel=True))
        assert worker.work("check", PADDED)["requestId"] == 0
        slow.write(PADDED.read_text())
    response = worker.receive()
    assert (response["requestId"], response["wasCancelled"]) == (1, True)
    assert worker.process.communicate(work_request(1, cancel=True)) == ("", "")
    assert not (hlod.directory / "out.hlo").exists()


def test_flag_files_and_startup_arguments(hlod):
    expected = hlod.run(*OPT).stdout
    hlod.write("all flags", "\n".join(OPT) + "\n")
    hlod.write("rest", "\n".join(OPT[1:]))
    assert hlod.run("@all flags").stdout == expected
    assert hlod.run("opt", "--flagfile=rest").stdout == expected
    assert BazelClient(hlod, "opt").work("@rest")["output"] == expected
    assert "cannot read absent" in hlod.run("@absent", status=1).stderr


def test_paths_start_from_the_sandbox_and_nothing_else_is_written(hlod):
    hlod.write("box/in.hlo", PADDED.read_text())
    assert BazelClient(hlod).work("opt", "in.hlo", "-o", "out", sandboxDir="box")["exitCode"] == 0
    assert (hlod.directory / "box" / "out").read_text().startswith("HloModule")
    assert list(hlod.runtime.iterdir()) == []


def test_what_would_disturb_the_worker_is_refused(hlod):
    worker = BazelClient(hlod)
    assert "standard input" in worker.work("print", "-")["output"]
    assert worker.work("cache", "clear")["exitCode"] == 2
    assert worker.work("check", PADDED)["exitCode"] == 0


@pytest.mark.parametrize(
    ("stream", "complaint"),
    [("\x12\x05check", "JSON object"), ('{"arguments": 3}', "arguments"), ('{"a": "}', "within")],
)
def test_a_broken_stream_ends_the_worker_after_its_answers(hlod, stream, complaint):
    done = hlod.run("--persistent_worker", input=work_request(5, *OPT) + stream, status=1)
    assert json.loads(done.stdout)["requestId"] == 5
    assert complaint in done.stderr
