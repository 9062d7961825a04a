"""Forward and backward passes of flash-linear-attention, on fixed and variable-length batches."""

from typing import Any

import torch
from fla import ops
from fla.ops.attn import parallel_attn

TOKENS, HEADS, WIDTH = 512, 4, 64


def _heads(dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.zeros(1, TOKENS, HEADS, WIDTH, dtype=dtype, requires_grad=True)


def _gates(dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.zeros(1, TOKENS, HEADS, dtype=dtype, requires_grad=True)


def _offsets(dtype: torch.dtype) -> torch.Tensor:
    return torch.tensor([0, 100, 356, TOKENS], dtype=dtype)


def _train(operator: Any, **arguments: Any) -> None:
    result = operator(q=_heads(), k=_heads(), v=_heads(), **arguments)
    output = result[0] if isinstance(result, tuple) else result
    output.backward(torch.zeros_like(output))


def gla() -> None:
    _train(ops.chunk_gla, g=_heads())


def gla_varlen() -> None:
    _train(ops.chunk_gla, g=_heads(), cu_seqlens=_offsets(torch.int64))


def simple_gla_varlen() -> None:
    _train(ops.chunk_simple_gla, g=_gates(), cu_seqlens=_offsets(torch.int32))


def delta_rule() -> None:
    _train(ops.chunk_delta_rule, beta=_gates(torch.bfloat16))


def gated_delta_rule_varlen() -> None:
    _train(
        ops.chunk_gated_delta_rule,
        g=_gates(),
        beta=_gates(torch.bfloat16),
        cu_seqlens=_offsets(torch.int32),
    )


def kda() -> None:
    _train(ops.chunk_kda, g=_heads(torch.float32), beta=_gates(torch.bfloat16))


def retention() -> None:
    _train(ops.chunk_retention)


def recurrent_varlen() -> None:
    _train(ops.fused_recurrent_gla, gk=_heads(), cu_seqlens=_offsets(torch.int64))


def attention() -> None:
    _train(parallel_attn)


def attention_varlen() -> None:
    _train(parallel_attn, cu_seqlens=_offsets(torch.int64))
