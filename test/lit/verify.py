"""Lints a test input, and compares the report with the comments in that input.

    verify.py FILE [--also PREFIX]... [WARPLINT_FLAG]...

A comment on a line says what must be reported there, and nothing else may be:

    expected-error: RULE[/PATTERN]     also -warning and -note
    expected-other                     the other access of some finding
    expected-partial[: CODE]           why a kernel is partial; also -skipped

`--also bug` makes `bug-error:` and the like count too, so that one file serves several runs.
Lines are those of the input, or for a CUDA file those of the source. A PTX input must also
assemble, where ptxas is installed; `--no-assemble` is for input that is invalid on purpose.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Mark:
    """Something that is expected, or reported, on a line."""

    line: int
    kind: str
    name: str = ""
    message: str = ""

    def covers(self, reported: "Mark") -> bool:
        same_name = self.name in ("", reported.name, reported.name.partition("/")[0])
        return (self.line, self.kind) == (reported.line, reported.kind) and same_name

    def __str__(self) -> str:
        return f"line {self.line}: {self.kind} {self.name} {self.message}".rstrip()


def expected_marks(file: Path, prefixes: list[str]) -> Iterator[Mark]:
    kinds = "error|warning|note|other|partial|skipped"
    comment = re.compile(rf"(?<![\w-])(?:{'|'.join(prefixes)})-({kinds})\b(?:: ([\w/-]+))?")
    for number, text in enumerate(file.read_text(errors="replace").split("\n"), 1):
        for kind, name in comment.findall(text.partition("//")[2]):
            # A kernel's reason has no source line.
            anywhere = file.suffix == ".cu" and kind in ("partial", "skipped")
            yield Mark(0 if anywhere else number, kind, name)


def reported_marks(report: Json, in_source: bool) -> Iterator[Mark]:
    def line(place: Json) -> int:
        return int(((in_source and place.get("source")) or place["location"])["line"])

    for finding in report["findings"]:
        name = f"{finding['rule']}/{finding['pattern']}"
        yield Mark(line(finding), finding["severity"], name, finding["message"])
        if finding["related"]:
            yield Mark(line(finding["related"][0]), "other")
    for kernel in report["kernels"]:
        if kernel["status"] != "checked":
            reason = kernel["reason"]
            yield Mark(
                0 if in_source else line(reason),
                kernel["status"],
                reason["code"],
                reason["message"],
            )


def differences(expected: list[Mark], reported: list[Mark]) -> Iterator[str]:
    unmatched = list(reported)
    for mark in expected:
        match = next((candidate for candidate in unmatched if mark.covers(candidate)), None)
        if match is None:
            yield f"not reported: {mark}"
        else:
            unmatched.remove(match)
    yield from (f"not expected: {mark}" for mark in unmatched if mark.kind != "other")


def assemble(file: Path) -> None:
    target = re.search(r"^\s*\.target\s+(\w+)", file.read_text(errors="replace"), re.MULTILINE)
    if target and shutil.which("ptxas"):
        command = [
            "ptxas",
            "-O0",
            "-w",
            f"-arch={target[1]}",
            "-o",
            os.devnull,
            str(file),
        ]
        subprocess.run(command, check=True)


def lint(file: Path, flags: list[str]) -> Json:
    command = ["warplint", "--format", "json", "--no-cache", str(file), *flags]
    # Most cluster barriers of a small test are wider than it needs.
    if b"wide-fence" not in file.read_bytes():
        command.insert(1, "--ignore=wide-fence")
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"warplint ended with status {done.returncode}")
    report: Json = json.loads(done.stdout)
    has_error = any(
        f["severity"] == "error" and not f.get("suppression") for f in report["findings"]
    )
    if done.returncode != has_error:
        sys.exit(f"exit status {done.returncode} does not fit the findings")
    if not report["kernels"]:
        sys.exit("the report has no kernel")
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file", type=Path)
    parser.add_argument("--also", action="append", default=[])
    parser.add_argument("--no-assemble", action="store_true")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    arguments, flags = parser.parse_known_args(words[:split])

    file = arguments.file
    if file.suffix == ".ptx" and not arguments.no_assemble:
        assemble(file)
    reported = reported_marks(lint(file, flags + words[split:]), in_source=file.suffix == ".cu")
    expected = expected_marks(file, ["expected", *arguments.also])
    faults = list(differences(list(expected), list(reported)))
    for fault in faults:
        print(f"{file.name}: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
