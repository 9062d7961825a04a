// Parks registers in tensor memory, and reads them back. The bug does not wait for the store.
// RUN: %verify %s -- -arch=sm_100a
// RUN: %verify %s --also bug -- -arch=sm_100a -DBUG
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void __launch_bounds__(128) park(uint32_t* data, int rounds) {
  __shared__ uint32_t base;
  const int warp = threadIdx.x / 32;
  if (warp == 0)
    ptx::tcgen05_alloc(ptx::cta_group_1, &base, 32);
  ptx::tcgen05_fence_before_thread_sync();
  __syncthreads();
  ptx::tcgen05_fence_after_thread_sync();
  const uint32_t rows = base + (warp * 32 << 16);

  for (int round = 0; round < rounds; ++round) {
    uint32_t values[2] = {data[round * 128 + threadIdx.x], uint32_t(round)};
    ptx::tcgen05_st_32x32b(rows + round % 16 * 2, values);
#ifndef BUG
    ptx::tcgen05_wait_st();
#endif
    ptx::tcgen05_ld_32x32b(values, rows + round % 16 * 2); // bug-error: tmem-race
    ptx::tcgen05_wait_ld();
    ptx::tcgen05_wait_st();
    data[round * 128 + threadIdx.x] = values[0] + values[1];
  }
  ptx::tcgen05_fence_before_thread_sync();
  __syncthreads();
  ptx::tcgen05_fence_after_thread_sync();
  if (warp == 0)
    ptx::tcgen05_dealloc(ptx::cta_group_1, base, 32);
}
