// Two CTAs of a cluster swap their tiles through distributed shared memory.
// This is cluster_swap_bug.cu with the last cluster barrier.
#include <cooperative_groups.h>

constexpr int tileSize = 128;

__global__ void __cluster_dims__(2) __launch_bounds__(tileSize) swap(float* data) {
  __shared__ float tile[tileSize];
  const auto cluster = cooperative_groups::this_cluster();
  const int index = blockIdx.x * tileSize + threadIdx.x;

  tile[threadIdx.x] = data[index];
  cluster.sync();
  const float* theirs = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1);
  data[index] = theirs[threadIdx.x];
  cluster.sync(); // Keeps this CTA's tile alive until the other has read it.
}
