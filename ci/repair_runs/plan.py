"""The cases of a measurement, as `prepare.py` leaves them for `run.py`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

PLAN_FILE = "plan.json"
PLAN_VERSION = 1


@dataclass(frozen=True)
class Case:
    """One buggy kernel. Its folder holds the files `original`, `before` and `after`."""

    name: str
    family: str
    kernel: str
    suffix: str

    def file(self, root: Path, version: str) -> Path:
        return root / "cases" / self.name / f"{version}{self.suffix}"


@dataclass(frozen=True)
class Verdict:
    """What the launches of one file gave: "right", "wrong", "fault" or "hang"."""

    outcome: str
    detail: str = ""


def write_plan(root: Path, cases: list[Case]) -> None:
    plan = {"version": PLAN_VERSION, "cases": [asdict(case) for case in cases]}
    (root / PLAN_FILE).write_text(json.dumps(plan, indent=1))


def read_plan(root: Path) -> list[Case]:
    plan = json.loads((root / PLAN_FILE).read_text())
    if plan["version"] != PLAN_VERSION:
        raise SystemExit(f"{root / PLAN_FILE}: written by another version of prepare.py")
    return [Case(**case) for case in plan["cases"]]
