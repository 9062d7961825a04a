// Right kernels whose order or bounds are not obvious. None may give a finding.
// RUN: %verify %s -- -arch=sm_90a
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)

// Any thread that finds a match sets the flag; all store the same value.
KERNEL(128) sameValueFlag(const int* in, int* out, int key) {
  __shared__ int found;
  if (threadIdx.x == 0)
    found = 0;
  __syncthreads();
  if (in[threadIdx.x] % 2 == key % 2)
    found = 1;
  __syncthreads();
  out[threadIdx.x] = found;
}

// The host passes no more weights than the array holds.
KERNEL(128) boundedByArgument(const float* weights, const float* in, float* out, int taps) {
  __shared__ float cached[32];
  if (threadIdx.x < taps)
    cached[threadIdx.x] = weights[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int tap = 0; tap < taps; ++tap)
    sum += cached[tap] * in[threadIdx.x + tap];
  out[threadIdx.x] = sum;
}

// The pitch is an argument, and no host passes one below the width.
KERNEL(256) pitchFromArgument(const float* in, float* out, int pitch) {
  extern __shared__ float rows[];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  rows[y * pitch + x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = rows[x * pitch + y];
}

// The second array starts at an offset that the host computes.
KERNEL(128) offsetFromArgument(const float* in, float* out, int secondStart) {
  extern __shared__ float both[];
  both[threadIdx.x] = in[threadIdx.x];
  both[secondStart + threadIdx.x] = in[128 + threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = both[127 - threadIdx.x] * both[secondStart + 127 - threadIdx.x];
}

// Ballots give each kept value a slot of its own.
KERNEL(128) ballotSlots(const int* in, int* out) {
  __shared__ int counts[4], kept[128];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int value = in[threadIdx.x];
  const unsigned votes = __ballot_sync(~0U, value & 1);
  if (lane == 0)
    counts[warp] = __popc(votes);
  __syncthreads();
  int slot = __popc(votes & ((1U << lane) - 1));
  for (int earlier = 0; earlier < warp; ++earlier)
    slot += counts[earlier];
  if (value & 1)
    kept[slot] = value;
  __syncthreads();
  out[threadIdx.x] = kept[threadIdx.x];
}

// Only the thread that holds the maximum writes its index.
KERNEL(128) winnerWrites(const float* in, int* out) {
  __shared__ float best[128];
  __shared__ int where;
  const int t = threadIdx.x;
  const float value = best[t] = in[t];
  __syncthreads();
  for (int half = 64; half > 0; half /= 2) {
    if (t < half)
      best[t] = fmaxf(best[t], best[t + half]);
    __syncthreads();
  }
  if (value == best[0])
    where = t;
  __syncthreads();
  out[t] = where;
}

// The last element of each run of equal keys writes that key's end. Keys are sorted.
KERNEL(128) segmentEnds(const int* keys, int* out) {
  __shared__ int ends[128];
  const int t = threadIdx.x;
  ends[t] = 0;
  __syncthreads();
  if (t == 127 || keys[t] != keys[t + 1])
    ends[keys[t]] = t + 1;
  __syncthreads();
  out[t] = ends[t];
}

// A block returns as a whole, on a value that all its threads load.
KERNEL(128) uniformExit(const int* lengths, float* data) {
  __shared__ float row[128];
  const int length = lengths[blockIdx.x];
  if (length == 0)
    return;
  for (int start = 0; start < length; start += 128) {
    row[threadIdx.x] = start + threadIdx.x < length ? data[start + threadIdx.x] : 0;
    __syncthreads();
    data[start + threadIdx.x] = row[threadIdx.x ^ 64];
    __syncthreads();
  }
}

// Every thread takes the same branch, on a float that a reduction has broadcast.
KERNEL(64) uniformFloatBranch(float* data) {
  __shared__ float partials[2], row[64];
  float sum = data[threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2)
    sum += __shfl_xor_sync(~0U, sum, offset);
  if (threadIdx.x % 32 == 0)
    partials[threadIdx.x / 32] = sum;
  __syncthreads();
  if (partials[0] + partials[1] > 1) {
    row[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = row[63 - threadIdx.x];
  }
}

// Lanes with equal keys choose one of them to update the warp's own bins.
KERNEL(64) matchLeaders(const unsigned char* keys, int* out) {
  __shared__ int bins[2][16];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (lane < 16)
    bins[warp][lane] = 0;
  __syncwarp();
  const int key = keys[threadIdx.x] % 16;
  const unsigned peers = __match_any_sync(~0U, key);
  if (lane == __ffs(peers) - 1)
    bins[warp][key] += __popc(peers);
  __syncthreads();
  if (threadIdx.x < 16)
    out[threadIdx.x] = bins[0][threadIdx.x] + bins[1][threadIdx.x];
}

// A wavefront: each diagonal needs only the ones before it.
KERNEL(32) wavefront(const int* costs, int* out) {
  __shared__ int score[33][33];
  const int t = threadIdx.x;
  score[0][t + 1] = score[t + 1][0] = -t;
  if (t == 0)
    score[0][0] = 0;
  __syncthreads();
  for (int diagonal = 0; diagonal < 63; ++diagonal) {
    const int x = t + 1, y = diagonal - t + 1;
    if (y >= 1 && y <= 32)
      score[y][x] = max(score[y - 1][x - 1] + costs[y * 33 + x], max(score[y - 1][x], score[y][x - 1]));
    __syncthreads();
  }
  out[t] = score[32][t + 1];
}

// Butterflies after a bit reversal, with a size that is a power of two.
KERNEL(64) butterflies(float* data, int stages) {
  __shared__ float points[128];
  const unsigned t = threadIdx.x;
  points[__brev(t) >> 25] = data[t];
  points[__brev(t + 64) >> 25] = data[t + 64];
  for (int stage = 0; stage < min(stages, 7); ++stage) {
    __syncthreads();
    const unsigned low = (t >> stage << (stage + 1)) + (t & ((1U << stage) - 1));
    const float a = points[low], b = points[low + (1U << stage)];
    points[low] = a + b;
    points[low + (1U << stage)] = a - b;
  }
  __syncthreads();
  data[t] = points[t];
}

// Each warp walks rows of its own, of lengths that come from memory.
KERNEL(128) sparseRows(const int* starts, const float* values, float* out, int rows) {
  __shared__ float sums[128];
  const int lane = threadIdx.x % 32;
  for (int row = threadIdx.x / 32; row < rows; row += 4) {
    float sum = 0;
    for (int i = starts[row] + lane; i < starts[row + 1]; i += 32)
      sum += values[i];
    sums[threadIdx.x] = sum;
    for (int half = 16; half > 0; half /= 2) {
      __syncwarp();
      if (lane < half)
        sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (lane == 0)
      out[row] = sums[threadIdx.x];
    __syncwarp();
  }
}

// Swaps the pivot row, which the data chooses, with row k.
KERNEL(32) pivotSwap(const int* pivots, float* data) {
  __shared__ float matrix[32][33];
  const int t = threadIdx.x;
  for (int row = 0; row < 32; ++row)
    matrix[row][t] = data[row * 32 + t];
  for (int k = 0; k < 32; ++k) {
    __syncthreads();
    const float kept = matrix[k][t];
    matrix[k][t] = matrix[pivots[k]][t];
    matrix[pivots[k]][t] = kept;
  }
  __syncthreads();
  data[t] = matrix[t][0];
}

// Groups of a size that the host picks; it divides the block.
KERNEL(128) groupsFromArgument(const float* in, float* out, int groupSize) {
  __shared__ float values[128];
  const int t = threadIdx.x;
  values[t] = in[t];
  __syncthreads();
  for (int half = groupSize / 2; half > 0; half /= 2) {
    if (t % groupSize < half)
      values[t] += values[t + half];
    __syncthreads();
  }
  if (t % groupSize == 0)
    out[t / groupSize] = values[t];
}

// A loop that runs until no lane of the warp has work left.
KERNEL(32) untilAllDone(float* data) {
  __shared__ float row[32];
  float value = data[threadIdx.x];
  while (__any_sync(~0U, value > 1)) {
    row[threadIdx.x] = value;
    __syncwarp();
    value = (value + row[threadIdx.x ^ 1]) / 4;
    __syncwarp();
  }
  row[threadIdx.x] = value;
  __syncwarp();
  data[threadIdx.x] = row[31 - threadIdx.x];
}
