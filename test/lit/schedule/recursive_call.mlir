// RUN: %status 1 warplint %s | FileCheck %s --implicit-check-not=error:

// CHECK: :[[#@LINE+7]]:5: error: 'even' is recursive: even -> odd -> even [recursive-call
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func private @odd(%n: i32) {
    tt.call @even(%n) : (i32) -> ()
    tt.return
  }
  tt.func private @even(%n: i32) {
    tt.call @odd(%n) : (i32) -> ()
    tt.return
  }
  tt.func public @recursive(%n: i32) {
    tt.call @odd(%n) : (i32) -> ()
    tt.return
  }

  // Two paths to one function are no cycle.
  tt.func private @leaf() {
    tt.return
  }
  tt.func private @middle() {
    tt.call @leaf() : () -> ()
    tt.return
  }
  tt.func public @diamond() {
    tt.call @middle() : () -> ()
    tt.call @leaf() : () -> ()
    tt.return
  }
}

// -----

// CHECK: :[[#@LINE+3]]:5: error: 'again' is recursive: again -> again [recursive-call
gpu.module @kernels {
  func.func @again() {
    func.call @again() : () -> ()
    return
  }
  gpu.func @upstream() kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    func.call @again() : () -> ()
    gpu.return
  }
}

// The kernel beside a recursive one is still checked.
// CHECK: {{[1-3]}} kernel{{s?}} checked
