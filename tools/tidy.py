"""Runs clang-tidy, and remembers which contents it found clean.

Most of its time goes into the libraries' headers, so sources are checked several at once as one
translation unit. A batch that fails is halved, down to the source that is at fault.
"""

import dataclasses
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import with_all_included

CLEAN = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hlod-lint"
BATCH_SIZE = 10
# Roughly, what is defined outside any class or function, which the format leaves unindented.
DEFINITION = re.compile(
    r"(?m)^(?:(?:class|struct|using|enum class|enum) (?!namespace)(\w+)"
    r"|(?!namespace|template|TEST)\w[^(=\n]*? (\w+)(?:\(|\[| =|\{|;))"
)


@dataclasses.dataclass
class Batch:
    flags: list[str]
    stamps: dict[Path, Path] = dataclasses.field(default_factory=dict)  # By source.
    names: set[str] = dataclasses.field(default_factory=set)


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


def stamp_for(source: Path, flags: list[str], version: bytes) -> Path:
    content = hashlib.sha256(version + repr(flags).encode())
    for path in [Path(".clang-tidy"), *with_all_included(source)]:
        content.update(repr((str(path), path.read_bytes())).encode())
    return CLEAN / content.hexdigest()


def add_to_batches(batches: list[Batch], source: Path, flags: list[str], stamp: Path) -> None:
    names = {"".join(match) for match in DEFINITION.findall(source.read_text(encoding="utf-8"))}
    for batch in batches:
        if batch.flags == flags and len(batch.stamps) < BATCH_SIZE and not batch.names & names:
            break
    else:
        batches.append(batch := Batch(flags))
    batch.stamps[source] = stamp
    batch.names |= names


def findings(source: Path, flags: list[str]) -> str:
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", str(source), "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    return (done.stdout or done.stderr or f"{source}: no verdict\n") if done.returncode else ""


def check(stamps: list[tuple[Path, Path]], flags: list[str]) -> bool:
    if len(stamps) == 1:
        if found := findings(stamps[0][0], flags):
            print(found, end="", flush=True)
            return False
    else:
        with tempfile.NamedTemporaryFile("w", suffix=".cc") as unit:
            unit.writelines(f'#include "{source.resolve()}"\n' for source, _ in stamps)
            unit.flush()
            if findings(Path(unit.name), flags):
                middle = len(stamps) // 2
                return check(stamps[:middle], flags) & check(stamps[middle:], flags)
    for _, stamp in stamps:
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
    batches: list[Batch] = []
    for source in sorted(sources):
        if not (stamp := stamp_for(source, flags[source], version)).exists():
            add_to_batches(batches, source, flags[source], stamp)
    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(lambda b: check(list(b.stamps.items()), b.flags), batches)))
