"""`hlod lsp` under clients that others wrote, and the packed VS Code extension."""

import json
import os
import shutil
import zipfile

import pytest
from conftest import DATA, ROOT

NODE_TESTS = ROOT / "tests" / "e2e" / "lsp_node"
EXTENSION = ROOT / "integrations" / "vscode"
NEOVIM = shutil.which(os.environ.get("HLOD_NVIM", ROOT / ".deps/conda/nvim/bin/nvim"))

PLUGIN = """
#include <unistd.h>
#include "hlod/hlod.h"
using namespace hlod::sdk;

static void absolute(Module module) {
  for (Instruction instruction : module.entry().instructions()) {
    if (!instruction.is(Opcode::kNegate)) continue;
    instruction.replace_with(Builder(instruction).unary(Opcode::kAbs, instruction.operand(0)));
  }
}

HLOD_PLUGIN({.name = "absolute", .run = absolute},
            {.name = "endless", .run = [](Module) { while (true) pause(); }})
"""


def needs_packages(folder):
    return pytest.mark.skipif(not (folder / "node_modules").is_dir(), reason="run ./dev setup")


@needs_packages(NODE_TESTS)
def test_with_microsofts_client(hlod):
    source = hlod.write("plugin.cc", PLUGIN)
    include = ROOT / "plugins" / "sdk" / "include"
    hlod.other("c++", "-std=c++20", "-shared", "-fPIC", "-I", include, source, "-o", "plugin.so")
    hlod.env.update(HLOD=str(hlod.program), HLOD_PLUGIN_FOLDER=str(hlod.directory))
    hlod.other("node", NODE_TESTS / "features.test.js", timeout=600)


@pytest.mark.skipif(not NEOVIM, reason="run ./dev setup")
@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "é x.hlo"), ("utf-16", "module_0.f.before_optimizations.txt")]
)
def test_with_neovim(hlod, encoding, name):
    text = (DATA / "editing.hlo").read_bytes().replace(b"\n", b"\r\n")
    path = hlod.write(name, text)
    startup = "lua vim.opt.runtimepath:append(vim.env.HLOD_RUNTIME)"
    script = ROOT / "tests" / "e2e" / "neovim.lua"
    runtime = ROOT / "integrations" / "neovim"
    hlod.env.update(HLOD=str(hlod.program), HLOD_RUNTIME=str(runtime), HLOD_ENCODING=encoding)
    hlod.other(NEOVIM, "--clean", "--headless", "--cmd", startup, "-l", script, path, timeout=600)
    kept = [line for line in text.splitlines(keepends=True) if b"%spare" not in line]
    assert path.read_bytes() == b"".join(kept).replace(b"%weights", b"%kernel")


@pytest.mark.packaging
@needs_packages(EXTENSION)
def test_the_extension_packs_and_restricts_its_settings(hlod):
    hlod.other("npm", "run", "package", cwd=EXTENSION)
    with zipfile.ZipFile(EXTENSION / "hlod.vsix") as vsix:
        manifest = json.loads(vsix.read("extension/package.json"))
        contributes = manifest["contributes"]
        grammar, language = contributes["grammars"][0], contributes["languages"][0]
        for path in (manifest["main"], grammar["path"], language["configuration"]):
            assert vsix.read(f"extension/{path.removeprefix('./')}")
    restricted = manifest["capabilities"]["untrustedWorkspaces"]["restrictedConfigurations"]
    assert restricted == list(contributes["configuration"]["properties"])
