// Two CTAs of a cluster swap their tiles through distributed shared memory.
// The bug: a CTA can exit, and take its shared memory along, while the other still reads it.
// cluster_swap_fixed.cu ends on a cluster barrier.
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
}
