// What LLVM's back end cannot emit is bad input.
// RUN: %status 2 warplint-rewrite %s --target sm_90a --emit ptx -o %t.ptx 2>&1 | FileCheck %s

// CHECK: back-end-refuses.mlir: error:

gpu.module @kernels {
  gpu.func @"not a PTX name"() kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    gpu.return
  }
}
