// Stages a wmma result through shared memory. The bug reads another warp's tile with no barrier.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#include <mma.h>

using namespace nvcuda;

__global__ void __launch_bounds__(64) multiply(const half* a, const half* b, float* c, int k) {
  __shared__ alignas(32) half tileA[32][16], tileB[16][16];
  __shared__ alignas(32) float result[32][16];
  const int t = threadIdx.x, warp = t / 32;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);

  for (int start = 0; start < k; start += 16) {
    for (int i = t; i < 32 * 16; i += 64)
      tileA[i / 16][i % 16] = a[i / 16 * k + start + i % 16];
    for (int i = t; i < 16 * 16; i += 64)
      tileB[i / 16][i % 16] = b[start * 16 + i];
    __syncthreads();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::load_matrix_sync(left, tileA[warp * 16], 16);
    wmma::load_matrix_sync(right, tileB[0], 16);
    wmma::mma_sync(sum, left, right, sum);
    __syncthreads();
  }
  wmma::store_matrix_sync(result[warp * 16], sum, 16, wmma::mem_row_major);
#ifndef BUG
  __syncthreads();
#endif
  for (int i = t; i < 32 * 16; i += 64)
    c[i] = fmaxf(result[i / 16][i % 16], 0); // bug-error: smem-raw-race
}
