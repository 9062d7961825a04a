// A few of the instances that ggml's host code launches. Its own files hold hundreds each.
#include "fattn-mma-f16.cuh"
#include "fattn-tile.cuh"
#include "fattn-vec.cuh"

void *instances[] = {
    (void *)flash_attn_ext_f16<64, 64, 8, 1, false, false, false>,
    (void *)flash_attn_ext_f16<128, 128, 8, 4, false, false, false>,
    (void *)flash_attn_tile<64, 64, 16, 2, false>,
    (void *)flash_attn_tile<128, 128, 4, 1, false>,
    (void *)flash_attn_ext_vec<64, 2, GGML_TYPE_Q8_0, GGML_TYPE_Q8_0, false>,
    (void *)flash_attn_ext_vec<128, 1, GGML_TYPE_F16, GGML_TYPE_F16, false>,
};
