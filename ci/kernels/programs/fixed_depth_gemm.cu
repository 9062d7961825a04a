// A pipelined GEMM whose K is a constant, so that no choice of arguments can shorten its loop.
#include <cuda_pipeline.h>

constexpr int Depth = 65536;
constexpr int Tile = 16;
constexpr int Stages = 3;

__global__ void __launch_bounds__(Tile *Tile) gemm(const float *a, const float *b, float *c) {
  __shared__ float left[Stages][Tile][Tile], right[Stages][Tile][Tile];
  const int x = threadIdx.x % Tile, y = threadIdx.x / Tile;
  const size_t row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
  const size_t width = gridDim.x * Tile;
  const auto fetch = [&](int step) {
    if (step < Depth / Tile) {
      const int slot = step % Stages;
      __pipeline_memcpy_async(&left[slot][y][x], a + row * Depth + step * Tile + x, 4);
      __pipeline_memcpy_async(&right[slot][y][x], b + (step * Tile + y) * width + column, 4);
    }
    __pipeline_commit();
  };

  for (int step = 0; step < Stages - 1; ++step)
    fetch(step);
  float total = 0;
  for (int step = 0; step < Depth / Tile; ++step) {
    __pipeline_wait_prior(Stages - 2);
    __syncthreads();
    fetch(step + Stages - 1);
    for (int k = 0; k < Tile; ++k)
      total += left[step % Stages][y][k] * right[step % Stages][k][x];
  }
  c[row * width + column] = total;
}
