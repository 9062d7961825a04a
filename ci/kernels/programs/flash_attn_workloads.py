"""Calls of flash-attn-4, for cute_offline.py. Shapes are batch, sequence, heads and head size."""

from typing import Any

from flash_attn.cute.interface import _flash_attn_bwd, _flash_attn_fwd
from imagined_gpu import fake_tensors, floats, halves, integers


def _forward(query: tuple[int, ...], keys: tuple[int, ...], **options: Any) -> None:
    _flash_attn_fwd(halves(*query), halves(*keys), halves(*keys), **options)


def _backward(head_size: int, key_heads: int, **options: Any) -> None:
    query, keys = (2, 2048, 8, head_size), (2, 2048, key_heads, head_size)
    tensors = (halves(*shape) for shape in (query, keys, keys, query, query))
    _flash_attn_bwd(*tensors, floats(2, 8, 2048), **options)


@fake_tensors
def forward(_capability: int) -> None:
    _forward((2, 2048, 8, 128), (2, 2048, 8, 128), return_lse=True)


@fake_tensors
def forward_causal(_capability: int) -> None:
    _forward((2, 2048, 8, 64), (2, 2048, 2, 64), causal=True)


@fake_tensors
def forward_varlen(_capability: int) -> None:
    _forward(
        (4096, 8, 128),
        (4096, 8, 128),
        cu_seqlens_q=integers(5),
        cu_seqlens_k=integers(5),
        max_seqlen_q=2048,
        max_seqlen_k=2048,
        window_size_left=256,
        window_size_right=0,
    )


@fake_tensors
def forward_paged(_capability: int) -> None:
    pages = {"page_table": integers(2, 128), "seqused_k": integers(2)}
    _forward((2, 256, 8, 128), (512, 16, 2, 128), causal=True, **pages)


@fake_tensors
def forward_split(_capability: int) -> None:
    _forward((2, 4, 8, 128), (2, 8192, 1, 128), num_splits=4)


@fake_tensors
def backward(_capability: int) -> None:
    _backward(head_size=128, key_heads=8)


@fake_tensors
def backward_deterministic(_capability: int) -> None:
    _backward(head_size=64, key_heads=2, causal=True, deterministic=True)
