"""Answers what kernel libraries ask PyTorch about the GPU. Tensors are on the CPU, or fake."""

import contextlib
from collections.abc import Callable
from types import SimpleNamespace

import torch
from torch._subclasses.fake_tensor import FakeTensorMode

SMS = 132
SHARED_BYTES = 232448
L2_BYTES = 50 * 2**20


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
        L2_cache_size=L2_BYTES,
    )
    torch.cuda.get_device_properties = lambda *_: properties
    torch.cuda.get_device_capability = lambda *_: (major, minor)
    torch.cuda.get_device_name = lambda *_: properties.name
    torch.cuda.device_count = lambda: 1
    torch.cuda.current_device = lambda: 0
    torch.cuda.device = lambda _index: contextlib.nullcontext()
    torch.set_num_threads(1)


def fake_tensors(workload: Callable[[int], None]) -> Callable[[int], None]:
    """Lets a workload make tensors on the GPU, which have a shape and no data."""

    def run(capability: int) -> None:
        with FakeTensorMode():
            workload(capability)

    return run


def halves(*shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=torch.bfloat16, device="cuda")


def floats(*shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=torch.float32, device="cuda")


def integers(*shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=torch.int32, device="cuda")
