"""Builds the repaired twin of a Triton kernel, outside Triton's cache."""

import functools
import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from ._command import run
from ._report import Report


@dataclass(frozen=True)
class Repaired:
    #: The kernel's files, as Triton's CompiledKernel takes them.
    files: dict[str, str]
    #: What is still found in the repaired PTX.
    remaining: Report


@functools.cache
def _process_folder() -> tempfile.TemporaryDirectory[str]:
    """Lasts as long as the process, because a kernel keeps the paths of its files."""
    return tempfile.TemporaryDirectory(prefix="warplint-")


def _assemble(ptx: Path) -> bytes:
    """Runs Triton's own ptxas step, with the options that the kernel was compiled with."""
    from triton.backends.compiler import GPUTarget
    from triton.compiler import make_backend

    metadata = json.loads(ptx.with_suffix(".json").read_text())
    target = GPUTarget(**metadata["target"])
    options = SimpleNamespace(**metadata)
    return bytes(make_backend(target).make_cubin(ptx.read_text(), metadata, options, target.arch))


def repair(ptx: Path, files: Mapping[str, str], flags: Sequence[str]) -> Repaired:
    """Applies the fixes to a copy of `ptx`, which is one of `files`."""
    folder = Path(tempfile.mkdtemp(dir=_process_folder().name))
    copy = Path(shutil.copyfile(ptx, folder / ptx.name))
    shutil.copyfile(files[f"{ptx.stem}.json"], copy.with_suffix(".json"))
    # The command reads the arguments' names there.
    if ttgir := files.get(f"{ptx.stem}.ttgir"):
        shutil.copyfile(ttgir, copy.with_suffix(".ttgir"))
    remaining = run([copy], ["--fix", *flags])
    if copy.read_bytes() == ptx.read_bytes():
        return Repaired(dict(files), remaining)
    cubin = copy.with_suffix(".cubin")
    cubin.write_bytes(_assemble(copy))
    return Repaired({**files, copy.name: str(copy), cubin.name: str(cubin)}, remaining)
