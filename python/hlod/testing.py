"""Assertions for pytest. A failure shows the report, and so the line of Python at fault."""

import json
import os
import pathlib
from collections.abc import Callable
from typing import Any

from . import reports
from ._modules import Program
from .reports import Baseline, Report

__tracebackhide__ = True  # pytest then shows the test's own line.


def assert_copies_at_most(program: Program, limit: int | str = 0, **options: Any) -> None:
    """`limit` is the bytes copied in one run, as a number or as in "4MiB"."""
    _require(reports.copies(program, max_copy_bytes=limit, **options))


def assert_peak_at_most(program: Program, limit: int | str, **options: Any) -> None:
    _require(reports.memory(program, max_peak=limit, **options))


def assert_no_new_copies(program: Program, baseline: Baseline, **options: Any) -> None:
    """`baseline` is an earlier report or its file, which HLOD_UPDATE_BASELINES=1 writes."""
    _hold_against(reports.copies, program, baseline, options)


def assert_no_higher_peak(program: Program, baseline: Baseline, **options: Any) -> None:
    _hold_against(reports.memory, program, baseline, options)


def _hold_against(
    report: Callable[..., Report], program: Program, baseline: Baseline, options: dict[str, Any]
) -> None:
    if isinstance(baseline, str | os.PathLike):
        path = pathlib.Path(baseline)
        if os.environ.get("HLOD_UPDATE_BASELINES") == "1":
            path.write_text(json.dumps(report(program, **options).to_dict(), indent=2) + "\n")
        elif not path.exists():
            raise AssertionError(f"there is no baseline {path}; HLOD_UPDATE_BASELINES=1 writes it")
    _require(report(program, baseline=baseline, **options))


def _require(report: Report) -> None:
    if report.failures:
        raise AssertionError("\n".join([*report.failures, "", str(report)]))
