"""What is installed, and what is compiled from it."""

from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
TORCH = ("torch==2.16.0", "numpy==2.4.6")
CUTLASS = "{site}/cutlass_library/source"
LIGER = "liger-kernel==0.8.7"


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


def _python_job(program: str, capability: int, workloads: str = "") -> Job:
    command = ("{python}", str(PROGRAMS / program), "{out}", str(capability), *workloads.split())
    return Job(f"sm_{capability}a", command)


def _nvcc_job(source: str, capability: int, *flags: str) -> Job:
    stem, target = Path(source).stem, f"sm_{capability}a"
    command = ("nvcc", "-std=c++17", "-O3", "-lineinfo", "-DNDEBUG", "-w", f"-arch={target}")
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
)
