"""Gluon kernels, where the author writes the barriers and fences."""

import torch
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia import hopper
from triton.experimental.gluon.language.nvidia.hopper import fence_async_shared, mbarrier, tma
from triton.experimental.gluon.nvidia.hopper import TensorDescriptor

# Later releases renamed both.
tma_load = getattr(tma, "async_load", tma.async_copy_global_to_shared)
tma_store = getattr(tma, "async_store", tma.async_copy_shared_to_global)

SLOTS = gl.constexpr(3)
TILE = gl.constexpr(64)


@gluon.jit
def barrier_ring():
    barriers = gl.allocate_shared_memory(gl.int64, [SLOTS, 1], mbarrier.MBarrierLayout())
    for slot in gl.static_range(SLOTS):
        mbarrier.init(barriers.index(slot), count=1)
    return barriers


@gluon.jit
def load_tiles(source, ring, full, empty, steps):
    for step in range(steps):
        slot = step % SLOTS
        mbarrier.wait(empty.index(slot), (step // SLOTS + 1) % 2)
        mbarrier.expect(full.index(slot), source.block_type.nbytes)
        tma_load(source, [step * TILE, 0], full.index(slot), ring.index(slot))


@gluon.jit
def store_tile(target, row, staging, values):
    tma.store_wait(0)
    staging.store(values.to(gl.float16))
    fence_async_shared()
    tma_store(target, [row, 0], staging)


@gluon.jit
def double_tiles(target, ring, full, empty, steps):
    layout: gl.constexpr = gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0])
    staging = gl.allocate_shared_memory(gl.float16, [TILE, TILE], target.layout)
    for step in range(steps):
        slot = step % SLOTS
        mbarrier.wait(full.index(slot), step // SLOTS % 2)
        values = ring.index(slot).load(layout)
        fence_async_shared()
        mbarrier.arrive(empty.index(slot))
        store_tile(target, step * TILE, staging, values * 2)
    tma.store_wait(0)


@gluon.jit
def square_tiles(target, ring, full, empty, steps):
    layout: gl.constexpr = gl.NVMMADistributedLayout([3, 0], [4, 1], [16, TILE, 16])
    staging = gl.allocate_shared_memory(gl.float16, [TILE, TILE], target.layout)
    total = gl.zeros([TILE, TILE], gl.float32, layout)
    for step in range(steps):
        slot = step % SLOTS
        mbarrier.wait(full.index(slot), step // SLOTS % 2)
        pending = hopper.warpgroup_mma(ring.index(slot), ring.index(slot), total, is_async=True)
        total = hopper.warpgroup_mma_wait(0, deps=[pending])
        mbarrier.arrive(empty.index(slot))
    store_tile(target, 0, staging, total)
    tma.store_wait(0)


@gluon.jit
def consume(target, ring, full, empty, steps, SQUARE: gl.constexpr):
    if SQUARE:
        square_tiles(target, ring, full, empty, steps)
    else:
        double_tiles(target, ring, full, empty, steps)


@gluon.jit
def specialized_pipeline(source, target, steps, SQUARE: gl.constexpr):
    ring = gl.allocate_shared_memory(gl.float16, [SLOTS, TILE, TILE], source.layout)
    full, empty = barrier_ring(), barrier_ring()
    gl.warp_specialize(
        [
            (consume, (target, ring, full, empty, steps, SQUARE)),
            (load_tiles, (source, ring, full, empty, steps)),
        ],
        [1],
        [24],
    )


def pipelines() -> None:
    layout = gl.NVMMASharedLayout(swizzle_byte_width=128, element_bitwidth=16, rank=2)
    tiles = TensorDescriptor.from_tensor(
        torch.empty(640, 64, dtype=torch.float16), [64, 64], layout
    )
    specialized_pipeline[1,](tiles, tiles, 10, SQUARE=False)
    if torch.cuda.get_device_capability()[0] == 9:
        specialized_pipeline[1,](tiles, tiles, 10, SQUARE=True)
