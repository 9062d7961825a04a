"""Compiles liger-kernel's CuTe DSL kernels to PTX with no GPU.

Usage: cute_dsl_kernels.py OUTPUT_FOLDER CAPABILITY

The DSL reads its settings when imported, so every import of it stands inside a function.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from imagined_gpu import SMS, imagine_gpu

Compiled = Iterator[tuple[str, Any]]


def reductions() -> Compiled:
    from liger_kernel.ops.backends._cutedsl import layer_norm, softmax

    half = torch.bfloat16
    # The wider row is spread over a cluster.
    for width in (4096, 65536):
        yield f"softmax_forward_{width}", softmax._get_fwd_kernel(half, half, width)
    yield "softmax_backward", softmax._get_bwd_kernel(half, half, half, 8192)
    yield "layer_norm_backward", layer_norm._get_bwd_kernel(half, half, half, 4096, True)


def hopper_gemms() -> Compiled:
    from cutlass import Float32, cute
    from liger_kernel.ops.cutedsl.ops._fused_linear_cross_entropy_forward_sm90 import _TileGemmSM90
    from liger_kernel.ops.cutedsl.ops._sm90_persistent_gemm import HopperWgmmaGemmPersistentKernel
    from liger_kernel.ops.cutedsl.ops.utils import to_cute_tensor

    matrix = torch.empty(1024, 1024, dtype=torch.bfloat16)
    flat, batched = to_cute_tensor(matrix), to_cute_tensor(matrix.unsqueeze(-1), leading_dim=1)
    stream = cute.runtime.make_fake_stream()
    persistent = HopperWgmmaGemmPersistentKernel(Float32, (128, 256), (1, 2), 1, True, False)
    yield (
        "persistent_gemm",
        cute.compile(persistent, batched, batched, batched, None, SMS // 2, stream),
    )
    tiled = _TileGemmSM90(swap_grid=False, scale_output=False, persistent=False, num_sms=0)
    yield "tile_gemm", cute.compile(tiled, batched, batched, flat, None, stream)


def blackwell_gemms() -> Compiled:
    from cutlass import cute
    from liger_kernel.ops.cutedsl.ops._sm100_gemm import _fake_matrix, _host
    from liger_kernel.ops.cutedsl.ops.fused_linear_cross_entropy import _identity_epilogue

    stream = cute.runtime.make_fake_stream()
    for name, tma_output in (("gemm_tma_output", True), ("gemm_direct_output", False)):
        matrices = [_fake_matrix(torch.bfloat16) for _ in range(3)]
        settings = (4, _identity_epilogue, 1, False, tma_output, 1, SMS // 2)
        yield name, cute.compile(_host, *matrices, *settings, stream)


def main() -> None:
    folder, capability = Path(sys.argv[1]), int(sys.argv[2])
    dumps = folder / "dump"
    dumps.mkdir()
    os.environ.update(
        CUTE_DSL_ARCH=f"sm_{capability}a",
        CUTE_DSL_KEEP="ptx",
        CUTE_DSL_LINEINFO="1",
        CUTE_DSL_DUMP_DIR=str(dumps),
    )
    imagine_gpu(capability)
    for kernels in (reductions, hopper_gemms if capability == 90 else blackwell_gemms):
        for name, compiled in kernels():
            (folder / f"{name}.ptx").write_text(compiled.__ptx__)


if __name__ == "__main__":
    main()
