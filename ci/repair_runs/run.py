#!/usr/bin/env python3
"""Run the kernels that `prepare.py` packed, before and after repair, on an sm_90 GPU.

Needs nvcc, PyTorch and Triton 3.6. Exits 1 unless every repaired kernel is right.
"""

from __future__ import annotations

import argparse
import multiprocessing
import re
import statistics
import sys
import time
from collections import Counter
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path

import native_harness
import triton_harness
from plan import Case, Verdict, read_plan

SECONDS_TO_HANG = 120

Verdicts = dict[tuple[Case, str], Verdict]


@dataclass
class Job:
    key: tuple[Case, str]
    process: multiprocessing.process.BaseProcess
    deadline: float


def judge_in_child(root: Path, case: Case, version: str, answer: Connection) -> None:
    judge = triton_harness.judge if case.family == "triton" else native_harness.judge
    try:
        answer.send(judge(root, case, version))
    except Exception as error:
        answer.send(Verdict("fault", f"{type(error).__name__}: {error}".splitlines()[0][:120]))


def judge_all(root: Path, cases: list[Case], jobs: int) -> Verdicts:
    """One process for each file, because a fault leaves its CUDA context unusable."""
    context = multiprocessing.get_context("fork")
    waiting = [(case, version) for case in cases for version in ("before", "after")]
    running: dict[Connection, Job] = {}
    verdicts: Verdicts = {}
    while waiting or running:
        while waiting and len(running) < jobs:
            key = waiting.pop()
            reader, writer = context.Pipe(duplex=False)
            process = context.Process(target=judge_in_child, args=(root, *key, writer))
            process.start()
            writer.close()
            running[reader] = Job(key, process, time.monotonic() + SECONDS_TO_HANG)
        ready = wait(list(running), timeout=1)
        for reader, job in list(running.items()):
            if reader in ready or time.monotonic() > job.deadline:
                verdicts[job.key] = receive(reader) if reader in ready else Verdict("hang")
                job.process.kill()
                job.process.join()
                del running[reader]
    return verdicts


def receive(reader: Connection) -> Verdict:
    try:
        verdict: Verdict = reader.recv()
    except EOFError:
        return Verdict("fault", "the process died")
    return verdict


def describe(verdict: Verdict) -> str:
    return f"{verdict.outcome} ({verdict.detail})" if verdict.detail else verdict.outcome


def time_and_print(root: Path, cases: list[Case], verdicts: Verdicts) -> list[float]:
    """Times one case at a time, with the GPU otherwise idle."""
    ratios = []
    for case in cases:
        before, after = verdicts[case, "before"], verdicts[case, "after"]
        line = f"{case.name}: {describe(before)} -> {describe(after)}"
        if after.outcome == "right":
            harness = triton_harness if case.family == "triton" else native_harness
            ratios.append(harness.time_ratio(root, case))
            line += f", time {ratios[-1]:.3f}"
        print(line, flush=True)
    return ratios


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the output of prepare.py")
    parser.add_argument("--cutlass", type=Path, help="CUTLASS 4, for the cases that need it")
    parser.add_argument("--match", default="", help="only names that match this expression")
    parser.add_argument("--jobs", type=int, default=12)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    root = arguments.folder.resolve()
    cases = [case for case in read_plan(root) if re.search(arguments.match, case.name)]
    cases = [case for case in cases if case.family != "cutlass" or arguments.cutlass]
    native = [case for case in cases if case.family != "triton"]

    programs = {native_harness.program(root, case): case for case in native}
    builds = [native_harness.start_build(root, c, arguments.cutlass) for c in programs.values()]
    verdicts = judge_all(root, [case for case in cases if case not in native], arguments.jobs)
    for build in builds:
        build.wait()
    verdicts |= judge_all(root, native, arguments.jobs)
    ratios = time_and_print(root, cases, verdicts)

    changes = Counter((verdicts[c, "before"].outcome, verdicts[c, "after"].outcome) for c in cases)
    for (before, after), count in changes.most_common():
        print(f"{before} -> {after}: {count} of {len(cases)}")
    if ratios:
        spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
        print(f"time, repaired over original: median {statistics.median(ratios):.3f}, {spread}")
    return int(len(ratios) != len(cases))


if __name__ == "__main__":
    sys.exit(main())
