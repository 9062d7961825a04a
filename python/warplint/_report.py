"""The JSON report as objects."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]


@dataclass(frozen=True)
class Location:
    """Lines and columns start at 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Reason:
    """Why a kernel was not fully checked."""

    code: str
    message: str
    location: Location


@dataclass(frozen=True)
class Kernel:
    name: str
    symbol: str
    location: Location
    status: Literal["checked", "partial", "skipped"]
    reason: Reason | None


@dataclass(frozen=True)
class Edit:
    """Replaces `length` bytes at `offset` of `file` by `text`."""

    file: str
    offset: int
    length: int
    text: str


@dataclass(frozen=True)
class Fix:
    title: str
    safety: Literal["safe", "unsafe"]
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Related:
    message: str
    location: Location
    source: Location | None


@dataclass(frozen=True)
class Finding:
    """`location` is in the PTX or MLIR, and `source` in the code that it was compiled from."""

    rule: str
    pattern: str
    severity: Literal["error", "warning", "note"]
    message: str
    location: Location
    source: Location | None
    related: tuple[Related, ...]
    kernels: tuple[Kernel, ...]
    fixes: tuple[Fix, ...]
    advice: str
    fingerprint: str
    witness: Json = field(hash=False, repr=False)

    def __str__(self) -> str:
        lines = [f"{self.source or self.location}: {self.severity}: {self.message} [{self.rule}]"]
        lines += [f"{note.source or note.location}: note: {note.message}" for note in self.related]
        lines += [f"fix: {fix.title}" for fix in self.fixes]
        if self.advice:
            lines.append(f"help: {self.advice}")
        return "\n".join(lines)


class Report(list[Finding]):
    """The list of findings, with the verdict on each kernel."""

    def __init__(self, findings: Iterable[Finding] = (), kernels: Iterable[Kernel] = ()) -> None:
        super().__init__(findings)
        self.kernels = list(kernels)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self if finding.severity == "warning"]

    @property
    def incomplete(self) -> list[Kernel]:
        """The kernels that were skipped or only partly checked."""
        return [kernel for kernel in self.kernels if kernel.status != "checked"]


def _location(record: Json) -> Location:
    return Location(record["file"], record["line"], record["column"])


def _source(record: Json) -> Location | None:
    return _location(record["source"]) if record["source"] else None


def _kernel(record: Json) -> Kernel:
    reason = record["reason"]
    return Kernel(
        name=record["name"],
        symbol=record["symbol"],
        location=_location(record["location"]),
        status=record["status"],
        reason=reason and Reason(reason["code"], reason["message"], _location(reason["location"])),
    )


def _fix(record: Json) -> Fix:
    edits = (
        Edit(edit["file"], edit["offset"], edit["length"], edit["text"]) for edit in record["edits"]
    )
    return Fix(record["title"], record["safety"], tuple(edits))


def _finding(record: Json, kernels: dict[int, Kernel], fixes: dict[int, Fix]) -> Finding:
    return Finding(
        rule=record["rule"],
        pattern=record["pattern"],
        severity=record["severity"],
        message=record["message"],
        location=_location(record["location"]),
        source=_source(record),
        related=tuple(
            Related(note["message"], _location(note["location"]), _source(note))
            for note in record["related"]
        ),
        kernels=tuple(kernels[number] for number in record["kernels"]),
        fixes=tuple(fixes[number] for number in record["fixes"]),
        advice=record["advice"],
        fingerprint=record["fingerprint"],
        witness=record["witness"],
    )


def read_report(document: Json) -> Report:
    kernels = {record["id"]: _kernel(record) for record in document["kernels"]}
    fixes = {record["id"]: _fix(record) for record in document["fixes"]}
    findings = (_finding(record, kernels, fixes) for record in document["findings"])
    return Report(findings, kernels.values())
