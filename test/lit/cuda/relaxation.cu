// Iterates until __syncthreads_or says that nothing changed. The bug writes while others read.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
__global__ void __launch_bounds__(64) relax(float* data) {
  __shared__ float line[66];
  const int i = threadIdx.x + 1;
  line[i] = data[i];
  if (threadIdx.x < 2)
    line[threadIdx.x * 65] = 0;
  __syncthreads();

  bool changed;
  do {
    const float next = (line[i - 1] + line[i + 1]) / 2;
    changed = fabsf(next - line[i]) > 1e-3F;
#ifndef BUG
    __syncthreads();
#endif
    line[i] = next; // bug-error: smem-war-race
  } while (__syncthreads_or(changed));
  data[i] = line[i];
}
