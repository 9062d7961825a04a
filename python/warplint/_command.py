"""Finds the warplint command and runs it."""

import functools
import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from ._errors import CommandError
from ._report import Report, read_report

_REPORT_VERSION = 1


def _installed_commands() -> Iterator[str]:
    try:
        files = metadata.files("warplint") or []
    except metadata.PackageNotFoundError:
        files = []
    yield from (str(file.locate()) for file in files if file.name == "warplint")
    # `pip install --target` moves the commands after it has recorded where they are.
    yield str(Path(__file__).parents[1] / "bin/warplint")
    yield "warplint"


@functools.cache
def _find(chosen: str | None) -> Path:
    for candidate in [chosen] if chosen else _installed_commands():
        if found := shutil.which(candidate):
            return Path(found).resolve()
    if chosen:
        raise CommandError(f"WARPLINT_BINARY names {chosen}, which is not a program")
    raise CommandError(
        "cannot find the warplint command: install the wheel, or set WARPLINT_BINARY"
    )


def executable() -> Path:
    """The command that the package runs: $WARPLINT_BINARY, else the wheel's, else PATH's."""
    return _find(os.environ.get("WARPLINT_BINARY"))


def run(paths: Sequence[Path], flags: Sequence[str], text: str | None = None) -> Report:
    """Checks `paths`, and `text` if it is given."""
    if isinstance(flags, str):
        raise TypeError(f"flags must be a list of words, such as {flags.split()!r}")
    inputs = [f"./{path}" if str(path).startswith("-") else str(path) for path in paths]
    if text is not None:
        inputs.append("-")
    # The flags come last, since they may end in `--` and flags for nvcc.
    done = subprocess.run(
        [executable(), "--format", "json", *inputs, *flags],
        input=text or "",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode not in (0, 1):
        raise CommandError(done.stderr.strip() or f"warplint ended with status {done.returncode}")
    try:
        document = json.loads(done.stdout)
    except json.JSONDecodeError as error:
        raise CommandError(f"warplint printed no report with the flags {list(flags)}") from error
    if document["version"] != _REPORT_VERSION:
        raise CommandError(f"{executable()} writes reports of another version than this package")
    return read_report(document)
