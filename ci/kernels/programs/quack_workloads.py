"""Calls of quack-kernels, for cute_offline.py."""

from importlib import import_module

from cutlass import BFloat16, Float32, Int64
from imagined_gpu import fake_tensors, halves, integers

# The package exports functions under the names of its modules.
_gemm = import_module("quack.gemm").gemm
_norm = import_module("quack.rmsnorm")
_softmax = import_module("quack.softmax")

HALF = BFloat16
OPERAND = (2, 2048, 1024)
RESULT = (2, 2048, 2048)


@fake_tensors
def gemm(_capability: int) -> None:
    _gemm(halves(*OPERAND), halves(*OPERAND), halves(*RESULT), None, None, 128, 128, 1, 1)


@fake_tensors
def gemm_cluster(capability: int) -> None:
    tensors = (halves(*shape) for shape in (OPERAND, OPERAND, RESULT, RESULT))
    tile = 128 if capability == 90 else 256
    _gemm(*tensors, None, tile, tile, 2, 1, rowvec_bias=halves(2, 2048))


@fake_tensors
def gemm_dynamic(capability: int) -> None:
    tensors = (halves(*shape) for shape in (OPERAND, OPERAND, RESULT))
    hopper = capability == 90
    counter = integers(1) if hopper else None
    _gemm(*tensors, None, counter, 128, 128, 2, 1, is_dynamic_persistent=True, pingpong=hopper)


@fake_tensors
def gemm_gather(_capability: int) -> None:
    tensors = (halves(*shape) for shape in ((4096, 1024), OPERAND, (4096, 2048)))
    _gemm(*tensors, None, None, 128, 128, 1, 1, cu_seqlens_m=integers(3), A_idx=integers(4096))


@fake_tensors
def gemm_split(_capability: int) -> None:
    tensors = (halves(*shape) for shape in (OPERAND, OPERAND, RESULT))
    _gemm(*tensors, None, None, 128, 128, 1, 1, split_k=2)


def rows(_capability: int) -> None:
    """The wider rows are spread over a cluster."""
    for width in (4096, 131072):
        _softmax.Softmax.compile(HALF, HALF, width)
    _softmax.SoftmaxBackward.compile(HALF, HALF, HALF, 65536)
    entropy = import_module("quack.cross_entropy").CrossEntropy
    entropy.compile(HALF, Int64, None, 131072, True, True, None, 1)
    import_module("quack.topk").TopKBackward.compile(HALF, HALF, HALF, 1024, 32, True)
    norm = _norm._compile_rmsnorm_fwd
    norm(HALF, HALF, None, Float32, None, None, 65536, True, False, False, False)
    norm(HALF, HALF, HALF, Float32, Float32, HALF, 8192, True, True, True, False)


def norm_gradients(_capability: int) -> None:
    types = (HALF, HALF, HALF, Float32)
    for width in (4096, 32768):
        _norm._compile_rmsnorm_bwd(width, *types, False, None, None, True)
    _norm._compile_rmsnorm_bwd(8192, *types, True, None, None, True, is_layernorm=True)
