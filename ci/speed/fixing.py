"""Compares `--fix`, a plain check and `--no-fixes`, on kernels with findings."""

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from .timing import Figure, Usage, Warplint, best_of

SYNCHRONISATION = re.compile(
    r"^\s*(bar\.sync|fence\.proxy\.async|cp\.async\.wait_group)[^;\n]*;", re.MULTILINE
)


def _without_one_synchronisation(text: str) -> str:
    matches = list(SYNCHRONISATION.finditer(text))
    if not matches:
        return text
    middle = matches[len(matches) // 2]
    return text[: middle.start()] + text[middle.end() :]


def _fix(warplint: Warplint, path: Path, text: str) -> Usage:
    path.write_text(text)
    return warplint.once("--no-cache", "--jobs", "1", "--fix", path)


def fix_against_check(
    warplint: Warplint, right: list[Path], extra: list[Path], scratch: Path
) -> Iterator[Figure]:
    """The right files lose a barrier, fence or wait. The extra ones are taken as they are."""
    plain, bare, seeking = [], [], {}
    broken = scratch / "broken.ptx"
    for path in (*right, *extra):
        text = path.read_text() if path in extra else _without_one_synchronisation(path.read_text())
        broken.write_text(text)
        without_fixes = warplint.check(broken, "--no-fixes", "--fail-on=error,warning")
        if without_fixes.status == 0:  # Compilers also emit barriers that nothing needs.
            continue
        check = warplint.check(broken)
        fix = best_of(functools.partial(_fix, warplint, broken, text))
        plain.append(fix.cpu / check.cpu)
        bare.append(fix.cpu / without_fixes.cpu)
        seeking[path] = check.cpu / without_fixes.cpu
        times = f"{check.cpu:7.3f} s / {without_fixes.cpu:7.3f} s with --no-fixes"
        print(f"{seeking[path]:6.2f} = {times}  {path}", file=sys.stderr)
    if plain:
        label = f"A plain check against `--no-fixes`, median of {len(plain)} broken files"
        yield Figure(label, median(seeking.values()), at_most=3)
        worst = max(seeking, key=lambda path: seeking[path])
        yield Figure(f"The same, worst file (`{worst.name}`)", seeking[worst], at_most=10)
        yield Figure("`--fix` against a plain check, median", median(plain), at_most=4)
        yield Figure("The same, against `--no-fixes`", median(bare), at_most=4)
