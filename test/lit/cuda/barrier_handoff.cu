// Producer and consumer warps with a pair of cuda::barrier for each buffer. The bug arrives too early.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#include <cuda/barrier>

using Barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void __launch_bounds__(96) handoff(const int* in, int* out, int rounds) {
  __shared__ int buffer[2][64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier vacant[2], filled[2];
  const int t = threadIdx.x;
  if (t < 2) {
    init(&vacant[t], 96);
    init(&filled[t], 96);
  }
  __syncthreads();

  if (t < 32) {
    for (int round = 0; round < rounds; ++round) {
      vacant[round % 2].arrive_and_wait();
#ifdef BUG
      (void)filled[round % 2].arrive();
#endif
      for (int i = t; i < 64; i += 32)
        buffer[round % 2][i] = in[round * 64 + i]; // bug-error: smem-war-race
#ifndef BUG
      (void)filled[round % 2].arrive();
#endif
    }
  } else {
    (void)vacant[0].arrive();
    (void)vacant[1].arrive();
    for (int round = 0; round < rounds; ++round) {
      filled[round % 2].arrive_and_wait();
      out[round * 64 + t - 32] = buffer[round % 2][t - 32]; // bug-error: smem-raw-race
      (void)vacant[round % 2].arrive();
    }
  }
}
