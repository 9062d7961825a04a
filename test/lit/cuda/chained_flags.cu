// Each warp passes a running total to the next through an atomic flag. The bug makes it relaxed.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#include <cuda/atomic>

#ifdef BUG
constexpr auto publish = cuda::memory_order_relaxed;
#else
constexpr auto publish = cuda::memory_order_release;
#endif

__global__ void __launch_bounds__(128) chain(const int* in, int* out) {
  __shared__ int totals[4];
  __shared__ int ready[4];
  using Flag = cuda::atomic_ref<int, cuda::thread_scope_block>;
  const int warp = threadIdx.x / 32;
  if (threadIdx.x < 4)
    ready[threadIdx.x] = 0;
  __syncthreads();

  const int own = __reduce_add_sync(~0U, in[threadIdx.x]);
  int before = 0;
  if (threadIdx.x % 32 == 0) {
    if (warp > 0) {
      while (Flag(ready[warp - 1]).load(cuda::memory_order_acquire) == 0) {
      }
      before = totals[warp - 1]; // bug-error: smem-raw-race
    }
    totals[warp] = before + own;
    Flag(ready[warp]).store(1, publish);
  }
  out[threadIdx.x] = __shfl_sync(~0U, before, 0);
}
