"""Deletes one barrier, fence or wait at a time, and counts what warplint then says.

A deletion counts as needed unless reviews.toml says why it is not, so that warplint's own silence
never excuses it, and an unread deletion can only lower the figures.
"""

import functools
import shutil
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path

from .lint import Report, lint
from .reviews import is_redundant
from .sites import Site
from .table import print_table
from .targets import Share

OUTCOMES = ("Error", "Warning", "Partial", "Silent", "Not read")
COLUMNS = ("Deleted", "Redundant", "Needed", *OUTCOMES)

_original = functools.cache(lint)


def outcome(before: Report, after: Report) -> tuple[str, str]:
    """One of OUTCOMES, and warplint's words. Findings that were there before do not count."""
    if failure := before.failure or after.failure:
        return "Not read", failure
    old = {(finding.severity, finding.rule, finding.line) for finding in before.findings}
    for severity in ("error", "warning"):
        for finding in after.findings:
            if finding.severity == severity and (severity, finding.rule, finding.line) not in old:
                return severity.capitalize(), f"{finding.line}: {finding.message} [{finding.rule}]"
    if gap := next((kernel.gap for kernel in after.kernels if kernel.gap), ""):
        return "Partial", gap
    return "Silent", "only the original's findings" if after.findings else ""


def _try(warplint: Path, folder: Path, site: Site) -> tuple[str, str]:
    mutant = folder / f"{site.path.stem}.{site.name.replace(':', '-')}.ptx"
    mutant.write_text(site.deleted())
    if (metadata := site.path.with_suffix(".json")).exists():  # Triton's gives the launch.
        shutil.copyfile(metadata, mutant.with_suffix(".json"))
    before = _original(warplint, site.path, site.kernel)
    return outcome(before, lint(warplint, mutant, site.kernel))


def _count(site: Site, result: str, words: str) -> Counter[str]:
    """Also prints a line for a deletion whose outcome is not the right one."""
    if is_redundant(site):
        counts = Counter({"Deleted": 1, "Redundant": 1, "False error": int(result == "Error")})
        label = "error, though redundant" if result == "Error" else ""
    else:
        counts = Counter(("Deleted", "Needed", result))
        label = "" if result == "Error" else result.lower()
    if label:
        what = " ".join(filter(None, (f"`{site.statement}`", site.source, site.name, words)))
        print(f"{site.path}:{site.line}: {label}: {what}", file=sys.stderr)
    return counts


def _print(heading: str, rows: Mapping[str, Counter[str]]) -> None:
    cells = [(name, *(str(counts[key]) for key in COLUMNS)) for name, counts in rows.items()]
    print_table((heading, *COLUMNS), cells)


def delete_each(
    warplint: Path, samples: Mapping[str, Sequence[Site]], folder: Path, pool: Executor
) -> list[Share]:
    """Prints a row for each family and for each kind. The changed files go to the folder."""
    families = {family: Counter[str]() for family in samples}
    kinds: dict[str, Counter[str]] = {}
    for family, sites in samples.items():
        (folder / family).mkdir(parents=True, exist_ok=True)
        results = pool.map(functools.partial(_try, warplint, folder / family), sites)
        for site, result in zip(sites, results, strict=True):
            counts = _count(site, *result)
            families[family].update(counts)
            kinds.setdefault(site.kind, Counter()).update(counts)
    total = sum(families.values(), Counter[str]())
    _print("Family", {**families, "all": total})
    print()
    _print("Kind", dict(sorted(kinds.items())))
    needed, redundant = total["Needed"], total["Redundant"]
    return [
        Share("Needed deletions that give an error", total["Error"], needed, at_least=90),
        Share("The same, silent and `checked`", total["Silent"], needed, at_most=0),
        Share("The same, not read", total["Not read"], needed, at_most=0),
        Share("Redundant deletions that give an error", total["False error"], redundant, at_most=0),
    ]
