// REQUIRES: ptxas
// RUN: warplint-rewrite %s --target sm_90a --emit ptx -o - | FileCheck %s
// RUN: warplint-rewrite %s --target sm_90a --emit cubin -o %t.90.cubin
// RUN: warplint-rewrite %s --target sm_100a --emit cubin -o %t.100.cubin
// RUN: %python %S/Inputs/describe_cubin.py %t.90.cubin %t.100.cubin | FileCheck %s --check-prefix=CUBIN

// CHECK: .target sm_90a{{$}}
// CHECK: .entry exchange(
// CHECK: st.shared
// CHECK: bar.sync
// CHECK: ld.shared
// CHECK: .entry host_kernel(

// CUBIN: sm_90 exchange host_kernel
// CUBIN: sm_100 exchange host_kernel

!tile = memref<64xf32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func @publish(%tile: !tile, %slot: index, %value: f32) {
      memref.store %value, %tile[%slot] : !tile
      return
    }
    gpu.func @exchange(%data: memref<64xf32>) workgroup(%tile: !tile)
        kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %c32 = arith.constant 32 : index
      %tid = gpu.thread_id x
      %mine = memref.load %data[%tid] : memref<64xf32>
      func.call @publish(%tile, %tid, %mine) : (!tile, index, f32) -> ()
      %partner = arith.xori %tid, %c32 : index
      %theirs = memref.load %tile[%partner] : !tile
      %power = math.exp %theirs : f32
      memref.store %power, %data[%tid] : memref<64xf32>
      gpu.return
    }
  }

  func.func @host(%data: memref<64xf32>, %value: f32) {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      memref.store %value, %data[%tx] : memref<64xf32>
      gpu.terminator
    }
    return
  }
}
