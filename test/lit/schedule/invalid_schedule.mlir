// RUN: %verify %s
// RUN: %status 1 warplint %s | FileCheck %s

module attributes {"ttg.num-warps" = 4 : i32} {

// CHECK: error: this loop's operations have partitions, but the loop has no ttg.partition.stages
tt.func @no_stages(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 { // expected-error: invalid-schedule/missing-stages
    %0 = "load"(%i) {ttg.partition = 0} : (i32) -> i32
    "compute"(%0) {ttg.partition = 1} : (i32) -> ()
  }
  tt.return
}

// CHECK: error: ttg.partition.stages must be a list of integers, and holds "late"
tt.func @word_for_a_stage(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 { // expected-error: invalid-schedule/malformed-stages
    "load"(%i) {ttg.partition = 1} : (i32) -> ()
  } {ttg.partition.stages = [0, "late"]}
  tt.return
}

tt.func @number_for_the_list(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 { // expected-error: invalid-schedule/malformed-stages
    "load"(%i) {ttg.partition = 0} : (i32) -> ()
  } {ttg.partition.stages = 2}
  tt.return
}

// CHECK: error: ttg.partition.stages holds the negative stage -1
tt.func @negative_stage(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 { // expected-error: invalid-schedule/negative-stage
    %0 = "load"(%i) {ttg.partition = 0} : (i32) -> i32
    "compute"(%0) {ttg.partition = 1} : (i32) -> ()
  } {ttg.partition.stages = [0 : i32, -1 : i32]}
  tt.return
}

// CHECK: error: 'far' is in partition 2, but the loop has stages for only 2
tt.func @every_bad_index(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    "far"() {ttg.partition = 2} : () -> () // expected-error: invalid-schedule/partition-index
    "below"() {ttg.partition = -1} : () -> () // expected-error: invalid-schedule/partition-index
    "word"() {ttg.partition = "one"} : () -> () // expected-error: invalid-schedule/partition-index
    "fine"() {ttg.partition = 1} : () -> ()
  } {ttg.partition.stages = [0, 1]}
  tt.return
}

// CHECK: error: 'stray' is in partition 1, which the loop's own ttg.partition does not list
tt.func @index_that_the_loop_lacks(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    "stray"() {ttg.partition = array<i32: 0, 1>} : () -> () // expected-error: invalid-schedule/partition-index
  } {ttg.partition = array<i32: 0, 2>, ttg.partition.stages = [0, 1, 0]}
  tt.return
}

tt.func @negative_pipeline_stage(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    "load"(%i) {loop.cluster = 0 : i32, loop.stage = -1 : i32} : (i32) -> () // expected-error: invalid-schedule/pipeline-slot
  }
  tt.return
}

tt.func @inner_loop_shares_the_list(%lb: i32, %ub: i32, %step: i32) {
  scf.for %i = %lb to %ub step %step : i32 {
    scf.for %j = %lb to %ub step %step : i32 {
      "load"(%j) {ttg.partition = array<i32: 1>} : (i32) -> ()
    } {ttg.partition = array<i32: 1>}
  } {ttg.partition = array<i32: 1>, ttg.partition.stages = [0, 0]}
  tt.return
}

tt.func @stray_attribute_after_the_split(%lb: i32, %ub: i32, %step: i32) {
  ttg.warp_specialize()
  default {
    scf.for %i = %lb to %ub step %step : i32 {
      "load"(%i) {ttg.partition = array<i32: 0>} : (i32) -> ()
    }
    ttg.warp_yield
  } : () -> ()
  tt.return
}

}
