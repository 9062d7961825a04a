// Right kernels, each with a fence or release in its loop that is wider than it needs.
// A block reverses its rows of `in`. The first kernel stores them all, and the others their sum.
#include "harness.h"
#include <algorithm>
#include <utility>

constexpr int width = 128;
#define KERNEL(name, threads)                                                                      \
  extern "C" __global__ void __cluster_dims__(2) __launch_bounds__(threads)                        \
      name(const int* in, int* out, int steps)

__device__ __forceinline__ int row(int step) {
  return (step * gridDim.x + blockIdx.x) * width;
}

KERNEL(bulk_store_loop, width) {
  __shared__ alignas(128) int tile[2][width];
  for (int step = 0; step < steps; ++step) {
    tile[step % 2][width - 1 - threadIdx.x] = in[row(step) + threadIdx.x];
    asm volatile("fence.proxy.async;" ::: "memory");
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0)
      bulkStore(out + row(step), tile[step % 2], sizeof tile[0]);
  }
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

__device__ __forceinline__ void arrive(long* barrier) {
  asm volatile("mbarrier.arrive.release.cluster.shared::cta.b64 _, [%0];" ::"r"(shared(barrier))
               : "memory");
}

KERNEL(mbarrier_pipeline, 2 * width) {
  __shared__ int ring[2][width];
  __shared__ long full[2], empty[2];
  if (threadIdx.x < 2) {
    initBarrier(full + threadIdx.x, width);
    initBarrier(empty + threadIdx.x, width);
  }
  __syncthreads();
  const int column = threadIdx.x % width;
  int sum = 0;
  for (int step = 0; step < steps; ++step) {
    const int slot = step % 2, parity = step / 2 % 2;
    if (threadIdx.x < width) {
      waitForPhase(empty + slot, parity ^ 1);
      ring[slot][column] = in[row(step) + column];
      arrive(full + slot);
    } else {
      waitForPhase(full + slot, parity);
      sum += ring[slot][width - 1 - column];
      arrive(empty + slot);
    }
  }
  if (threadIdx.x >= width)
    out[row(0) + column] = sum;
}

// The cluster's barrier only keeps the two blocks in step.
KERNEL(cluster_barrier_loop, width) {
  __shared__ int tile[2][width];
  int sum = 0;
  for (int step = 0; step < steps; ++step) {
    tile[step % 2][threadIdx.x] = in[row(step) + threadIdx.x];
    __syncthreads();
    asm volatile("barrier.cluster.arrive.aligned;" ::: "memory");
    sum += tile[step % 2][width - 1 - threadIdx.x];
    asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
  }
  out[row(0) + threadIdx.x] = sum;
}

void measure(const char* name, void (*kernel)(const int*, int*, int), int threads, int blocks) {
  const int steps = 256, cells = blocks * steps * width;
  int *in = allocate(cells), *out = allocate(cells);
  std::vector<int> values(cells);
  std::generate(values.begin(), values.end(), [] { return std::rand() % 65536; });
  require(cudaMemcpy(in, values.data(), cells * sizeof(int), cudaMemcpyHostToDevice));
  for (auto first = values.begin(); first != values.end(); first += width)
    std::reverse(first, first + width);
  if (kernel != bulk_store_loop)
    for (int cell = blocks * width; cell < cells; ++cell)
      values[cell % (blocks * width)] += std::exchange(values[cell], 0);
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  std::vector<float> times(21);
  for (float& time : times) {
    require(cudaMemset(out, 0, cells * sizeof(int)));
    require(cudaEventRecord(start));
    kernel<<<blocks, threads>>>(in, out, steps);
    require(cudaEventRecord(stop));
    require(cudaEventSynchronize(stop));
    require(cudaEventElapsedTime(&time, start, stop));
  }
  const int wrong = fetch(out, cells) != values;
  std::sort(times.begin(), times.end());
  std::printf("%s/%d %d %.1f\n", name, blocks, wrong, 1000 * times[times.size() / 2]);
  require(cudaFree(in));
  require(cudaFree(out));
}

int main() {
  for (int blocks : {132, 528}) {
    measure("bulk_store_loop", bulk_store_loop, width, blocks);
    measure("mbarrier_pipeline", mbarrier_pipeline, 2 * width, blocks);
    measure("cluster_barrier_loop", cluster_barrier_loop, width, blocks);
  }
}
