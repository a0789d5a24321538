"""`hlod graph`."""

import re

from reports import NAMED, UPDATE, module


def test_the_graph_colours_one_buffer_alike(hlod):
    dot = hlod.run("graph", "-", "--around=u", input=module(UPDATE.format("y"))).stdout
    colours = dict(re.findall(r'label="(\w+)\\n.*fillcolor="(.*?)"', dot))
    assert colours["u"] == colours["y"] != colours["x"]
    missing = hlod.run("graph", "-", "--around=nothing", input=NAMED, status=1)
    assert "no instruction is named 'nothing'" in missing.stderr


def test_the_graph_counts_a_hidden_neighbour_once(hlod):
    text = module("r = f32[8] add(y, y)")
    assert "+1 not shown" in hlod.run("graph", "-", "--around=r", "--radius=0", input=text).stdout


def test_the_graph_keeps_names_as_text_in_svg(hlod):
    svg = hlod.run("graph", "-", "--around=r", "--svg", input=NAMED).stdout
    assert "&lt;/script&gt;&lt;b id=injected&gt;&quot;&amp;amp;" in svg


def test_svg_goes_to_the_output_path_and_needs_graphviz(hlod):
    words = ["graph", "-", "--around=r", "--svg", "-o", "r.svg"]
    assert hlod.run(*words, input=NAMED).stdout == ""
    svg = (hlod.directory / "r.svg").read_text()
    assert svg.rstrip().endswith("</svg>")
    failure = hlod.run(*words, input=NAMED, env=hlod.env | {"PATH": ""}, status=1)
    assert "needs Graphviz" in failure.stderr
    assert (hlod.directory / "r.svg").read_text() == svg
