// Each CTA sends a row to the next with st.async. The bug expects too many bytes.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#include <cooperative_groups.h>
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void __cluster_dims__(4) __launch_bounds__(64) shift(int* data) {
  __shared__ int inbox[64];
  __shared__ uint64_t arrived;
  const auto cluster = cooperative_groups::this_cluster();
  const unsigned next = (cluster.block_rank() + 1) % cluster.num_blocks();
  const int index = blockIdx.x * 64 + threadIdx.x;

  if (threadIdx.x == 0)
    ptx::mbarrier_init(&arrived, 1);
  cluster.sync();
  if (threadIdx.x == 0)
#ifdef BUG
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_shared, &arrived, 2 * sizeof inbox); // bug-error: barrier-deadlock/byte-count
#else
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_shared, &arrived, sizeof inbox);
#endif
  ptx::st_async(cluster.map_shared_rank(&inbox[threadIdx.x], next), data[index], cluster.map_shared_rank(&arrived, next));
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &arrived, 0)) {
  }
  data[index] = inbox[63 - threadIdx.x]; // bug-partial: deadlock
}
