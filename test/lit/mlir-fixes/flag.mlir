// RUN: %check_fixes %s | FileCheck %s

// The last block to finish reads what the first one stored.
// CHECK:      +      nvvm.memory.barrier #nvvm.mem_scope<gpu>
// CHECK-NEXT: llvm.atomicrmw add

gpu.module @kernels {
  gpu.func @last_block(%parts: !llvm.ptr<1>, %count: !llvm.ptr<1>, %out: !llvm.ptr<1>)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %tid = nvvm.read.ptx.sreg.tid.x : i32
    %leader = arith.cmpi eq, %tid, %zero : i32
    scf.if %leader {
      %block = nvvm.read.ptx.sreg.ctaid.x : i32
      %blocks = nvvm.read.ptx.sreg.nctaid.x : i32
      %own = llvm.getelementptr %parts[%block] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
      llvm.store %block, %own : i32, !llvm.ptr<1>
      %ticket = llvm.atomicrmw add %count, %one monotonic : !llvm.ptr<1>, i32
      %done = arith.addi %ticket, %one : i32
      %last = arith.cmpi eq, %done, %blocks : i32
      scf.if %last {
        nvvm.memory.barrier #nvvm.mem_scope<gpu>
        %first = llvm.load %parts : !llvm.ptr<1> -> i32
        llvm.store %first, %out : i32, !llvm.ptr<1>
      }
    }
    gpu.return
  }
}
