#!/usr/bin/env python3
"""Delete one barrier, fence or wait at a time from correct CUDA files; count what --fix repairs.

A file is repaired if it then compiles, has no error or warning, and has only gained lines, apart
from braces. A deletion that warplint does not report is counted apart. Needs nvcc, and no GPU.
"""

from __future__ import annotations

import argparse
import difflib
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

SYNCHRONISING_LINE = re.compile(
    r"""\s*(?:if\ \(.*\)\ )?
    (?:[\w.:]*(?:sync(?:threads|warp)?|fence\w*|wait\w*|acquire)(?:<.*>)?(?<!_async)\(
      |\w*fence\w*\(
      |(?:asm\ volatile|[A-Z]+)\("(?:bar|fence|[\w.]*(?:wait|fence))
    )[^;]*(?:;".*)?\);\s*(?://.*)?$""",
    re.VERBOSE,
)
MOST_LINES_ADDED = 8


def warplint(arguments: argparse.Namespace, file: Path, *flags: str) -> int:
    target = "100a" if "sm_100a" in file.read_text() else "90a"
    command = [arguments.warplint, "--no-cache", "--fail-on=error,warning,incomplete", *flags]
    if not re.search(r"__launch_bounds__|KERNEL\(", file.read_text()):
        command.append(f"--threads={arguments.threads}")
    command += [str(file), "--", f"-gencode=arch=compute_{target},code=sm_{target}", "-std=c++17"]
    command += arguments.nvcc_flag
    return subprocess.run(command, capture_output=True, check=False).returncode


def added_lines(before: list[str], after: list[str]) -> list[str] | None:
    """None if a line was lost."""

    def words(lines: list[str]) -> list[str]:
        return re.findall(r"[^\s{}]+", "\n".join(lines))

    remaining = iter(words(after))
    if not all(word in remaining for word in words(before)):
        return None
    return [line[2:].strip() for line in difflib.ndiff(before, after) if line.startswith("+ ")]


def try_deletion(arguments: argparse.Namespace, file: Path, lines: list[str]) -> tuple[str, str]:
    file.write_text("\n".join(lines))
    status = warplint(arguments, file, "--fix")
    added = added_lines(lines, file.read_text().split("\n"))
    if added == [] and status != 1:
        return ("not reported" if status == 0 else "does not compile"), ""
    is_small = added is not None and len(added) <= MOST_LINES_ADDED
    is_repaired = is_small and status == 0 and warplint(arguments, file) == 0
    return ("repaired" if is_repaired else "not repaired"), " ".join(added or [])


def try_file(arguments: argparse.Namespace, source: Path) -> list[str]:
    outcomes = []
    lines = source.read_text().split("\n")
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(source.parent, Path(scratch, "src"), copy_function=shutil.copyfile)
        folder.chmod(0o700)
        file = folder / source.name
        if warplint(arguments, file) != 0:
            print(f"{source.name}: not clean to begin with")
            return []
        indices = [index for index, line in enumerate(lines) if SYNCHRONISING_LINE.match(line)]
        indices = [index for index in indices if re.search(arguments.match, lines[index])]
        random.Random(f"{arguments.seed} {source.name}").shuffle(indices)
        for index in indices:
            outcome, added = try_deletion(arguments, file, lines[:index] + lines[index + 1 :])
            deleted = lines[index].strip()
            print(f"{source.name}:{index + 1}: {outcome}: {deleted} => {added}", flush=True)
            outcomes.append(outcome)
            if sum(outcome.endswith("repaired") for outcome in outcomes) == arguments.per_file:
                break
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--warplint", default="build/bin/warplint")
    parser.add_argument("--threads", default="256", help="for kernels with no launch bounds")
    parser.add_argument("--nvcc-flag", action="append", default=[])
    parser.add_argument("--per-file", type=int, help="stop after this many reported deletions")
    parser.add_argument("--match", default="", help="delete only lines that match this")
    parser.add_argument("--seed", default="0", help="for the order of the deletions")
    arguments = parser.parse_args()
    outcomes = Counter(outcome for file in arguments.files for outcome in try_file(arguments, file))
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main()
