"""Checks every kernel that Triton compiles or loads from its cache."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ._check import triton_inputs, warn_of_incomplete
from ._command import run
from ._errors import CommandError, FindingWarning, IncompleteWarning, KernelError
from ._report import Finding, Report
from ._triton_repair import repair

__all__ = ["Mode", "install", "uninstall"]

Mode = Literal["warn", "raise", "fix"]
_Files = Mapping[str, str]

_undo = ExitStack()


def _warn_of(findings: Iterable[Finding], preface: str = "") -> None:
    for finding in findings:
        warnings.warn(f"{preface}{finding}", FindingWarning, stacklevel=2)


@dataclass
class _Hook:
    mode: Mode
    flags: Sequence[str]
    on_report: Callable[[Report], None] | None
    #: Cleared on removal, since a listener that was set later may go on calling ours.
    active: bool = True

    def review(self, files: _Files) -> _Files:
        """Returns the files of the kernel to launch, or raises KernelError."""
        if not self.active:
            return files
        try:
            if self.mode == "fix":
                report, files = self._check_and_repair(files)
            else:
                report = run(triton_inputs(files), self.flags)
        except CommandError as error:
            # A kernel that warplint cannot read is not known to be wrong.
            warnings.warn(f"a kernel is not checked: {error}", IncompleteWarning, stacklevel=2)
            return files
        self._announce(report)
        return files

    def _check_and_repair(self, files: _Files) -> tuple[Report, _Files]:
        code = triton_inputs(files)[0]
        found = run([code], self.flags)
        if code.suffix != ".ptx" or not any(finding.fixes for finding in found):
            return found, files
        repaired = repair(code, files, self.flags)
        if repaired.files == files:
            return found, files
        left = {finding.fingerprint for finding in repaired.remaining}
        _warn_of(
            (each for each in found if each.fingerprint not in left), "repaired for this run: "
        )
        return repaired.remaining, repaired.files

    def _announce(self, report: Report) -> None:
        if self.on_report:
            self.on_report(report)
        if report.errors and self.mode != "warn":
            raise KernelError(report.errors)
        _warn_of(report.errors + report.warnings)
        warn_of_incomplete(report)


def _replace(owner: object, name: str, replacement: object) -> None:
    """Sets an attribute until `uninstall`, which leaves alone whatever has replaced it since."""
    previous = getattr(owner, name)
    setattr(owner, name, replacement)

    def restore() -> None:
        if getattr(owner, name) is replacement:
            setattr(owner, name, previous)

    _undo.callback(restore)


def _listen(hook: _Hook) -> None:
    from triton import knobs

    previous = knobs.compilation.listener

    def listener(**event: Any) -> None:
        if previous:
            previous(**event)
        hook.review(event["metadata_group"])

    _replace(knobs.compilation, "listener", listener)


def _substitute(hook: _Hook) -> None:
    # On a cache hit Triton loads the binary before it calls the listener: too late to swap it.
    from triton.compiler import CompiledKernel

    load = CompiledKernel.__init__

    def load_repaired(kernel: object, src: object, files: _Files, *rest: Any, **named: Any) -> None:
        load(kernel, src, hook.review(files), *rest, **named)

    _replace(CompiledKernel, "__init__", load_repaired)


def install(
    mode: Mode = "warn",
    *,
    flags: Sequence[str] = (),
    on_report: Callable[[Report], None] | None = None,
) -> None:
    """Checks each kernel that this process compiles or loads from now on.

    On an error, "warn" warns, "raise" raises `KernelError` before the launch, and "fix" launches
    the repaired kernel, or raises if an error is left. `flags` go to the warplint command.
    `on_report` receives each kernel's report. A second call replaces the first.
    """
    if mode not in get_args(Mode):
        raise ValueError(f"mode must be 'warn', 'raise' or 'fix', not {mode!r}")
    import triton

    if not hasattr(triton, "knobs"):
        raise ImportError(f"the hook needs Triton 3.4 or later, and found {triton.__version__}")
    # Fails now, not at each kernel, if the command is missing or refuses the flags.
    run([], flags, text=".version 8.0\n.target sm_90\n.entry probe() { ret; }\n")
    uninstall()
    hook = _Hook(mode, flags, on_report)
    _undo.callback(setattr, hook, "active", False)
    if mode == "fix":
        _substitute(hook)
    else:
        _listen(hook)


def uninstall() -> None:
    """Stops checking. Kernels that are already loaded stay as they are."""
    _undo.close()
