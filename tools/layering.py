"""Checks that each folder includes only what docs/architecture.md allows it."""

import re
from pathlib import Path

from sources import included_files, included_names

IR = ["ir/core", "ir/syntax", "ir/proto", "ir/verify", "ir/document", "ir/eval"]
ANALYSIS = ["analysis/flow", "analysis/memory", "analysis/cost", "analysis/compare"]
DAEMON = ["daemon/workspace", "daemon/reports", "daemon/server", "daemon/methods", "daemon/lsp"]
SUPPORT = ["support", "support/io"]
BELOW_DAEMON = [*SUPPORT, *IR, *ANALYSIS, "cache", "protocol", "plugins/sdk", "plugins/host"]


def row(layers: list[str], below: list[str]) -> dict[str, list[str]]:
    """Each layer of a row may include those to its left."""
    return {layer: below + layers[:place] for place, layer in enumerate(layers)}


# Besides itself.
MAY_INCLUDE: dict[str, list[str]] = {
    **row(SUPPORT, []),
    **row(IR, ["support"]),
    **row(ANALYSIS, ["support", *IR]),
    "cache": SUPPORT,
    "protocol": SUPPORT,
    "plugins/sdk": [],
    "plugins/bundled": ["plugins/sdk"],
    "plugins/host": [*SUPPORT, *IR, *ANALYSIS, "plugins/sdk"],
    **row(DAEMON, BELOW_DAEMON),
    "cli": [*BELOW_DAEMON, *DAEMON],
    "integrations": ["plugins/sdk"],
}
INPUT_OUTPUT = re.compile(r"asio|sqlite3|(iostream|fstream|filesystem|unistd\.h|fcntl\.h)$")
LIBRARIES = re.compile(r"absl/|nlohmann/|asio|Eigen/")
THREADS = re.compile(r"(future|pthread\.h|asio/thread_pool\.hpp)$")
# By folder: the headers that it may not include, and why.
FORBIDDEN = [
    (["ir", "analysis"], INPUT_OUTPUT, "does no I/O"),
    (["plugins/sdk", "plugins/bundled"], LIBRARIES, "needs only the SDK and the standard library"),
    (["ir", "analysis", "plugins", "daemon", "cli"], THREADS, "has support/threads.h"),
]


def layer_of(path: Path) -> str | None:
    layers = sorted(layer for layer in MAY_INCLUDE if path.is_relative_to(layer))
    return layers[-1] if layers else None  # The innermost.


def may_include(path: Path, layer: str, included: Path) -> bool:
    if layer == layer_of(included) == "plugins/bundled":
        return path.parts[2] == included.parts[2]  # Each plugin is a library of its own.
    return layer_of(included) in [layer, *MAY_INCLUDE[layer]]


def layering_faults(path: Path) -> list[str]:
    if path.parts[0] == "tests":
        return []
    if not (layer := layer_of(path)):
        return [f"{path}: is in no folder of the layout"]
    return [
        f"{path}: {layer}/ may not include {file}"
        for file in included_files(path)
        if not may_include(path, layer, file)
    ] + [
        f"{path}: includes {name}, but {layer}/ {reason}"
        for folders, pattern, reason in FORBIDDEN
        if any(map(path.is_relative_to, folders))
        for name in included_names(path)
        if pattern.match(name)
    ]
