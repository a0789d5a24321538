"""Runs clang-tidy, and remembers which contents it found clean."""

import hashlib
import json
import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import with_all_included

CLEAN = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hlod-lint"


def compiler_flags() -> dict[Path, list[str]]:
    """For each source of the build, the flags that matter to a parser, free of the root's name."""
    flags = {}
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(Path.cwd()) and not source.is_relative_to(Path.cwd() / "build"):
            words = shlex.split(entry["command"])
            kept = words[1 : words.index("-o")]
            flags[source.relative_to(Path.cwd())] = [w.replace(os.getcwd(), ".") for w in kept]
    return flags


def tidy_one(source: Path, flags: list[str], version: bytes) -> bool:
    content = hashlib.sha256(version + repr(flags).encode())
    for path in [Path(".clang-tidy"), *with_all_included(source)]:
        content.update(repr((str(path), path.read_bytes())).encode())
    stamp = CLEAN / content.hexdigest()
    if stamp.exists():
        return True
    command = ["clang-tidy", "--quiet", str(source), "--", *flags, "-Wno-unknown-warning-option"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout or done.stderr, end="", flush=True)
        return False
    stamp.touch()
    return True


def tidy(files: list[Path], jobs: int) -> bool:
    flags = compiler_flags()
    sources = {file for file in files if file in flags}
    # A header is checked through one source that includes it, the nearest by name.
    for header in (file for file in files if file.suffix == ".h"):
        users = [source for source in flags if header in with_all_included(source)]
        if users and sources.isdisjoint(users):
            sources.add(max(users, key=lambda user: len(os.path.commonprefix([user, header]))))
    version = subprocess.run(["clang-tidy", "--version"], check=True, capture_output=True).stdout
    CLEAN.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(lambda s: tidy_one(s, flags[s], version), sorted(sources))))
