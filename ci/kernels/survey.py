"""Counts warplint's verdicts on kernels as their libraries ship them."""

import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .lint import Report, lint
from .reviews import is_true
from .table import print_table
from .targets import Share

COLUMNS = (
    "Files",
    "Read",
    "Kernels",
    "Checked",
    "Errors",
    "Warnings",
    "With false error",
    "With false warning",
)


@dataclass(frozen=True)
class Group:
    """The files of one family in one language."""

    family: str
    language: str
    files: list[Path]
    has_source: bool = True


def _count(path: Path, report: Report) -> Counter[str]:
    """Also prints a line for everything that a person should look at."""
    if report.failure:
        print(f"{path}: not read: {report.failure}", file=sys.stderr)
        return Counter(Files=1)
    counts = Counter(Files=1, Read=1, Kernels=len(report.kernels))
    for kernel in report.kernels:
        if kernel.gap:
            print(f"{path}:{kernel.gap}", file=sys.stderr)
        else:
            counts["Checked"] += 1
    alarmed: dict[str, set[str]] = {"error": set(), "warning": set()}
    for finding in report.findings:
        counts[f"{finding.severity.capitalize()}s"] += 1
        true = is_true(path, finding)
        if not true:
            alarmed[finding.severity] |= finding.kernels
        text = f"{finding.severity}: {finding.message} [{finding.rule}] {finding.source}".strip()
        print(f"{path}:{finding.line}: {text}{' (true)' if true else ''}", file=sys.stderr)
    counts.update({f"With false {severity}": len(each) for severity, each in alarmed.items()})
    return counts


def _shares(rows: Sequence[tuple[Group, Counter[str]]]) -> list[Share]:
    total, source, binary = Counter[str](), Counter[str](), Counter[str]()
    families: dict[str, Counter[str]] = {}
    for group, counts in rows:
        family = families.setdefault(group.family, Counter())
        for tally in (total, family, source if group.has_source else binary):
            tally.update(counts)
    worst = min(
        families, key=lambda name: families[name]["Checked"] / (families[name]["Kernels"] or 1)
    )

    def share(measure: str, counts: Counter[str], key: str, **bound: float) -> Share:
        return Share(measure, counts[key], counts["Kernels"], **bound)

    return [
        Share("Files read", total["Read"], total["Files"], at_least=100),
        share("Kernels `checked`", total, "Checked", at_least=96),
        share(f"The same, worst family ({worst})", families[worst], "Checked", at_least=90),
        share(
            "Code with source: kernels with a false error", source, "With false error", at_most=0
        ),
        share("The same, with a false warning", source, "With false warning", at_most=3),
        share("Code without source: kernels `checked`", binary, "Checked", at_least=93),
        share("The same, with a false error", binary, "With false error", at_most=0.5),
        share("The same, with a false warning", binary, "With false warning", at_most=10),
    ]


def survey(warplint: Path, groups: Sequence[Group], pool: Executor) -> list[Share]:
    """Prints a row for each group."""
    rows = []
    for group in groups:
        reports = pool.map(partial(lint, warplint), group.files)
        rows.append((group, sum(map(_count, group.files, reports), Counter[str]())))
    lines = [(group.family, group.language, counts) for group, counts in rows]
    lines.append(("all", "", sum((counts for _, counts in rows), Counter[str]())))
    print_table(
        ("Family", "Input", *COLUMNS),
        [(name, kind, *(str(counts[key]) for key in COLUMNS)) for name, kind, counts in lines],
    )
    return _shares(rows)
