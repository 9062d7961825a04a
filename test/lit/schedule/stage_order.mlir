// RUN: %verify %s
// RUN: %status 1 warplint %s | FileCheck %s --check-prefix=TEXT
// RUN: %check_fixes %s | FileCheck %s

!tile = !ttg.memdesc<64xf16, #ttg.swizzled_shared<{order = [0]}>, #ttg.shared_memory>
!tmem = !ttg.memdesc<128x64xf32, #ttng.tensor_memory_encoding<blockM = 128, blockN = 64>, #ttng.tensor_memory, mutable>

module attributes {"ttg.num-warps" = 4 : i32} {

// Lowering the producer changes one stage; raising its consumers would change two.
// TEXT: error: partition 0 (stage 3) feeds partition 1 (stage 2) at distance 0
// CHECK: +  } {ttg.partition.stages = [1 : i32, 2 : i32, 3 : i32]}
tt.func @producer_too_late(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = "load"(%i) {ttg.partition = 0} : (i32) -> i32 // expected-other
    %1 = "compute"(%0) {ttg.partition = 1} : (i32) -> i32 // expected-error: stage-order/partition-stage
    "store"(%1) {ttg.partition = 2} : (i32) -> ()
  } {ttg.partition.stages = [3 : i32, 2 : i32, 3 : i32]}
  tt.return
}

// CHECK: +  } {ttg.partition.stages = [0, 1, 2]}
tt.func @all_in_one_stage(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = "load"(%i) {ttg.partition = array<i32: 0>} : (i32) -> i32 // expected-other
    %1 = "compute"(%0) {ttg.partition = array<i32: 1>} : (i32) -> i32 // expected-error: stage-order/partition-stage expected-other
    "store"(%1) {ttg.partition = array<i32: 2>} : (i32) -> () // expected-error: stage-order/partition-stage
  } {ttg.partition.stages = [0, 0, 0]}
  tt.return
}

// TEXT: error: partition 1 (stage 1) feeds partition 0 (stage 0) at distance 1
tt.func @distance_too_short(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step iter_args(%last = %lb) -> (i32) : i32 {
    "compute"(%last) {ttg.partition = 0} : (i32) -> () // expected-error: stage-order/partition-stage
    %0 = "load"(%i) {ttg.partition = 1} : (i32) -> i32 // expected-other
    scf.yield %0 : i32
  } {ttg.partition.stages = [0, 1]}
  tt.return
}

tt.func @distance_makes_up_for_equal_stages(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step iter_args(%last = %lb) -> (i32) : i32 {
    "compute"(%last) {ttg.partition = 0} : (i32) -> ()
    %0 = "load"(%i) {ttg.partition = 1} : (i32) -> i32
    scf.yield %0 : i32
  } {ttg.partition.stages = [1, 1]}
  tt.return
}

// TEXT: error: 'load' (stage 0, cluster 1) is scheduled before 'arith.muli' (stage 2, cluster 1), whose value it uses at distance 0
// CHECK: +    %0 = arith.muli %i, %i {loop.cluster = 1 : i32, loop.stage = 0 : i32} : i32
tt.func @address_after_its_load(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = arith.muli %i, %i {loop.cluster = 1 : i32, loop.stage = 2 : i32} : i32 // expected-other
    %1 = "load"(%0) {loop.cluster = 1 : i32, loop.stage = 0 : i32} : (i32) -> i32 // expected-error: stage-order/pipeline-stage
    "compute"(%1) {loop.cluster = 0 : i32, loop.stage = 2 : i32} : (i32) -> ()
  }
  tt.return
}

// CHECK: +    %0 = "load"(%i) {loop.cluster = 0 : i32, loop.stage = 1 : i32} : (i32) -> i32
tt.func @later_cluster_of_one_stage(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = "load"(%i) {loop.cluster = 1 : i32, loop.stage = 1 : i32} : (i32) -> i32 // expected-other
    "compute"(%0) {loop.cluster = 0 : i32, loop.stage = 1 : i32} : (i32) -> () // expected-error: stage-order/pipeline-cluster
  }
  tt.return
}

// The increment is one stage late, which its distance and its earlier cluster make up for.
tt.func @pointer_increment(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step iter_args(%at = %lb) -> (i32) : i32 {
    %0 = "load"(%at) {loop.cluster = 2 : i32, loop.stage = 0 : i32} : (i32) -> i32
    "compute"(%0) {loop.cluster = 0 : i32, loop.stage = 2 : i32} : (i32) -> ()
    %next = arith.addi %at, %step {loop.cluster = 1 : i32, loop.stage = 1 : i32} : i32
    scf.yield %next : i32
  }
  tt.return
}

tt.func @loaded_tile_has_its_own_ring(%lb: i32, %ub: i32, %step: i32, %map: !tt.tensordesc<tensor<64xf16>>) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = tt.descriptor_load %map[%i] {ttg.partition = array<i32: 1>} : !tt.tensordesc<tensor<64xf16>> -> tensor<64xf16>
    "compute"(%0) {ttg.partition = array<i32: 0>} : (tensor<64xf16>) -> ()
  } {ttg.partition.stages = [0, 0]}
  tt.return
}

// Triton 3.7 numbers the loads last, and leaves all but the MMA in stage 0.
tt.func @loads_come_last(%lb: i32, %ub: i32, %step: i32, %map: !tt.tensordesc<tensor<64xf16>>, %a: !tile, %acc: !tmem, %true: i1) {
  scf.for %i = %lb to %ub step %step : i32 {
    %row = "choose"(%i) {ttg.partition = array<i32: 0>} : (i32) -> i32
    %0 = tt.descriptor_load %map[%row] {ttg.partition = array<i32: 2>} : !tt.tensordesc<tensor<64xf16>> -> tensor<64xf16>
    %b = ttg.local_alloc %0 {ttg.partition = array<i32: 2>} : (tensor<64xf16>) -> !tile
    ttng.tc_gen5_mma %a, %b, %acc, %true, %true {ttg.partition = array<i32: 1>} : !tile, !tile, !tmem
  } {ttg.partition.stages = [0, 1, 0]}
  tt.return
}

// Only earlier releases put a partition that computes after the loads, and they give it stage 1.
tt.func @computation_comes_last(%lb: i32, %ub: i32, %step: i32, %map: !tt.tensordesc<tensor<64xf16>>, %a: !tile, %acc: !tmem, %true: i1) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = tt.descriptor_load %map[%i] {ttg.partition = array<i32: 2>} : !tt.tensordesc<tensor<64xf16>> -> tensor<64xf16>
    %b = ttg.local_alloc %0 {ttg.partition = array<i32: 2>} : (tensor<64xf16>) -> !tile
    ttng.tc_gen5_mma %a, %b, %acc, %true, %true {ttg.partition = array<i32: 1>} : !tile, !tile, !tmem
    %scale = "compute"(%i) {ttg.partition = array<i32: 0>} : (i32) -> f32 // expected-other
    "correct"(%scale) {ttg.partition = array<i32: 3>} : (f32) -> () // expected-error: stage-order/partition-stage
  } {ttg.partition.stages = [0, 1, 0, 0]}
  tt.return
}

tt.func @expanded_already(%lb: i32, %ub: i32, %step: i32) {
  "load"(%lb) {loop.cluster = 0 : i32, loop.stage = 0 : i32} : (i32) -> ()
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = arith.addi %i, %step {loop.cluster = 0 : i32, loop.stage = 1 : i32} : i32
    "load"(%0) {loop.cluster = 0 : i32, loop.stage = 0 : i32} : (i32) -> ()
  }
  tt.return
}

tt.func @yet_to_be_specialised(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = arith.addi %i, %step {loop.cluster = 0 : i32, loop.stage = 1 : i32} : i32
    "load"(%0) {loop.cluster = 0 : i32, loop.stage = 0 : i32} : (i32) -> ()
  } {tt.scheduled_max_stage = 1 : i32, tt.warp_specialize}
  tt.return
}

tt.func @to_be_scheduled_again(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = arith.addi %i, %step {loop.cluster = 0 : i32, loop.stage = 1 : i32} : i32
    "load"(%0) {loop.cluster = 0 : i32, loop.stage = 0 : i32} : (i32) -> ()
  } {tt.scheduled_max_stage = 1 : i32, ttg.warp_specialize.tag = 0 : i32}
  tt.return
}

}
