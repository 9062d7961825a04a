// Scales a tile in shared memory, and writes it out with one bulk (TMA) copy.
// The bug: __syncthreads() orders the threads, but the copy reads through the async proxy and can
// still see the old bytes. tma_store_fixed.cu adds the fence.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

constexpr int tileSize = 256;

__global__ void __launch_bounds__(tileSize) scale(const float* in, float* out, float factor) {
  __shared__ alignas(128) float tile[tileSize];
  const int first = blockIdx.x * tileSize;

  tile[threadIdx.x] = factor * in[first + threadIdx.x];
  __syncthreads();

  if (threadIdx.x == 0) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + first, tile, sizeof tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}
