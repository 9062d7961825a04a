"""Forward and backward passes of liger-kernel's Triton operators."""

from typing import Any

import torch
from liger_kernel import ops

ROWS, WIDTH = 64, 2048


def _tensor(*shape: int) -> torch.Tensor:
    return torch.ones(*shape, dtype=torch.bfloat16, requires_grad=True)


def _train(function: Any, *arguments: Any) -> None:
    result = function.apply(*arguments)
    outputs = result if isinstance(result, tuple) else (result,)
    outputs = tuple(output for output in outputs if output is not None and output.requires_grad)
    torch.autograd.backward(outputs, [torch.zeros_like(output) for output in outputs])


def norms() -> None:
    _train(ops.LigerRMSNormFunction, _tensor(ROWS, WIDTH), _tensor(WIDTH), 1e-6)
    _train(ops.LigerLayerNormFunction, _tensor(ROWS, WIDTH), _tensor(WIDTH), _tensor(WIDTH), 1e-6)
    _train(ops.LigerGroupNormFunction, _tensor(4, 32, 256), _tensor(32), _tensor(32), 32, 8, 1e-6)


def losses() -> None:
    labels = torch.zeros(ROWS, dtype=torch.int64)
    _train(ops.LigerCrossEntropyFunction, _tensor(ROWS, 32000), labels, None)
    _train(ops.LigerKLDivLossFunction, _tensor(ROWS, 8000), _tensor(ROWS, 8000).detach())
    _train(ops.LigerTVDLossFunction, _tensor(ROWS, 8000), _tensor(ROWS, 8000).detach())


def activations() -> None:
    _train(ops.LigerSoftmaxFunction, _tensor(ROWS, WIDTH))
    _train(ops.LigerSparsemaxFunction, _tensor(ROWS, WIDTH), -1)
    _train(ops.LigerSiLUMulFunction, _tensor(ROWS, WIDTH), _tensor(ROWS, WIDTH))


def attention() -> None:
    query, key, value = (_tensor(1, 4, 256, 64) for _ in range(3))
    _train(ops.LigerFusedNeighborhoodAttentionFunction, query, key, value)
