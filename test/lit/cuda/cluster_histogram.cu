// A histogram spread over the shared memory of four CTAs. The bug synchronises only the block.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#include <cooperative_groups.h>

constexpr int binsPerCta = 64;

__global__ void __cluster_dims__(4) __launch_bounds__(64) histogram(const unsigned char* in, int* out, int n) {
  __shared__ int bins[binsPerCta];
  const auto cluster = cooperative_groups::this_cluster();
  bins[threadIdx.x] = 0;
  cluster.sync();

  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int* owner = cluster.map_shared_rank(bins, in[i] / binsPerCta);
    atomicAdd(owner + in[i] % binsPerCta, 1);
  }
#ifdef BUG
  __syncthreads();
#else
  cluster.sync();
#endif
  atomicAdd(out + cluster.block_rank() * binsPerCta + threadIdx.x, bins[threadIdx.x]); // bug-error: smem-raw-race
  cluster.sync();
}
