"""Checks what every fix must do, whatever its rule and language.

    check_fixes.py FILE [WARPLINT_FLAG]...    also prints the patch, for FileCheck
    check_fixes.py --every-rule FOLDER        all inputs below FOLDER; each rule must get a repair

The patch of `--diff` applies with `git apply` and gives what `--fix` gives. A second `--fix`
changes nothing, a file with no finding is not touched, no alarm is added, and PTX still assembles.
A single FILE must also come out with no error or warning, unless `--leaves RULE` names its rule.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from verify import assemble

# Their faults lie in what the kernel computes, which no added ordering mends.
RULES_WITHOUT_FIXES = {
    "out-of-bounds",
    "recursive-call",
    "uninitialized-read",
    "unused-suppression",
    "warp-sync-mask",
}
SUFFIXES = {".ptx", ".ttgir", ".mlir"}


class Unreadable(Exception):
    """warplint refused the input."""


@dataclass
class Result:
    patch: str
    mended: set[str]
    alarms_left: set[str]


class Scratch:
    """A copy of one input, in a git repository of its own."""

    def __init__(self, folder: Path, source: Path, flags: list[str]) -> None:
        self.file = folder / source.name
        self.flags = flags
        # As in verify.py.
        if b"wide-fence" not in source.read_bytes():
            self.flags = ["--ignore=wide-fence", *flags]
        shutil.copyfile(source, self.file)
        self.git("init", "--quiet")

    def git(self, *words: str, given: bytes = b"") -> None:
        subprocess.run(["git", *words], cwd=self.file.parent, input=given, check=True)

    def warplint(self, *words: str) -> bytes:
        command = ["warplint", "--no-cache", *words, self.file.name, *self.flags]
        done = subprocess.run(command, cwd=self.file.parent, capture_output=True, check=False)
        if done.returncode not in (0, 1):
            raise Unreadable(done.stderr.decode(errors="replace"))
        return done.stdout

    def findings(self) -> list[tuple[str, str]]:
        report = json.loads(self.warplint("--format", "json"))
        return [(finding["rule"], finding["severity"]) for finding in report["findings"]]

    def fix_touches_file(self) -> bool:
        def state() -> tuple[int, int, bytes]:
            status = self.file.stat()
            return status.st_ino, status.st_mtime_ns, self.file.read_bytes()

        before = state()
        self.warplint("--fix", "--unsafe-fixes")
        return state() != before


def assembles(file: Path) -> bool:
    try:
        assemble(file)
    except subprocess.CalledProcessError:
        return False
    return True


def check(source: Path, flags: list[str]) -> Result:
    def require(holds: bool, fault: str) -> None:
        if not holds:
            sys.exit(f"{source}: {fault}")

    original = source.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Scratch(Path(folder), source, flags)
        before = scratch.findings()
        patch = scratch.warplint("--diff", "--unsafe-fixes")
        require(scratch.file.read_bytes() == original, "--diff changed the file")
        touched = scratch.fix_touches_file()
        require(touched == bool(patch), "--diff and --fix disagree on whether there is a fix")
        require(bool(before) or not touched, "--fix touched a file with no finding")
        after = before
        if touched:
            fixed = scratch.file.read_bytes()
            after = scratch.findings()
            require(not scratch.fix_touches_file(), "a second --fix changed the file")
            require(len(after) < len(before), "--fix changed the file and mended nothing")
            if source.suffix == ".ptx":
                require(assembles(scratch.file) or not assembles(source), "ptxas refuses the fix")
            scratch.file.write_bytes(original)
            scratch.git("apply", "--whitespace=nowarn", given=patch)
            require(scratch.file.read_bytes() == fixed, "the patch does not give what --fix gives")

    added = [rule for rule, severity in Counter(after) - Counter(before) if severity != "note"]
    require(not added, f"--fix added {added}")
    return Result(
        patch.decode(errors="replace"),
        {rule for rule, _ in Counter(before) - Counter(after)},
        {rule for rule, severity in after if severity != "note"},
    )


def check_every_rule(folder: Path) -> None:
    mended = set()
    for source in sorted(path for path in folder.rglob("*") if path.suffix in SUFFIXES):
        try:
            mended |= check(source, []).mended
        except Unreadable:
            continue  # A test of bad input, or one that its RUN line splits into several files.
    listing = subprocess.run(
        ["warplint", "--list-rules"], capture_output=True, text=True, check=True
    )
    rules = {line.split()[0] for line in listing.stdout.splitlines() if line[:1].islower()}
    if missed := rules - mended - RULES_WITHOUT_FIXES:
        sys.exit(f"no test input is repaired for: {', '.join(sorted(missed))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("path", type=Path)
    parser.add_argument("--every-rule", action="store_true")
    parser.add_argument("--leaves", action="append", default=[])
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    arguments, flags = parser.parse_known_args(words[:split])
    if arguments.every_rule:
        check_every_rule(arguments.path)
        return
    result = check(arguments.path, flags + words[split:])
    print(result.patch, end="")
    if result.alarms_left != set(arguments.leaves):
        sys.exit(f"{arguments.path}: after --fix the alarms are {sorted(result.alarms_left)}")


if __name__ == "__main__":
    main()
