// RUN: warplint %s 2>&1 | FileCheck %s
// RUN: %status 1 warplint --fail-on incomplete %s

// CHECK: kernel 'copy' was skipped: this IR is in the 'lir' dialect

gpu.module @kernels {
  lir.func public @copy(%from: !cute.ptr<f32, gmem>) attributes {cute.kernel} {
    lir.return
  }
}
