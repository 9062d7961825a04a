// No host code launches these, and none has a usual block. Each bug lacks one barrier.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#ifdef BUG
#define NEEDED()
#else
#define NEEDED() __syncthreads()
#endif

// One thread for each cell of the tile and its halo.
__global__ void blur(const float* in, float* out, int width) {
  __shared__ float tile[20][20];
  const int x = threadIdx.x, y = threadIdx.y;
  const int at = (blockIdx.y * 16 + y) * width + blockIdx.x * 16 + x;
  tile[y][x] = in[at];
  NEEDED();
  if (x >= 2 && x < 18 && y >= 2 && y < 18)
    out[at] = tile[y - 2][x] + tile[y + 2][x]; // bug-error: smem-raw-race
}

__global__ void cube(float* field) {
  __shared__ float cells[6][6][6];
  const int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
  const int at = blockIdx.x * 216 + z * 36 + y * 6 + x;
  cells[z][y][x] = field[at];
  NEEDED();
  field[at] = cells[5 - z][5 - y][5 - x]; // bug-error: smem-raw-race
}

// An argument repeats the side of the block.
__global__ void product(const float* a, const float* b, float* c, int n, int side) {
  extern __shared__ float tiles[];
  float *left = tiles, *right = tiles + side * side, sum = 0;
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * side + y, column = blockIdx.x * side + x;
  for (int k = 0; k < n; k += side) {
    left[y * side + x] = a[row * n + k + x]; // bug-error: smem-war-race
    right[y * side + x] = b[(k + y) * n + column];
    __syncthreads();
    for (int i = 0; i < side; ++i)
      sum += left[y * side + i] * right[i * side + x];
    NEEDED();
  }
  c[row * n + column] = sum;
}

// With more than its four warps, the unrolled loop would run a peeled copy too, and the load would
// leave the array.
__global__ void columns(const float* in, float* out) {
  __shared__ float tile[32][128];
  for (int row = threadIdx.x / 32; row < 32; row += 4)
    for (int part = 0; part < 4; ++part)
      tile[row][part * 32 + threadIdx.x % 32] = in[row * 128 + part * 32 + threadIdx.x % 32];
  __syncthreads();
  float sum = 0;
  for (int row = 0; row < 32; ++row)
    sum += tile[row][threadIdx.x];
  out[threadIdx.x] = sum;
}

// The argument is the block's size, and no more.
__global__ void neighbours(float* data, int n) {
  extern __shared__ float row[];
  float value = row[threadIdx.x] = data[blockIdx.x * n + threadIdx.x];
  __syncthreads();
  for (int step = 1; step < n; step *= 2)
    if ((int)threadIdx.x + step < n)
      value += row[threadIdx.x + step];
  data[blockIdx.x * n + threadIdx.x] = value;
}

// The rank reads all three axes, but the block has one.
__global__ void ranked(int* data) {
  extern __shared__ int cells[];
  __shared__ int first;
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0)
    first = rank;
  cells[rank] = data[rank];
  __syncthreads();
  data[rank] = cells[first];
}
