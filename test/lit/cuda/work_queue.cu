// A persistent block takes tiles from a global counter. The bug lets thread 0 run a tile ahead.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
__global__ void __launch_bounds__(128) drain(int* counter, float* data, int tiles) {
  __shared__ int current;
  while (true) {
    if (threadIdx.x == 0)
      current = atomicAdd(counter, 1); // bug-error: smem-war-race
    __syncthreads();
    const int tile = current;
#ifndef BUG
    __syncthreads();
#endif
    if (tile >= tiles)
      break;
    data[tile * 128 + threadIdx.x] *= 2;
  }
}
