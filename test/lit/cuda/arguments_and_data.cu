// What depends on the arguments that the search picks, or on data that it makes up.
// RUN: %verify %s -- -arch=sm_90a
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)

// With sizes of 1 the tiles would overlap, but no host passes those.
KERNEL(32) laidOutByArguments(const float* keys, float* out, int depth, int rows) {
  extern __shared__ float memory[];
  float* tile = memory;
  float* scores = memory + rows * depth;
  const int t = threadIdx.x;
  for (int x = 0; x < depth; ++x)
    tile[t * depth + x] = keys[t * depth + x];
  __syncthreads();
  for (int y = 0; y < rows; ++y)
    scores[t * rows + y] = tile[y * depth];
  __syncthreads();
  out[t] = scores[t];
}

// Only the data says how many threads store.
KERNEL(256) winnerStores(const int* in, int* out) {
  __shared__ int best, winner;
  const int value = in[threadIdx.x];
  if (threadIdx.x == 0)
    best = -1;
  __syncthreads();
  atomicMax(&best, value);
  __syncthreads();
  if (value == best)
    winner = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = winner;
}

// The compiler fuses the product into one side of the first exchange.
KERNEL(64) butterflySum(const float* a, const float* b, float* out) {
  __shared__ float sums[2];
  float sum = a[threadIdx.x] * b[threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(~0U, sum, distance);
  sums[threadIdx.x / 32] = sum;
  __syncthreads();
  out[threadIdx.x] = sums[0] + sums[1];
}

KERNEL(64) storesThatMayDiffer(const float* in, float* out) {
  __shared__ float slot;
  slot = in[threadIdx.x]; // expected-warning: smem-waw-race/maybe-same-value-stores
  __syncthreads();
  out[threadIdx.x] = slot;
}

// The last thread takes part only if the search raises `n` past the block.
KERNEL(256) overrunByLastThread(const float* in, float* out, int n) {
  __shared__ float tile[256];
  const int index = blockIdx.x * 256 + threadIdx.x;
  if (index < n)
    tile[threadIdx.x + 1] = in[index]; // expected-error: out-of-bounds
  __syncthreads();
  out[index] = tile[threadIdx.x]; // expected-warning: uninitialized-read expected-other
}
