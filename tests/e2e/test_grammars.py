"""The editors' grammars match words by their form, so they cover whatever the tables gain."""

import json
import re
import subprocess

import pytest
from conftest import ROOT
from test_editors import NEOVIM


def names_in(table, macro):
    text = (ROOT / "ir/core" / table).read_text()
    names = re.findall(rf'^{macro}\(k\w+, "([^"]+)"', text, re.MULTILINE)
    assert len(names) > 30
    return names


def words_in_context():
    """Each word of the tables, the text that follows it, and its kind."""
    types = set(names_in("element_types.def", r"HLOD_\w+_TYPE")) - {"tuple", "buffer"}
    yield from ((name, "[", "type") for name in types)
    yield from ((name, "(", "opcode") for name in names_in("opcodes.def", "HLOD_OPCODE"))
    yield from ((name, "=", "key") for name in names_in("attributes.def", r"HLOD_\w*ATTRIBUTE"))


def test_vscode_colours_every_word_of_the_tables():
    grammar = json.loads((ROOT / "integrations/vscode/hlo.tmLanguage.json").read_text())
    rules = [(rule["name"], re.compile(rule["match"])) for rule in grammar["patterns"] if "match" in rule]
    scopes = {"type": "support.type", "opcode": "keyword.control", "key": "entity.other.attribute-name"}
    for word, follower, kind in words_in_context():
        line = f"  {word}{follower}"
        scope, match = next((name, found) for name, rule in rules if (found := rule.match(line, 2)))
        assert (scope, match[0]) == (scopes[kind] + ".hlo", word)


@pytest.mark.skipif(not NEOVIM, reason="run ./dev setup")
def test_neovim_colours_every_type_and_opcode(tmp_path):
    words = [each for each in words_in_context() if each[2] != "key"]
    (tmp_path / "words.hlo").write_text("".join(f"{word}{follower}\n" for word, follower, _ in words))
    groups = "map(range(1, line('$')), {_, n -> synIDattr(synID(n, 1, 0), 'name')})"
    commands = [
        "setlocal iskeyword+=.,-",
        f"source {ROOT}/integrations/neovim/syntax/hlo.vim",
        f"call writefile({groups}, 'groups')",
        "quit",
    ]
    arguments = [part for command in commands for part in ("-c", command)]
    subprocess.run([NEOVIM, "--headless", "--clean", "words.hlo", *arguments], cwd=tmp_path, check=True, timeout=60)
    assert (tmp_path / "groups").read_text().split() == [f"hlo{kind.capitalize()}" for _, _, kind in words]
