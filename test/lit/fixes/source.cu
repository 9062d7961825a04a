// REQUIRES: nvcc
// RUN: %check_fixes %s -- -arch=sm_90a | FileCheck %s --implicit-check-not='{{^[+-] }}'

// A body with no braces gets them.
// CHECK:      {{^}}-  for (int width = 64; width > 0; width /= 2)
// CHECK-NEXT: {{^}}+  for (int width = 64; width > 0; width /= 2) {
// CHECK:      {{^}}+    __syncthreads();
// CHECK-NEXT: {{^}}+  }
__global__ void __launch_bounds__(128) reduce(int* data) {
  __shared__ int sums[128];
  sums[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  for (int width = 64; width > 0; width /= 2)
    if (threadIdx.x < width)
      sums[threadIdx.x] += sums[threadIdx.x + width];
  data[threadIdx.x] = sums[0];
}

__device__ __forceinline__ void put(int* tile, int value) {
  tile[threadIdx.x] = value;
}

// The fence goes into the caller, between the helper's store and the barrier.
// CHECK:      put(tile, value);
// CHECK-NEXT: {{^}}+  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
// CHECK-NEXT: __syncthreads();
__global__ void __launch_bounds__(128) store(int* data, int value) {
  __shared__ __align__(16) int tile[128];
  put(tile, value);
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(data),
                 "r"(unsigned(__cvta_generic_to_shared(tile)))
                 : "memory");
}

// A wait outside any loop needs no counter.
// CHECK:      {{^}}+  asm volatile("{ .reg .pred done; retry: "
// CHECK-NEXT: {{^}}+ "mbarrier.try_wait.parity
// CHECK-NEXT: {{^}}+ :: "r"(unsigned(__cvta_generic_to_shared(&full))), "r"(0) : "memory");
__global__ void __launch_bounds__(128) load(int* data) {
  __shared__ __align__(16) int tile[128];
  __shared__ unsigned long long full;
  const unsigned barrier = __cvta_generic_to_shared(&full);
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%2], 512;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], 512, [%2];" ::"r"(unsigned(__cvta_generic_to_shared(tile))),
                 "l"(data), "r"(barrier)
                 : "memory");
  data[threadIdx.x] = tile[threadIdx.x] + 1;
}
