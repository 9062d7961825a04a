#!/usr/bin/env python3
"""Repair the corpus's sm_90 kernels that give wrong results, and pack them for `run.py`.

Needs no GPU. The output folder holds all that `run.py` needs, the harnesses included.
"""

from __future__ import annotations

import argparse
import json
import lzma
import shutil
import subprocess
from pathlib import Path
from typing import Any

from plan import Case, write_plan

FAMILIES = ("cuda", "cutlass", "triton")
# A TTGIR compiles only in the Triton that wrote it.
TRITON_VERSION = "3.6"


def read_input(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else lzma.decompress(Path(f"{path}.xz").read_bytes())


def with_edits(text: bytes, edits: list[dict[str, Any]]) -> bytes:
    lines = text.split(b"\n")
    for edit in edits:
        lines[edit["line"] - 1] = edit["text"].encode()
    return b"\n".join(lines)


def can_run(label: dict[str, Any]) -> bool:
    file = label["file"]
    compiles = file.endswith(".ptx") or file.startswith(f"{TRITON_VERSION}/")
    shown_wrong = label["evidence"] == "wrong-result"
    return bool(label.get("fixable")) and shown_wrong and "sm90/" in file and compiles


def repair(warplint: str, file: Path, label: dict[str, Any]) -> bool:
    """Whether `--fix` changed the file and left no error."""
    text = file.read_bytes()
    shape = [f"--{key}={label[key]}" for key in ("threads", "cluster") if key in label]
    done = subprocess.run([warplint, "--fix", *shape, str(file)], capture_output=True, check=False)
    return done.returncode == 0 and file.read_bytes() != text


def pack(arguments: argparse.Namespace, family: str, label: dict[str, Any]) -> Case:
    path = arguments.corpus / family / label["file"]
    kernel = path.name.split(".")[0]
    case = Case(label["id"].replace("/", "-"), family, kernel, path.suffix)
    buggy = with_edits(read_input(path), label.get("edits", []))
    original = read_input(path.with_name(kernel + path.suffix))
    for version, text in (("original", original), ("before", buggy), ("after", buggy)):
        file = case.file(arguments.output, version)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text)
    if not repair(arguments.warplint, case.file(arguments.output, "after"), label):
        print(f"{case.name}: not repaired")
    return case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds FAMILY/cases.jsonl")
    parser.add_argument("output", type=Path)
    parser.add_argument("--warplint", default="build/bin/warplint")
    arguments = parser.parse_args()

    cases = []
    for family in FAMILIES:
        folder = arguments.corpus / family
        sources = arguments.output / family
        sources.mkdir(parents=True, exist_ok=True)
        for source in (folder / "src").iterdir():
            shutil.copyfile(source, sources / source.name)
        labels = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
        cases += [pack(arguments, family, label) for label in labels if can_run(label)]
    write_plan(arguments.output, cases)
    print(f"{len(cases)} cases in {arguments.output}")


if __name__ == "__main__":
    main()
