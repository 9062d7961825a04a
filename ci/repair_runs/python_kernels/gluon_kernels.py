"""Right Gluon kernels for Hopper, each with a launch and the result that it must give."""

import triton
from triton.backends.compiler import GPUTarget
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource
from triton.experimental.gluon.language.nvidia import hopper
from triton.experimental.gluon.language.nvidia.ampere import async_copy
from triton.experimental.gluon.language.nvidia.hopper import fence_async_shared, mbarrier, tma
from triton.experimental.gluon.nvidia.hopper import TensorDescriptor

TILE = gl.constexpr(64)
TILE_BYTES = gl.constexpr(64 * 64 * 2)
SWIZZLED = gl.NVMMASharedLayout(swizzle_byte_width=128, element_bitwidth=16, rank=2)


@gluon.jit
def new_barriers(SLOTS: gl.constexpr):
    barriers = gl.allocate_shared_memory(gl.int64, [SLOTS, 1], mbarrier.MBarrierLayout())
    for slot in gl.static_range(SLOTS):
        mbarrier.init(barriers.index(slot), count=1)
    return barriers


@gluon.jit
def double_in_turn(source, target, steps):
    registers: gl.constexpr = gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0])
    inbox = gl.allocate_shared_memory(gl.float16, [TILE, TILE], source.layout)
    outbox = gl.allocate_shared_memory(gl.float16, [TILE, TILE], target.layout)
    landed = gl.allocate_shared_memory(gl.int64, [1], mbarrier.MBarrierLayout())
    mbarrier.init(landed, count=1)
    row = gl.program_id(0) * TILE
    for step in range(steps):
        mbarrier.expect(landed, TILE_BYTES)
        tma.async_copy_global_to_shared(source, [row, step * TILE], landed, inbox)
        mbarrier.wait(landed, step % 2)
        values = inbox.load(registers)
        tma.store_wait(0)
        outbox.store(values * 2)
        fence_async_shared()
        tma.async_copy_shared_to_global(target, [row, step * TILE], outbox)
    tma.store_wait(0)


@gluon.jit
def double_ahead(source, target, steps):
    registers: gl.constexpr = gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0])
    inbox = gl.allocate_shared_memory(gl.float16, [2, TILE, TILE], source.layout)
    outbox = gl.allocate_shared_memory(gl.float16, [2, TILE, TILE], target.layout)
    full = new_barriers(2)
    row = gl.program_id(0) * TILE
    mbarrier.expect(full.index(0), TILE_BYTES, pred=steps > 0)
    tma.async_copy_global_to_shared(source, [row, 0], full.index(0), inbox.index(0), steps > 0)
    for step in range(steps):
        ahead, more = (step + 1) % 2, step + 1 < steps
        at = [row, (step + 1) * TILE]
        mbarrier.expect(full.index(ahead), TILE_BYTES, pred=more)
        tma.async_copy_global_to_shared(source, at, full.index(ahead), inbox.index(ahead), more)
        mbarrier.wait(full.index(step % 2), (step >> 1) & 1)
        values = inbox.index(step % 2).load(registers)
        tma.store_wait(1)
        outbox.index(step % 2).store(values * 2)
        fence_async_shared()
        tma.async_copy_shared_to_global(target, [row, step * TILE], outbox.index(step % 2))
    tma.store_wait(0)


@gluon.jit
def sum_rows(source, target, steps):
    wide: gl.constexpr = gl.BlockedLayout([1, 1], [1, 32], [4, 1], [1, 0])
    tall: gl.constexpr = gl.BlockedLayout([1, 8], [32, 1], [1, 4], [1, 0])
    shared: gl.constexpr = gl.SwizzledSharedLayout(4, 1, 8, [1, 0])
    ring = gl.allocate_shared_memory(gl.float32, [3, 32, 32], shared)
    rows = gl.program_id(0) * 32 + gl.arange(0, 32, gl.SliceLayout(1, wide))
    first = source + rows[:, None] * steps * 32 + gl.arange(0, 32, gl.SliceLayout(0, wide))[None, :]
    for early in gl.static_range(2):
        async_copy.async_copy_global_to_shared(ring.index(early), first + early * 32, early < steps)
        async_copy.commit_group()
    total = gl.zeros([32, 32], gl.float32, tall)
    for step in range(steps):
        late = step + 2
        async_copy.async_copy_global_to_shared(
            ring.index(late % 3), first + late * 32, late < steps
        )
        async_copy.commit_group()
        async_copy.wait_group(2)
        total += ring.index(step % 3).load(tall)
    async_copy.wait_group(0)
    places = gl.program_id(0) * 32 + gl.arange(0, 32, gl.SliceLayout(1, tall))
    gl.store(target + places, gl.sum(total, 1))


@gluon.jit
def fetch(left, right, lefts, rights, full, step, slot, wanted):
    mbarrier.expect(full.index(slot), 2 * TILE_BYTES, pred=wanted)
    at = [gl.program_id(0) * TILE, step * TILE]
    tma.async_copy_global_to_shared(left, at, full.index(slot), lefts.index(slot), wanted)
    at = [step * TILE, 0]
    tma.async_copy_global_to_shared(right, at, full.index(slot), rights.index(slot), wanted)


@gluon.jit
def write_product(target, total):
    staging = gl.allocate_shared_memory(gl.float16, [TILE, TILE], target.layout)
    staging.store(total.to(gl.float16))
    fence_async_shared()
    tma.async_copy_shared_to_global(target, [gl.program_id(0) * TILE, 0], staging)
    tma.store_wait(0)


@gluon.jit
def multiply(left, right, target, steps):
    layout: gl.constexpr = gl.NVMMADistributedLayout([3, 0], [4, 1], [16, TILE, 16])
    lefts = gl.allocate_shared_memory(gl.float16, [3, TILE, TILE], left.layout)
    rights = gl.allocate_shared_memory(gl.float16, [3, TILE, TILE], right.layout)
    full = new_barriers(3)
    for early in gl.static_range(2):
        fetch(left, right, lefts, rights, full, early, early, early < steps)
    total = hopper.warpgroup_mma_init(gl.zeros([TILE, TILE], gl.float32, layout))
    for step in range(steps):
        slot = step % 3
        mbarrier.wait(full.index(slot), step // 3 % 2)
        total = hopper.warpgroup_mma(lefts.index(slot), rights.index(slot), total, is_async=True)
        total = hopper.warpgroup_mma_init(hopper.warpgroup_mma_wait(1, deps=[total]))
        fetch(left, right, lefts, rights, full, step + 2, (step + 2) % 3, step + 2 < steps)
    product = hopper.warpgroup_mma_wait(0, deps=[total])
    write_product(target, product)


@gluon.jit
def produce(left, right, lefts, rights, full, empty, steps):
    for step in range(steps):
        mbarrier.wait(empty.index(step % 2), ((step // 2) & 1) ^ 1)
        fetch(left, right, lefts, rights, full, step, step % 2, True)


@gluon.jit
def consume(lefts, rights, full, empty, steps):
    layout: gl.constexpr = gl.NVMMADistributedLayout([3, 0], [4, 1], [16, TILE, 16])
    total = gl.zeros([TILE, TILE], gl.float32, layout)
    slot, phase = 0, 0
    for _ in range(steps):
        mbarrier.wait(full.index(slot), phase)
        pending = hopper.warpgroup_mma(lefts.index(slot), rights.index(slot), total, is_async=True)
        total = hopper.warpgroup_mma_wait(0, deps=[pending])
        mbarrier.arrive(empty.index(slot))
        phase ^= slot
        slot ^= 1
    return (total,)


@gluon.jit
def multiply_in_roles(left, right, target, steps):
    lefts = gl.allocate_shared_memory(gl.float16, [2, TILE, TILE], left.layout)
    rights = gl.allocate_shared_memory(gl.float16, [2, TILE, TILE], right.layout)
    full, empty = new_barriers(2), new_barriers(2)
    consumer = (lefts, rights, full, empty, steps)
    (product,) = gl.warp_specialize(
        [(consume, consumer), (produce, (left, right, lefts, rights, full, empty, steps))],
        [1],
        [40],
    )
    write_product(target, product)


def _compile(kernel, *types):
    signature = dict(zip(kernel.arg_names, (*types, "i32"), strict=True))
    return (triton.compile(GluonASTSource(kernel, signature, {}), GPUTarget("cuda", 90, 32)),)


_TILES = f"tensordesc<fp16[64,64],{SWIZZLED!r}>"

#: For each kernel, what gives the arguments of `warplint.repair`.
TARGETS = {
    "double_in_turn": lambda: _compile(double_in_turn, _TILES, _TILES),
    "double_ahead": lambda: _compile(double_ahead, _TILES, _TILES),
    "sum_rows": lambda: _compile(sum_rows, "*fp32", "*fp32"),
    "multiply": lambda: _compile(multiply, _TILES, _TILES, _TILES),
    "multiply_in_roles": lambda: _compile(multiply_in_roles, _TILES, _TILES, _TILES),
}


def wrong_values(name, blocks=1024, steps=16):
    """Runs a kernel on the GPU. Its inputs are small integers, so every sum is exact."""
    import torch

    def draw(rows, columns, kind=torch.float16):
        return torch.randint(-1, 2, (rows, columns), device="cuda").to(kind)

    if name == "sum_rows":
        source = draw(32 * blocks, 32 * steps, torch.float32)
        inputs, expected = [source], source.sum(1)
    elif name.startswith("double"):
        source = draw(64 * blocks, 64 * steps)
        inputs, expected = [source], source * 2
    else:
        inputs = [draw(64 * blocks, 64 * steps), draw(64 * steps, 64)]
        expected = (inputs[0].float() @ inputs[1].float()).half()
    result = torch.full_like(expected, 77)
    arguments = [*inputs, result]
    if name != "sum_rows":
        arguments = [TensorDescriptor.from_tensor(each, [64, 64], SWIZZLED) for each in arguments]
    globals()[name][blocks,](*arguments, steps)
    return int((result != expected).sum())
