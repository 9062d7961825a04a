"""Compiles CuTe DSL kernels by calling their libraries' own entry points, with no GPU.

Usage: cute_offline.py OUTPUT_FOLDER CAPABILITY WORKLOAD...

The DSL and its libraries read their settings when imported, so they are imported late.
"""

import importlib
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from imagined_gpu import L2_BYTES, SMS, imagine_gpu


@dataclass(frozen=True)
class KeepPtx:
    """Stands in for `cute.compile`: writes the PTX, and returns a launcher that does nothing."""

    compile: Any
    stem: Path

    def __getitem__(self, options: Any) -> "KeepPtx":
        return KeepPtx(self.compile[options], self.stem)

    def __call__(self, kernel: Any, *args: Any, **kwargs: Any) -> Callable[..., None]:
        text = self.compile(kernel, *args, **kwargs).__ptx__
        stem = f"{self.stem}.{getattr(kernel, '__name__', type(kernel).__name__)}"
        while Path(f"{stem}.ptx").exists():
            stem += "_"
        Path(f"{stem}.ptx").write_text(text.rstrip("\0"))
        return lambda *_args, **_kwargs: None


def compile_workloads(folder: Path, capability: int, workloads: list[str]) -> None:
    from cutlass import cute, utils

    utils.HardwareInfo = lambda *_args, **_kwargs: SimpleNamespace(
        get_max_active_clusters=lambda cluster_size, *_args, **_kwargs: SMS // cluster_size,
        get_device_multiprocessor_count=lambda: SMS,
        get_l2_cache_size_in_bytes=lambda: L2_BYTES,
    )
    real = cute.compile
    for workload in workloads:
        module, function = workload.split(".")
        cute.compile = KeepPtx(real, folder / function)
        getattr(importlib.import_module(f"{module}_workloads"), function)(capability)


def main() -> None:
    folder, capability, workloads = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
    imagine_gpu(capability)
    torch.cuda._lazy_init = lambda: None  # Fake tensors claim to be on the GPU.
    with tempfile.TemporaryDirectory() as dumps:
        os.environ.update(
            CUTE_DSL_ARCH=f"sm_{capability}a",
            CUTE_DSL_DISABLE_FILE_CACHING="1",
            CUTE_DSL_DUMP_DIR=dumps,
            CUTE_DSL_KEEP="ptx",
            CUTE_DSL_LINEINFO="1",
            FLASH_ATTENTION_ARCH=f"sm_{capability}",
            FLASH_ATTENTION_NUM_SMS=str(SMS),
            QUACK_ARCH=str(capability),
            QUACK_CACHE_ENABLED="0",
        )
        compile_workloads(folder, capability, workloads)


if __name__ == "__main__":
    main()
