"""Inputs and grids for the corpus's Triton and Gluon kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.nvidia.hopper import TensorDescriptor as GluonDescriptor
from triton.tools.tensor_descriptor import TensorDescriptor

SIDE = 4096
DEPTH = 1024


@dataclass
class Launch:
    grid: tuple[int, int, int]
    arguments: list[Any]
    outputs: list[torch.Tensor]


def halves(rows: int, columns: int) -> torch.Tensor:
    return torch.randn(rows, columns, device="cuda", dtype=torch.float16)


def descriptor(tensor: torch.Tensor, *block: int) -> Any:
    return TensorDescriptor.from_tensor(tensor, list(block))


def gluon_descriptor(tensor: torch.Tensor, *block: int) -> Any:
    return GluonDescriptor.from_tensor(tensor, list(block), gl.NVMMASharedLayout(128, 16, 2))


def tiles(rows: int, columns: int) -> tuple[int, int, int]:
    return SIDE // rows, SIDE // columns, 1


def flat_tiles(rows: int, columns: int) -> tuple[int, int, int]:
    return SIDE // rows * (SIDE // columns), 1, 1


def pointer_matmul(grid: tuple[int, int, int]) -> Launch:
    out = halves(SIDE, SIDE)
    return Launch(grid, [halves(SIDE, DEPTH), halves(DEPTH, SIDE), out, SIDE, SIDE, DEPTH], [out])


def descriptor_matmul(grid: tuple[int, int, int], stored_columns: int) -> Launch:
    out = halves(SIDE, SIDE)
    operands = [descriptor(halves(SIDE, DEPTH), 128, 64) for _ in range(2)]
    return Launch(grid, [*operands, descriptor(out, 128, stored_columns), SIDE, SIDE, DEPTH], [out])


def cluster_matmul() -> Launch:
    out = halves(SIDE, SIDE)
    operands = [descriptor(halves(SIDE, DEPTH), 256, 64), descriptor(halves(DEPTH, SIDE), 64, 64)]
    return Launch(tiles(256, 64), [*operands, out, SIDE, SIDE, DEPTH], [out])


def gluon_matmul() -> Launch:
    out = halves(SIDE, SIDE)
    left = gluon_descriptor(halves(SIDE, DEPTH), 128, 64)
    right = gluon_descriptor(halves(DEPTH, SIDE), 64, 64)
    return Launch(tiles(128, 64), [left, right, gluon_descriptor(out, 128, 64), DEPTH], [out])


def gluon_scale() -> Launch:
    rows = 16 * SIDE
    source, out = halves(rows, DEPTH), halves(rows, DEPTH)
    maps = [gluon_descriptor(tensor, 64, 64) for tensor in (source, out)]
    return Launch((rows // 64, 1, 1), [*maps, DEPTH, 2.0], [out])


def attention() -> Launch:
    heads, tokens = 64, 1024
    query, key, value, out = (halves(heads * tokens, 64) for _ in range(4))
    norms = torch.empty(heads * tokens, device="cuda")
    arguments = [query, key, value, out, norms, tokens, 0.125]
    return Launch((tokens // 128, heads, 1), arguments, [out, norms])


def histogram() -> Launch:
    bins = 64
    values = torch.randint(bins, (SIDE, SIDE), device="cuda", dtype=torch.int32)
    counts = torch.empty(SIDE, bins, device="cuda", dtype=torch.int32)
    return Launch((SIDE, 1, 1), [values, counts, SIDE], [counts])


LAUNCHES: dict[str, Callable[[], Launch]] = {
    "attn_fwd": attention,
    "gl_tma_scale": gluon_scale,
    "gl_wgmma_matmul": gluon_matmul,
    "gl_ws_matmul": gluon_matmul,
    "histogram": histogram,
    "matmul_cluster": cluster_matmul,
    "matmul_cpasync": partial(pointer_matmul, flat_tiles(128, 128)),
    "matmul_devdesc": partial(pointer_matmul, flat_tiles(128, 64)),
    "matmul_hopper_ws": partial(pointer_matmul, tiles(128, 128)),
    "matmul_persistent": partial(descriptor_matmul, (132, 1, 1), 64),
    "matmul_tma": partial(descriptor_matmul, flat_tiles(128, 128), 128),
}
