// A few of the instances that ggml's host code launches. Its own files hold hundreds each.
#include "mmf.cuh"
#include "mmq.cuh"

void *instances[] = {
    (void *)mul_mat_f<half2, 32, 4, 4>,
    (void *)mul_mat_f<float, 32, 16, 8>,
    (void *)mul_mat_f_ids<half2, 32, 8, 2>,
    (void *)mul_mat_q<GGML_TYPE_Q4_0, 32, false, GGML_PREC_Q8, false>,
    (void *)mul_mat_q<GGML_TYPE_Q8_0, 16, true, GGML_PREC_Q8, false>,
    (void *)mul_mat_q<GGML_TYPE_Q4_K, 64, false, GGML_PREC_Q8, false>,
    (void *)mul_mat_q_stream_k_fixup<GGML_TYPE_Q4_0, 32, false, GGML_PREC_Q8>,
};
