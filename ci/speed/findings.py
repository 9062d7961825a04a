"""How time grows with the findings, and with the parts of one file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from .scaling import HEADER, PROLOGUE
from .timing import Figure, Warplint, median_ratio

RACE = """\
  st.shared.u32 [%r2], %r3;
  xor.b32 %r4, %r0, 64;
  mad.lo.s32 %r5, %r4, 4, %r1;
  {barrier}ld.shared.u32 %r3, [%r5];
"""
END = "  st.global.u32 [%rd2], %r3;\n  ret;\n}\n"
BANNER = "\nFatbin ptx code:\n================\narch = sm_90\n"
CHUNK = """\
!tile = !ttg.memdesc<64x64xf16, #ttg.nvmma_shared<{{swizzlingByteWidth = 128}}>, #ttg.shared_memory>
!desc = !tt.tensordesc<tensor<64x64xf16>>
module {{
  tt.func @store{index}(%x: tensor<64x64xf16>, %desc: !desc, %at: i32) {{
    %tile = ttg.local_alloc %x : (tensor<64x64xf16>) -> !tile
    ttng.async_tma_copy_local_to_global %desc[%at, %at] %tile : !desc, !tile
    ttng.async_tma_store_wait {{pendings = 0 : i32}}
    tt.return
  }}
}}
"""


def racy_kernel(name: str, barrier: str = "") -> str:
    return PROLOGUE.format(name=name, registers=6) + RACE.format(barrier=barrier) + END


def _kernels(count: int) -> str:
    return HEADER + "".join(racy_kernel(f"k{index}") for index in range(count))


def _findings(count: int) -> str:
    """Each race has source lines of its own, or they would pass for one unrolled loop."""
    races = (
        f"  .loc 1 {2 * index + 1} 0\n"
        + RACE.format(barrier=f".loc 1 {2 * index + 2} 0\n  ")
        + "  bar.sync 0;\n"
        for index in range(count)
    )
    body = PROLOGUE.format(name="k", registers=6) + "".join(races) + END
    return HEADER + body + '.file 1 "k.cu"\n'


def _modules(count: int) -> str:
    filler = "// as long as a small compiled module\n" * 500
    kernels = (racy_kernel(f"k{index}", "bar.sync 0;\n  ") for index in range(count))
    return "".join(BANNER + HEADER + kernel + filler for kernel in kernels)


def _chunks(count: int) -> str:
    return "// -----\n".join(CHUNK.format(index=index) for index in range(count))


SHAPES: list[tuple[str, Callable[[int], str], int]] = [
    ("racy kernels in a file", _kernels, 50),
    ("findings in a kernel", _findings, 20),
    ("modules in a cuobjdump listing", _modules, 50),
    ("racy `// -----` chunks", _chunks, 50),
]


def growth_with_findings(warplint: Warplint, scratch: Path) -> Iterator[Figure]:
    large, small = scratch / "large.txt", scratch / "small.txt"
    for what, generate, count in SHAPES:
        large.write_text(generate(10 * count))
        small.write_text(generate(count))
        ratio = median_ratio(warplint.seconds, large, small)
        yield Figure(f"Time for {10 * count} {what}, against {count}", ratio, at_most=12)
