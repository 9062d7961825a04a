// RUN: %check_fixes %s --strict | FileCheck %s --implicit-check-not='{{^[+-] }}'
// RUN: cp %s %t.mlir && warplint --strict --fix %t.mlir && mlir-opt %t.mlir -o /dev/null

!acc = !llvm.struct<(f32, f32, f32, f32)>

llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<8192 x i8>

// The read of the peer's tile needs a barrier before it, and so does the peer's exit.
// CHECK:      llvm.store %tid, %own
// CHECK-NEXT: nvvm.mapa
// CHECK-NEXT: {{^}}+  nvvm.cluster.arrive
// CHECK-NEXT: {{^}}+  nvvm.cluster.wait
// CHECK-NEXT: llvm.load %far
// CHECK-NEXT: {{^}}+  nvvm.cluster.arrive
// CHECK-NEXT: {{^}}+  nvvm.cluster.wait
// CHECK-NEXT: llvm.return
llvm.func @read_peer() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 32>, nvvm.cluster_dim = array<i32: 2>} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %rank = nvvm.read.ptx.sreg.cluster.ctarank : i32
  %peer = llvm.xor %rank, %one : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %own = llvm.getelementptr %tile[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  llvm.store %tid, %own : i32, !llvm.ptr<3>
  %far = nvvm.mapa %own, %peer : !llvm.ptr<3> -> !llvm.ptr<7>
  %theirs = llvm.load %far : !llvm.ptr<7> -> i32
  llvm.return
}

// CHECK:      {{^}}+  [[ALL:%.*]] = arith.constant -1 : i32
// CHECK-NEXT: {{^}}+  nvvm.bar.warp.sync [[ALL]] : i32
// CHECK-NEXT: llvm.load %next
llvm.func @read_neighbour() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 64>} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %partner = llvm.xor %tid, %one : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %own = llvm.getelementptr %tile[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  %next = llvm.getelementptr %tile[%partner] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  llvm.store %tid, %own : i32, !llvm.ptr<3>
  %theirs = llvm.load %next : !llvm.ptr<3> -> i32
  llvm.return
}

// CHECK:      {{^}}+  nvvm.wgmma.fence.aligned
// CHECK-NEXT: nvvm.wgmma.mma_async
llvm.func @multiply() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 128>} {
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %address = llvm.ptrtoint %tile : !llvm.ptr<3> to i64
  %four = llvm.mlir.constant(4 : i64) : i64
  %start = llvm.lshr %address, %four : i64
  %swizzled = llvm.mlir.constant(0x4000004000010000 : i64) : i64
  %descriptor = llvm.or %start, %swizzled : i64
  %zero = llvm.mlir.zero : !acc
  %product = nvvm.wgmma.mma_async %descriptor, %descriptor, %zero, #nvvm.shape<m = 64, n = 8, k = 16>,
      D [<f32>, #nvvm.wgmma_scale_out<zero>],
      A [<f16>, #nvvm.wgmma_scale_in<one>, <row>],
      B [<f16>, #nvvm.wgmma_scale_in<one>, <col>] : !acc -> !acc
  nvvm.wgmma.commit.group.sync.aligned
  nvvm.wgmma.wait.group.sync.aligned 0
  llvm.return
}

// A relaxed barrier does not publish the init.
// CHECK:      {{^}}+  nvvm.fence.mbarrier.init
// CHECK-NEXT: nvvm.cluster.arrive.relaxed
llvm.func @publish_init() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 64>, nvvm.cluster_dim = array<i32: 2>} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %count = llvm.mlir.constant(64 : i32) : i32
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %first = llvm.icmp "eq" %tid, %zero : i32
  %barrier = llvm.mlir.addressof @tile : !llvm.ptr<3>
  nvvm.mbarrier.init %barrier, %count, predicate = %first : !llvm.ptr<3>, i32, i1
  nvvm.cluster.arrive.relaxed
  nvvm.cluster.wait
  %token = nvvm.mbarrier.arrive %barrier : !llvm.ptr<3> -> i64
  llvm.return
}
