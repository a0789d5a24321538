"""Checks that each folder includes only what docs/architecture.md allows it."""

import re
from pathlib import Path

from sources import included_files, included_names

# Besides itself. A folder that is not listed may include anything.
MAY_INCLUDE: dict[str, list[str]] = {
    "ir": [],
    "analysis": ["ir"],
    "cache": [],
    "protocol": [],
    "plugins": ["plugins/sdk"],
    "daemon": ["ir", "analysis", "cache", "protocol", "plugins"],
    "integrations": ["plugins/sdk"],
}
INPUT_OUTPUT = re.compile(
    r"nlohmann/|asio|sqlite3|(iostream|fstream|filesystem|unistd\.h|fcntl\.h)$"
)
LIBRARY_TYPES = re.compile(r"absl/|nlohmann/|asio|Eigen/")
FORBIDDEN = {
    "ir": (INPUT_OUTPUT, "does no I/O and knows no JSON"),
    "analysis": (INPUT_OUTPUT, "does no I/O and knows no JSON"),
    "plugins": (LIBRARY_TYPES, "needs only the SDK and the standard library"),
}


def layering_faults(path: Path) -> list[str]:
    layer = path.parts[0]
    if layer not in MAY_INCLUDE:
        return []
    # Each plugin is a layer of its own.
    own = Path(*path.parts[:2]) if layer == "plugins" else Path(layer)
    faults = [
        f"{path}: {own}/ may not include {file}"
        for file in included_files(path)
        if not any(file.is_relative_to(folder) for folder in [str(own), *MAY_INCLUDE[layer]])
    ]
    if layer in FORBIDDEN:
        pattern, rule = FORBIDDEN[layer]
        faults += [
            f"{path}: includes {name}, but {layer}/ {rule}"
            for name in included_names(path)
            if pattern.match(name)
        ]
    return faults
