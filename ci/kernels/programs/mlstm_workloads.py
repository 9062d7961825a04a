"""Forward and backward passes of mlstm-kernels' Triton operators."""

from typing import Any

import torch
from mlstm_kernels.torch import get_mlstm_kernel


def _train(name: str, head_size: int, **options: Any) -> None:
    def tensor(*last: int) -> torch.Tensor:
        return torch.zeros(1, 2, 512, *last, dtype=torch.bfloat16, requires_grad=True)

    query, key, value = (tensor(head_size) for _ in range(3))
    kernel = get_mlstm_kernel(name)
    result = kernel(
        query, key, value, tensor(), tensor(), autocast_kernel_dtype=torch.bfloat16, **options
    )
    result.backward(torch.zeros_like(result))


def long_chunks() -> None:
    _train("chunkwise--triton_xl_chunk", 128, chunk_size=128)


def sigmoid_gate() -> None:
    _train("chunkwise--triton_xl_chunk_siging", 64, chunk_size=256)


def short_chunks() -> None:
    _train("chunkwise--triton_limit_chunk", 64)
    _train("parallel--triton_limit_headdim", 64)
