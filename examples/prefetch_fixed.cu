// Sums the products of neighbours over many tiles, fetching the next tile with cp.async meanwhile.
// This is prefetch_bug.cu with the right wait count.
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
    __pipeline_wait_prior(1);
    __syncthreads();
    sum += ring[i % 2][t] * ring[i % 2][(t + 1) % tileSize];
    __syncthreads();
  }
  __pipeline_wait_prior(0);
  out[t] = sum;
}
