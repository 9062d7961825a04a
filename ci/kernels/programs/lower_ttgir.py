"""Compiles a TTGIR file to PTX with no cache, and prints the CPU seconds of that step alone.

Usage: lower_ttgir.py FILE CAPABILITY
"""

import os
import sys
import tempfile
import time

import triton
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend
from triton.runtime.cache import triton_key


def main() -> None:
    CUDABackend.make_cubin = lambda *_: b""
    triton_key()  # Hashes all of Triton, once a process: that is start-up.
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        start = time.process_time()
        triton.compile(sys.argv[1], target=GPUTarget("cuda", int(sys.argv[2]), 32))
        print(time.process_time() - start)


if __name__ == "__main__":
    main()
