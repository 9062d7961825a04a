// What the user says about a launch that the IR leaves open.
// RUN: %verify %s --kernel read_peer
// RUN: %verify %s --cluster 2 --kernel read_peer
// RUN: %verify %s --kernel pinned --param 0=1 --param 0=0
// RUN: %verify %s --kernel pinned --param 0=0 --param 0=1 --also shifted

llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<64 x i32>

// With no cluster shape, one is inferred in which the peer exists.
llvm.func @read_peer() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 32>} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %rank = nvvm.read.ptx.sreg.cluster.ctarank : i32
  %peer = llvm.xor %rank, %one : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %own = llvm.getelementptr %tile[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  llvm.store %tid, %own : i32, !llvm.ptr<3>
  nvvm.cluster.arrive
  nvvm.cluster.wait
  %far = nvvm.mapa %own, %peer : !llvm.ptr<3> -> !llvm.ptr<7>
  %theirs = llvm.load %far : !llvm.ptr<7> -> i32
  nvvm.cluster.arrive
  nvvm.cluster.wait
  llvm.return
}

// Of two pins for one argument, the last counts.
llvm.func @pinned(%shift: i32) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 32>} {
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %own = llvm.getelementptr %tile[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  %other = llvm.getelementptr %own[%shift] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  llvm.store %tid, %own : i32, !llvm.ptr<3> // shifted-other
  %value = llvm.load %other : !llvm.ptr<3> -> i32 // shifted-error: smem-raw-race
  llvm.return
}
