// Sums the products of neighbours over many tiles, fetching the next tile with cp.async meanwhile.
// The bug: the wait leaves two groups in flight, and one of them is the tile about to be read.
// prefetch_fixed.cu leaves one.
#include <cuda_pipeline.h>

constexpr int tileSize = 128;

__global__ void __launch_bounds__(tileSize) correlate(const float* in, float* out, int tiles) {
  __shared__ float ring[2][tileSize];
  const int t = threadIdx.x;

  __pipeline_memcpy_async(&ring[0][t], &in[t], sizeof(float));
  __pipeline_commit();
  float sum = 0;
  for (int i = 0; i < tiles; ++i) {
    if (i + 1 < tiles)
      __pipeline_memcpy_async(&ring[(i + 1) % 2][t], &in[(i + 1) * tileSize + t], sizeof(float));
    __pipeline_commit();
    __pipeline_wait_prior(2);
    __syncthreads();
    sum += ring[i % 2][t] * ring[i % 2][(t + 1) % tileSize];
    __syncthreads();
  }
  __pipeline_wait_prior(0);
  out[t] = sum;
}
