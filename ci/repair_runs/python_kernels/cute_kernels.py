"""Right CuTe DSL kernels for Hopper."""

import cutlass
from cutlass import Float32, Int32, Int64, cute, pipeline
from cutlass.cute.nvgpu import cpasync
from cutlass.memory import SmemAllocator

THREADS = 128
STAGES = 3


@cute.jit
def add_up(partial: cute.Tensor, thread: Int32):
    for level in cutlass.range_constexpr(7):
        half = 64 >> level
        if thread < half:
            partial[thread] = partial[thread] + partial[thread + half]
        cute.arch.sync_threads()


@cute.kernel
def normalise(source: cute.Tensor, target: cute.Tensor, steps: Int32):
    thread, _, _ = cute.arch.thread_idx()
    partial = SmemAllocator().allocate_tensor(Float32, cute.make_layout(THREADS))
    for step in range(steps):
        value = source[thread, step]
        partial[thread] = value
        cute.arch.sync_threads()
        add_up(partial, thread)
        target[thread, step] = value / partial[0]
        cute.arch.sync_threads()


def element(matrix, row, column):
    return cute.make_tensor(matrix.iterator + matrix.layout((row, column)), cute.make_layout(1))


@cute.kernel
def reverse_ahead(source: cute.Tensor, target: cute.Tensor, steps: Int32):
    thread, _, _ = cute.arch.thread_idx()
    layout = cute.make_layout((THREADS, STAGES))
    ring = SmemAllocator().allocate_tensor(Float32, layout, 16)
    atom = cute.make_copy_atom(cpasync.CopyG2SOp(), Float32, num_bits_per_copy=32)
    cute.copy(atom, element(source, thread, 0), element(ring, thread, 0))
    cute.arch.cp_async_commit_group()
    for step in range(steps):
        ahead = (step + 1) % STAGES
        if step + 1 < steps:
            cute.copy(atom, element(source, thread, step + 1), element(ring, thread, ahead))
        cute.arch.cp_async_commit_group()
        cute.arch.cp_async_wait_group(1)
        cute.arch.sync_threads()
        target[thread, step] = ring[THREADS - 1 - thread, step % STAGES]


@cute.kernel
def reverse_in_bulk(source: cute.Tensor, target: cute.Tensor, steps: Int32):
    thread, _, _ = cute.arch.thread_idx()
    memory = SmemAllocator()
    inbox = memory.allocate_tensor(Float32, cute.make_layout(THREADS), 128)
    outbox = memory.allocate_tensor(Float32, cute.make_layout(THREADS), 128)
    landed = memory.allocate_array(Int64, 1)
    load = cute.make_copy_atom(cpasync.CopyBulkG2SOp(), Float32, num_bits_per_copy=32 * THREADS)
    store = cute.make_copy_atom(cpasync.CopyBulkS2GOp(), Float32, num_bits_per_copy=32 * THREADS)
    if thread == 0:
        cute.arch.mbarrier_init(landed, 1)
    cute.arch.mbarrier_init_fence()
    cute.arch.sync_threads()
    for step in range(steps):
        if thread == 0:
            cute.arch.mbarrier_arrive_and_expect_tx(landed, 4 * THREADS)
            cute.copy(load, source[None, step], inbox, mbar_ptr=landed)
        cute.arch.mbarrier_wait(landed, step % 2)
        value = inbox[THREADS - 1 - thread]
        cute.arch.cp_async_bulk_wait_group(0, read=True)
        cute.arch.sync_threads()
        outbox[thread] = value
        cute.arch.fence_view_async_shared()
        cute.arch.sync_threads()
        if thread == 0:
            cute.copy(store, outbox, target[None, step])
            cute.arch.cp_async_bulk_commit_group()
    cute.arch.cp_async_bulk_wait_group(0, read=True)


@cute.kernel
def reverse_in_roles(source: cute.Tensor, target: cute.Tensor, steps: Int32):
    thread, _, _ = cute.arch.thread_idx()
    memory = SmemAllocator()
    ring = memory.allocate_tensor(Float32, cute.make_layout((64, STAGES)), 16)
    full = memory.allocate_array(Int64, STAGES)
    empty = memory.allocate_array(Int64, STAGES)
    if thread < STAGES:
        cute.arch.mbarrier_init(full + thread, 64)
        cute.arch.mbarrier_init(empty + thread, 64)
    cute.arch.sync_threads()
    if thread < 64:
        for step in range(steps):
            slot = step % STAGES
            cute.arch.mbarrier_wait(empty + slot, ((step // STAGES) & 1) ^ 1)
            ring[thread, slot] = source[thread, step]
            cute.arch.mbarrier_arrive(full + slot)
    else:
        for step in range(steps):
            slot = step % STAGES
            cute.arch.mbarrier_wait(full + slot, (step // STAGES) & 1)
            target[thread, step] = ring[THREADS - 1 - thread, slot]
            cute.arch.mbarrier_arrive(empty + slot)


@cute.kernel
def reverse_in_pipeline(source: cute.Tensor, target: cute.Tensor, steps: Int32):
    thread, _, _ = cute.arch.thread_idx()
    memory = SmemAllocator()
    ring = memory.allocate_tensor(Float32, cute.make_layout((64, STAGES)), 16)
    channel = pipeline.PipelineAsync.create(
        barrier_storage=memory.allocate_array(Int64, 2 * STAGES),
        num_stages=STAGES,
        producer_group=pipeline.CooperativeGroup(pipeline.Agent.Thread, 64),
        consumer_group=pipeline.CooperativeGroup(pipeline.Agent.Thread, 64),
    )
    head = pipeline.make_pipeline_state(pipeline.PipelineUserType.Producer, STAGES)
    tail = pipeline.make_pipeline_state(pipeline.PipelineUserType.Consumer, STAGES)
    if thread < 64:
        for step in range(steps):
            channel.producer_acquire(head)
            ring[thread, head.index] = source[thread, step]
            channel.producer_commit(head)
            head.advance()
    else:
        for step in range(steps):
            channel.consumer_wait(tail)
            target[thread, step] = ring[THREADS - 1 - thread, tail.index]
            channel.consumer_release(tail)
            tail.advance()


@cute.jit
def launch(kernel: cutlass.Constexpr, source: cute.Tensor, target: cute.Tensor, steps: Int32):
    kernel(source, target, steps).launch(grid=(1, 1, 1), block=(THREADS, 1, 1))


def _arguments(kernel):
    def matrix():
        return cute.runtime.make_fake_compact_tensor(Float32, (THREADS, 64), assumed_align=16)

    return lambda: (launch, kernel, matrix(), matrix(), Int32(8))


#: For each kernel, what gives the arguments of `warplint.repair`.
TARGETS = {
    kernel.__name__: _arguments(kernel)
    for kernel in (normalise, reverse_ahead, reverse_in_bulk, reverse_in_roles, reverse_in_pipeline)
}
