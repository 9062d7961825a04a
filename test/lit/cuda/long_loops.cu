// Loops with thousands of trips fixed in the code, most of which are skipped.
// RUN: %verify %s -- -arch=sm_90a
#include <cuda/barrier>
#include <cuda_pipeline.h>

#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)

// Run in full, this would be past every budget.
KERNEL(1024) hundredMillionTrips(const float* in, float* out) {
  __shared__ float ring[2][1024];
  float total = 0;
#pragma unroll 1
  for (int step = 0; step < 100'000'000; ++step) {
    ring[step % 2][threadIdx.x] = in[step + threadIdx.x];
    __syncthreads();
    total += ring[step % 2][1023 - threadIdx.x];
  }
  out[threadIdx.x] = total;
}

// The slot is carried from trip to trip, and must be right after the skip.
template <int Stages> __device__ void pipeline(const float* in, float* out) {
  constexpr int Steps = 4099;
  __shared__ float ring[Stages][64];
  int filled = 0, used = 0;
  const auto fetch = [&](int step) {
    if (step < Steps)
      __pipeline_memcpy_async(&ring[filled][threadIdx.x], in + step * 64 + threadIdx.x, 4);
    __pipeline_commit();
    filled = filled + 1 == Stages ? 0 : filled + 1;
  };
  for (int step = 0; step < Stages - 1; ++step)
    fetch(step);
  float total = 0;
#pragma unroll 1
  for (int step = 0; step < Steps; ++step) {
    __pipeline_wait_prior(Stages - 2);
    __syncthreads();
    fetch(step + Stages - 1);
    total += ring[used][63 - threadIdx.x];
    used = (step + 1) % Stages;
  }
  out[threadIdx.x] = total;
}
KERNEL(64) fiveStages(const float* in, float* out) { pipeline<5>(in, out); }
KERNEL(64) sevenStages(const float* in, float* out) { pipeline<7>(in, out); }

// The roles count in steps of different size, and so would skip different stretches.
KERNEL(64) rolesThatSkipApart(const float* in, float* out) {
  __shared__ float slot[32];
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 32) {
#pragma unroll 1
    for (int step = 0; step < 1000; ++step) {
      slot[lane] = in[step * 32 + lane];
      asm volatile("bar.sync 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    }
    return;
  }
  float total = 0;
#pragma unroll 4
  for (int step = 0; step < 1000; ++step) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    total += slot[31 - lane];
    asm volatile("bar.sync 2, 64;" ::: "memory");
  }
  out[lane] = total;
}

// Each role could skip until the same number of trips is left.
KERNEL(64) rolesThatDisagree() {
  __shared__ cuda::barrier<cuda::thread_scope_block> both;
  if (threadIdx.x == 0)
    init(&both, 64);
  __syncthreads();
  const int steps = threadIdx.x < 32 ? 2096 : 2000;
#pragma unroll 1
  for (int step = 0; step < steps; ++step)
    both.arrive_and_wait(); // expected-error: barrier-deadlock
}

KERNEL(64) barrierLeftOutOnce(const float* in, float* out) {
  __shared__ float tile[64];
  float total = 0;
#pragma unroll 1
  for (int step = 0; step < 5000; ++step) {
    tile[threadIdx.x] = in[step * 64 + threadIdx.x]; // expected-other
    if (step != 3210)
      __syncthreads();
    total += tile[63 - threadIdx.x]; // expected-error: smem-raw-race
    __syncthreads();
  }
  out[threadIdx.x] = total;
}

KERNEL(64) indexThatOutgrowsItsArray(float* out) {
  __shared__ float history[1000];
#pragma unroll 1
  for (int step = 0; step < 1010; ++step) {
    if (threadIdx.x == 0)
      history[step] = out[step]; // expected-error: out-of-bounds
    __syncthreads();
  }
  out[threadIdx.x] = history[threadIdx.x];
}

// The race is between the last trip and what follows.
KERNEL(64) raceAfterLongLoop(const float* in, float* out) {
  __shared__ float ring[2][64];
  float total = 0;
#pragma unroll 1
  for (int step = 0; step < 1000; ++step) {
    ring[step % 2][threadIdx.x] = in[step * 64 + threadIdx.x];
    __syncthreads();
    total += ring[step % 2][63 - threadIdx.x]; // expected-other
  }
  ring[1][threadIdx.x] = total; // expected-error: smem-war-race
  __syncthreads();
  out[threadIdx.x] = ring[1][threadIdx.x ^ 1];
}

// The first flush has nothing before it, and the last is far from the end.
KERNEL(64) raceAtEachFlush(const float* in, float* out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  float total = 0;
#pragma unroll 1
  for (unsigned step = 0; step < 2000; ++step) {
    if (step % 256 == 0) {
      tile[threadIdx.x] = total + in[step]; // expected-error: smem-war-race
    }
    __syncthreads();
    total += tile[63 - threadIdx.x]; // expected-other
  }
  out[threadIdx.x] = total;
}
