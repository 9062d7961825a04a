"""What the package raises and warns with."""

from ._report import Finding


class CommandError(RuntimeError):
    """The warplint command is missing, was misused, or could not read its input."""


class KernelError(RuntimeError):
    """A kernel has synchronisation errors."""

    def __init__(self, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.findings = findings

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


class FindingWarning(UserWarning):
    """A finding that does not stop the program, or one that was repaired."""


class IncompleteWarning(UserWarning):
    """A kernel was not fully checked, so its lack of findings says little."""
