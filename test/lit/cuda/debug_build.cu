// Compiled with -G, so that nothing is inlined and every pointer is generic. The bug drops a barrier.
// RUN: %verify %s -- -arch=sm_90a -G
// RUN: %verify %s --also bug -- -arch=sm_90a -G -DBUG
struct Window {
  int* cells;
  __device__ int& operator[](int index) const { return cells[index & 63]; }
};

__global__ void __launch_bounds__(64) rotate(int* data, int turns) {
  __shared__ int cells[64];
  const Window window{cells};
  int value = data[threadIdx.x];
  for (int turn = 0; turn < turns; ++turn) {
    window[threadIdx.x] = value; // bug-error: smem-war-race
    __syncthreads();
    value = window[threadIdx.x + 33];
#ifndef BUG
    __syncthreads();
#endif
  }
  data[threadIdx.x] = value;
}
