"""Compiles each variant of the cluster kernels to TTGIR and PTX, with no GPU.

Usage: compile_clusters.py OUTPUT_FOLDER
"""

import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cluster_kernels as kernels
import triton
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.nvidia.hopper import TensorDescriptor
from triton.runtime.jit import MockTensor

HALVES = MockTensor(gl.float16)
FLOATS = MockTensor(gl.float32)
STEPS = 7


def descriptor(rows: int, cga: list[list[int]]) -> TensorDescriptor:
    block = [rows, kernels.TILE.value]
    layout = gl.NVMMASharedLayout.get_default_for(block, gl.float16, cga_layout=cga)
    return TensorDescriptor(HALVES, [4096, 4096], [4096, 1], block, layout)


def build(folder: Path, kernel: Any, capability: int, ctas: int, faults: str, *args: Any) -> None:
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_target=lambda: GPUTarget("cuda", capability, 32),
            get_current_device=lambda: capability,
            get_current_stream=lambda _device: 0,
        )
    )
    name = kernel.__name__ + ("_in_pairs" if args[-1] is True else "")
    for fault in ["right", *faults.split()]:
        compiled = kernel.warmup(*args, fault, grid=(1,), num_ctas=ctas)
        for suffix in (".ttgir", ".ptx", ".json"):
            shutil.copy(
                compiled.metadata_group[kernel.__name__ + suffix],
                folder / f"{name}-{ctas}-{fault}{suffix}",
            )


def main() -> None:
    folder = Path(sys.argv[1])
    triton.knobs.cache.dir = str(folder / "cache")
    CUDABackend.make_cubin = lambda *_: b""
    plain = (HALVES, HALVES, STEPS)
    for ctas in (2, 4):
        tiled = (descriptor(64, kernels.repeated(ctas, 2)), HALVES, STEPS)
        build(folder, kernels.multicast_loop, 90, ctas, "wait bytes barrier", *tiled)
        build(folder, kernels.exchange, 90, ctas, "first_barrier second_barrier relaxed", *plain)
        build(folder, kernels.steal_tiles, 100, ctas, "wait barrier", MockTensor(gl.int32))
    tiled = (descriptor(64, [[0, 0]]), HALVES, STEPS)
    build(folder, kernels.multicast_ring, 90, 2, "own_release no_release early_release", *tiled)
    build(folder, kernels.read_peer_half, 90, 2, "barrier", *plain)
    build(folder, kernels.async_exchange, 90, 2, "wait bytes barrier", *plain)
    for ctas, pairs, cga, faults in [
        (2, False, [[0, 0]], "own_commit count load_wait last_wait"),
        (2, True, [[0, 1]], "follower_reads count load_wait last_wait"),
        (4, True, [[0, 1], [0, 0]], "own_commit count"),
    ]:
        operands = (descriptor(128 * ctas, kernels.split(ctas, 0)), descriptor(64, cga))
        build(folder, kernels.matmul, 100, ctas, faults, *operands, FLOATS, STEPS, pairs)
    operands = (descriptor(256, [[1, 0]]), descriptor(64, [[0, 1]]))
    build(
        folder, kernels.pair_pipeline, 100, 2, "own_release early_commit", *operands, FLOATS, STEPS
    )


if __name__ == "__main__":
    main()
