"""Compiles TileLang kernels to PTX with no GPU.

Usage: tilelang_kernels.py OUTPUT_FOLDER CAPABILITY
"""

import subprocess
import sys
from pathlib import Path

import tilelang
import tilelang.language as T
from tilelang.env import CUTLASS_INCLUDE_DIR, TILELANG_TEMPLATE_PATH

SIZE = 1024
MATRIX = (SIZE, SIZE)


def matmul(stages, threads):
    @T.prim_func
    def main(
        a: T.Tensor(MATRIX, "float16"),
        b: T.Tensor(MATRIX, "float16"),
        c: T.Tensor(MATRIX, "float16"),
    ):
        with T.Kernel(SIZE // 128, SIZE // 128, threads=threads) as (column, row):
            left = T.alloc_shared((128, 64), "float16")
            right = T.alloc_shared((64, 128), "float16")
            staging = T.alloc_shared((128, 128), "float16")
            total = T.alloc_fragment((128, 128), "float32")
            T.clear(total)
            for step in T.Pipelined(SIZE // 64, num_stages=stages):
                T.copy(a[row * 128, step * 64], left)
                T.copy(b[step * 64, column * 128], right)
                T.gemm(left, right, total)
            T.copy(total, staging)
            T.copy(staging, c[row * 128, column * 128])

    return main


def attention():
    heads = (SIZE, 64)

    @T.prim_func
    def main(
        q: T.Tensor(heads, "float16"),
        k: T.Tensor(heads, "float16"),
        v: T.Tensor(heads, "float16"),
        out: T.Tensor(heads, "float16"),
    ):
        with T.Kernel(SIZE // 64, threads=128) as row:
            query = T.alloc_shared((64, 64), "float16")
            key = T.alloc_shared((64, 64), "float16")
            value = T.alloc_shared((64, 64), "float16")
            weights = T.alloc_shared((64, 64), "float16")
            scores = T.alloc_fragment((64, 64), "float32")
            total = T.alloc_fragment((64, 64), "float32")
            T.copy(q[row * 64, 0], query)
            T.clear(total)
            for step in T.Pipelined(SIZE // 64, num_stages=2):
                T.copy(k[step * 64, 0], key)
                T.gemm(query, key, scores, transpose_B=True, clear_accum=True)
                for i, j in T.Parallel(64, 64):
                    weights[i, j] = T.exp2(scores[i, j])
                T.copy(v[step * 64, 0], value)
                T.gemm(weights, value, total)
            T.copy(total, out[row * 64, 0])

    return main


def row_norm():
    @T.prim_func
    def main(x: T.Tensor(MATRIX, "float32"), y: T.Tensor(MATRIX, "float32")):
        with T.Kernel(SIZE // 4, threads=256) as block:
            rows = T.alloc_shared((4, SIZE), "float32")
            squares = T.alloc_fragment((4, SIZE), "float32")
            sums = T.alloc_fragment((4,), "float32")
            T.copy(x[block * 4, 0], rows)
            for i, j in T.Parallel(4, SIZE):
                squares[i, j] = rows[i, j] * rows[i, j]
            T.reduce_sum(squares, sums, dim=1)
            for i, j in T.Parallel(4, SIZE):
                y[block * 4 + i, j] = rows[i, j] * T.rsqrt(sums[i])

    return main


def main() -> None:
    folder, arch = Path(sys.argv[1]), f"sm_{sys.argv[2]}a"
    kernels = {
        "matmul": matmul(stages=0, threads=128),
        "matmul_pipelined": matmul(stages=3, threads=256),
        "attention": attention(),
        "row_norm": row_norm(),
    }
    target = tilelang.tvm.target.Target({"kind": "cuda", "arch": arch})
    for name, kernel in kernels.items():
        source = folder / f"{name}.cu"
        with target:
            source.write_text(tilelang.lower(kernel, target=target).kernel_source)
        flags = ["-std=c++20", "-O3", "-lineinfo", "-w", f"-arch={arch}", "-ptx"]
        includes = [f"-I{TILELANG_TEMPLATE_PATH}", f"-I{CUTLASS_INCLUDE_DIR}"]
        subprocess.run(["nvcc", *flags, *includes, source.name], cwd=folder, check=True)


if __name__ == "__main__":
    main()
