// Carves dynamic shared memory by a run-time width. The bug drops the barrier between two phases.
// RUN: %verify %s --threads 128 -- -arch=sm_90a
// RUN: %verify %s --also bug --threads 128 -- -arch=sm_90a -DBUG
__global__ void attend(const float* query, const float* keys, float* out, int dims, int count) {
  extern __shared__ float memory[];
  float* cachedQuery = memory;
  float* scores = memory + dims;

  for (int d = threadIdx.x; d < dims; d += blockDim.x)
    cachedQuery[d] = query[d];
  __syncthreads();
  for (int key = threadIdx.x; key < count; key += blockDim.x) {
    float score = 0;
    for (int d = 0; d < dims; ++d)
      score += cachedQuery[d] * keys[key * dims + d];
    scores[key] = score;
  }
#ifndef BUG
  __syncthreads();
#endif
  for (int d = threadIdx.x; d < dims; d += blockDim.x) {
    float sum = 0;
    for (int key = 0; key < count; ++key)
      sum += scores[key] * keys[key * dims + d]; // bug-error: smem-raw-race
    out[d] = sum;
  }
}
