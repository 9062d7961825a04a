// Compacts a block's matches through a shared counter. The bug reads the count too early.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
__global__ void __launch_bounds__(128) keepPositive(const int* in, int* out, int* total) {
  __shared__ int kept[128];
  __shared__ int count, start;
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();

  const int value = in[blockIdx.x * 128 + threadIdx.x];
  if (value > 0)
    kept[atomicAdd(&count, 1)] = value;
#ifndef BUG
  __syncthreads();
#endif
  if (threadIdx.x == 0)
    start = atomicAdd(total, count); // bug-error: smem-raw-race
  __syncthreads();
  if (threadIdx.x < count)
    out[start + threadIdx.x] = kept[threadIdx.x];
}
