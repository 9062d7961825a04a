// A three-stage cuda::pipeline for the whole block. The bug releases a stage before reading it.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
#include <cooperative_groups.h>
#include <cuda/pipeline>

constexpr int stages = 3;
constexpr int width = 128;

__global__ void __launch_bounds__(width) smooth(const float* in, float* out, int batches) {
  __shared__ float ring[stages][width];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, stages> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  const int t = threadIdx.x;

  for (int batch = 0, fetched = 0; batch < batches; ++batch) {
    for (; fetched < batches && fetched < batch + stages; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&ring[fetched % stages][t], &in[fetched * width + t], sizeof(float), pipeline); // bug-error: smem-war-race
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
#ifdef BUG
    pipeline.consumer_release();
#endif
    out[batch * width + t] = ring[batch % stages][t] + ring[batch % stages][(t + 40) % width];
#ifndef BUG
    pipeline.consumer_release();
#endif
  }
}
