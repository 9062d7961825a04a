// The fix of wide-fence in source, which is unsafe.
// REQUIRES: nvcc
// RUN: %check_fixes %s -- -arch=sm_90a | FileCheck %s --implicit-check-not='{{^[+-] }}'
// RUN: warplint --diff %s -- -arch=sm_90a 2>&1 | FileCheck %s --check-prefix=SAFE --allow-empty
// SAFE-NOT: {{^}}+
#include <cuda/ptx>

__device__ __forceinline__ void storeTile(int* out, int* tile) {
  __syncthreads();
  if (threadIdx.x == 0) {
    cuda::ptx::cp_async_bulk(cuda::ptx::space_global, cuda::ptx::space_shared, out, tile, 256);
    cuda::ptx::cp_async_bulk_commit_group();
    cuda::ptx::cp_async_bulk_wait_group_read(cuda::ptx::n32_t<0>());
  }
}

// CHECK:      {{^}}-  asm volatile("fence.proxy.async;" ::: "memory");
// CHECK-NEXT: {{^}}+  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
__global__ void __launch_bounds__(64) spelt(int* out) {
  __shared__ alignas(128) int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  asm volatile("fence.proxy.async;" ::: "memory");
  storeTile(out, tile);
}

// CHECK:      {{^}}-  cuda::ptx::fence_proxy_async();
// CHECK-NEXT: {{^}}+  cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
__global__ void __launch_bounds__(64) called(int* out) {
  __shared__ alignas(128) int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  cuda::ptx::fence_proxy_async();
  storeTile(out, tile);
}

// One of its callers has stored to global memory, so the helper stays as it is.
__device__ __forceinline__ void fence() {
  asm volatile("fence.proxy.async;" ::: "memory");
}

template <bool logs> __global__ void __launch_bounds__(64) helped(int* out, int* log) {
  __shared__ alignas(128) int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  if (logs)
    log[threadIdx.x] = 1;
  fence();
  storeTile(out, tile);
}
template __global__ void helped<false>(int*, int*);
template __global__ void helped<true>(int*, int*);
