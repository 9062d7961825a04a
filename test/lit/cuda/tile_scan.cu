// Scans within cooperative-groups tiles of 16 lanes. The bug drops one tile.sync().
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void __launch_bounds__(128) segmentedScan(const int* in, int* out) {
  __shared__ int values[128];
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  int* segment = values + tile.meta_group_rank() * 16;
  const int lane = tile.thread_rank();

  int sum = in[blockIdx.x * 128 + threadIdx.x];
  for (int step = 1; step < 16; step *= 2) {
    segment[lane] = sum; // bug-error: smem-war-race
    tile.sync();
    if (lane >= step)
      sum += segment[lane - step];
#ifndef BUG
    tile.sync();
#endif
  }
  out[blockIdx.x * 128 + threadIdx.x] = sum;
}
