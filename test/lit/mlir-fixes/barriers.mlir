// RUN: %check_fixes %s | FileCheck %s
// RUN: warplint-rewrite %s --unsafe-fixes --emit source -o - | mlir-opt -o /dev/null

!tile = memref<128xf32, 3>

gpu.module @kernels {
  // The race across the back edge gets its barrier at the end of the body.
  // CHECK:      +      gpu.barrier
  // CHECK-NEXT:        %theirs = memref.load
  // CHECK-NEXT:        memref.store %theirs
  // CHECK-NEXT: +      gpu.barrier
  gpu.func @back_edge(%data: memref<128xf32>, %n: index) workgroup(%tile: !tile)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %tid = gpu.thread_id x
    %partner = arith.xori %tid, %c64 : index
    scf.for %i = %c0 to %n step %c1 {
      %mine = memref.load %data[%tid] : memref<128xf32>
      memref.store %mine, %tile[%tid] : !tile
      %theirs = memref.load %tile[%partner] : !tile
      memref.store %theirs, %data[%tid] : memref<128xf32>
    }
    gpu.return
  }

  // One barrier serves both stores, outside the branch that only one thread takes.
  // CHECK:      memref.store %value, %second
  // CHECK-NEXT: +    gpu.barrier
  // CHECK-NEXT: scf.if
  // CHECK-NOT:  {{^}}+ {{.*}}gpu.barrier
  gpu.func @two_stores(%data: memref<128xf32>, %value: f32) workgroup(%first: !tile, %second: !tile)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %tid = gpu.thread_id x
    %leader = arith.cmpi eq, %tid, %c0 : index
    memref.store %value, %first[%tid] : !tile
    memref.store %value, %second[%tid] : !tile
    scf.if %leader {
      %a = memref.load %first[%c64] : !tile
      %b = memref.load %second[%c64] : !tile
      %sum = arith.addf %a, %b : f32
      memref.store %sum, %data[%c0] : memref<128xf32>
    }
    gpu.return
  }

  // Only two of the four warps come here.
  // CHECK: +      nvvm.barrier id = %c1_i32{{.*}} number_of_threads = %c64_i32
  gpu.func @in_a_role(%data: memref<128xf32>) workgroup(%tile: !tile)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %tid = gpu.thread_id x
    %worker = arith.cmpi ult, %tid, %c64 : index
    scf.if %worker {
      %mine = memref.load %data[%tid] : memref<128xf32>
      memref.store %mine, %tile[%tid] : !tile
      %partner = arith.xori %tid, %c32 : index
      %theirs = memref.load %tile[%partner] : !tile
      memref.store %theirs, %data[%tid] : memref<128xf32>
    }
    gpu.barrier
    gpu.return
  }
}
