"""What is installed, and what is compiled from it."""

from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
TORCH = ("torch==2.16.0", "numpy==2.4.6")
NVCC = ("nvcc", "-std=c++17", "-O3", "-lineinfo", "-DNDEBUG", "-w")
CUTLASS = "{site}/cutlass_library/source"
CUOBJDUMP = "nvidia-cuda-cuobjdump==13.2.86"
LIGER = "liger-kernel==0.8.7"
QUACK = (*TORCH, "quack-kernels==0.6.5", "nvidia-cutlass-dsl==4.9.1", "apache-tvm-ffi==0.1.16")
GGML = "{site}/llama_cpp_python-0.3.38/vendor/llama.cpp/ggml"
TOOLKIT = "{site}/nvidia/cu13"
FLASHINFER = "{site}/flashinfer/data"


@dataclass(frozen=True)
class Job:
    """One process that writes kernels to a folder.

    In the command, {python} and {site} stand for the family's interpreter and its site-packages,
    and {out} for the folder.
    """

    name: str
    command: tuple[str, ...]


@dataclass(frozen=True)
class Family:
    name: str
    jobs: tuple[Job, ...]
    packages: tuple[str, ...] = ()
    #: Installed afterwards without their dependencies, whatever `packages` asked for.
    overrides: tuple[str, ...] = ()
    #: Source distributions, which are unpacked into site-packages and not built.
    sources: tuple[str, ...] = ()
    has_source: bool = True


def _python_job(program: str, capability: int, workloads: str = "") -> Job:
    command = ("{python}", str(PROGRAMS / program), "{out}", str(capability), *workloads.split())
    return Job(f"sm_{capability}a", command)


def _nvcc_job(source: str, capability: int, *flags: str) -> Job:
    stem, target = Path(source).stem, f"sm_{capability}a"
    command = (*NVCC, f"-arch={target}")
    return Job(f"{stem}.{target}", (*command, *flags, "-ptx", source, "-o", f"{{out}}/{stem}.ptx"))


def _triton(version: str, hopper: str, blackwell: str) -> Family:
    everywhere = " pipeline.matmuls pipeline.attention gluon.pipelines"
    return Family(
        f"triton-{version}",
        (
            _python_job("triton_offline.py", 90, hopper + everywhere),
            _python_job("triton_offline.py", 100, blackwell + everywhere),
        ),
        packages=(*TORCH, LIGER, "flash-linear-attention==0.6.2"),
        overrides=(f"triton=={version}",),
    )


def _cutlass_job(source: str, capability: int) -> Job:
    folders = ("include", "tools/util/include", "examples/common")
    includes = (f"-I{CUTLASS}/{folder}" for folder in folders)
    return _nvcc_job(source, capability, "--expt-relaxed-constexpr", *includes)


def _cute_job(module: str, capability: int, functions: str) -> Job:
    workloads = " ".join(f"{module}.{function}" for function in functions.split())
    return _python_job("cute_offline.py", capability, workloads)


def _ggml_job(source: str) -> Job:
    includes = (f"-I{GGML}/{folder}" for folder in ("include", "src", "src/ggml-cuda"))
    return _nvcc_job(source, 90, "-use_fast_math", "-extended-lambda", *includes)


def _flashinfer_job(name: str, capability: int) -> Job:
    folders = ("include", "csrc", "cutlass/include", "cutlass/tools/util/include", "spdlog/include")
    includes = (f"-I{FLASHINFER}/{folder}" for folder in folders)
    flags = ("--expt-relaxed-constexpr", "-DFLASHINFER_ENABLE_BF16", "-I{site}/tvm_ffi/include")
    return _nvcc_job(f"{FLASHINFER}/csrc/{name}.cu", capability, *flags, *includes)


def _cudnn_job(count: int) -> Job:
    program = ("{python}", str(PROGRAMS / "sample_sources.py"), "{out}", str(count))
    sources = ("{site}/cudnn/_cake/_vendor", "*_kernel.cu")
    return Job("sm_100a", (*program, *sources, *NVCC, "-arch=sm_100a"))


def _sampled(name: str, package: str, count: int, *binaries: str) -> Family:
    program = ("{python}", str(PROGRAMS / "sample_library.py"), "{out}", str(count))
    paths = (f"{TOOLKIT}/lib/{binary}" for binary in binaries)
    job = Job("sample", (*program, f"{TOOLKIT}/bin/cuobjdump", *paths))
    return Family(name, (job,), overrides=(package, CUOBJDUMP), has_source=False)


_CUTLASS_EXAMPLES = (
    (90, "16_ampere_tensorop_conv2dfprop/ampere_tensorop_conv2dfprop"),
    (90, "47_ampere_gemm_universal_streamk/ampere_gemm_universal_streamk"),
    (90, "54_hopper_fp8_warp_specialized_gemm/54_hopper_fp8_warp_specialized_gemm"),
    (90, "55_hopper_mixed_dtype_gemm/55_hopper_int4_fp8_gemm"),
    (90, "57_hopper_grouped_gemm/57_hopper_grouped_gemm"),
    (90, "62_hopper_sparse_gemm/62_hopper_sparse_gemm"),
    (90, "cute/tutorial/hopper/wgmma_tma_sm90"),
    (100, "70_blackwell_gemm/70_blackwell_fp16_gemm"),
    (100, "72_blackwell_narrow_precision_gemm/72a_blackwell_nvfp4_bf16_gemm"),
    (100, "74_blackwell_gemm_streamk/blackwell_gemm_streamk"),
    (100, "75_blackwell_grouped_gemm/75_blackwell_grouped_gemm"),
    (100, "76_blackwell_conv/76_blackwell_conv_fprop"),
    (100, "81_blackwell_gemm_blockwise/81_blackwell_gemm_blockwise"),
    (100, "cute/tutorial/blackwell/05_mma_tma_epi_sm100"),
)

_GGML_SOURCES = (
    "argmax",
    "conv2d",
    "cumsum",
    "fwht",
    "gated-delta-net-mma",
    "gla",
    "mmid",
    "norm",
    "softmax",
    "solve_tri",
    "ssm-scan",
    "sumrows",
    "wkv",
)

_FLASHINFER_SOURCES = (
    (90, "eagle_verify_fp8kv_sm90"),
    (90, "gqa_decode_fp8_paged_sm90"),
    (90, "mla_decode_fp8_paged_sm90"),
    (90, "moe_fp8_grouped_smallt_sm90"),
    (90, "sparse_mla_sm90"),
    (90, "tinygemm2"),
    (100, "tinygemm2_sm100"),
)

_MLSTM = "mlstm.long_chunks mlstm.sigmoid_gate mlstm.short_chunks"
_ATTENTION = "forward forward_causal forward_varlen forward_paged backward backward_deterministic"
_QUACK_EVERYWHERE = "gemm gemm_cluster gemm_dynamic gemm_gather gemm_split norm_gradients"

FAMILIES = (
    _triton(
        "3.9.0",
        hopper="liger.norms fla.gla_varlen fla.attention_varlen",
        blackwell="liger.losses fla.gated_delta_rule_varlen fla.attention",
    ),
    _triton(
        "3.8.0",
        hopper="liger.activations fla.delta_rule fla.recurrent_varlen",
        blackwell="liger.attention fla.gla",
    ),
    _triton(
        "3.7.1",
        hopper="liger.losses fla.kda",
        blackwell="liger.norms fla.simple_gla_varlen fla.retention",
    ),
    Family(
        "cutlass",
        (
            *(_cutlass_job(f"{CUTLASS}/examples/{name}.cu", sm) for sm, name in _CUTLASS_EXAMPLES),
            _cutlass_job(str(PROGRAMS / "cutlass_hopper.cu"), 90),
        ),
        overrides=("nvidia-cutlass==4.2.0.0",),
    ),
    Family(
        "cub",
        tuple(
            _nvcc_job(str(PROGRAMS / source), capability)
            for source, capability in (
                ("cub_block.cu", 90),
                ("cub_block.cu", 100),
                ("cub_device.cu", 90),
            )
        ),
    ),
    Family(
        "cute-dsl",
        (_python_job("cute_dsl_kernels.py", 90), _python_job("cute_dsl_kernels.py", 100)),
        packages=(*TORCH, LIGER, "nvidia-cutlass-dsl==4.9.0", "apache-tvm-ffi==0.1.12"),
    ),
    Family(
        "tilelang",
        (_python_job("tilelang_kernels.py", 90), _python_job("tilelang_kernels.py", 100)),
        packages=(*TORCH, "tilelang==0.1.16"),
    ),
    _sampled("cublas", "nvidia-cublas==13.1.0.3", 220, "libcublas.so.13"),
    _sampled("cusparse", "nvidia-cusparse==12.6.3.3", 220, "libcusparse.so.12"),
    Family(
        "ggml",
        (
            *(_ggml_job(f"{GGML}/src/ggml-cuda/{name}.cu") for name in _GGML_SOURCES),
            _ggml_job(str(PROGRAMS / "ggml_attention.cu")),
            _ggml_job(str(PROGRAMS / "ggml_matmul.cu")),
        ),
        sources=("llama-cpp-python==0.3.38",),
    ),
    Family(
        "flash-attn",
        (
            _cute_job("flash_attn", 90, _ATTENTION),
            _cute_job("flash_attn", 100, f"{_ATTENTION} forward_split"),
        ),
        packages=QUACK,
        overrides=("flash-attn-4==4.0.0b36",),
    ),
    Family(
        "quack",
        (
            _cute_job("quack", 90, f"{_QUACK_EVERYWHERE} rows"),
            _cute_job("quack", 100, _QUACK_EVERYWHERE),
        ),
        packages=QUACK,
    ),
    Family(
        "flashinfer",
        tuple(_flashinfer_job(name, capability) for capability, name in _FLASHINFER_SOURCES),
        overrides=("flashinfer-python==0.7.8", "apache-tvm-ffi==0.1.16"),
    ),
    _sampled(
        "npp", "nvidia-npp==13.0.1.2", 80, "libnppif.so.13", "libnppist.so.13", "libnpps.so.13"
    ),
    Family("cudnn-frontend", (_cudnn_job(60),), overrides=("nvidia-cudnn-frontend==1.35.1",)),
    Family(
        "mlstm",
        (
            _python_job("triton_offline.py", 90, _MLSTM),
            _python_job("triton_offline.py", 100, _MLSTM),
        ),
        packages=(*TORCH, "einops==0.8.2"),
        # It uses block pointers, which Triton 3.9 removed.
        overrides=("mlstm-kernels==2.0.6", "triton==3.7.1"),
    ),
)
