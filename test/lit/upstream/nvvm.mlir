// A bulk load that feeds wgmma, in the LLVM and NVVM dialects. Each run drops one line of it.
// RUN: %verify %s
// RUN: sed '/^ *nvvm.mbarrier.try_wait/s/^/\/\//' %s > %t.mlir && %verify %t.mlir --also wait
// RUN: sed '/^ *nvvm.barrier0/s/^/\/\//' %s > %t.mlir && %verify %t.mlir --also barrier
// RUN: sed '/^ *nvvm.wgmma.fence/s/^/\/\//' %s > %t.mlir && %verify %t.mlir --also fence
// RUN: sed '/^ *nvvm.wgmma.wait/s/^/\/\//' %s > %t.mlir && %verify %t.mlir --also group

!acc = !llvm.struct<(f32, f32, f32, f32)>

llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<8192 x i8>
llvm.mlir.global internal @barriers() {addr_space = 3 : i32} : !llvm.array<2 x i64>

llvm.func @product(%from: !llvm.ptr<1>, %to: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 128>} {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %bytes = llvm.mlir.constant(8192 : i32) : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %barriers = llvm.mlir.addressof @barriers : !llvm.ptr<3>
  %full = llvm.getelementptr %barriers[0, 1] : (!llvm.ptr<3>) -> !llvm.ptr<3>, !llvm.array<2 x i64>
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %leader = llvm.icmp "eq" %tid, %c0 : i32
  llvm.cond_br %leader, ^load, ^use
^load:
  nvvm.mbarrier.init %full, %c1 : !llvm.ptr<3>, i32
  nvvm.mbarrier.arrive.expect_tx %full, %bytes : !llvm.ptr<3>, i32
  nvvm.cp.async.bulk.shared.cluster.global %tile, %from, %full, %bytes : !llvm.ptr<3>, !llvm.ptr<1>
  llvm.br ^use
^use:
  nvvm.barrier0
  nvvm.mbarrier.try_wait.parity %full, %c0, %bytes : !llvm.ptr<3>, i32, i32 // barrier-error: mbarrier-init
  %address = llvm.ptrtoint %tile : !llvm.ptr<3> to i64
  %c4 = llvm.mlir.constant(4 : i64) : i64
  %start = llvm.lshr %address, %c4 : i64
  %swizzled = llvm.mlir.constant(0x4000004000010000 : i64) : i64
  %descriptor = llvm.or %start, %swizzled : i64
  %zero = llvm.mlir.zero : !acc
  nvvm.wgmma.fence.aligned
  // Without the wait or the fence, the MMA is at fault.
  %d = nvvm.wgmma.mma_async %descriptor, %descriptor, %zero, #nvvm.shape<m = 64, n = 8, k = 16>, // wait-error: missing-async-wait // fence-error: missing-wgmma-fence
      D [<f32>, #nvvm.wgmma_scale_out<zero>],
      A [<f16>, #nvvm.wgmma_scale_in<one>, <row>],
      B [<f16>, #nvvm.wgmma_scale_in<one>, <col>] : !acc -> !acc
  nvvm.wgmma.commit.group.sync.aligned
  nvvm.wgmma.wait.group.sync.aligned 0
  %first = llvm.extractvalue %d[0] : !acc
  llvm.store %first, %to : f32, !llvm.ptr<1> // group-error: missing-async-wait/register-in-flight
  llvm.return
}
