"""Launches a PTX or TTGIR file in the place of a corpus kernel, through `ir_override`.

A result is right if it equals the original kernel's, bit for bit.
"""

from __future__ import annotations

import importlib
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import triton
from plan import Case, Verdict
from skew import with_sleeps
from triton_launches import LAUNCHES

LAUNCHES_TO_CHECK = 8
TIMING_ROUNDS = 21
LAUNCHES_A_ROUND = 10
# PTX does not state its shared memory, and another Triton may have laid it out larger.
SPARE_SHARED_BYTES = 32 * 1024
# Keeps the GPU busy while a round is queued, so that the time of launching is not counted.
QUEUEING_CYCLES = 4_000_000
POISON = 0x5A

Runner = Callable[[], None]


class Bench:
    """One case's kernel and inputs."""

    def __init__(self, root: Path, case: Case) -> None:
        sys.path.insert(0, str(root / "triton"))
        is_gluon = case.kernel.startswith("gl_")
        module = importlib.import_module("gluon_kernels" if is_gluon else "tl_kernels")
        self.function = getattr(module, case.kernel)
        _, constants, self.options = module.SPECS[case.kernel][:3]
        self.constants = {"BUG": ""} if is_gluon else constants
        triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
        torch.manual_seed(0)
        self.launch = LAUNCHES[case.kernel]()

    def compile(self, file: Path) -> Any:
        settings = {**self.constants, **self.options, "ir_override": str(file)}
        return self.function.warmup(*self.launch.arguments, grid=self.launch.grid, **settings)

    def load(self, file: Path) -> Runner:
        kernel = self.compile(file)
        if file.suffix == ".ptx":
            shared = kernel.metadata.shared + SPARE_SHARED_BYTES
            kernel.metadata = kernel.metadata._replace(shared=shared)
            backend = triton.compiler.make_backend(kernel.metadata.target)
            kernel.packed_metadata = backend.pack_metadata(kernel.metadata)
        start = kernel[self.launch.grid]
        return lambda: start(*self.launch.arguments, *self.constants.values())

    def results(self, run: Runner) -> torch.Tensor:
        outputs = [output.view(torch.uint8).flatten() for output in self.launch.outputs]
        for output in outputs:
            output.fill_(POISON)
        run()
        return torch.cat(outputs)

    def skewed_copies(self, file: Path) -> list[Path]:
        ptx = self.compile(file).asm["ptx"]
        copies = [file.with_name(f"{file.stem}.skew{parity}.ptx") for parity in (0, 1)]
        for parity, copy in enumerate(copies):
            copy.write_text(with_sleeps(ptx, parity))
        return copies


def judge(root: Path, case: Case, version: str) -> Verdict:
    """Runs the file as it is, then with its warps skewed each way."""
    bench = Bench(root, case)
    expected = bench.results(bench.load(case.file(root, "original")))
    if bool((expected == POISON).all()):
        raise RuntimeError("the original kernel wrote nothing")
    file = case.file(root, version)
    for variant in [file, *bench.skewed_copies(file)]:
        run = bench.load(variant)
        wrong = sum(not torch.equal(bench.results(run), expected) for _ in range(LAUNCHES_TO_CHECK))
        if wrong:
            skew = "" if variant == file else ", skewed"
            return Verdict("wrong", f"{wrong} of {LAUNCHES_TO_CHECK}{skew}")
    return Verdict("right")


def milliseconds(run: Runner) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda._sleep(QUEUEING_CYCLES)
    start.record()
    for _ in range(LAUNCHES_A_ROUND):
        run()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def time_ratio(root: Path, case: Case) -> float:
    """The repaired kernel's time over the original's: the median of rounds that alternate them."""
    bench = Bench(root, case)
    original, repaired = (bench.load(case.file(root, version)) for version in ("original", "after"))
    return statistics.median(
        milliseconds(repaired) / milliseconds(original) for _ in range(TIMING_ROUNDS)
    )
