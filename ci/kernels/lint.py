"""Runs warplint on one file with no launch flags, and reads its report."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TIME_LIMIT_SECONDS = 300


@dataclass(frozen=True)
class Finding:
    severity: str
    #: RULE/PATTERN
    rule: str
    line: int
    #: FILE:LINE with no folder, or empty where there is no line information.
    source: str
    kernels: frozenset[str]
    message: str


@dataclass(frozen=True)
class Kernel:
    symbol: str
    #: Empty if the kernel is checked; else LINE: STATUS: MESSAGE [CODE].
    gap: str


@dataclass(frozen=True)
class Report:
    kernels: list[Kernel] = field(default_factory=list)
    #: Errors and warnings, and no notes.
    findings: list[Finding] = field(default_factory=list)
    #: Why the file was not read, if it was not.
    failure: str = ""


def _kernel(kernel: dict[str, Any]) -> Kernel:
    if not (reason := kernel["reason"]):
        return Kernel(kernel["symbol"], "")
    line = (reason["location"] or kernel["location"])["line"]
    gap = f"{line}: {kernel['status']}: {reason['message']} [{reason['code']}]"
    return Kernel(kernel["symbol"], gap)


def _finding(finding: dict[str, Any], symbols: dict[int, str]) -> Finding:
    source = finding["source"]
    return Finding(
        finding["severity"],
        f"{finding['rule']}/{finding['pattern']}",
        finding["location"]["line"],
        f"{Path(source['file']).name}:{source['line']}" if source else "",
        frozenset(symbols[kernel] for kernel in finding["kernels"]),
        finding["message"],
    )


def lint(warplint: Path, path: Path, only_kernel: str | None = None) -> Report:
    command = [str(warplint), "--format=json", "--no-cache", "--no-fixes", "--jobs=1", str(path)]
    if only_kernel:
        command += ["--kernel", only_kernel]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=TIME_LIMIT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return Report(failure=f"no answer in {TIME_LIMIT_SECONDS} s")
    if done.returncode not in (0, 1):
        return Report(failure=f"status {done.returncode}: {done.stderr.strip()}")

    report = json.loads(done.stdout)
    symbols = {kernel["id"]: kernel["symbol"] for kernel in report["kernels"]}
    return Report(
        [_kernel(kernel) for kernel in report["kernels"]],
        [_finding(each, symbols) for each in report["findings"] if each["severity"] != "note"],
    )
