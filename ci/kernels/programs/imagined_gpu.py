"""Answers what kernel libraries ask PyTorch about the GPU. Tensors stay on the CPU."""

import contextlib
from types import SimpleNamespace

import torch

SMS = 132
SHARED_BYTES = 232448


def imagine_gpu(capability: int) -> None:
    major, minor = divmod(capability, 10)
    properties = SimpleNamespace(
        name="NVIDIA H100" if major == 9 else "NVIDIA B200",
        major=major,
        minor=minor,
        multi_processor_count=SMS,
        shared_memory_per_block=48 * 1024,
        shared_memory_per_block_optin=SHARED_BYTES,
        total_memory=80 * 2**30,
    )
    torch.cuda.get_device_properties = lambda *_: properties
    torch.cuda.get_device_capability = lambda *_: (major, minor)
    torch.cuda.get_device_name = lambda *_: properties.name
    torch.cuda.device_count = lambda: 1
    torch.cuda.current_device = lambda: 0
    torch.cuda.device = lambda _index: contextlib.nullcontext()
    torch.set_num_threads(1)
