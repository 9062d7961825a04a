"""Pulls the warps of a Triton kernel apart, so that a missing barrier shows in its results."""

from __future__ import annotations

import re

SHARED_ACCESS = re.compile(
    r"\s*(?:@!?%\w+\s+)?((?:ld|st|atom|red)\.shared|ldmatrix|stmatrix|cp\.async\.c[ag]|wgmma\.fence)"
)
BARRIER = re.compile(r"\s*bar(?:rier)?\.")
SLEEP_NANOSECONDS = 3000


def with_sleeps(ptx: str, slow_parity: int) -> str:
    """Makes every second warp sleep before each run of like shared-memory accesses."""
    sleep = (
        "{ .reg .b32 warp; .reg .pred slow; mov.u32 warp, %tid.x; bfe.u32 warp, warp, 5, 1; "
        f"setp.eq.u32 slow, warp, {slow_parity}; @slow nanosleep.u32 {SLEEP_NANOSECONDS}; }}"
    )
    lines = []
    current_run = None
    for line in ptx.splitlines():
        if BARRIER.match(line):
            current_run = None
        elif (access := SHARED_ACCESS.match(line)) and access[1] != current_run:
            current_run = access[1]
            lines.append(sleep)
        lines.append(line)
    return "\n".join(lines) + "\n"
