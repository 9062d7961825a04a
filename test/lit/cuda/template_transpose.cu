// Three instances of one template, with one finding between them. The bug drops the barrier.
// RUN: %verify %s -- -arch=sm_90a
// RUN: %verify %s --also bug -- -arch=sm_90a -DBUG
template <typename T, int size> __global__ void __launch_bounds__(size* size) transpose(const T* in, T* out) {
  __shared__ T tile[size][size + 1];
  const int x = threadIdx.x % size, y = threadIdx.x / size;
  tile[y][x] = in[threadIdx.x];
#ifndef BUG
  __syncthreads();
#endif
  out[threadIdx.x] = tile[x][y]; // bug-error: smem-raw-race
}

template __global__ void transpose<float, 16>(const float*, float*);
template __global__ void transpose<double, 8>(const double*, double*);
template __global__ void transpose<char, 32>(const char*, char*);
