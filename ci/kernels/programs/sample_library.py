"""Draws a fixed sample of the shared-memory kernels in a binary, one file for each.

Usage: sample_library.py OUTPUT_FOLDER COUNT CUOBJDUMP BINARY...

The sample is the kernels whose symbols have the lowest hashes, so it is uniform, it does not depend
on the order of modules, and a larger sample holds every smaller one.
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

SEED = "warplint"
HEADER = re.compile(r"\.address_size \d+\n")
# A pragma between a kernel's parameters and its body ends nothing.
END_OR_BODY = re.compile(r"\.pragma[^;]*;|[;{]")
BRACE = re.compile(r"[{}]")
SEMICOLON = re.compile(r"\s*;")
SYMBOL = re.compile(r"[A-Za-z_$][\w$]*")
DECLARED = re.compile(
    r"\.(?:entry|func)\s*(?:\.attribute\([^)]*\)\s*)?(?:\([^)]*\)\s*)?([\w$]+)"
    r"|\s([A-Za-z_$][\w$]*)\s*[\[=;]"
)


def declarations(text: str) -> Iterator[str]:
    """Cuts a module, less its header and comments, into its variables and functions."""
    start = position = 0
    while found := END_OR_BODY.search(text, position):
        position = found.end()
        if found[0] == "{":
            depth = 0
            for brace in BRACE.finditer(text, found.start()):
                depth += 1 if brace[0] == "{" else -1
                position = brace.end()
                if depth == 0:
                    break
            if after_initializer := SEMICOLON.match(text, position):
                position = after_initializer.end()
        elif found[0] != ";":
            continue
        yield text[start:position].strip()
        start = position


class Module:
    def __init__(self, text: str) -> None:
        text = re.sub(r"//.*\n?", "", text)
        header = HEADER.search(text)
        if not header:
            sys.exit("a module has no .address_size")
        self._header = text[: header.end()].lstrip()
        self._parts: list[tuple[str, str]] = []
        self.kernels: list[str] = []
        for part in declarations(text[header.end() :]):
            if name := DECLARED.search(part):
                self._parts.append((name[1] or name[2], part))
                if name[0].startswith(".entry"):
                    self.kernels.append(name[1])

    def alone(self, kernel: str) -> str:
        """A module of the kernel and of all that it refers to."""
        needed, done = {kernel}, set[str]()
        while fresh := needed - done:
            done |= fresh
            for name, part in self._parts:
                if name in fresh:
                    needed.update(SYMBOL.findall(part))
        kept = (part for name, part in self._parts if name in needed)
        return "\n".join((self._header, *kept, ""))


def rank(kernel: str) -> str:
    return hashlib.sha256(f"{SEED} {kernel}".encode()).hexdigest()


def sample(modules: Iterable[Path], count: int) -> dict[str, str]:
    """Of a kernel that several modules hold, the first copy counts."""
    chosen: dict[str, str] = {}
    for path in modules:
        module = Module(path.read_text())
        bar = max(map(rank, chosen)) if len(chosen) == count else None
        for kernel in module.kernels:
            if kernel not in chosen and (bar is None or rank(kernel) < bar):
                text = module.alone(kernel)
                if ".shared" in text:
                    chosen[kernel] = text
        chosen = {kernel: chosen[kernel] for kernel in sorted(chosen, key=rank)[:count]}
    return chosen


def plain_name(symbol: str) -> str:
    """The function's own name in a mangled symbol, with no namespace or template argument."""
    name, rest = symbol, symbol.removeprefix("_Z").lstrip("NL")
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
    return name[:60]


def main() -> None:
    folder, count, cuobjdump, *binaries = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        for binary in binaries:
            subprocess.run([cuobjdump, "-xptx", "all", binary], cwd=scratch, check=True)
        chosen = sample(sorted(Path(scratch).iterdir()), int(count))
    if len(chosen) < int(count):
        sys.exit(f"only {len(chosen)} kernels have PTX and use shared memory")
    for kernel, text in chosen.items():
        Path(folder, f"{plain_name(kernel)}.{rank(kernel)[:8]}.ptx").write_text(text)


if __name__ == "__main__":
    main()
