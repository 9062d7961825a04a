// A tile that is copied in with cp.async and stored with TMA. Each run breaks one line of it.
// RUN: %verify %s
// RUN: sed '/^ *nvgpu.device_async_wait/s/^/\/\//' %s > %t.mlir && not warplint %t.mlir | FileCheck %s --check-prefix=WAIT
// RUN: sed '/^ *nvvm.fence.proxy/s/^/\/\//' %s > %t.mlir && %verify %t.mlir --also fence
// RUN: sed 's/wait_group 0/wait_group 1/' %s > %t.mlir && %verify %t.mlir --also lax

// WAIT: error: {{.*}}cp.async{{.*}}in flight [missing-async-wait]

#wg = #gpu.address_space<workgroup>
!tile = memref<8x32xf32, #wg>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = none, l2promo = none, oob = zero, interleave = none>

gpu.module @kernels {
  gpu.func @relay(%from: memref<?x256xf32>, %map: !map) workgroup(%tile: !tile)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    %leader = arith.cmpi eq, %tid, %c0 : index
    %mine = affine.apply affine_map<(t) -> (4 * t)>(%tid)
    %flat = memref.collapse_shape %tile [[0, 1]] : !tile into memref<256xf32, #wg>
    %rows = memref.dim %from, %c0 : memref<?x256xf32>
    scf.for %i = %c0 to %rows step %c1 {
      %copy = nvgpu.device_async_copy %from[%i, %mine], %flat[%mine], 4 : memref<?x256xf32> to memref<256xf32, #wg> // lax-error: missing-async-wait
      %group = nvgpu.device_async_create_group %copy
      nvgpu.device_async_wait %group
      nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
      gpu.barrier
      nvgpu.tma.async.store %tile to %map[%c0, %i], predicate = %leader : !tile -> !map // fence-error: missing-proxy-fence
      nvvm.cp.async.bulk.commit.group
      nvvm.cp.async.bulk.wait_group 0 {read}
      gpu.barrier
    }
    gpu.return
  }
}
