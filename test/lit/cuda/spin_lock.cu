// One lane of each warp updates a total under a lock in shared memory. The bug has no fences.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
__device__ void fence() {
#ifndef BUG
  __threadfence_block();
#endif
}

__global__ void __launch_bounds__(128) accumulate(const double* in, double* out) {
  __shared__ int lock;
  __shared__ double product;
  if (threadIdx.x == 0) {
    lock = 0;
    product = 1;
  }
  __syncthreads();

  if (threadIdx.x % 32 == 0) {
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    fence();
    product *= in[threadIdx.x / 32]; // bug-error: smem-raw-race bug-warning: smem-waw-race
    fence();
    atomicExch(&lock, 0);
  }
  __syncthreads();
  if (threadIdx.x == 0)
    *out = product;
}
