// A bitonic sort, whose swaps depend on the data. The bug trusts __syncwarp() for a stride of 32.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#ifdef BUG
constexpr int widestInWarp = 32;
#else
constexpr int widestInWarp = 16;
#endif

__global__ void __launch_bounds__(128) sort(int* data) {
  __shared__ int keys[128];
  const int t = threadIdx.x;
  keys[t] = data[t];
  for (int size = 2; size <= 128; size *= 2) {
    __syncthreads();
    for (int stride = size / 2; stride > 0; stride /= 2) {
      const int partner = t ^ stride;
      if (partner > t) {
        const int low = keys[t], high = keys[partner]; // bug-error: smem-raw-race
        const bool rising = (t & size) == 0;
        keys[t] = rising ? min(low, high) : max(low, high); // bug-error: smem-waw-race
        keys[partner] = rising ? max(low, high) : min(low, high);
      }
      if (stride > widestInWarp)
        __syncthreads();
      else
        __syncwarp();
    }
  }
  data[t] = keys[t];
}
