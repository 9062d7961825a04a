// RUN: %check_fixes %s | FileCheck %s

// CHECK:      +    nvvm.griddepcontrol wait
// CHECK-NEXT: memref.store

gpu.module @kernels {
  gpu.func @clear(%out: memref<64xf32>, %x: f32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %tid = gpu.thread_id x
    memref.store %x, %out[%tid] : memref<64xf32>
    nvvm.griddepcontrol wait
    gpu.return
  }
}
