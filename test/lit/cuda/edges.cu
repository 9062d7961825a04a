// With no flags: faults that need particular arguments, and right code that odd launches break.
// RUN: %verify %s -- -arch=sm_90a
#define KERNEL extern "C" __global__ void

KERNEL modeSkipsTheBarrier(const float* in, float* out, int mode) {
  __shared__ float tile[128];
  tile[threadIdx.x] = in[threadIdx.x]; // expected-other
  if (mode != 11)
    __syncthreads();
  out[threadIdx.x] = tile[127 - threadIdx.x]; // expected-error: smem-raw-race
}

KERNEL nullSkipsTheBarrier(const float* in, const float* bias, float* out) {
  __shared__ float tile[128];
  tile[threadIdx.x] = in[threadIdx.x]; // expected-other
  float sum = 0;
  if (bias) {
    __syncthreads();
    sum = bias[threadIdx.x];
  }
  out[threadIdx.x] = sum + tile[127 - threadIdx.x]; // expected-error: smem-raw-race
}

KERNEL shifted(const float* in, float* out, int shift) {
  __shared__ float tile[128];
  tile[threadIdx.x] = in[threadIdx.x];                  // expected-other
  out[threadIdx.x] = tile[(threadIdx.x + shift) & 127]; // expected-error: smem-raw-race
}

// Only a later block of a problem with several tiles comes to the loop.
KERNEL laterBlock(const float* in, float* out, int n) {
  __shared__ float tile[128];
  if (blockIdx.x * 128 >= n)
    return;
  float sum = 0;
#pragma unroll 1
  for (int start = 0; start < blockIdx.x * 128; start += 128) {
    tile[threadIdx.x] = in[start + threadIdx.x]; // expected-error: smem-war-race
    __syncthreads();
    sum += tile[127 - threadIdx.x]; // expected-other
  }
  out[blockIdx.x * 128 + threadIdx.x] = sum;
}

KERNEL __launch_bounds__(1024) boundIsNoShape(const float* in, float* out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

KERNEL warpsLeaveAfterTheirStore(const float* in, float* out) {
  __shared__ float tile[128];
  tile[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x >= 32)
    return;
  __syncthreads();
  out[threadIdx.x] = tile[127 - threadIdx.x];
}

KERNEL __launch_bounds__(128) allStoreOneConstant(float* out, int row) {
  __shared__ int offsets[4];
  if (threadIdx.x < 3)
    offsets[threadIdx.x + 1] = row;
  __syncthreads();
  offsets[0] = 0;
  out[threadIdx.x] = offsets[threadIdx.x / 32];
}

KERNEL __launch_bounds__(32) overwrittenAfterAShuffle(const float* in, float* out) {
  __shared__ float tile[32];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  const float across = tile[31 - threadIdx.x];                 // expected-other
  tile[threadIdx.x] = __shfl_xor_sync(0xffffffff, across, 16); // expected-warning: smem-war-race/overwrite-after-meeting
  __syncwarp();
  out[threadIdx.x] = tile[threadIdx.x ^ 1];
}
