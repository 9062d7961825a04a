"""Small kernels for the tests: 128 threads reverse an array through shared memory."""

import shutil

import pytest

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
needs_cuobjdump = pytest.mark.skipif(not shutil.which("cuobjdump"), reason="needs cuobjdump")

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
RACE = "smem-raw-race"
# With one warp the kernel has no race, and reads what the other three would have written.
ONE_WARP = ["uninitialized-read"]
LOAD = "\tld.shared.u32 %r5, [%r4];\n"

SOURCE = """\
__global__ void __launch_bounds__(128) reverse(int* data) {
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[127 - threadIdx.x];
}
"""
SOURCE_LOAD = "  data[threadIdx.x] = tile[127 - threadIdx.x];\n"
FIXED_SOURCE = SOURCE.replace(SOURCE_LOAD, "  __syncthreads();\n" + SOURCE_LOAD)


def entry(name="reverse", barrier=False, threads=128, lines=None):
    """`lines` are those of the store and the load in source file 1."""
    store_at, load_at = (f"\t.loc 1 {line} 3\n" for line in lines) if lines else ("", "")
    return (
        f".visible .entry {name}(.param .u64 data)\n"
        + (f".reqntid {threads}\n" if threads else "")
        + "{\n\t.reg .b32 %r<7>;\n\t.reg .b64 %rd<4>;\n\t.shared .align 4 .b8 tile[512];\n"
        + "\tld.param.u64 %rd1, [data];\n\tmov.u32 %r1, %tid.x;\n\tmov.u32 %r2, tile;\n"
        + "\tmad.lo.s32 %r3, %r1, 4, %r2;\n"
        + f"{store_at}\tst.shared.u32 [%r3], %r1;\n"
        + ("\tbar.sync 0;\n" if barrier else "")
        + f"{load_at}\tsub.s32 %r6, 127, %r1;\n\tmad.lo.s32 %r4, %r6, 4, %r2;\n{LOAD}"
        + "\tmul.wide.u32 %rd2, %r1, 4;\n\tadd.s64 %rd3, %rd1, %rd2;\n"
        + "\tst.global.u32 [%rd3], %r5;\n\tret;\n}\n"
    )


def ptx(*args, source=None, **kwargs):
    return HEADER + entry(*args, **kwargs) + (f'\t.file 1 "{source}"\n' if source else "")


RACY = ptx()
CLEAN = ptx(barrier=True)
PARTIAL = CLEAN.replace(LOAD, "\tfrobnicate.shared.u32 %r5, [%r4];\n")

MLIR_KERNELS = """\
gpu.module @kernels {
  gpu.func @scale(%factor: f32, %n: index) kernel {
    gpu.return
  }
}
func.func @host(%size: index) {
  %one = arith.constant 1 : index
  %captured = arith.addi %size, %one : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %sum = arith.addi %captured, %tx : index
    %twice = arith.addi %sum, %sum : index
    gpu.terminator
  }
  return
}
"""
