"""Compiles Triton kernels by calling their libraries' own entry points, with no GPU.

Usage: triton_offline.py OUTPUT_FOLDER CAPABILITY WORKLOAD...

A launch compiles the kernel and returns, so each kernel is specialised as a real call would do it.
"""

import importlib
import os
import shutil
import sys
import zlib
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import triton
from imagined_gpu import SHARED_BYTES, SMS, imagine_gpu
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITFunction


def compile_instead_of_launching(capability: int) -> None:
    properties = {"multiprocessor_count": SMS, "max_shared_mem": SHARED_BYTES, "warpSize": 32}
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_target=lambda: GPUTarget("cuda", capability, 32),
            get_current_device=lambda: 0,
            get_current_stream=lambda _device: 0,
            get_benchmarker=lambda: None,
            utils=SimpleNamespace(get_device_properties=lambda _device: properties),
        )
    )
    launch = JITFunction.run

    def compile_only(function: JITFunction, *args: Any, **kwargs: Any) -> Any:
        return launch(function, *args, **{**kwargs, "warmup": True})

    JITFunction.run = compile_only
    CUDABackend.make_cubin = lambda *_: b""  # Most of a compile is ptxas, and nothing reads SASS.


def pick_tuning_by_name(capability: int) -> None:
    """Replaces autotuning by a repeatable choice that differs between releases and targets."""
    prune = Autotuner.prune_configs

    def pick(tuner: Autotuner, kwargs: dict[str, Any]) -> list[Any]:
        configs = prune(tuner, kwargs)
        seed = f"{tuner.base_fn.__name__} {triton.__version__} {capability}"
        return [configs[zlib.crc32(seed.encode()) % len(configs)]]

    Autotuner.prune_configs = pick
    Autotuner._bench = lambda *_args, **_kwargs: [0.0]


def copy_kernels_to(folder: Path) -> None:
    copies: Counter[str] = Counter()

    def copy(*, metadata: dict[str, Any], metadata_group: dict[str, str], **_: Any) -> None:
        if metadata["shared"] > SHARED_BYTES:  # Autotuning would have dropped it.
            return
        name = metadata["name"]
        copies[name] += 1
        stem = name if copies[name] == 1 else f"{name}-{copies[name]}"
        for suffix in (".ptx", ".ttgir", ".json"):
            shutil.copy(metadata_group[name + suffix], folder / (stem + suffix))

    triton.knobs.compilation.listener = copy


def main() -> None:
    folder, capability, workloads = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
    imagine_gpu(capability)
    compile_instead_of_launching(capability)
    pick_tuning_by_name(capability)
    copy_kernels_to(folder)
    # Entries with an empty cubin must stay out of the user's cache.
    os.environ["TRITON_CACHE_DIR"] = str(folder.parent / "cache")
    for workload in workloads:
        module, function = workload.split(".")
        getattr(importlib.import_module(f"{module}_workloads"), function)()


if __name__ == "__main__":
    main()
