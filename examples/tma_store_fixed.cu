// Scales a tile in shared memory, and writes it out with one bulk (TMA) copy.
// This is tma_store_bug.cu with the proxy fence that it lacks.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

constexpr int tileSize = 256;

__global__ void __launch_bounds__(tileSize) scale(const float* in, float* out, float factor) {
  __shared__ alignas(128) float tile[tileSize];
  const int first = blockIdx.x * tileSize;

  tile[threadIdx.x] = factor * in[first + threadIdx.x];
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();

  if (threadIdx.x == 0) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + first, tile, sizeof tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}
