"""Checks a path, or a kernel that a Python compiler has built."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from ._command import run
from ._errors import CommandError, IncompleteWarning
from ._report import Report


def triton_inputs(files: Mapping[str, str]) -> list[Path]:
    """The PTX and TTGIR among the files of one Triton kernel."""
    by_suffix = {Path(name).suffix: Path(path) for name, path in files.items()}
    inputs = [by_suffix[suffix] for suffix in (".ptx", ".ttgir") if suffix in by_suffix]
    if not inputs:
        raise CommandError("Triton kept no PTX of the kernel: unset TRITON_STORE_BINARY_ONLY")
    # Repaired PTX lies in a folder of its own, and no longer matches the TTGIR.
    return [path for path in inputs if path.parent == inputs[0].parent]


def warn_of_incomplete(report: Report) -> None:
    for kernel in report.incomplete:
        if reason := kernel.reason:
            message = f"{reason.location}: {kernel.name} is not fully checked: {reason.message}"
            warnings.warn(message, IncompleteWarning, stacklevel=3)


def _report_on(target: object, flags: Sequence[str]) -> Report:
    if isinstance(target, str | os.PathLike):
        return run([Path(target)], flags)
    if files := getattr(target, "metadata_group", None):
        return run(triton_inputs(files), flags)
    ptx = getattr(target, "__ptx__", None) or getattr(target, "asm", {}).get("ptx")
    if not isinstance(ptx, str):
        raise TypeError(
            f"expected a path or a compiled kernel that holds its PTX, not {type(target).__name__}"
        )
    return run([], flags, text=ptx)


def check(target: object, *, flags: Sequence[str] = ()) -> Report:
    """Returns the findings in `target`.

    `target` is a path that the command takes, or a kernel compiled by Triton or CuTe DSL. `flags`
    are the command's, such as `["--threads", "256"]`. Warns with `IncompleteWarning` for each
    kernel that was not fully checked, and raises `CommandError` if an input cannot be read.
    """
    report = _report_on(target, flags)
    warn_of_incomplete(report)
    return report
