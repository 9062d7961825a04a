// Each kernel has one bug in global memory, and without it would fill `out` with `seed`.
// All buffers start at zero. `delay` is in nanoseconds, and the grid is resident.
#include "harness.h"
#include <algorithm>

constexpr int blocks = 128, threads = 128, cells = blocks * threads, launches = 200;
constexpr int spread = 32; // ints in a cache line
#define KERNEL(name)                                                                               \
  extern "C" __global__ void __launch_bounds__(threads)                                            \
      name(int* data, int* flags, int* out, int seed, int delay)

__device__ __forceinline__ int cell() {
  return blockIdx.x * threads + threadIdx.x;
}

__device__ __forceinline__ void linger(bool isSlow, int delay) {
  if (isSlow && delay)
    __nanosleep(delay);
}

__device__ __forceinline__ void acquire(int* flag) {
  for (int tries = 0, isUp;; ++tries) {
    asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(isUp) : "l"(flag) : "memory");
    if (isUp)
      return;
    if (tries == mostTries)
      __trap();
  }
}

__device__ __forceinline__ void release(int* flag) {
  asm volatile("st.release.gpu.b32 [%0], 1;" ::"l"(flag) : "memory");
}

// Inside a block.

KERNEL(load_after_store) {
  linger(threadIdx.x < 32, delay);
  data[cell()] = seed;
  out[cell()] = data[cell() ^ 64];
}

KERNEL(store_after_load) {
  linger(threadIdx.x < 32, delay);
  out[cell()] = seed + data[cell() ^ 64];
  data[cell()] = seed;
}

KERNEL(lane_handoff) {
  if (threadIdx.x % 32 == 7) {
    linger(true, delay);
    data[cell() / 32] = seed;
  }
  out[cell()] = data[cell() / 32];
}

// Between blocks. Where there is a flag, each block hands its row to its neighbour.

KERNEL(flag_before_barrier) {
  linger(threadIdx.x >= 96, delay);
  data[cell()] = seed;
  if (threadIdx.x == 0) {
    release(flags + blockIdx.x);
    acquire(flags + (blockIdx.x ^ 1));
  }
  __syncthreads();
  out[cell()] = data[cell() ^ threads];
}

KERNEL(flag_with_no_release) {
  linger(blockIdx.x % 2, delay);
  data[cell() * spread] = seed;
  __syncthreads();
  if (threadIdx.x == 0) {
    *(volatile int*)(flags + blockIdx.x) = 1;
    acquire(flags + (blockIdx.x ^ 1));
  }
  __syncthreads();
  out[cell()] = data[(cell() ^ threads) * spread];
}

KERNEL(flag_with_block_fence) {
  linger(blockIdx.x % 2, delay);
  data[cell() * spread] = seed;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence_block();
    atomicExch(flags + blockIdx.x, 1);
    acquire(flags + (blockIdx.x ^ 1));
  }
  __syncthreads();
  out[cell()] = data[(cell() ^ threads) * spread];
}

// The first load, of a word that nothing writes, brings the neighbour's cell into L1.
KERNEL(flag_with_no_acquire) {
  linger(blockIdx.x % 2, delay);
  data[cell() * 2] = seed + data[(cell() ^ threads) * 2 + 1];
  __syncthreads();
  if (threadIdx.x == 0) {
    release(flags + blockIdx.x);
    for (int tries = 0; !*(volatile int*)(flags + (blockIdx.x ^ 1)); ++tries)
      if (tries == mostTries)
        __trap();
  }
  __syncthreads();
  out[cell()] = data[(cell() ^ threads) * 2];
}

KERNEL(block_scope_atomics) {
  linger(blockIdx.x % 2, delay);
  atomicAdd_block(out + cell(), seed - 1);
  atomicAdd_block(out + (cell() ^ threads), 1);
}

KERNEL(cleared_by_another_block) {
  linger(blockIdx.x % 2, delay);
  out[cell()] = 0;
  atomicAdd(out + (cell() ^ threads), seed);
}

// The async proxy.

KERNEL(flag_after_read_wait) {
  constexpr int rows = 16;
  __shared__ alignas(128) int tile[rows * threads];
  linger(blockIdx.x % 2, delay);
  for (int row = 0; row < rows; ++row)
    tile[row * threads + threadIdx.x] = seed;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    bulkStore(data + blockIdx.x * rows * threads, tile, sizeof tile);
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    release(flags + blockIdx.x);
    acquire(flags + (blockIdx.x ^ 1));
  }
  __syncthreads();
  out[cell()] = data[((blockIdx.x ^ 1) * rows + rows - 1) * threads + threadIdx.x];
}

// The scattered stores hold up the one that the bulk copy reads.
KERNEL(bulk_load_after_store) {
  __shared__ alignas(128) int tile[threads];
  __shared__ long full;
  if (threadIdx.x == 0)
    initBarrier(&full, 1);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  if (delay)
    flags[cell() * spread] = seed;
  data[cell()] = seed;
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 512;" ::"r"(shared(&full))
                 : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], 512, [%2];" ::"r"(shared(tile)),
                 "l"(data + cell()), "r"(shared(&full))
                 : "memory");
  }
  waitForPhase(&full, 0);
  out[cell()] = tile[threadIdx.x];
}

// Dependent launch. This kernel is right, and runs ahead of each of the others.

KERNEL(ahead) {
  cudaTriggerProgrammaticLaunchCompletion();
  linger(true, delay);
  data[cell()] = data[cells + cell()] = seed;
  out[cell()] = -1;
}

KERNEL(load_before_wait) {
  const int first = data[cell()];
  cudaGridDependencySynchronize();
  out[cell()] = (first + data[cells + cell()]) / 2;
}

KERNEL(store_before_wait) {
  out[cell()] = 0;
  cudaGridDependencySynchronize();
  atomicAdd(out + cell(), data[cell()]);
}

KERNEL(role_with_no_wait) {
  if (threadIdx.x < 32) {
    cudaGridDependencySynchronize();
    atomicExch(out + cell(), data[cell()]);
  } else {
    out[cell()] = data[cell()];
  }
}

KERNEL(no_wait) {
  out[cell()] = data[cell()];
}

template <class Launch> void countWrong(const char* name, Launch launch) {
  static int *data = allocate(cells * spread), *flags = allocate(cells * spread),
             *out = allocate(cells);
  std::printf("%s", name);
  for (int delay : {0, 20000}) {
    int wrong = 0;
    for (int seed = 1; seed <= launches; ++seed) {
      require(cudaMemset(data, 0, cells * spread * sizeof(int)));
      require(cudaMemset(flags, 0, cells * spread * sizeof(int)));
      require(cudaMemset(out, 0, cells * sizeof(int)));
      launch(data, flags, out, seed, delay);
      const std::vector<int> values = fetch(out, cells);
      wrong += std::count(values.begin(), values.end(), seed) != cells;
    }
    std::printf(" %d", wrong);
  }
  std::printf("\n");
}

#define ALONE(name) countWrong(#name, [](auto... values) { name<<<blocks, threads>>>(values...); })
#define DEPENDENT(name)                                                                            \
  countWrong(#name, [](auto... values) {                                                           \
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};                 \
    early.val.programmaticStreamSerializationAllowed = 1;                                          \
    cudaLaunchConfig_t config{dim3(blocks), dim3(threads), 0, nullptr, &early, 1};                 \
    ahead<<<blocks, threads>>>(values...);                                                         \
    cudaLaunchKernelEx(&config, name, values...);                                                  \
  })

int main() {
  ALONE(load_after_store);
  ALONE(store_after_load);
  ALONE(lane_handoff);
  ALONE(flag_before_barrier);
  ALONE(flag_with_no_release);
  ALONE(flag_with_block_fence);
  ALONE(flag_with_no_acquire);
  ALONE(block_scope_atomics);
  ALONE(cleared_by_another_block);
  ALONE(flag_after_read_wait);
  ALONE(bulk_load_after_store);
  DEPENDENT(load_before_wait);
  DEPENDENT(store_before_wait);
  DEPENDENT(role_with_no_wait);
  DEPENDENT(no_wait);
}
