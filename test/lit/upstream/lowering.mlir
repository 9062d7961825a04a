// What comes with MLIR's own lowering, and what must survive it.
// RUN: %verify %s

#wg = #gpu.address_space<workgroup>
!line = memref<64xf32, #wg>
!square = memref<64x4xf32, #wg>

gpu.module @kernels {
  gpu.func @affine_loop(%v: f32) workgroup(%tile: !square)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %tid = gpu.thread_id x
    affine.for %i = 0 to 4 {
      memref.store %v, %tile[%tid, %i] : !square // expected-other
    }
    %other = affine.apply affine_map<(t) -> (63 - t)>(%tid)
    %c3 = arith.constant 3 : index
    %w = memref.load %tile[%other, %c3] : !square // expected-error: smem-raw-race
    gpu.return
  }

  // The arms are alike, and are still two barriers.
  gpu.func @divergent() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c4 = arith.constant 4 : index
    %tid = gpu.thread_id x
    %few = arith.cmpi ult, %tid, %c4 : index
    scf.if %few {
      gpu.barrier // expected-other
    } else {
      gpu.barrier // expected-error: barrier-deadlock
    }
    gpu.return
  }

  gpu.func @high_level(%a: vector<4x4xf32>, %out: memref<64xf32>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    %zero = arith.constant 0.0 : f32
    %tile = memref.alloc() : memref<64x4x4xf32, #wg>
    %tid = gpu.thread_id x
    %t = vector.transpose %a, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
    vector.transfer_write %t, %tile[%tid, %c0, %c0] : vector<4x4xf32>, memref<64x4x4xf32, #wg>
    gpu.barrier
    %row = arith.ceildivui %tid, %c7 : index
    %b = vector.transfer_read %tile[%row, %c0, %c0], %zero : memref<64x4x4xf32, #wg>, vector<4x4xf32>
    %sum = vector.multi_reduction <add>, %b, %zero [0, 1] : vector<4x4xf32> to f32
    %all = gpu.subgroup_reduce add %sum : (f32) -> f32
    memref.store %all, %out[%tid] : memref<64xf32>
    memref.dealloc %tile : memref<64x4x4xf32, #wg>
    gpu.return
  }

  gpu.func @by_warps(%v: f32) workgroup(%line: !line)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %warps = gpu.num_subgroups : index
    %warp = gpu.subgroup_id : index
    %lane = gpu.lane_id
    %row = arith.muli %lane, %warps : index
    %own = arith.addi %row, %warp : index
    memref.store %v, %line[%own] : !line
    %sum = gpu.all_reduce add %v uniform {} : (f32) -> f32
    %w = memref.load %line[%lane] : !line
    gpu.return
  }

  gpu.func @no_lowering(%x: vector<[4]xf32>) kernel { // expected-skipped: not-lowered
    gpu.barrier
    gpu.return
  }
}

// -----

llvm.mlir.global internal @"the slot"() {addr_space = 3 : i32, alignment = 16 : i64} : i32

llvm.func @tensor_memory(%out: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 32>} {
  %columns = llvm.mlir.constant(32 : i32) : i32
  %slot = llvm.mlir.addressof @"the slot" : !llvm.ptr<3>
  nvvm.tcgen05.alloc %slot, %columns : !llvm.ptr<3>, i32
  nvvm.barrier0
  %address = llvm.load %slot : !llvm.ptr<3> -> i32
  %base = llvm.inttoptr %address : i32 to !llvm.ptr<6>
  %past = llvm.add %address, %columns : i32
  %beyond = llvm.inttoptr %past : i32 to !llvm.ptr<6>
  %x = nvvm.tcgen05.ld %beyond {shape = #nvvm.tcgen05_ldst_shape<shape_32x32b>} : i32 // expected-error: out-of-bounds
  nvvm.tcgen05.wait <load>
  nvvm.tcgen05.dealloc %base, %columns : !llvm.ptr<6>, i32
  llvm.return
}

llvm.func @intrinsic_barrier() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 64>} {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %slot = llvm.mlir.addressof @"the slot" : !llvm.ptr<3>
  %first = llvm.icmp "eq" %tid, %c0 : i32
  llvm.cond_br %first, ^store, ^load
^store:
  llvm.store %tid, %slot : i32, !llvm.ptr<3>
  llvm.br ^load
^load:
  llvm.call_intrinsic "llvm.nvvm.barrier.cta.sync.aligned.all"(%c0) : (i32) -> ()
  %x = llvm.load %slot : !llvm.ptr<3> -> i32
  llvm.return
}
