// The last block to finish sums the others' results. The bug reads the verdict with no barrier.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
__device__ unsigned finished;

__global__ void __launch_bounds__(64) total(const float* in, volatile float* partials, float* out) {
  __shared__ float sums[64];
  __shared__ bool isLast;
  const int t = threadIdx.x;
  const auto fold = [&](float value) {
    sums[t] = value;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
      if (t < half)
        sums[t] += sums[t + half];
      __syncthreads();
    }
  };

  fold(in[blockIdx.x * 64 + t]);
  if (t == 0) {
    partials[blockIdx.x] = sums[0];
    __threadfence();
    isLast = atomicInc(&finished, gridDim.x) == gridDim.x - 1; // bug-error: smem-war-race
  }
#ifndef BUG
  __syncthreads();
#endif
  if (isLast) { // bug-error: smem-raw-race
    fold(t < gridDim.x ? partials[t] : 0);
    if (t == 0)
      *out = sums[0];
  }
}
