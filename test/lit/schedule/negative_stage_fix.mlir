// RUN: %check_fixes %s | FileCheck %s

// Stage 0 would still be too early.
// CHECK: +} {ttg.partition.stages = [0 : i32, 1 : i32]}
module attributes {"ttg.num-warps" = 4 : i32} { tt.func @negative(%lb: i32, %ub: i32, %step: i32) {
scf.for %i = %lb to %ub step %step : i32 {
  %0 = "load"(%i) {ttg.partition = 0} : (i32) -> i32
  "compute"(%0) {ttg.partition = 1} : (i32) -> ()
} {ttg.partition.stages = [0 : i32, -1 : i32]}
tt.return
} }
