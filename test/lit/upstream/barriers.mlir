// RUN: %verify %s

#wg = #gpu.address_space<workgroup>
!line = memref<64xf32, #wg>

gpu.module @kernels {
  gpu.func @reversed(%x: memref<64xf32>, %n: index) workgroup(%line: !line)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tid = gpu.thread_id x
    %mirror = affine.apply affine_map<(t) -> (63 - t)>(%tid)
    scf.for %i = %c0 to %n step %c1 {
      %v = memref.load %x[%tid] : memref<64xf32>
      memref.store %v, %line[%tid] : !line // expected-error: smem-war-race
      gpu.barrier
      %w = memref.load %line[%mirror] : !line // expected-other
      memref.store %w, %x[%tid] : memref<64xf32>
    }
    gpu.return
  }

  gpu.func @own_rows(%v: vector<4xf32>) workgroup(%tile: memref<64x4xf32, #wg>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %pad = arith.constant 0.0 : f32
    %tid = gpu.thread_id x
    %row = memref.subview %tile[%tid, 0] [1, 4] [1, 1] : memref<64x4xf32, #wg> to memref<4xf32, strided<[1], offset: ?>, #wg>
    vector.transfer_write %v, %row[%c0] : vector<4xf32>, memref<4xf32, strided<[1], offset: ?>, #wg>
    %w = vector.transfer_read %tile[%tid, %c0], %pad {in_bounds = [true]} : memref<64x4xf32, #wg>, vector<4xf32>
    gpu.return
  }

  gpu.func @one_past_the_end() workgroup(%line: !line)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %tid = gpu.thread_id x
    %next = affine.apply affine_map<(t) -> (t + 1)>(%tid)
    %w = memref.load %line[%next] : !line // expected-error: out-of-bounds
    gpu.return
  }

  gpu.func @histogram(%keys: memref<64xindex>, %one: f32) workgroup(%bins: !line)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %tid = gpu.thread_id x
    memref.store %one, %bins[%tid] : !line
    gpu.barrier
    %key = memref.load %keys[%tid] : memref<64xindex>
    %old = memref.atomic_rmw addf %one, %bins[%key] : (f32, !line) -> f32
    gpu.barrier
    %count = memref.load %bins[%tid] : !line
    gpu.return
  }

  gpu.func @too_few_arrive() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = arith.constant 1 : i32
    %count = arith.constant 96 : i32
    nvvm.barrier id = %id number_of_threads = %count // expected-error: barrier-deadlock
    gpu.return
  }

  gpu.func @unknown() workgroup(%line: !line) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    "vendor.shuffle"(%line) : (!line) -> () // expected-partial: unknown-operation
    gpu.return
  }
}

// -----

#wg = #gpu.address_space<workgroup>
func.func @launched(%x: memref<96xf32>) {
  %c1 = arith.constant 1 : index
  %c96 = arith.constant 96 : index
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 384 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c96, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %bytes {
    %raw = gpu.dynamic_shared_memory : memref<?xi8, #wg>
    %line = memref.view %raw[%c0][] : memref<?xi8, #wg> to memref<96xf32, #wg>
    %v = memref.load %x[%tx] : memref<96xf32>
    memref.store %v, %line[%tx] : memref<96xf32, #wg> // expected-other
    %last = arith.subi %sx, %c1 : index
    %w = memref.load %line[%last] : memref<96xf32, #wg> // expected-error: smem-raw-race
    gpu.terminator
  }
  return
}

// -----

// With no block size, a race that shows at every fitting one is an error.
gpu.module @kernels {
  memref.global "private" @cells : memref<1024xindex, 3>
  gpu.func @unsized() kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    %cells = memref.get_global @cells : memref<1024xindex, 3>
    memref.store %tid, %cells[%tid] : memref<1024xindex, 3> // expected-other
    %first = memref.load %cells[%c0] : memref<1024xindex, 3> // expected-error: smem-raw-race
    gpu.return
  }
}
