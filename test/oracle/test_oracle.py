"""Holds the run with no flags against runs whose launch is pinned, on generated kernels.

WARPLINT names the binary. ORACLE_SEEDS=FIRST:END chooses the kernels.
"""

import json
import os
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from generator import random_kernel
from language import ARGUMENTS, Barrier, If, Kernel, Load, Store, describe
from launches import (
    NEVER_WRITTEN,
    OUT_OF_BOUNDS,
    SAME_ADDRESS,
    Launch,
    dense_sweep,
    makes_sense,
    misfits,
    sweep,
)
from ptx import HEADER, entry

ROOT = Path(__file__).resolve().parents[2]
WARPLINT = os.environ.get("WARPLINT", ROOT / "build/bin/warplint")
SEEDS = range(*map(int, os.environ.get("ORACLE_SEEDS", "0:200").split(":")))
BATCH = 25
MISFIT_RULES = {OUT_OF_BOUNDS, NEVER_WRITTEN}


@dataclass
class Verdict:
    checked: bool
    errors: set = field(default_factory=set)
    warnings: set = field(default_factory=set)

    @property
    def faults(self):
        return (self.errors | self.warnings) - MISFIT_RULES


def lint(path, kernels, configuration=""):
    path.write_text(HEADER + "".join(entry(each, f"k{n}") for n, each in enumerate(kernels)))
    path.with_suffix(".toml").write_text(configuration)
    flags = ["--format=json", "--no-cache", "--no-fixes", "--jobs=1", "--config"]
    command = [WARPLINT, *flags, path.with_suffix(".toml"), path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    report = json.loads(done.stdout)
    verdicts = {each["id"]: Verdict(each["status"] == "checked") for each in report["kernels"]}
    for finding in report["findings"]:
        for verdict in map(verdicts.get, finding["kernels"]):
            if finding["severity"] != "note":
                rules = verdict.errors if finding["severity"] == "error" else verdict.warnings
                rules.add(finding["rule"])
    by_name = {each["symbol"]: verdicts[each["id"]] for each in report["kernels"]}
    return [by_name[f"k{n}"] for n in range(len(kernels))]


def pins(launch):
    return {n: launch.arguments.get(name, 0) for n, name in enumerate(ARGUMENTS, 1)}


def faulty_launches(folder, kernel, launches):
    """Those that have a fault when pinned. One process takes a copy of the kernel for each."""
    if not launches:
        return []
    configuration = "".join(
        f'[[kernels]]\nname = "k{n}"\nthreads = {list(launch.shape)}\n'
        + "".join(f"params.{position} = {value}\n" for position, value in pins(launch).items())
        for n, launch in enumerate(launches)
    )
    copies = [replace(kernel, directive=None)] * len(launches)
    verdicts = lint(folder / "pinned.ptx", copies, configuration)
    return [launch for launch, verdict in zip(launches, verdicts, strict=True) if verdict.faults]


def witness(folder, kernel, launches):
    """A launch that fits and has a fault."""
    return next(
        (each for each in faulty_launches(folder, kernel, launches) if not misfits(kernel, each)),
        None,
    )


def flags(launch):
    arguments = " ".join(f"--param {position}={value}" for position, value in pins(launch).items())
    return f"--threads {launch.shape[0]},{launch.shape[1]} {arguments}"


def complaint(folder, kernel, verdict, fault):
    if fault and verdict.checked and not verdict.faults:
        return f"`checked` with no race or deadlock, but {flags(fault)} fits and has one"
    if verdict.errors - MISFIT_RULES and not (
        fault or witness(folder, kernel, dense_sweep(kernel))
    ):
        return f"errors {sorted(verdict.errors)}, but no launch that fits has a fault"
    # A misfit is itself a finding where the kernel provides for the launch, so one is enough.
    for rule in verdict.errors & MISFIT_RULES:
        intended = (
            each for each in sweep(kernel) + dense_sweep(kernel) if each.shape == kernel.shape
        )
        if not any(rule in misfits(kernel, each) for each in intended):
            return f"an error {rule}, which no arguments show at the intended block"
    return None


@pytest.mark.parametrize("first", SEEDS[::BATCH])
def test_the_run_with_no_flags_agrees_with_pinned_launches(first, tmp_path):
    drawn = {seed: random_kernel(seed) for seed in range(first, min(first + BATCH, SEEDS.stop))}
    kernels = {seed: kernel for seed, kernel in drawn.items() if makes_sense(kernel)}
    if not kernels:
        pytest.fail("no launch fits any of these kernels")
    verdicts = lint(tmp_path / "free.ptx", list(kernels.values()))
    failures, faulty = [], 0
    for (seed, kernel), verdict in zip(kernels.items(), verdicts, strict=True):
        fault = witness(tmp_path, kernel, sweep(kernel))
        faulty += fault is not None
        if text := complaint(tmp_path, kernel, verdict, fault):
            path = tmp_path / f"seed{seed}.ptx"
            path.write_text(HEADER + entry(kernel, "k"))
            failures.append(f"{path}: {text}\n{describe(kernel)}")
    partial = sum(not verdict.checked for verdict in verdicts)
    print(f"{len(kernels)} kernels, {faulty} faulty, {partial} partial, {len(failures)} wrong")
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)
    # `partial` excuses a miss, so a warplint that always said it would pass.
    assert partial <= BATCH // 2


def shifted(*between):
    body = (Store("t"), *between, Load(("&", ("+", "t", "a"), 63)))
    return Kernel((64, 1), None, "x", 64, body, {"a": [0, 1]})


def test_pinned_launches_tell_a_race_from_none(tmp_path):
    still, moved = (Launch((64, 1), {"a": shift}) for shift in (0, 1))
    assert faulty_launches(tmp_path, shifted(), [still, moved]) == [moved]
    guarded = shifted(If(("!=", "a", 0), (Barrier(),)))
    assert faulty_launches(tmp_path, guarded, [still, moved]) == []


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ((64, 1), set()),
        ((32, 1), {NEVER_WRITTEN}),
        ((128, 1), {OUT_OF_BOUNDS}),
        ((32, 2), {SAME_ADDRESS}),
    ],
)
def test_fit_does_not_depend_on_barriers(shape, expected):
    for kernel in (shifted(), shifted(Barrier())):
        assert misfits(kernel, Launch(shape, {"a": 1})) == expected
