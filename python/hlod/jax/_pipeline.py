"""Which passes to run where in a compile, and what they did there."""

import base64
import dataclasses
import functools
import hashlib
import os
import pathlib
import re
import secrets
from collections.abc import Iterable, Mapping
from typing import Literal

from .._daemon import daemon
from ..reports import Record

# Before XLA's pipeline, or at its hook before or after the scheduler.
Stage = Literal["early", "pre", "post"]
StrPath = str | os.PathLike[str]


@dataclasses.dataclass(frozen=True)
class Run:
    """One pipeline on one module."""

    module: str
    stage: Stage
    passes: str
    changed: bool
    remarks: tuple[Record, ...] = ()
    # Why XLA did not get the changed module, if it did not.
    left_alone: str | None = None


@dataclasses.dataclass(frozen=True)
class Pipeline:
    passes: tuple[tuple[Stage, str], ...]
    plugins: tuple[str, ...] = ()
    platforms: tuple[str, ...] | None = None  # All, if None.

    @staticmethod
    def of(passes: str | Iterable[str], stage: Stage, plugins: Iterable[StrPath]) -> "Pipeline":
        if stage not in ("early", "pre", "post"):
            raise ValueError(f"stage must be 'early', 'pre' or 'post', not {stage!r}")
        if isinstance(plugins, str | os.PathLike):
            raise TypeError("plugins must be a list of paths")
        text = passes if isinstance(passes, str) else ",".join(passes)
        return Pipeline(((stage, text),), tuple(os.path.abspath(path) for path in plugins))

    @functools.cached_property
    def stages(self) -> Mapping[Stage, str]:
        return dict(self.passes)

    def identity(self) -> str:
        """Differs once a plugin is rebuilt. Cheap, as it is taken on each entry to a block."""
        stamps = [(s.st_ino, s.st_size, s.st_mtime_ns) for s in map(os.stat, self._libraries())]
        return repr((self.passes, self.plugins, self.platforms, stamps))

    def fingerprint(self) -> str:
        """Equal in two processes only if the passes do the same in both."""
        digest = hashlib.sha256(repr(self.passes).encode() + _build().encode())
        if self.plugins:
            with daemon().plugins(self.plugins):
                passes = daemon().call("pass/list")["passes"]
            words = set(re.split(r"[\s,(){}]", ",".join(self.stages.values())))
            used = [entry for entry in passes if words & {entry["name"], entry.get("alias")}]
            if not all(entry["bundled"] or entry["pure"] for entry in used):
                return secrets.token_hex(16)
            for library in self._libraries():
                digest.update(library.read_bytes())
        return digest.hexdigest()[:32]

    def run(self, stage: Stage, name: str, module: bytes) -> tuple[Run, bytes | None]:
        """Takes an HloModuleProto, and gives one back unless nothing changed."""
        passes, encoded = self.stages[stage], base64.b64encode(module).decode()
        options = {"stage": "early"} if stage == "early" else {}
        with daemon().plugins(self.plugins):
            reply = daemon().call("pass/transform", proto=encoded, passes=passes, **options)
        run = Run(name, stage, passes, reply["changed"], tuple(map(Record, reply["remarks"])))
        return run, base64.b64decode(reply["proto"]) if run.changed else None

    def _libraries(self) -> list[pathlib.Path]:
        paths = map(pathlib.Path, self.plugins)
        return [file for p in paths for file in (sorted(p.glob("*.so")) if p.is_dir() else [p])]


@functools.cache
def _build() -> str:
    return str(daemon().call("daemon/version")["build"])


# Only where they have been measured. Elsewhere the hooks stand at other points of XLA's pipeline.
DEFAULT = Pipeline((("pre", "copy-elision"), ("post", "memory-schedule")), platforms=("cpu",))
