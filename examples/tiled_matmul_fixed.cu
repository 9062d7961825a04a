// Multiplies square matrices, one 16x16 tile at a time.
// This is tiled_matmul_bug.cu with the barrier that it lacks.
constexpr int tile = 16;

__global__ void __launch_bounds__(256) matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const int y = threadIdx.x / tile;
  const int x = threadIdx.x % tile;
  const int row = blockIdx.y * tile + y;
  const int column = blockIdx.x * tile + x;

  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k)
      sum += left[y][k] * right[k][x];
    __syncthreads(); // Nobody refills the tiles until everybody has read them.
  }
  c[row * n + column] = sum;
}
