"""The project's files, and what its C and C++ files include."""

import functools
import os
import re
import subprocess
from pathlib import Path

SDK_HEADERS = Path("plugins/sdk/include")
C_FAMILY = {".c", ".cc", ".h"}


def project_files() -> list[Path]:
    """Relative to the root, which is the current folder."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\0")
    return sorted(path for path in map(Path, names) if path.is_file())


@functools.cache
def included_names(path: Path) -> list[str]:
    return re.findall(r'(?m)^\s*#\s*include\s*["<](.+?)[">]', path.read_text(encoding="utf-8"))


@functools.cache
def included_files(path: Path) -> list[Path]:
    """Those of the project that `path` names."""
    folders = [path.parent, Path(), SDK_HEADERS]
    found = (
        next((folder / name for folder in folders if (folder / name).is_file()), None)
        for name in included_names(path)
    )
    # Links are not followed: the SDK's tables are its own, though they link to those of ir/core.
    return [Path(os.path.normpath(file)) for file in found if file]


@functools.cache
def with_all_included(path: Path) -> list[Path]:
    reached, pending = {path}, [path]
    while pending:
        new = set(included_files(pending.pop())) - reached
        reached |= new
        pending += new
    return sorted(reached)
