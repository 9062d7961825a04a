"""A CuTe DSL kernel for a cluster of two, which stores a tile by TMA with or without the fence."""

import cutlass
from cutlass import cute
from cutlass.cute.nvgpu import cpasync
from cutlass.cute.runtime import make_ptr

THREADS = 128
CTAS = 2


@cute.kernel
def fill(target: cute.Pointer, first: cutlass.Int32, fence: cutlass.Constexpr):
    thread, _, _ = cute.arch.thread_idx()
    block, _, _ = cute.arch.block_idx()
    layout = cute.make_layout(THREADS)
    tile = cutlass.memory.SmemAllocator().allocate_tensor(cutlass.Int32, layout, 128)
    tile[thread] = first + thread
    if cutlass.const_expr(fence):
        cute.arch.fence_view_async_shared()
    cute.arch.cluster_arrive()
    cute.arch.cluster_wait()
    if thread == 0:
        bulk = cpasync.CopyBulkS2GOp()
        atom = cute.make_copy_atom(bulk, cutlass.Int32, num_bits_per_copy=THREADS * 32)
        cute.copy(atom, tile, cute.make_tensor((target + block * THREADS).align(16), layout))
        cute.arch.cp_async_bulk_commit_group()
        cute.arch.cp_async_bulk_wait_group(0)


@cute.jit
def launch_fill(target: cute.Pointer, first: cutlass.Int32, fence: cutlass.Constexpr):
    shapes = {"grid": (CTAS, 1, 1), "block": (THREADS, 1, 1), "cluster": (CTAS, 1, 1)}
    fill(target, first, fence).launch(**shapes)


def pointer_to(address):
    return make_ptr(cutlass.Int32, address, cutlass.AddressSpace.gmem, assumed_align=16)


def compile_fill(*, fence):
    """Needs no GPU."""
    return cute.compile(launch_fill, pointer_to(0), 0, fence, options="--gpu-arch sm_90a")


def count_wrong_values(*, fence):
    """Runs the kernel on the GPU."""
    import torch

    result = torch.full((CTAS, THREADS), -1, dtype=torch.int32, device="cuda")
    launch_fill(pointer_to(result.data_ptr()), 5, fence)
    torch.cuda.synchronize()
    return int((result != 5 + torch.arange(THREADS, device="cuda")).sum())
