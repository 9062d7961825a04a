"""Compares `--fix` with a plain check, on kernels that have lost a barrier, fence or wait."""

import functools
import re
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


def fix_against_check(warplint: Warplint, files: list[Path], scratch: Path) -> Iterator[Figure]:
    plain, bare = [], []
    broken = scratch / "broken.ptx"
    for path in files:
        text = _without_one_synchronisation(path.read_text())
        broken.write_text(text)
        without_fixes = warplint.check(broken, "--no-fixes")
        if without_fixes.status == 0:  # Compilers also emit barriers that nothing needs.
            continue
        check = warplint.check(broken)
        fix = best_of(functools.partial(_fix, warplint, broken, text))
        plain.append(fix.cpu / check.cpu)
        bare.append(fix.cpu / without_fixes.cpu)
    if plain:
        label = f"`--fix` against a plain check, median of {len(plain)} broken kernels"
        yield Figure(label, median(plain), at_most=4)
        yield Figure("The same, against `--no-fixes`", median(bare), at_most=4)
