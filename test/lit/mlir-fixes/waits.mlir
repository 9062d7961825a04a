// RUN: %check_fixes %s | FileCheck %s
// RUN: warplint-rewrite %s --unsafe-fixes --emit source -o - | mlir-opt -o /dev/null

#wg = #gpu.address_space<workgroup>
!stages = memref<2x512xf32, #wg>
!tile = memref<32x32xf32, #wg>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = none, l2promo = none, oob = zero, interleave = none>
!bars = !nvgpu.mbarrier.group<memorySpace = #wg>

gpu.module @kernels {
  // The count falls no further than it must.
  // CHECK: +    nvgpu.device_async_wait %older {numGroups = 1 : i32}
  gpu.func @lax_count(%in: memref<512xf32>) workgroup(%buf: !stages)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %mine = arith.muli %tid, %c4 : index
    %first = nvgpu.device_async_copy %in[%mine], %buf[%c0, %mine], 4 : memref<512xf32> to !stages
    %older = nvgpu.device_async_create_group %first
    %second = nvgpu.device_async_copy %in[%mine], %buf[%c1, %mine], 4 : memref<512xf32> to !stages
    %newer = nvgpu.device_async_create_group %second
    nvgpu.device_async_wait %older {numGroups = 5 : i32}
    %v = memref.load %buf[%c0, %mine] : !stages
    memref.store %v, %in[%mine] : memref<512xf32>
    nvgpu.device_async_wait %newer
    gpu.return
  }

  // CHECK:      +      %[[BIT:.*]] = arith.andi %i, %c1 : index
  // CHECK-NEXT: +      %[[ODD:.*]] = arith.cmpi ne, %[[BIT]], %c0 : index
  // CHECK:      +      nvgpu.mbarrier.try_wait.parity %full[%c0], %[[ODD]], %{{.*}} : !bars
  // CHECK-NEXT: memref.load %tile
  gpu.func @no_load_wait(%pointer: !llvm.ptr, %out: memref<32xf32>) workgroup(%tile: !tile {llvm.align = 128 : i64})
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c4096 = arith.constant 4096 : index
    %map = builtin.unrealized_conversion_cast %pointer : !llvm.ptr to !map
    %tid = gpu.thread_id x
    %leader = arith.cmpi eq, %tid, %c0 : index
    %full = nvgpu.mbarrier.create -> !bars
    nvgpu.mbarrier.init %full[%c0], %c1, predicate = %leader : !bars
    gpu.barrier
    scf.for %i = %c0 to %c8 step %c1 {
      nvgpu.mbarrier.arrive.expect_tx %full[%c0], %c4096, predicate = %leader : !bars
      nvgpu.tma.async.load %map[%c0, %i], %full[%c0] to %tile, predicate = %leader : !map, !bars -> !tile
      %v = memref.load %tile[%tid, %c0] : !tile
      memref.store %v, %out[%tid] : memref<32xf32>
      gpu.barrier
    }
    gpu.return
  }
}
