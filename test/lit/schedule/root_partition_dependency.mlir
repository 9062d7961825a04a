// RUN: %verify %s
// RUN: %check_fixes %s | FileCheck %s

module attributes {"ttg.num-warps" = 4 : i32} {

// The root operation that depends on it moves along.
// CHECK:      +    %1 = "scale"(%0) {ttg.partition = 0 : i32} : (i32) -> i32
// CHECK-NEXT: +    %2 = arith.addi %1, %i {fast, ttg.partition = 0 : i32} : i32
tt.func @direct(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = "load"(%i) {ttg.partition = 0 : i32} : (i32) -> i32 // expected-other
    %1 = "scale"(%0) : (i32) -> i32 // expected-error: root-partition-dependency/direct
    %2 = arith.addi %1, %i {fast} : i32
    "compute"(%2) {ttg.partition = 1 : i32} : (i32) -> ()
  } {ttg.partition.stages = [0, 1]}
  tt.return
}

// CHECK: +    "report"(%older) {ttg.partition = array<i32: 1>} : (i32) -> ()
tt.func @two_iterations_later(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step iter_args(%last = %lb, %older = %lb) -> (i32, i32) : i32 {
    "report"(%older) : (i32) -> () // expected-error: root-partition-dependency/loop-carried
    %0 = "load"(%i) {ttg.partition = array<i32: 1>} : (i32) -> i32 // expected-other
    scf.yield %0, %last : i32, i32
  } {ttg.partition.stages = [0, 0]}
  tt.return
}

// CHECK: +    } {ttg.partition = 1}
tt.func @inside_a_branch(%lb: i32, %ub: i32, %step: i32, %flag: i1) {
  scf.for %i = %lb to %ub step %step : i32 {
    %0 = "load"(%i) {ttg.partition = 1} : (i32) -> i32 // expected-other
    scf.if %flag {
      "report"(%0) : (i32) -> () // expected-error: root-partition-dependency/direct
    }
  } {ttg.partition.stages = [0, 0]}
  tt.return
}

tt.func @root_feeds_every_partition(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step iter_args(%slot = %lb) -> (i32) : i32 {
    %next = arith.addi %slot, %step : i32
    "load"(%next) {ttg.partition = 0} : (i32) -> ()
    "compute"(%slot) {ttg.partition = 1} : (i32) -> ()
    scf.yield %next : i32
  } {ttg.partition.stages = [0, 0]}
  tt.return
}

tt.func @token_and_use_after_the_loop(%lb: i32, %ub: i32, %step: i32) {
  %sum = scf.for %i = %lb to %ub step %step iter_args(%acc = %lb) -> (i32) : i32 {
    %0, %token = "compute"(%acc) {ttg.partition = 0} : (i32) -> (i32, !ttg.async.token)
    "await"(%token) : (!ttg.async.token) -> ()
    scf.yield %0 : i32
  } {ttg.partition.stages = [0]}
  "report"(%sum) : (i32) -> ()
  tt.return
}

}
