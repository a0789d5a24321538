"""Runs clang-tidy on the build's own units, and remembers which contents it found clean."""

import hashlib
import json
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import included_files, with_all_included

CLEAN = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hlod-lint"
CLANG_FLAGS = ["-Wthread-safety", "-Wno-unknown-warning-option"]
GCC_ONLY = re.compile(r" -fno-ipa-icf| --param=\S+| -Winvalid-pch -include \S+")


def compiler_flags() -> dict[Path, list[str]]:
    """For each unit of the build, the flags that matter to a parser, free of the root's name."""
    flags = {}
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        words = shlex.split(GCC_ONLY.sub("", entry["command"].replace(os.getcwd(), ".")))
        flags[Path(entry["file"]).relative_to(Path.cwd())] = words[1 : words.index("-o")]
    return flags


def is_clean(unit: Path, flags: list[str], version: bytes) -> bool:
    content = hashlib.sha256(version + repr(flags).encode())
    for path in [Path(".clang-tidy"), *with_all_included(unit)]:
        content.update(repr((str(path), path.read_bytes())).encode())
    if not (stamp := CLEAN / content.hexdigest()).exists():
        command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", str(unit), "--"]
        done = subprocess.run([*command, *flags, *CLANG_FLAGS], capture_output=True, text=True)
        if done.returncode:
            print(done.stdout or done.stderr or f"{unit}: no verdict", flush=True)
            return False
        stamp.touch()
    return True


def tidy(files: list[Path], jobs: int) -> bool:
    flags = compiler_flags()
    folders = {file.parent for file in files}
    units = [
        unit
        for unit in flags
        if any(source.parent in folders for source in [unit, *included_files(unit)])
    ]
    version = subprocess.run(["clang-tidy", "--version"], check=True, capture_output=True).stdout
    CLEAN.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(lambda unit: is_clean(unit, flags[unit], version), units)))
