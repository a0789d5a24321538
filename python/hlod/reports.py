"""Reports as Python objects. Each has the fields of its command's `--json`."""

import copy
import html
import json
import os
import pathlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeVar

from ._daemon import Json, daemon
from ._modules import Program, opened

GroupBy = Literal["line", "scope", "opcode"]
_FORMS = ["text", "html"]


class Record(Mapping[str, Any]):
    """A JSON object, whose members are attributes too."""

    def __init__(self, members: Json) -> None:
        self._members = members

    def __getitem__(self, name: str) -> Any:
        return _wrapped(self._members[name])

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_members", ()):
            raise AttributeError(f"this {type(self).__name__} has no {name!r}")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._members]

    def __repr__(self) -> str:
        return repr(self._members)

    def to_dict(self) -> Json:
        return copy.deepcopy(self._members)


def _wrapped(value: Any) -> Any:
    if isinstance(value, list):
        return [_wrapped(item) for item in value]
    return Record(value) if isinstance(value, dict) else value


class Report(Record):
    """Printed, it is the command's text. A notebook shows its page."""

    def __init__(self, reply: Json) -> None:
        self._text: str = reply.pop("text")
        self._html: str = reply.pop("html")
        # Each limit or baseline that was given and is not kept to.
        self.failures: list[str] = reply.pop("failures", [])
        super().__init__(reply)

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def to_html(self) -> str:
        """A page that needs nothing else."""
        return self._html

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        style = "width: 100%; height: 32em; border: 0; resize: vertical"
        page = html.escape(self._html)
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


class MemoryReport(Report):
    module: str
    source: str
    peak_bytes: int
    temporary_bytes: int
    padding_bytes: int
    peak: Record
    groups: Sequence[Record]


class CopiesReport(Report):
    module: str
    copy_bytes: int
    copies: Sequence[Record]
    groups: Sequence[Record]


class CostReport(Report):
    module: str
    flops: int
    transcendentals: int
    bytes_accessed: int
    total_flops: int
    total_bytes_accessed: int
    groups: Sequence[Record]


class CollectivesReport(Report):
    module: str
    total_bytes: int
    collectives: Sequence[Record]
    groups: Sequence[Record]


class AdviceReport(Report):
    module: str
    advice: Sequence[Record]


class DiffReport(Report):
    differs: bool
    totals: Record
    added: Sequence[Record]
    removed: Sequence[Record]
    changed: Sequence[Record]


Baseline = Report | Json | os.PathLike[str] | str
Kind = TypeVar("Kind", bound=Report)


def _request(name: str, kind: Callable[[Json], Kind], uri: str, options: Json) -> Kind:
    params = {key: value for key, value in options.items() if value is not None}
    if isinstance(baseline := params.get("baseline"), Report):
        params["baseline"] = baseline.to_dict()
    elif isinstance(baseline, str | os.PathLike):
        params["baseline"] = json.loads(pathlib.Path(baseline).read_bytes())
    # The daemon ignores what it does not know, and a misspelt limit must not pass for kept.
    [known] = (r for r in daemon().call("analysis/reports")["reports"] if r["name"] == name)
    allowed = {"module", "baseline", *(option["name"] for option in known["options"])}
    if unknown := params.keys() - allowed:
        raise TypeError(f"{name}() has no option {min(unknown)!r}")
    return kind(daemon().call(f"analysis/{name}", uri=uri, render=_FORMS, **params))


def _report(name: str, kind: Callable[[Json], Kind], program: Program, **options: Any) -> Kind:
    with opened(program) as uri:
        return _request(name, kind, uri, options)


def memory(program: Program, *, by: GroupBy | None = None, **options: Any) -> MemoryReport:
    """The peak of memory, and what is alive there. Options are those of `hlod memory`."""
    return _report("memory", MemoryReport, program, by=by, **options)


def copies(program: Program, *, by: GroupBy | None = None, **options: Any) -> CopiesReport:
    """Every copy, and its reason. Options are those of `hlod copies`."""
    return _report("copies", CopiesReport, program, by=by, **options)


def cost(program: Program, *, by: GroupBy | None = None, **options: Any) -> CostReport:
    """FLOPs and bytes accessed. Options are those of `hlod cost`."""
    return _report("cost", CostReport, program, by=by, **options)


def collectives(
    program: Program, *, by: GroupBy | None = None, **options: Any
) -> CollectivesReport:
    """What is sent between devices. Options are those of `hlod collectives`."""
    return _report("collectives", CollectivesReport, program, by=by, **options)


def advise(program: Program, **options: Any) -> AdviceReport:
    """What to change, largest saving first."""
    return _report("advise", AdviceReport, program, **options)


def diff(before: Program, after: Program) -> DiffReport:
    """What differs by structure, whatever the names and the order."""
    with opened(before) as old, opened(after) as new:
        return DiffReport(daemon().call("analysis/diff", before=old, uri=new, render=_FORMS))
