// Tiles of several warps keep their barriers in the shared memory that the driver reserves.
// RUN: %verify %s --threads 256 -- -arch=sm_90a
// RUN: %verify %s --threads 256 --also bug -- -arch=sm_90a -DBUG
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

extern "C" __global__ void __launch_bounds__(256) shareOfTile(const int* in, int* out) {
  __shared__ int first[2];
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  const int sum = cg::reduce(tile, in[threadIdx.x], cg::plus<int>());
  if (tile.thread_rank() == 0)
    first[threadIdx.x / 128] = in[threadIdx.x]; // bug-other
#ifndef BUG
  tile.sync();
#endif
  out[threadIdx.x] = sum - first[threadIdx.x / 128]; // bug-error: smem-raw-race
}

extern "C" __global__ void __launch_bounds__(256) scanOfTile(const int* in, int* out) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  out[threadIdx.x] = cg::inclusive_scan(tile, in[threadIdx.x]) + tile.shfl(in[threadIdx.x], 3);
}
