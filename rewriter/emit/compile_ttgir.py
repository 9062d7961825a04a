"""Compile one TTGIR file to PTX with the Triton that is installed. No GPU is needed.

warplint-rewrite holds a copy of this script and runs it as

    python compile_ttgir.py FOLDER CAPABILITY

It reads FOLDER/kernel.ttgir, and writes FOLDER/kernel.ptx and FOLDER/result.json. Triton's own
diagnostics go to standard error.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

WARP_SIZE = 32
FIRST_BLACKWELL = 100


def isolate(folder: Path) -> None:
    """Keep the kernel out of the user's cache, and the user's overrides out of the kernel."""
    os.environ["TRITON_CACHE_DIR"] = str(folder / "cache")
    for name in (
        "TRITON_CACHE_MANAGER",
        "TRITON_INTERPRET",
        "TRITON_KERNEL_DUMP",
        "TRITON_KERNEL_OVERRIDE",
        "TRITON_STORE_BINARY_ONLY",
    ):
        os.environ.pop(name, None)


def own_ptxas(package: Path, capability: int) -> str:
    """The ptxas that Triton uses, which is sure to know the PTX version that it writes."""
    choices = [("TRITON_PTXAS_PATH", "ptxas")]
    if capability >= FIRST_BLACKWELL:
        choices.insert(0, ("TRITON_PTXAS_BLACKWELL_PATH", "ptxas-blackwell"))
    for variable, name in choices:
        path = Path(os.environ.get(variable) or package / "backends" / "nvidia" / "bin" / name)
        if path.is_file():
            return str(path)
    return ""


def compile_kernel(folder: Path, capability: int) -> dict[str, Any]:
    try:
        triton = importlib.import_module("triton")
        backends = importlib.import_module("triton.backends.compiler")
    except ImportError as error:
        return {"failure": str(error)}

    result: dict[str, Any] = {"version": triton.__version__}
    try:
        target = backends.GPUTarget("cuda", capability, WARP_SIZE)
        kernel = triton.compile(str(folder / "kernel.ttgir"), target=target)
    except Exception as error:  # Triton fails with errors of many types.
        return result | {"failure": str(error) or type(error).__name__}

    (folder / "kernel.ptx").write_text(kernel.asm["ptx"], encoding="utf-8")
    ptxas = own_ptxas(Path(triton.__path__[0]), capability)
    return result | {"shared": kernel.metadata.shared, "ptxas": ptxas}


def main() -> None:
    folder, capability = Path(sys.argv[1]), int(sys.argv[2])
    isolate(folder)
    result = compile_kernel(folder, capability)
    (folder / "result.json").write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main()
