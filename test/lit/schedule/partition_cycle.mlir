// RUN: %verify %s
// RUN: %status 1 warplint %s | FileCheck %s --check-prefix=TEXT
// RUN: %check_fixes %s | FileCheck %s

module attributes {"ttg.num-warps" = 4 : i32} {

// TEXT: error: partitions feed each other within one iteration: 0 -> 2 (scale) -> 1 (compute) -> 0 (store)
// CHECK: +    "store"(%2) {ttg.partition = 1} : (i32) -> ()
tt.func @three_partitions(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 { // expected-error: partition-cycle
    %0 = "load"(%i) {ttg.partition = 0} : (i32) -> i32
    %1 = "scale"(%0) {ttg.partition = 2} : (i32) -> i32
    %2 = "compute"(%1) {ttg.partition = 1} : (i32) -> i32
    "store"(%2) {ttg.partition = 0} : (i32) -> ()
  } {ttg.partition.stages = [0, 2, 1]}
  tt.return
}

// The one stray operation moves, and the fault beside the cycle is reported too.
// CHECK: +    %2 = "stray"(%1) {ttg.partition = array<i32: 0>} : (i32) -> i32
tt.func @cycle_and_stage(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 { // expected-error: partition-cycle
    %0 = "load"(%i) {ttg.partition = array<i32: 0>} : (i32) -> i32
    %1 = "scale"(%0) {ttg.partition = array<i32: 0>} : (i32) -> i32
    %2 = "stray"(%1) {ttg.partition = array<i32: 1>} : (i32) -> i32
    %3 = "round"(%2) {ttg.partition = array<i32: 0>} : (i32) -> i32
    %4 = "pack"(%3) {ttg.partition = array<i32: 0>} : (i32) -> i32 // expected-other
    "store"(%4) {ttg.partition = array<i32: 2>} : (i32) -> () // expected-error: stage-order
  } {ttg.partition.stages = [0, 1, 0]}
  tt.return
}

// Triton 3.6 and later give a gather whose rows are computed this schedule, and compile it.
tt.func @back_through_a_loaded_tile(%lb: i32, %ub: i32, %step: i32, %map: !tt.tensordesc<tensor<1x64xf16>>) {
  scf.for %i = %lb to %ub step %step : i32 {
    %rows = "choose"(%i) {ttg.partition = array<i32: 0>} : (i32) -> tensor<8xi32>
    %0 = tt.descriptor_gather %map[%rows, %i] {ttg.partition = array<i32: 1>} : (!tt.tensordesc<tensor<1x64xf16>>, tensor<8xi32>, i32) -> tensor<8x64xf16>
    "compute"(%0) {ttg.partition = array<i32: 0>} : (tensor<8x64xf16>) -> ()
  } {ttg.partition.stages = [0, 0]}
  tt.return
}

tt.func @back_in_a_later_iteration(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step iter_args(%last = %lb, %older = %lb) -> (i32, i32) : i32 {
    %0 = "load"(%older) {ttg.partition = 0} : (i32) -> i32
    %1 = "compute"(%0) {ttg.partition = 1} : (i32) -> i32
    scf.yield %1, %last : i32, i32
  } {ttg.partition.stages = [0, 1]}
  tt.return
}

tt.func @back_through_a_token(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = "load"(%i) {ttg.partition = 0} : (i32) -> i32
    %token = "compute"(%0) {ttg.partition = 1} : (i32) -> !ttg.async.token
    "store"(%token) {ttg.partition = 0} : (!ttg.async.token) -> ()
  } {ttg.partition.stages = [0, 1]}
  tt.return
}

tt.func @each_partition_has_its_copy(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = arith.addi %i, %i {ttg.partition = array<i32: 0, 1>} : i32
    %1 = arith.muli %0, %0 {ttg.partition = array<i32: 0, 1>} : i32
    "load"(%1) {ttg.partition = array<i32: 0>} : (i32) -> ()
    "compute"(%1) {ttg.partition = array<i32: 1>} : (i32) -> ()
  } {ttg.partition.stages = [0, 0]}
  tt.return
}

tt.func @branch_with_a_result_in_each(%lb: i32, %ub: i32, %step: i32, %flag: i1) {
  scf.for %i = %lb to %ub step %step : i32 {
    %a = "load"(%i) {ttg.partition = array<i32: 0>} : (i32) -> i32
    %b = "compute"(%i) {ttg.partition = array<i32: 1>} : (i32) -> i32
    %both:2 = scf.if %flag -> (i32, i32) {
      scf.yield {ttg.partition = array<i32: 0, 1>} %a, %b : i32, i32
    } else {
      scf.yield {ttg.partition = array<i32: 0, 1>} %i, %i : i32, i32
    } {ttg.partition = array<i32: 0, 1>, ttg.partition.outputs = [array<i32: 0>, array<i32: 1>]}
    "store"(%both#0) {ttg.partition = array<i32: 0>} : (i32) -> ()
  } {ttg.partition.stages = [0, 0]}
  tt.return
}

}
