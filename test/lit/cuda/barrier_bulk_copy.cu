// cuda::memcpy_async with a cuda::barrier, which becomes a bulk copy. The bug reads before the wait.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#include <cooperative_groups.h>
#include <cuda/barrier>

__global__ void __launch_bounds__(128) reverse(const int4* in, int4* out) {
  __shared__ alignas(16) int4 tile[128];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> landed;
  const auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0)
    init(&landed, block.size());
  block.sync();

  cuda::memcpy_async(block, tile, in + blockIdx.x * 128, cuda::aligned_size_t<16>(sizeof tile), landed);
  auto token = landed.arrive();
#ifdef BUG
  block.sync();
#else
  landed.wait(std::move(token));
#endif
  out[blockIdx.x * 128 + threadIdx.x] = tile[127 - threadIdx.x]; // bug-error: missing-async-wait
}
