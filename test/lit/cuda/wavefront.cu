// The length of a diagonal bounds the threads and the trips alike. The bug shows with two warps.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
__global__ void warping(const float* cost, float* out, int n, int m) {
  __shared__ float diagonals[2][256];
  const int t = threadIdx.x;
  diagonals[0][t] = diagonals[1][t] = 0;
  __syncthreads();
#pragma unroll 1
  for (int d = 0; d < n + m - 1; ++d) {
    if (t < n && t > 0)
      diagonals[d & 1][t] = diagonals[~d & 1][t - 1] + cost[t * m + d]; // bug-error: smem-raw-race bug-error: smem-war-race
#ifdef BUG
    __syncwarp();
#else
    __syncthreads();
#endif
  }
  out[t] = diagonals[0][t];
}

void launch(const float* cost, float* out, int n, int m) {
  warping<<<1, 256>>>(cost, out, n, m);
}
