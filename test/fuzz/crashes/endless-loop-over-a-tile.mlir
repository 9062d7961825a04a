// Each step of this loop touches 128 KB, so a limit on operations alone let it run for minutes.
!tile = !ttg.memdesc<256x256xf16, #ttg.swizzled_shared<{order = [1, 0]}>, #ttg.shared_memory, mutable>
tt.func @endless(%x: tensor<256x256xf16>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %tile = ttg.local_alloc : () -> !tile
  scf.for %i = %c0 to %c1 step %c0 : i32 {
    ttg.local_store %x, %tile : tensor<256x256xf16> -> !tile
  }
  tt.return
}
