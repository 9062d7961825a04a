// Rotates three time levels through a local array of pointers. The bug writes the level that it reads.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#ifdef BUG
constexpr int newest = 1;
#else
constexpr int newest = 2;
#endif

__global__ void __launch_bounds__(128) wave(float* field, int steps) {
  __shared__ float first[128], second[128], third[128];
  float* levels[3] = {first, second, third};
  const int t = threadIdx.x;
  first[t] = second[t] = field[t];
  __syncthreads();

#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const float* old = levels[step % 3];
    const float* now = levels[(step + 1) % 3];
    const float next = now[(t + 1) % 128] + now[(t + 127) % 128] - old[t]; // bug-error: smem-raw-race
    levels[(step + newest) % 3][t] = next; // bug-error: smem-war-race
    __syncthreads();
  }
  field[t] = levels[(steps + 1) % 3][t];
}
