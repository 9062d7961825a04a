// Bytes that nothing wrote matter only where their value is used.
// RUN: %verify %s --threads 64 -- -arch=sm_90a
#define KERNEL extern "C" __global__ void

KERNEL tailTimesZero(const float* in, const float* weights, float* out) {
  __shared__ float tile[64];
  const int t = threadIdx.x;
  if (t < 48)
    tile[t] = in[t];
  __syncthreads();
  const float weight = t >= 16 ? weights[t] : 0.0f;
  const float value = tile[63 - t]; // expected-warning: uninitialized-read
  out[t] = weight * value;          // expected-other
}

KERNEL paddingIsDropped(const float* in, float* out) {
  __shared__ volatile float tile[64];
  const int t = threadIdx.x;
  if (t < 48)
    tile[t] = in[t];
  __syncthreads();
  const float value = sinf(tile[63 - t]);
  out[t] = t >= 16 ? value : 0.0f;
}

// Garbage moves only upwards, and the lanes that hold it do not store.
KERNEL scanOverPadding(const int* in, int* out) {
  __shared__ volatile int tile[64];
  const int t = threadIdx.x;
  if (t < 48)
    tile[47 - t] = in[t];
  __syncthreads();
  int sum = tile[t];
  for (int step = 1; step < 32; step *= 2)
    sum += __shfl_up_sync(~0U, sum, step);
  if (t < 48)
    out[t] = sum;
}

KERNEL sumOverPadding(const int* in, int* out) {
  __shared__ volatile int tile[64];
  const int t = threadIdx.x;
  if (t < 48)
    tile[47 - t] = in[t];
  __syncthreads();
  int sum = tile[t]; // expected-warning: uninitialized-read
  for (int step = 1; step < 32; step *= 2)
    sum += __shfl_down_sync(~0U, sum, step);
  if (t == 32)
    *out = sum; // expected-other
}

KERNEL accumulatorNeverCleared(const float* in, float* out) {
  __shared__ float sums[64];
  const int t = threadIdx.x;
  sums[t] += in[t]; // expected-warning: uninitialized-read
  __syncthreads();
  out[t] = sums[63 - t]; // expected-other
}

KERNEL histogramNeverCleared(const int* in, int* out) {
  __shared__ int bins[64];
  const int t = threadIdx.x;
  atomicAdd(&bins[in[t] & 63], 1);
  __syncthreads();
  const int count = bins[t]; // expected-warning: uninitialized-read
  out[t] = count;            // expected-other
}

KERNEL indexNeverWritten(const float* in, float* out) {
  __shared__ int rows[64];
  const int t = threadIdx.x;
  if (t < 32)
    rows[t] = 2 * t;
  __syncthreads();
  const int row = rows[63 - t]; // expected-warning: uninitialized-read
  out[t] = in[row];             // expected-other
}

// The keys may be a permutation.
KERNEL scatterFills(const int* keys, int* out) {
  __shared__ int inverse[64];
  inverse[keys[threadIdx.x] & 63] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = inverse[threadIdx.x];
}

KERNEL raggedSum(const float* in, float* out, int n) {
  __shared__ float part[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (i < n)
    part[t] = in[i];
  __syncthreads();
  const float other = part[t ^ 32]; // expected-warning: uninitialized-read
  if (i < n)
    out[i] = other; // expected-other
}

KERNEL haloOfTheFirstBlock(const float* in, float* out) {
  __shared__ float line[65];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  line[t + 1] = in[i];
  if (t == 0 && blockIdx.x > 0)
    line[0] = in[i - 1];
  __syncthreads();
  const float left = line[t]; // expected-warning: uninitialized-read
  out[i] = left;              // expected-other
}

KERNEL raggedTranspose(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[8][9];
  const int x = threadIdx.x % 8, y = threadIdx.x / 8;
  if (y < rows && x < columns)
    tile[y][x] = in[y * columns + x];
  __syncthreads();
  if (y < columns && x < rows)
    out[y * rows + x] = tile[x][y];
}
