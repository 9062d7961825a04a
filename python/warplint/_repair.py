"""Repairs of Gluon and CuTe DSL kernels, as edits of their Python files."""

import difflib
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._errors import CommandError
from ._fix.compilers import CuteKernel, GluonKernel, Kernel
from ._report import Report


def _replace(path: Path, data: bytes) -> None:
    """The file is whole at every moment, old or new."""
    with tempfile.TemporaryDirectory(prefix=".warplint-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        shutil.copymode(path, draft)
        draft.replace(path)


def _lines(data: bytes) -> list[bytes]:
    """As `patch` counts them, with its mark on a last line that has no end."""
    *whole, rest = data.split(b"\n")
    lines = [line + b"\n" for line in whole]
    return [*lines, rest + b"\n\\ No newline at end of file\n"] if rest else lines


@dataclass(frozen=True)
class Repair:
    """Checked edits. No file has changed until `write` is called."""

    #: For each fix, its place and what it does.
    fixes: tuple[str, ...]
    #: What is still found with all the edits made. Lines count as in the unedited files.
    remaining: Report
    #: Why something was left alone.
    notes: tuple[str, ...]
    #: The bytes of each edited file, before and after.
    files: Mapping[Path, tuple[bytes, bytes]] = field(repr=False)

    def diff(self, root: str | os.PathLike[str] = ".") -> bytes:
        """A patch that `git apply` takes in the folder `root`."""
        patch: list[bytes] = []
        for path, (old, new) in self.files.items():
            name = os.fsencode(os.path.relpath(path, Path(root).resolve()))
            patch += difflib.diff_bytes(
                difflib.unified_diff, _lines(old), _lines(new), b"a/" + name, b"b/" + name
            )
        return b"".join(patch)

    def write(self) -> None:
        """Raises `CommandError`, and writes nothing, if a file is read-only or has changed."""
        for path, (old, _) in self.files.items():
            if path.read_bytes() != old:
                raise CommandError(f"{path} has changed since it was read, and is not repaired")
            if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
                raise CommandError(f"{path} is read-only, and is not repaired")
        for path, (_, new) in self.files.items():
            _replace(path, new)


def require_libcst() -> None:
    try:
        import libcst  # noqa: F401
    except ImportError as error:
        raise ImportError("repairs of Python need LibCST: pip install 'warplint[fix]'") from error


def repair_kernels(
    faulty: Sequence[Kernel], others: Sequence[Kernel], flags: Sequence[str]
) -> Repair:
    """Repairs the `faulty` kernels, with no harm to the `others`."""
    require_libcst()
    from ._fix.search import Search
    from ._fix.trials import Workbench

    bench = Workbench(flags)
    search = Search(bench, [*faulty, *others])
    for kernel in faulty:
        if all(bench.source(file) is None for file in bench.original(kernel).files):
            bench.notes["a kernel is not repaired, since its source is installed or unknown"] = None
        else:
            search.repair(kernel)
    reports = [search.present(kernel).report for kernel in faulty]
    remaining = Report(
        (finding for report in reports for finding in report),
        (kernel for report in reports for kernel in report.kernels),
    )
    files = {
        path: (source.data, edited.data)
        for path, edited in bench.edited(search.changes).items()
        if (source := bench.source(path))
    }
    fixes = tuple(
        f"{fix.changes[0].file}:{fix.changes[0].line}: {'; '.join(fix.titles)}"
        for fix in search.fixes
    )
    return Repair(fixes, remaining, tuple(bench.notes), files)


def _kernel_of(target: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Kernel:
    if hasattr(target, "metadata_group"):
        kernel = GluonKernel.of(target.src, target.metadata._asdict(), target.metadata_group)
        if kernel and not arguments and not keywords:
            return kernel
    elif callable(target) and not hasattr(target, "__ptx__"):
        return CuteKernel(target, arguments, keywords)
    raise TypeError(
        "expected a compiled Gluon kernel, or a CuTe DSL function with the arguments of "
        f"cute.compile, not {type(target).__name__}"
    )


def repair(
    target: object,
    /,
    *arguments: Any,
    others: Sequence[object] = (),
    flags: Sequence[str] = (),
    **keywords: Any,
) -> Repair:
    """Works out edits of the Python source that mend the findings in `target`.

    `target` is a compiled Gluon kernel, or a CuTe DSL function followed by what `cute.compile`
    takes. Each fix has been compiled and analysed again, for `target` and for the `others`:
    compiled Gluon kernels, or tuples of a function and its arguments. `flags` are the command's.
    """
    calls = (each if isinstance(each, tuple) else (each,) for each in others)
    bystanders = [_kernel_of(call[0], call[1:], {}) for call in calls]
    return repair_kernels([_kernel_of(target, arguments, keywords)], bystanders, flags)
