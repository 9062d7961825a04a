"""Builds and drives the harnesses that come with the corpus's CUDA and CUTLASS kernels.

A result is right if it equals the harness's reference, computed on the host.
"""

from __future__ import annotations

import re
import shutil
import subprocess
from pathlib import Path

from plan import Case, Verdict

# The problem size to check at, and a larger one to time at: blocks for CUDA, rows for CUTLASS.
CHECKED_SIZE = {"cuda": 2112, "cutlass": 16384}
TIMED_SIZE = {"cuda": 16896, "cutlass": 32768}
LAUNCHES_TO_CHECK = 300
LAUNCHES_TO_TIME = 60
TIMING_ROUNDS = 2
SECONDS_TO_HANG = 90


def program(root: Path, case: Case) -> Path:
    return root / case.family / ("harness" if case.family == "cuda" else f"{case.kernel}.harness")


def start_build(root: Path, case: Case, cutlass: Path | None) -> subprocess.Popen[bytes]:
    folder = root / case.family
    source = folder / ("harness.cpp" if case.family == "cuda" else "harness.cu")
    # The harnesses print whole microseconds, which is too coarse to see 2%.
    finer = folder / f"{program(root, case).name}{source.suffix}".replace("harness", "finer")
    finer.write_text(source.read_text().replace("kernel_ms=%.3f", "kernel_ms=%.6f"))
    stubs = Path(shutil.which("nvcc") or "").resolve().parent.parent / "lib64" / "stubs"
    command = ["nvcc", "-std=c++17", "-O2", "-w", "-DNDEBUG", str(finer), f"-L{stubs}", "-lcuda"]
    if case.family == "cutlass":
        command += ["--expt-relaxed-constexpr", "-gencode=arch=compute_90a,code=compute_90a"]
        command += [f"-I{cutlass}/include", f'-DHARNESS="{case.kernel}.cu"']
    return subprocess.Popen([*command, "-o", str(program(root, case))])


def launch(root: Path, case: Case, version: str, size: int, launches: int) -> tuple[int, str]:
    command = [str(program(root, case)), str(case.file(root, version)), str(size), str(launches)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=SECONDS_TO_HANG, check=False
    )
    return done.returncode, done.stdout.strip()


def judge(root: Path, case: Case, version: str) -> Verdict:
    try:
        status, output = launch(root, case, version, CHECKED_SIZE[case.family], LAUNCHES_TO_CHECK)
    except subprocess.TimeoutExpired:
        return Verdict("hang")
    if wrong := re.match(r"wrong=([1-9]\d*)", output):
        return Verdict("wrong", f"{wrong[1]} of {LAUNCHES_TO_CHECK}")
    return Verdict("right") if status == 0 else Verdict("fault", output)


def time_ratio(root: Path, case: Case) -> float:
    """The repaired kernel's time over the original's: the best of rounds that alternate them."""
    times: dict[str, list[float]] = {"original": [], "after": []}
    for _ in range(TIMING_ROUNDS):
        for version, samples in times.items():
            _, output = launch(root, case, version, TIMED_SIZE[case.family], LAUNCHES_TO_TIME)
            samples.append(float(output.rpartition("kernel_ms=")[2]))
    return min(times["after"]) / min(times["original"])
