"""How time and memory grow with the input, and shrink with jobs and the result cache."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from .timing import PAIRS, RUNS, Figure, Warplint, median_ratio

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
PROLOGUE = """\
.visible .entry {name}(.param .u64 data) .reqntid 128
{{
  .reg .b32 %r<{registers}>;
  .reg .b64 %rd<4>;
  .shared .align 4 .b8 cells[512];
  ld.param.u64 %rd0, [data];
  mov.u32 %r0, %tid.x;
  mov.u32 %r1, cells;
  mad.lo.s32 %r2, %r0, 4, %r1;
  mul.wide.u32 %rd1, %r0, 4;
  add.s64 %rd2, %rd0, %rd1;
  ld.global.u32 %r3, [%rd2];
"""
ROUND = """\
  st.shared.u32 [%r2], %r{last};
  bar.sync 0;
  xor.b32 %r{peer}, %r0, {mask};
  mad.lo.s32 %r{address}, %r{peer}, 4, %r1;
  ld.shared.u32 %r{value}, [%r{address}];
  bar.sync 0;
"""


def _kernel(name: str, rounds: int) -> str:
    """Passes values between threads through shared memory, in straight-line code."""
    lines = [PROLOGUE.format(name=name, registers=3 * rounds + 4)]
    for last in range(3, 3 * rounds + 3, 3):
        lines.append(
            ROUND.format(
                last=last, peer=last + 1, address=last + 2, value=last + 3, mask=last % 128
            )
        )
    return "".join(lines) + f"  st.global.u32 [%rd2], %r{3 * rounds + 3};\n  ret;\n}}\n"


def _write(path: Path, kernels: int, rounds: int) -> Path:
    path.parent.mkdir(exist_ok=True)
    # No two kernels are the same, or a check of one could stand for all.
    texts = (_kernel(f"{path.stem}_{index}", rounds + index % 10) for index in range(kernels))
    path.write_text(HEADER + "".join(texts))
    return path


def _folder(path: Path, files: int) -> Path:
    for index in range(files):
        _write(path / f"file{index}.ptx", kernels=1, rounds=100 + index % 10)
    return path


def growth(warplint: Warplint, scratch: Path) -> Iterator[Figure]:
    kernels = (_write(scratch / f"many{n}.ptx", n, 100) for n in (200, 20))
    ratio = median_ratio(warplint.seconds, *kernels)
    yield Figure("Time for 200 kernels in a file, against 20", ratio, at_most=12)

    lengths = (_write(scratch / f"long{n}.ptx", 1, n) for n in (20000, 2000))
    ratio = median_ratio(warplint.seconds, *lengths)
    yield Figure("Time for 120,000 instructions in a kernel, against 12,000", ratio, at_most=12)

    folders = [_folder(scratch / f"folder{n}", n) for n in (500, 50)]
    ratio = median_ratio(warplint.seconds, *folders)
    yield Figure("Time for 500 files in a folder, against 50", ratio, at_most=12)
    # Where the heap starts decides whether a run touches one huge page more, a sixth of the whole.
    many, few = (max(warplint.peak_megabytes(path) for _ in range(PAIRS)) for path in folders)
    yield Figure("The same, peak memory", many / few, at_most=1.2)


def jobs_and_cache(warplint: Warplint, files: list[Path], scratch: Path) -> Iterator[Figure]:
    folder = scratch / "project"
    folder.mkdir()
    for index, path in enumerate(files):
        shutil.copyfile(path, folder / f"{index}-{path.name}")

    one, two = (
        min(warplint.once("--no-cache", "--jobs", jobs, folder).wall for _ in range(RUNS))
        for jobs in ("1", "2")
    )
    yield Figure(f"Speed of two jobs against one, {len(files)} files", one / two, at_least=1.7)

    first, second = (
        warplint.once(folder, WARPLINT_CACHE_DIR=str(scratch / "cache")).cpu for _ in range(2)
    )
    yield Figure("Second run over that folder, against the first", second / first, at_most=0.1)
