#!/usr/bin/env python3
"""Repair the programs of cuda_kernels with warplint, and run them before and after on a Hopper GPU.

Needs nvcc. Prints each repair as a patch, and then what it changes in the results and the times.
"""

from __future__ import annotations

import argparse
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

KERNELS = Path(__file__).parent / "cuda_kernels"
TARGET = "-arch=sm_90a"
VERSIONS = ("before", "after")
WIDE_KERNELS = ("bulk_store_loop", "mbarrier_pipeline", "cluster_barrier_loop")
TIMING_ROUNDS = 5
SECONDS_TO_HANG = 120


def build(warplint: str, root: Path, name: str, *passes: list[str]) -> list[Path]:
    """The program as it is, and after one `--fix` with the flags of each pass."""
    before, after = (root / version / f"{name}.cu" for version in VERSIONS)
    for flags in passes:
        command = [warplint, "--no-cache", "--fix", "--fail-on=never", *flags]
        subprocess.run([*command, after, "--", TARGET], check=True)
    subprocess.run(["diff", "-U1", "-p", before, after], check=False)
    for source in (before, after):
        subprocess.run(["nvcc", "-O2", TARGET, source, "-o", source.with_suffix("")], check=True)
    return [before.with_suffix(""), after.with_suffix("")]


def run(program: Path) -> dict[str, list[float]]:
    output = subprocess.check_output([program], text=True, timeout=SECONDS_TO_HANG)
    rows = (line.split() for line in output.splitlines())
    return {name: [float(figure) for figure in figures] for name, *figures in rows}


def count_wrong(programs: list[Path]) -> None:
    before, after = map(run, programs)
    print("Wrong launches: before, before with delays, after, after with delays")
    for name in before:
        print(f"{name:28}", *(f"{count:4.0f}" for count in before[name] + after[name]))


def compare_times(programs: list[Path]) -> None:
    rounds = [[run(program) for program in programs] for _ in range(TIMING_ROUNDS)]
    print("Kernel/blocks: wrong rounds, and median (least to most) microseconds of the rounds")
    for name in rounds[0][0]:
        for index, version in enumerate(VERSIONS):
            wrong, times = zip(*(results[index][name] for results in rounds), strict=True)
            spread = f"{statistics.median(times)} ({min(times)} to {max(times)})"
            print(f"{name:28} {version:6} {sum(wrong):4.0f} {spread}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warplint", default="build/bin/warplint")
    parser.add_argument("--no-run", action="store_true", help="only repair and build; needs no GPU")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for version in VERSIONS:
            shutil.copytree(KERNELS, root / version)
        strict = ["--strict", "--kernel=flag_with_no_acquire"]
        bugs = build(arguments.warplint, root, "global_bugs", [], strict)
        unsafe = [["--unsafe-fixes", f"--kernel={name}"] for name in WIDE_KERNELS]
        fences = build(arguments.warplint, root, "wide_fences", *unsafe)
        if not arguments.no_run:
            count_wrong(bugs)
            compare_times(fences)


if __name__ == "__main__":
    main()
