"""A Gluon kernel that fills a tile and stores it by TMA, with or without the fence between.

For the Triton that the tests pin: from 3.7.1 on, Triton adds this fence itself.
"""

import triton
from triton.backends.compiler import GPUTarget
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource
from triton.experimental.gluon.language.nvidia.hopper import fence_async_shared, tma
from triton.experimental.gluon.nvidia.hopper import TensorDescriptor

LAYOUT = gl.NVMMASharedLayout(swizzle_byte_width=128, element_bitwidth=16, rank=2)


@gluon.jit
def fill(target, tiles, FENCE: gl.constexpr):
    registers: gl.constexpr = gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0])
    staging = gl.allocate_shared_memory(gl.float16, [64, 64], target.layout)
    for tile in range(tiles):
        staging.store(gl.full([64, 64], tile.to(gl.float16), gl.float16, registers))
        if FENCE:
            fence_async_shared()
        tma.async_copy_shared_to_global(
            target, [(gl.program_id(0) * tiles + tile) * 64, 0], staging
        )
        tma.store_wait(0)


def compile_fill(*, fence):
    """Needs no GPU."""
    signature = {
        "target": f"tensordesc<fp16[64,64],{LAYOUT!r}>",
        "tiles": "i32",
        "FENCE": "constexpr",
    }
    source = GluonASTSource(fill, signature, {"FENCE": fence})
    return triton.compile(source, GPUTarget("cuda", 90, 32))


def count_wrong_values(*, fence, blocks=1024, tiles=32):
    """Runs the kernel on the GPU."""
    import torch

    result = torch.full((blocks, tiles, 64 * 64), -1, dtype=torch.float16, device="cuda")
    fill[blocks,](TensorDescriptor.from_tensor(result.view(-1, 64), [64, 64], LAYOUT), tiles, fence)
    return int((result != torch.arange(tiles, device="cuda")[:, None]).sum())
