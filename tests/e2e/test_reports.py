"""What every report gets from its registration: command, method, text and page."""

import json
import os
import re
import subprocess

import pytest
from conftest import DATA
from reports import FAULTS, NAMED, UPDATE, module, report
from rpc import Code, RpcError

STENCIL = DATA / "dumps/stencil.cpu_after_optimizations.txt"


def test_each_method_gives_what_its_command_does(hlod, daemon):
    reports = daemon.call("analysis/reports")["reports"]
    assert [listed["name"] for listed in reports][:2] == ["memory", "copies"]
    daemon.call("module/open", uri=STENCIL.as_uri())
    for listed in reports:
        name = listed["name"]
        assert daemon.call(f"analysis/{name}", uri=STENCIL.as_uri()) == report(hlod, name, STENCIL)
        both = daemon.call(f"analysis/{name}", uri=STENCIL.as_uri(), top=1, render=["text", "html"])
        assert both["text"] == hlod.run(name, STENCIL, "--top=1").stdout
        assert both["html"] == hlod.run(name, STENCIL, "--top=1", "--html").stdout
        usage = hlod.run(name, "--help").stdout
        assert all("--" + option["name"].replace("_", "-") in usage for option in listed["options"])


def test_a_method_takes_an_assignment_and_can_leave_out_the_buffers(daemon):
    daemon.call("module/open", uri="file:///m.hlo", text=STENCIL.read_text())
    assert daemon.call("analysis/memory", uri="file:///m.hlo")["source"] == "estimate"
    assignment = STENCIL.with_name(f"{STENCIL.stem}-buffer-assignment.txt").read_text()
    plan = daemon.call("analysis/memory", uri="file:///m.hlo", assignment=assignment, buffers=False)
    assert (plan["source"], "buffers" in plan) == ("xla", False)
    assert "warning" in daemon.call("analysis/memory", uri="file:///m.hlo", assignment="other")


@pytest.mark.parametrize("wrong", [{"top": -1}, {"render": ["pdf"]}, {"max_peak": "lots"}])
def test_a_method_refuses_a_wrong_option(daemon, wrong):
    daemon.call("module/open", uri="file:///m.hlo", text=module(""))
    with pytest.raises(RpcError) as error:
        daemon.call("analysis/copies", uri="file:///m.hlo", **wrong)
    assert error.value.code == Code.INVALID_PARAMS


def test_top_cuts_a_list_and_sums_the_rest(hlod):
    text = hlod.run("memory", "-", "--top=1", input=module("")).stdout
    assert re.search(r"44 B  in 3 more", text)


@pytest.mark.parametrize(
    ("command", "cell"), [("memory", "<td>{}</td>"), ("copies", "<div>{}</div>")]
)
def test_a_page_shows_names_as_text_in_a_browser(hlod, command, cell):
    text = NAMED.replace("  r = ", "  m = f32[8]{0:S(1)} copy(x)\n  r = ").replace("(y, y)", "(y, m)")
    hlod.run(command, "-", "--html", "-o", "page.html", input=text)
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", f"--user-data-dir={hlod.directory}/profile"]
    flags += [f"--disable-{feature}" for feature in quiet]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    browser = ["chromium", *flags, "--dump-dom", (hlod.directory / "page.html").as_uri()]
    page = subprocess.run(browser, capture_output=True, text=True, check=True, timeout=120).stdout
    assert cell.format('&lt;/script&gt;&lt;b id=injected&gt;"&amp;amp;') in page


def test_a_name_stays_on_its_line(hlod):
    text = module('r = f32[16] concatenate(y, y), dimensions={0}, metadata={op_name="a\\nb\\033c"}')
    assert "a\\nb\\x1bc\n" in hlod.run("memory", "-", input=text).stdout


def located(name, file, line):
    return f'metadata={{op_name="{name}" source_file="{file}" source_line={line}}}'


def test_the_text_quotes_python_and_nothing_else(hlod):
    def text_with(file):
        hlod.write(file, "import jax\n    cache = cache.at[i].set(two)\n")
        update = UPDATE.format("x").strip() + ", " + located("set", file, 2)
        return hlod.run("copies", hlod.write("m.hlo", module(update))).stdout

    assert "model.py:2\n" + " " * 14 + "cache = cache.at[i].set(two)\n" in text_with("model.py")
    hlod.write("model.py", "\nedited\n")
    assert "edited" in hlod.run("copies", "m.hlo").stdout
    assert "cache" not in text_with("secrets.env")


def test_a_copy_takes_the_source_of_the_value_that_it_serves(hlod):
    lines = f"""made = f32[8] sine(y), {located("sin", "model.py", 3)}
  of_operand = f32[8] copy(made)
  of_user = f32[8] copy(x)
  r = f32[8] add(of_operand, of_user), {located("add", "model.py", 4)}"""
    copies = report(hlod, "copies", module(lines))["copies"]
    found = {copy["name"]: (copy["op_name"], copy["source"]["line"]) for copy in copies}
    assert found == {"of_operand": ("sin", 3), "of_user": ("add", 4)}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["/home/train.py", "/home/model.py", "/env/site-packages/flax/linen/linear.py"], 1),
        (["/env/site-packages/zoo/model.py", "/env/site-packages/flax/linen/linear.py"], 0),
    ],
)
def test_a_source_is_the_users_own_frame(hlod, files, expected):
    numbers = range(1, len(files) + 1)
    tables = [
        "\nFileNames",
        *(f'{n} "{files[n - 1]}"' for n in numbers),
        'FunctionNames\n1 "f"\nFileLocations',
        *(f"{n} {{file_name_id={n} function_name_id=1 line={n}}}" for n in numbers),
        "StackFrames",
        *(f"{n} {{file_location_id={n} parent_frame_id={n}}}\n" for n in numbers),
    ]
    lines = f"c = f32[8] copy(y), metadata={{stack_frame_id={len(files)}}}"
    (copy,) = report(hlod, "copies", module(lines, "\n".join(tables)))["copies"]
    assert copy["source"]["file"] == files[expected]


def test_an_error_in_the_dataflow_stops_every_report(hlod, daemon):
    text = module("r = f32[8] add(y, missing)")
    daemon.call("module/open", uri="file:///m.hlo", text=text)
    for listed in daemon.call("analysis/reports")["reports"]:
        done = hlod.run(listed["name"], "-", input=text, status=1)
        assert (done.stdout, "'missing'" in done.stderr) == ("", True)
        with pytest.raises(RpcError, match=r"line 7.*'missing'"):
            daemon.call(f"analysis/{listed['name']}", uri="file:///m.hlo")


def sarif_result(hlod, path, **options):
    (run,) = json.loads(hlod.run("check", "--sarif", path, status=1, **options).stdout)["runs"]
    return run["results"][0]


def test_sarif_doubles_braces_in_messages_only(hlod):
    path = FAULTS / "sarif_braces.hlo"
    (found,) = json.loads(hlod.run("check", "--json", path, status=1).stdout)["files"][0]["diagnostics"]
    result = sarif_result(hlod, path)
    assert "{" in found["message"]
    assert result["message"]["text"].format() == found["message"]
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"]["text"] == found["fix"]


def test_a_sarif_uri_has_no_dot_segments(hlod):
    path = hlod.write("a/m.hlo", (FAULTS / "sarif_braces.hlo").read_text()).resolve()
    hlod.write("b/c/other", "")
    (hlod.directory / "link").symlink_to("b/c")

    def uri(name, folder="."):
        location = sarif_result(hlod, name, cwd=hlod.directory / folder)["locations"][0]
        return location["physicalLocation"]["artifactLocation"]["uri"]

    assert uri("./b/../a/./m.hlo") == uri("link/../../a/m.hlo") == "a/m.hlo"
    assert uri("../a/m.hlo", "b") == uri(f"{hlod.directory}/b/../a/m.hlo") == path.as_uri()
