"""Compares warplint with the compilers that read the same files."""

import functools
import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from kernels.catalog import PROGRAMS

from .timing import Command, Figure, Warplint, best_of, run_once


@dataclass(frozen=True)
class Inputs:
    """The files of one family, and the environment of the Triton that made them, if one did."""

    family: str
    ptx: list[Path]
    ttgir: list[Path]
    python: Path | None = None
    triton: Path | None = None


class CompilerTimes:
    """Compilers' CPU times, which are kept so that tuning need not wait for them again."""

    def __init__(self, store: Path, reuse: bool) -> None:
        self._store = store
        self._times = json.loads(store.read_text()) if reuse and store.exists() else {}

    def of(self, path: Path, measure: Callable[[Path], list[float]]) -> list[float]:
        key = hashlib.sha256(path.read_bytes()).hexdigest()
        if key not in self._times:
            self._times[key] = measure(path)
            self._store.write_text(json.dumps(self._times))
        return list(self._times[key])


def _capability(ptx: Path) -> int:
    match = re.search(r"^\.target sm_(\d+)", ptx.read_text(), re.MULTILINE)
    return int(match[1]) if match else 90


def _time_ptxas(inputs: Inputs, ptx: Path) -> list[float]:
    capability = _capability(ptx)
    # Triton's PTX may be too new for the toolkit. Despite its name, this one also knows sm_90a.
    ptxas = inputs.triton / "backends/nvidia/bin/ptxas-blackwell" if inputs.triton else "ptxas"
    command: Command = [ptxas, "-O3", f"--gpu-name=sm_{capability}a", ptx, "-o", os.devnull]
    return [best_of(lambda: run_once(command)).cpu]


def _time_triton(python: Path, ttgir: Path) -> list[float]:
    capability = _capability(ttgir.with_suffix(".ptx"))
    usage = run_once([python, PROGRAMS / "lower_ttgir.py", ttgir, str(capability)])
    return [usage.cpu, float(usage.output.split()[-1])]


def _log(path: Path, ours: float, theirs: float) -> None:
    print(f"{ours / theirs:6.2f} = {ours:7.3f} s / {theirs:7.3f} s  {path}", file=sys.stderr)


def against_ptxas(
    warplint: Warplint, families: list[Inputs], extra: list[Path], times: CompilerTimes
) -> Iterator[Figure]:
    """Of the extra files, those with no finding compete for the worst."""
    ratios: dict[Path, float] = {}
    megabytes: dict[Path, float] = {}
    for inputs in families:
        for path in inputs.ptx:
            ours = warplint.check(path)
            (theirs,) = times.of(path, functools.partial(_time_ptxas, inputs))
            _log(path, ours.cpu, theirs)
            ratios[path] = ours.cpu / theirs
            if inputs.family == "cutlass":
                megabytes[path] = warplint.peak_megabytes(path)
        mean = geometric_mean(ratios[path] for path in inputs.ptx)
        label = f"CPU time against `ptxas -O3`: {inputs.family}, {len(inputs.ptx)} files"
        yield Figure(label, mean, at_most=0.3)
    for path in extra:
        if (ours := warplint.check(path, "--fail-on=error,warning")).status == 0:
            (theirs,) = times.of(path, functools.partial(_time_ptxas, Inputs("", [path], [])))
            _log(path, ours.cpu, theirs)
            ratios[path] = ours.cpu / theirs

    worst = max(ratios, key=lambda path: ratios[path])
    yield Figure(f"The same, worst file (`{worst.name}`)", ratios[worst], at_most=3)
    fixed_depth = [ratio for path, ratio in ratios.items() if path.stem.startswith("fixed_depth")]
    yield Figure("The same, worst GEMM with K = 65,536 fixed", max(fixed_depth), at_most=1.5)
    if megabytes:
        largest = max(megabytes, key=lambda path: megabytes[path])
        size = f"{largest.stat().st_size / 1e6:.1f} MB of PTX"
        yield Figure(f"Peak MB, worst CUTLASS file ({size})", megabytes[largest], at_most=250)


def against_triton(
    warplint: Warplint, families: list[Inputs], times: CompilerTimes
) -> Iterator[Figure]:
    whole, lowering = [], []
    for inputs in families:
        if not inputs.python:
            continue
        for path in inputs.ttgir:
            ours = warplint.check(path).cpu
            process, passes = times.of(path, functools.partial(_time_triton, inputs.python))
            _log(path, ours, passes)
            whole.append(ours / process)
            lowering.append(ours / passes)
    if whole:
        label = f"TTGIR against Triton compiling it to PTX, {len(whole)} files"
        yield Figure(label, geometric_mean(whole), at_most=0.25)
        yield Figure("The same, less Triton's start-up", geometric_mean(lowering), at_most=0.25)
