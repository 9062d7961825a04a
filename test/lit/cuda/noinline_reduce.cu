// Calls a reduction that is not inlined twice, with a struct by value. The bug reuses its scratch.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
struct Scratch {
  float* partials;
  int warps;
};

__device__ __noinline__ float blockMax(float value, Scratch scratch) {
  for (int offset = 16; offset > 0; offset /= 2)
    value = fmaxf(value, __shfl_xor_sync(~0U, value, offset));
  if (threadIdx.x % 32 == 0)
    scratch.partials[threadIdx.x / 32] = value; // bug-error: smem-war-race
  __syncthreads();
  for (int warp = 0; warp < scratch.warps; ++warp)
    value = fmaxf(value, scratch.partials[warp]);
  return value;
}

__global__ void __launch_bounds__(256) normalise(float* data) {
  __shared__ float partials[8];
  const Scratch scratch{partials, int(blockDim.x / 32)};
  const float value = data[threadIdx.x];
  const float most = blockMax(value, scratch);
#ifndef BUG
  __syncthreads();
#endif
  const float least = -blockMax(-value, scratch);
  data[threadIdx.x] = (value - least) / (most - least);
}
