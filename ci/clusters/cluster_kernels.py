"""Gluon kernels for clusters. `FAULT` names the one thing that a variant gets wrong."""

from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia import blackwell, hopper
from triton.experimental.gluon.language.nvidia.blackwell import clc
from triton.experimental.gluon.language.nvidia.hopper import cluster, mbarrier, tma

TILE = gl.constexpr(64)
SLOTS = gl.constexpr(2)


@gluon.constexpr_function
def split(ctas, dimension):
    """A layout in which the CTAs share out one dimension of a matrix."""
    return [[0, 2**bit] if dimension else [2**bit, 0] for bit in range(ctas.bit_length() - 1)]


@gluon.constexpr_function
def repeated(ctas, rank):
    """A layout in which each CTA holds everything."""
    return [[0] * rank] * (ctas.bit_length() - 1)


@gluon.constexpr_function
def registers(cga):
    return gl.BlockedLayout([1, 8], [8, 4], [4, 1], [1, 0], cga)


@gluon.jit
def write_out(out, values):
    layout: gl.constexpr = values.type.layout
    rows = gl.arange(0, values.shape[0], gl.SliceLayout(1, layout))
    columns = gl.arange(0, values.shape[1], gl.SliceLayout(0, layout))
    gl.store(out + rows[:, None] * values.shape[1] + columns[None, :], values)


@gluon.jit
def read_in(source, cga: gl.constexpr):
    layout: gl.constexpr = registers(cga)
    rows = gl.arange(0, TILE, gl.SliceLayout(1, layout))
    columns = gl.arange(0, TILE, gl.SliceLayout(0, layout))
    return gl.load(source + rows[:, None] * TILE + columns[None, :])


@gluon.jit
def barrier_ring(count: gl.constexpr, two_ctas: gl.constexpr = False):
    barriers = mbarrier.allocate_mbarrier(SLOTS, two_ctas)
    for slot in gl.static_range(SLOTS):
        mbarrier.init(barriers.index(slot), count=count)
    return barriers


@gluon.jit
def multicast_loop(source, out, steps, FAULT: gl.constexpr):
    tile = gl.allocate_shared_memory(gl.float16, [TILE, TILE], source.layout)
    full = mbarrier.allocate_mbarrier()
    mbarrier.init(full, count=1)
    for step in range(steps):
        mbarrier.expect(full, source.nbytes_per_cta * (2 if FAULT == "bytes" else 1))
        tma.async_load(source, [step * TILE, 0], full, tile, multicast=True)
        if FAULT != "wait":
            mbarrier.wait(full, step % 2)
        write_out(out, tile.load(registers(split(gl.num_ctas(), 0))))
        if FAULT == "wait":
            mbarrier.wait(full, step % 2)
        hopper.fence_async_shared()
        if FAULT != "barrier":
            cluster.barrier()


@gluon.jit
def load_tiles(source, ring, full, empty, steps, FAULT: gl.constexpr):
    for step in range(steps):
        slot = step % SLOTS
        if FAULT == "own_release":
            mbarrier.wait(empty.index(slot), (step // SLOTS + 1) % 2)
            mbarrier.expect(full.index(slot), source.nbytes_per_cta)
        else:
            mbarrier.wait(empty.index(slot), (step // SLOTS + 1) % 2, pred=FAULT != "no_release")
            mbarrier.expect(full.index(slot), source.nbytes_per_cta, from_cta=0)
        tma.async_load(source, [step * TILE, 0], full.index(slot), ring.index(slot), multicast=True)


@gluon.jit
def use_tiles(out, ring, full, empty, steps, FAULT: gl.constexpr):
    for step in range(steps):
        slot = step % SLOTS
        mbarrier.wait(full.index(slot), step // SLOTS % 2)
        if FAULT == "early_release":
            mbarrier.arrive(empty.index(slot))
        write_out(out, ring.index(slot).load(registers(split(2, 0))))
        hopper.fence_async_shared()
        if FAULT != "early_release":
            mbarrier.arrive(empty.index(slot))


@gluon.jit
def multicast_ring(source, out, steps, FAULT: gl.constexpr):
    ring = gl.allocate_shared_memory(gl.float16, [SLOTS, TILE, TILE], source.layout)
    full = barrier_ring(1)
    empty = barrier_ring(1, two_ctas=FAULT != "own_release")
    gl.warp_specialize(
        [
            (use_tiles, (out, ring, full, empty, steps, FAULT)),
            (load_tiles, (source, ring, full, empty, steps, FAULT)),
        ],
        [1],
        [24],
    )


@gluon.jit
def exchange(source, out, steps, FAULT: gl.constexpr):
    by_rows: gl.constexpr = split(gl.num_ctas(), 0)
    layout: gl.constexpr = gl.SwizzledSharedLayout(1, 1, 1, [1, 0], by_rows)
    tile = gl.allocate_shared_memory(gl.float16, [TILE, TILE], layout)
    for step in range(steps):
        tile.store(read_in(source + step, by_rows))
        if FAULT != "first_barrier":
            cluster.barrier(relaxed=FAULT == "relaxed")
        write_out(out, tile.load(registers(split(gl.num_ctas(), 1))))
        if FAULT != "second_barrier":
            cluster.barrier()


@gluon.jit
def read_peer_half(source, out, steps, FAULT: gl.constexpr):
    layout: gl.constexpr = gl.SwizzledSharedLayout(1, 1, 1, [1, 0], split(2, 0))
    tile = gl.allocate_shared_memory(gl.float16, [TILE, TILE], layout)
    tile.store(read_in(source, split(2, 0)))
    if FAULT != "barrier":
        cluster.barrier()
    write_out(out, tile.slice(TILE // 2, TILE // 2).load(registers(repeated(2, 2))))


@gluon.jit
def async_exchange(source, out, steps, FAULT: gl.constexpr):
    layout: gl.constexpr = gl.SwizzledSharedLayout(1, 1, 1, [1, 0], split(2, 0))
    tile = gl.allocate_shared_memory(gl.float16, [TILE, TILE], layout)
    full = mbarrier.allocate_mbarrier()
    mbarrier.init(full, count=1)
    for step in range(steps):
        mbarrier.expect(full, TILE * TILE * (2 if FAULT == "bytes" else 1))
        hopper.async_store(tile, read_in(source + step, split(2, 1)), full)
        if FAULT != "wait":
            mbarrier.wait(full, step % 2)
        write_out(out, tile.load(registers(split(2, 0))))
        if FAULT == "wait":
            mbarrier.wait(full, step % 2)
        if FAULT != "barrier":
            cluster.barrier()


@gluon.jit
def accumulator(a, b, two_ctas: gl.constexpr, cga: gl.constexpr):
    layout: gl.constexpr = blackwell.TensorMemoryLayout(
        [128, TILE], col_stride=1, cga_layout=cga, two_ctas=two_ctas
    )
    return blackwell.allocate_tensor_memory(
        gl.float32, [a.block_shape[0], b.block_shape[1]], layout
    )


@gluon.jit
def matmul(a, b, out, steps, PAIRS: gl.constexpr, FAULT: gl.constexpr):
    left = gl.allocate_shared_memory(gl.float16, a.block_shape, a.layout)
    right = gl.allocate_shared_memory(gl.float16, b.block_shape, b.layout)
    total = accumulator(a, b, PAIRS, split(gl.num_ctas(), 0))
    full = mbarrier.allocate_mbarrier(two_ctas=PAIRS)
    done = mbarrier.allocate_mbarrier()
    tells_peers: gl.constexpr = FAULT != "own_commit"
    commits: gl.constexpr = blackwell.tcgen05_mma_barrier_count([left, right], tells_peers, PAIRS)
    mbarrier.init(full, count=1)
    mbarrier.init(done, count=commits + (1 if FAULT == "count" else 0))
    for step in range(steps):
        mbarrier.expect(full, a.nbytes_per_cta + b.nbytes_per_cta)
        tma.async_load(a, [0, step * TILE], full, left)
        tma.async_load(b, [step * TILE, 0], full, right, multicast=True)
        if FAULT != "load_wait":
            mbarrier.wait(full, step % 2)
        if FAULT == "follower_reads":
            write_out(out, left.load(registers(split(gl.num_ctas(), 0))).to(gl.float32))
        blackwell.tcgen05_mma(
            left, right, total, use_acc=step > 0, multicast=tells_peers, mbarriers=[done]
        )
        if FAULT == "load_wait":
            mbarrier.wait(full, step % 2)
        mbarrier.wait(done, step % 2, pred=step + 1 < steps if FAULT == "last_wait" else True)
    write_out(out, total.load())


@gluon.jit
def load_operands(a, b, left, right, full, empty, tiles):
    for tile in range(tiles):
        slot = tile % SLOTS
        mbarrier.wait(empty.index(slot), (tile // SLOTS + 1) % 2)
        mbarrier.expect(full.index(slot), a.nbytes_per_cta + b.nbytes_per_cta)
        tma.async_load(a, [0, tile * TILE], full.index(slot), left.index(slot))
        tma.async_load(b, [tile * TILE, 0], full.index(slot), right.index(slot))


@gluon.jit
def multiply(left, right, total, full, empty, ready, drained, tiles, FAULT: gl.constexpr):
    for tile in range(tiles):
        slot = tile % SLOTS
        mbarrier.wait(drained, (tile + 1) % 2)
        mbarrier.wait(full.index(slot), tile // SLOTS % 2)
        if FAULT == "early_commit":
            blackwell.tcgen05_commit(empty.index(slot))
        blackwell.tcgen05_mma(left.index(slot), right.index(slot), total, use_acc=False)
        if FAULT != "early_commit":
            blackwell.tcgen05_commit(empty.index(slot))
        blackwell.tcgen05_commit(ready)


@gluon.jit
def drain(out, total, ready, drained, tiles):
    for tile in range(tiles):
        mbarrier.wait(ready, tile % 2)
        write_out(out + tile, total.load())
        mbarrier.arrive(drained)


@gluon.jit
def pair_pipeline(a, b, out, tiles, FAULT: gl.constexpr):
    left = gl.allocate_shared_memory(gl.float16, [SLOTS, 256, TILE], a.layout)
    right = gl.allocate_shared_memory(gl.float16, [SLOTS, TILE, TILE], b.layout)
    total = accumulator(a, b, True, split(2, 0))
    full = barrier_ring(1, two_ctas=True)
    empty = barrier_ring(1)
    ready = mbarrier.allocate_mbarrier()
    drained = mbarrier.allocate_mbarrier(two_ctas=FAULT != "own_release")
    mbarrier.init(ready, count=1)
    mbarrier.init(drained, count=1)
    gl.warp_specialize(
        [
            (drain, (out, total, ready, drained, tiles)),
            (multiply, (left, right, total, full, empty, ready, drained, tiles, FAULT)),
            (load_operands, (a, b, left, right, full, empty, tiles)),
        ],
        [1, 1],
        [24, 24],
    )


@gluon.jit
def steal_tiles(out, FAULT: gl.constexpr):
    layout: gl.constexpr = gl.SwizzledSharedLayout(1, 1, 1, [0], repeated(gl.num_ctas(), 1))
    answer = gl.allocate_shared_memory(gl.int64, [2], layout)
    full = mbarrier.allocate_mbarrier()
    mbarrier.init(full, count=1)
    has_work = gl.to_tensor(True)
    phase = 0
    while has_work:
        mbarrier.expect(full, 16)
        clc.try_cancel(answer, full)
        if FAULT != "wait":
            mbarrier.wait(full, phase)
        response = clc.load_result(answer)
        if FAULT == "wait":
            mbarrier.wait(full, phase)
        has_work = response.is_canceled()
        gl.store(out + response.program_id(0), 1, mask=has_work)
        phase ^= 1
        hopper.fence_async_shared()
        if FAULT != "barrier":
            cluster.barrier()
