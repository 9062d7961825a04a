extern "C" __global__ void __launch_bounds__(64) reverse(int* out) {
  __shared__ int tile[64];
  /* größe */ tile[threadIdx.x] = threadIdx.x;
  /* größe */ out[threadIdx.x] = tile[63 - threadIdx.x];
}
