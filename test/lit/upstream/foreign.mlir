// Dialects that are not linked are read as far as they go, and never fail the run.
// RUN: %verify %s
// RUN: %status 1 warplint --verbose %s 2>&1 | FileCheck %s

// CHECK: CUTE_DSL_KEEP=ptx
// CHECK: MOSAIC_GPU_DUMP_PTX

#wg = #gpu.address_space<workgroup>
gpu.module @kernels {
  gpu.func @foreign_elements(%v: f32) workgroup(%line: memref<64xf32, #wg>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %all = gpu.dynamic_shared_memory : memref<?xi8, #wg>
    %barriers = memref.view %all[%c0][] : memref<?xi8, #wg> to memref<2x!vendor.barrier, #wg>
    %tid = gpu.thread_id x
    %scaled = "vendor.scale"(%v) : (f32) -> f32
    memref.store %scaled, %line[%tid] : memref<64xf32, #wg> // expected-other
    %first = memref.load %line[%c0] : memref<64xf32, #wg> // expected-error: smem-raw-race
    "vendor.print"(%first) : (f32) -> ()
    gpu.return
  }

  gpu.func @may_be_a_barrier(%v: f32) workgroup(%line: memref<64xf32, #wg>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    memref.store %v, %line[%tid] : memref<64xf32, #wg> // expected-other
    "vendor.meet"() : () -> () // expected-partial: unknown-operation
    %first = memref.load %line[%c0] : memref<64xf32, #wg> // expected-warning: smem-raw-race
    gpu.return
  }
}

// -----

gpu.module @kernels {
  func.func @own_syntax() attributes {gpu.kernel} {
    %shape = cute.make_shape() : () -> !cute.shape<"128"> // expected-skipped: foreign-dialect
    return
  }
}

// -----

module {
  "stable_mosaic_gpu.func.func"() ({ // expected-skipped: foreign-dialect
    "stable_mosaic_gpu.func.return"() : () -> ()
  }) : () -> ()
}
