"""Compiles and analyses kernels as they would be with some changes of their source."""

import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._command import executable, run
from .._errors import CommandError
from .._report import Report
from .compilers import Kernel
from .overlay import LoadedFile
from .places import Lines
from .source import Change, Edited, SourceFile, is_installed

_PTX_FILE = re.compile(r'^\s*\.file\s+(\d+)\s+"([^"]*)"', re.MULTILINE)
_PTX_LINE = re.compile(r"((?:\.loc|inlined_at)\s+(\d+)\s+)(\d+)")
_MLIR_LINE = re.compile(r'("([^"\n]*)":)(\d+)(?=:)')


@dataclass(frozen=True)
class Trial:
    #: Its lines are those of the files on disk.
    report: Report
    #: Those that the kernel has code from.
    lines: Lines

    @property
    def files(self) -> set[Path]:
        return {file for file, _ in self.lines}


def _with_old_lines(text: str, edited: Mapping[Path, Edited]) -> str:
    """Findings then compare across trials, and comments that suppress one still meet it."""
    numbered = dict(_PTX_FILE.findall(text))

    def restore(match: re.Match[str]) -> str:
        file = edited.get(Path(numbered.get(match[2]) or match[2]).resolve())
        line = int(match[3])
        if not file or not 0 < line <= len(file.origins):
            return match[0]
        return f"{match[1]}{file.origins[line - 1]}"

    return (_PTX_LINE if numbered else _MLIR_LINE).sub(restore, text)


class Workbench:
    def __init__(self, flags: Sequence[str]) -> None:
        self._flags = flags
        self._sources: dict[Path, SourceFile | None] = {}
        self._loaded: dict[Path, LoadedFile] = {}
        self._trials: dict[tuple[int, tuple[Change, ...]], Trial | None] = {}
        #: Why some files or candidates were left alone.
        self.notes: dict[str, None] = {}

    def source(self, name: str | Path) -> SourceFile | None:
        """None for a file that must not be edited."""
        path = Path(name).resolve()
        if path not in self._sources:
            self._sources[path] = None
            try:
                if path.suffix == ".py" and not is_installed(path):
                    self._sources[path] = SourceFile(path)
            except (OSError, SyntaxError, ValueError) as error:
                self.notes[f"{path} is not edited: {error}"] = None
        return self._sources[path]

    def _live(self, path: Path) -> LoadedFile:
        if path not in self._loaded:
            self._loaded[path] = LoadedFile(path)
        return self._loaded[path]

    def globals_of(self, path: Path) -> Mapping[str, Any]:
        return self._live(path).globals

    def edited(self, changes: Sequence[Change]) -> dict[Path, Edited]:
        files = (self.source(path) for path in dict.fromkeys(each.file for each in changes))
        return {file.path: file.edited(changes) for file in files if file}

    def original(self, kernel: Kernel) -> Trial:
        """Raises what the compiler raises."""
        key = (id(kernel), ())
        trial = self._trials[key] = self._trials.get(key) or self._run(kernel, {})
        assert trial
        return trial

    def attempt(self, kernel: Kernel, changes: tuple[Change, ...]) -> Trial | None:
        """None if it does not compile, or if some threads might miss a new barrier."""
        key = (id(kernel), changes)
        if key not in self._trials:
            edited = self.edited(changes)
            try:
                self._trials[key] = self._run(kernel, edited)
            except Exception:  # Each compiler has many kinds, and the author's code runs too.
                self._trials[key] = None
        return self._trials[key]

    def _run(self, kernel: Kernel, edited: Mapping[Path, Edited]) -> Trial | None:
        with tempfile.TemporaryDirectory(prefix="warplint-") as folder:
            with ExitStack() as overlays:
                for path, text in edited.items():
                    overlays.enter_context(self._live(path).reading_as(text))
                inputs = kernel.compile(Path(folder))
            if not inputs:
                raise CommandError("the function launches no kernel")
            for path in inputs:
                path.write_text(_with_old_lines(path.read_text("utf-8"), edited), "utf-8")
            ptx = inputs[0].read_text("utf-8")
            names = dict(_PTX_FILE.findall(ptx))
            if kernel.dialect.diverges and not self._converges(
                inputs[0], [*names.values()], edited
            ):
                return None
            report = run(inputs, ["--no-fixes", "--no-cache", *self._flags])
        paths = {number: Path(name).resolve() for number, name in names.items()}
        lines = ((paths[file], int(line)) for _, file, line in _PTX_LINE.findall(ptx))
        return Trial(report, frozenset(lines))

    def _converges(self, ptx: Path, names: list[str], edited: Mapping[Path, Edited]) -> bool:
        lines = [
            f"--converges-at={name}:{line}"
            for name in names
            if (file := edited.get(Path(name).resolve()))
            for line in file.added
        ]
        if not lines:
            return True
        done = subprocess.run([executable(), ptx, *lines], capture_output=True, check=False)
        if done.returncode == 1:
            self.notes["a barrier was not added where some threads might miss it"] = None
        elif done.returncode != 0:
            self.notes[done.stderr.decode(errors="replace").strip()] = None
        return done.returncode == 0
