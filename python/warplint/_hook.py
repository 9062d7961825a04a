"""What the hooks into Triton and CuTe DSL share."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ._check import warn_of_incomplete
from ._command import run
from ._errors import CommandError, FindingWarning, IncompleteWarning, KernelError
from ._report import Finding, Report

_unhooked = ContextVar("unhooked", default=False)
is_unhooked = _unhooked.get


@contextmanager
def unhooked() -> Iterator[None]:
    """For the compiles of a repair, which no installed hook is to judge."""
    earlier = _unhooked.set(True)
    try:
        yield
    finally:
        _unhooked.reset(earlier)


def warn_of(findings: Iterable[Finding], preface: str = "") -> None:
    for finding in findings:
        warnings.warn(f"{preface}{finding}", FindingWarning, stacklevel=2)


def warn_of_unread(error: CommandError) -> None:
    # A kernel that warplint cannot read is not known to be wrong.
    warnings.warn(f"a kernel is not checked: {error}", IncompleteWarning, stacklevel=2)


def observed_flags(arguments: Mapping[str, object]) -> list[str]:
    """Flags for those arguments of a real launch that are integers."""
    return [
        f"--launched-with={name}={int(value)}"
        for name, value in arguments.items()
        if isinstance(value, int) and -(2**63) <= value < 2**64
    ]


@dataclass
class Hook:
    raises: bool
    flags: Sequence[str]
    on_report: Callable[[Report], None] | None
    #: Cleared on removal, since a listener that was set later may go on calling ours.
    installed: bool = True

    @property
    def active(self) -> bool:
        return self.installed and not is_unhooked()

    def try_flags(self) -> None:
        """Fails now, not at each kernel, if the command is missing or refuses the flags."""
        # With no kernel, none lacks a name that the flags use.
        run([], ["--allow-empty", *self.flags], text=".version 8.0\n.target sm_90\n")

    def announce(self, report: Report) -> None:
        if self.on_report:
            self.on_report(report)
        if report.errors and self.raises:
            raise KernelError(report.errors)
        warn_of(report.errors + report.warnings)
        warn_of_incomplete(report)


class Patches(ExitStack):
    """Attributes that are set until `close`, which leaves alone whatever has replaced one since."""

    def replace(self, owner: object, name: str, replacement: object) -> None:
        previous = getattr(owner, name)
        setattr(owner, name, replacement)

        def restore() -> None:
            if getattr(owner, name) is replacement:
                setattr(owner, name, previous)

        self.callback(restore)
