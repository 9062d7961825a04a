#pragma once
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void require(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline int* allocate(size_t count) {
  int* buffer;
  require(cudaMalloc(&buffer, count * sizeof(int)));
  return buffer;
}

inline std::vector<int> fetch(const int* buffer, size_t count) {
  std::vector<int> values(count);
  require(cudaGetLastError());
  require(cudaMemcpy(values.data(), buffer, count * sizeof(int), cudaMemcpyDeviceToHost));
  return values;
}

// Every spin traps after this many tries, so that none can hang the GPU.
constexpr int mostTries = 1 << 22;

__device__ __forceinline__ unsigned shared(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

__device__ __forceinline__ void initBarrier(long* barrier, int count) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared(barrier)), "r"(count)
               : "memory");
}

__device__ __forceinline__ void waitForPhase(long* barrier, int parity) {
  for (int tries = 0, done;; ++tries) {
    asm volatile("{.reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2;"
                 "selp.b32 %0, 1, 0, p;}"
                 : "=r"(done)
                 : "r"(shared(barrier)), "r"(parity)
                 : "memory");
    if (done)
      return;
    if (tries == mostTries)
      __trap();
  }
}

__device__ __forceinline__ void bulkStore(int* target, const int* tile, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(target),
               "r"(shared(tile)), "r"(bytes)
               : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}
