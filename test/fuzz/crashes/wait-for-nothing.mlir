// Each wait looked back over every group so far, which took quadratic time.
tt.func @lax() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = arith.constant 200000 : i32
  scf.for %i = %c0 to %trips step %c1 : i32 {
    ttg.async_commit_group
    ttg.async_wait {num = 16777216 : i32}
  }
  tt.return
}
