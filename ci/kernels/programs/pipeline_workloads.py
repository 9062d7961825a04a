"""Triton kernels for what the libraries leave out: TMA, warp specialisation and clusters."""

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

SIZE = 1024


@triton.jit
def pointer_matmul(a, b, c, size, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, size, 64):
        depth = start + tl.arange(0, 64)
        left = tl.load(a + rows[:, None] * size + depth[None, :], depth[None, :] < size, 0.0)
        right = tl.load(b + columns[None, :] * size + depth[:, None], depth[:, None] < size, 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * size + columns[None, :], total.to(tl.float16))


@triton.jit
def persistent_matmul(a, b, c, size, SPECIALIZE: tl.constexpr):
    across = tl.cdiv(size, 128)
    for tile in tl.range(
        tl.program_id(0), across * across, 132, flatten=True, warp_specialize=SPECIALIZE
    ):
        row, column = tile // across * 128, tile % across * 128
        total = tl.zeros((128, 128), tl.float32)
        for start in range(0, size, 64):
            total = tl.dot(a.load([row, start]), b.load([column, start]).T, total)
        c.store([row, column], total.to(tl.float16))


@triton.jit
def fixed_depth_matmul(a, b, c):
    row, column = tl.program_id(0) * 128, tl.program_id(1) * 128
    total = tl.zeros((128, 128), tl.float32)
    for start in range(0, 65536, 64):
        total = tl.dot(a.load([row, start]), b.load([column, start]).T, total)
    c.store([row, column], total.to(tl.float16))


@triton.jit
def device_descriptor_matmul(a, b, c, size):
    left = tl.make_tensor_descriptor(a, [size, size], [size, 1], [128, 64])
    right = tl.make_tensor_descriptor(b, [size, size], [size, 1], [64, 128])
    result = tl.make_tensor_descriptor(c, [size, size], [size, 1], [128, 128])
    row, column = tl.program_id(0) * 128, tl.program_id(1) * 128
    total = tl.zeros((128, 128), tl.float32)
    for start in range(0, size, 64):
        total = tl.dot(left.load([row, start]), right.load([start, column]), total)
    result.store([row, column], total.to(tl.float16))


@triton.jit
def flash_attention(queries, keys, values, outputs, length, SPECIALIZE: tl.constexpr):
    row = tl.program_id(0) * 128
    query = queries.load([row, 0])
    peak = tl.full((128,), float("-inf"), tl.float32)
    mass = tl.zeros((128,), tl.float32)
    total = tl.zeros((128, 64), tl.float32)
    for start in tl.range(0, length, 64, warp_specialize=SPECIALIZE):
        scores = tl.dot(query, keys.load([start, 0]).T)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp2(scores - new_peak[:, None])
        decay = tl.exp2(peak - new_peak)
        mass = mass * decay + tl.sum(weights, 1)
        total = tl.dot(weights.to(tl.float16), values.load([start, 0]), total * decay[:, None])
        peak = new_peak
    outputs.store([row, 0], (total / mass[:, None]).to(tl.float16))


def _matrix(dtype: torch.dtype = torch.float16) -> torch.Tensor:
    return torch.empty(SIZE, SIZE, dtype=dtype)


def _tiles(rows: int, columns: int) -> TensorDescriptor:
    return TensorDescriptor.from_tensor(_matrix(), [rows, columns])


def _specializations() -> list[bool]:
    return [False, True] if torch.cuda.get_device_capability()[0] >= 10 else [False]


def matmuls() -> None:
    fp8 = _matrix(torch.float8_e4m3fn)
    pointer_matmul[1,](fp8, fp8, _matrix(), SIZE, 128, num_stages=4, num_warps=8)
    pointer_matmul[1,](_matrix(), _matrix(), _matrix(), SIZE, 128, num_ctas=2)
    device_descriptor_matmul[1,](_matrix(), _matrix(), _matrix(), SIZE)
    fixed_depth_matmul[1,](_tiles(128, 64), _tiles(128, 64), _tiles(128, 128))
    for specialize in _specializations():
        persistent_matmul[1,](_tiles(128, 64), _tiles(128, 64), _tiles(128, 128), SIZE, specialize)


def attention() -> None:
    rows, keys = _tiles(128, 64), _tiles(64, 64)
    for specialize in _specializations():
        flash_attention[1,](rows, keys, keys, rows, SIZE, specialize, num_stages=2)
