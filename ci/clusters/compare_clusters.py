"""Compares what warplint says of the TTGIR and of the PTX of each compiled cluster kernel.

Usage: compare_clusters.py FOLDER_OF_COMMANDS FOLDER_OF_KERNELS

Run it with the Python whose Triton compiled them, which then also compiles each repaired TTGIR.
"""

import json
import subprocess
import sys
from pathlib import Path


def errors_in(commands: Path, file: Path) -> set[str]:
    """The rules that report an error; for a kernel with none that is not checked, its status."""
    done = subprocess.run(
        [commands / "warplint", "--no-cache", "--format", "json", file],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode > 1:
        sys.exit(done.stderr)
    report = json.loads(done.stdout)
    rules = {finding["rule"] for finding in report["findings"] if finding["severity"] == "error"}
    return rules or {kernel["status"] for kernel in report["kernels"]} - {"checked"}


def is_repaired(commands: Path, ttgir: Path) -> bool:
    """Whether Triton makes right PTX of the TTGIR once it has been repaired."""
    ptx = ttgir.with_name(f"{ttgir.stem}-repaired.ptx")
    flags = ["--unsafe-fixes", "--python", sys.executable, "--emit", "ptx", "-o", str(ptx)]
    done = subprocess.run(
        [commands / "warplint-rewrite", ttgir, *flags], capture_output=True, check=False
    )
    return done.returncode == 0 and not errors_in(commands, ptx)


def main() -> int:
    commands, folder = map(Path, sys.argv[1:])
    files = sorted(folder.glob("*.ttgir"))
    agreed = as_labelled = wrong = repaired = 0
    for ttgir in files:
        found = errors_in(commands, ttgir)
        lowered = errors_in(commands, ttgir.with_suffix(".ptx"))
        is_right = ttgir.stem.endswith("-right")
        is_checked = not (found | lowered) & {"partial", "skipped"}
        agrees = is_checked and bool(found) == bool(lowered)
        mended = not is_right and bool(found) and is_repaired(commands, ttgir)
        agreed += agrees
        as_labelled += is_right != bool(found)
        wrong += not is_right
        repaired += mended
        print(
            f"{ttgir.stem:36} {'agree ' if agrees else 'DIFFER'} {'repaired' if mended else '':8}",
            f"TTGIR {sorted(found)}, PTX {sorted(lowered)}",
        )
    print(f"TTGIR and PTX agree on {agreed} of {len(files)} kernels.")
    print(f"The TTGIR is judged as labelled in {as_labelled}.")
    print(f"Of {wrong} wrong kernels, {repaired} are repaired.")
    return 0 if files and agreed == as_labelled == len(files) else 1


if __name__ == "__main__":
    sys.exit(main())
