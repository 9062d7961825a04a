"""What the host code, flags, the configuration and comments say of a launch."""

import os
import re
import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")

#: Right for one warp, and a race for more.
WARP_REVERSE = """__global__ void reverse(int* data, int n) {
  __shared__ int tile[32][32];
  tile[threadIdx.x / 32][threadIdx.x % 32] = data[threadIdx.x];
  __syncwarp();
  const int mirrored = blockDim.x - 1 - threadIdx.x;
  data[threadIdx.x] = tile[mirrored / 32][mirrored % 32];
}
"""

#: A row that is shorter than one slice skips the only barrier.
SLICES = """struct Problem { float* data; struct { int rows, width; } size; };
__global__ void __launch_bounds__(128) slices(Problem problem) {
  __shared__ float first[128];
  if (problem.size.width <= 0) return;
  first[threadIdx.x] = problem.data[threadIdx.x];
  for (int slice = 0; slice < problem.size.width / 128; ++slice) __syncthreads();
  problem.data[threadIdx.x] = first[127 - threadIdx.x];
}
"""

HOSTS = """#include <algorithm>
#include <cassert>
#include <cuda.h>
struct Size { int m; long k; bool exact; };
#define BODY { __shared__ int s[1024]; s[threadIdx.x] = 1; __syncthreads(); *p = s[0]; }
#define KERNEL(name) __global__ void name(int* p, int n) BODY
KERNEL(plain) KERNEL(chosen) KERNEL(tied) KERNEL(capped) KERNEL(extended) KERNEL(untyped)
KERNEL(inner) KERNEL(outer) KERNEL(unlaunched) KERNEL(dummy) KERNEL(doubled)
namespace { KERNEL(hidden) }
template <int N> KERNEL(sized)
template <int N> KERNEL(pointed)
__global__ void fields(int* p, Size size) BODY
static int* prepared(int* p) { inner<<<1, 32>>>(p, 1); return p; }
static void wrapper(int* p, int threads) { hidden<<<1, threads>>>(p, threads); }

void host(int* p, int n, int m) {
  plain<<<dim3(2, 3), dim3(16, 8), 512>>>(p, 7);
  chosen<<<m, n < 1024 ? 128 : 256>>>(p, n);
  capped<<<m, std::min(n, 1024)>>>(p, n);
  wrapper(p, 96);
  outer<<<m, 64>>>(prepared(p), n);
  fields<<<m, 64>>>(p, {n, 64, true});
  dummy<<<1, 32>>>(nullptr, 0);
  const int threads = m > 8 ? 128 : 64;
  switch (threads) {
  case 128: sized<128><<<m, threads>>>(p, n); break;
  default: sized<64><<<m, threads>>>(p, n);
  }
  (n ? pointed<64> : pointed<32>)<<<m, n ? 64 : 32>>>(p, m);
  void* arguments[] = {&p, &m};
  cudaLaunchKernel((void*)untyped, 1, 160, arguments);
}

void related(int* p, int n) {
  assert(n % 32 == 0);
  tied<<<(n + 127) / 128, 128>>>(p, n);
}

void grown(int* p, int n, int m) {
  int threads = 32;
  while (threads < m) threads *= 2;
  doubled<<<1, threads>>>(p, n);
}

void clustered(int* p, bool early) {
  cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeClusterDimension}};
  attributes[0].val.clusterDim = {2, 1, 1};
  attributes[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[1].val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {4, 192, 0, 0, attributes, early ? 2U : 1U};
  cudaLaunchKernelEx(&config, extended, p, 5);
}
"""

CUTE_DUMP = """func.func @host() {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %n = arith.constant 128 : i32
  %0 = cuda.launch_cfg.create<16> (blockDim = (%n, %c1, %c1), gridDim = (%c2, %c1, %c1)) : i32
  cuda.launch_cfg.cluster_dim[%0] (%c2, %c1, %c1) : i32
  %1 = cuda.launch_ex @kernels::@slices<%0> () : i32
}
"""


def launching(*threads):
    sites = "".join(f"  reverse<<<1, {count}>>>(data, n);\n" for count in threads)
    return f"void host(int* data, int n) {{\n{sites}}}\n"


def sites_of(kernel):
    prefix = "the host code launches it with "
    return [
        re.sub(r", \w+Dim.[yz] == 1", "", each["message"].removeprefix(prefix))
        for each in kernel["assumptions"]
        if each["message"].startswith(prefix)
    ]


@pytest.fixture
def probes(work):
    """Puts an nvcc in front of the real one that counts the probes, or refuses them."""
    script = work.write(
        "bin/nvcc",
        f"""#!/bin/sh
case "$*" in *fdump-tree*)
  echo >> '{work.root}/probes'
  [ -z "$REFUSE" ] || {{ echo 'error: no such compiler' >&2; exit 1; }}
esac
exec '{shutil.which("nvcc")}' "$@"
""",
    )
    script.chmod(0o755)
    work.write("probes", "")
    work.environment["PATH"] = f"{script.parent}{os.pathsep}{os.environ['PATH']}"
    return lambda: len(work.read("probes"))


def test_each_kind_of_launch_is_read(work):
    work.write("k.cu", HOSTS)
    report = work.report("k.cu", "--no-fixes", "--fail-on", "never")
    assert {kernel["name"]: sites_of(kernel) for kernel in report["kernels"]} == {
        "plain": ["16x8 threads, 512 bytes of dynamic shared memory, a grid of 2x3, n == 7"],
        "chosen": ["128 threads, n <= 1023", "256 threads, n > 1023"],
        "tied": ["128 threads, gridDim.x == (n + 127) / 128, n % 32 == 0"],
        "capped": ["blockDim.x == n, n <= 1024", "1024 threads, n > 1024"],
        "extended": [
            "192 threads, clusters of 2, programmatic stream serialization, a grid of 4, n == 5"
        ],
        "untyped": ["160 threads, a grid of 1"],
        "inner": ["32 threads, a grid of 1, n == 1"],
        "outer": ["64 threads"],
        "doubled": [
            "a grid of 1, (blockDim.x & (blockDim.x - 1)) == 0, blockDim.x % 2 == 0",
            "32 threads, a grid of 1",
        ],
        "unlaunched": [],
        "dummy": ["32 threads, a grid of 1"],
        "(anonymous namespace)::hidden": ["96 threads, a grid of 1, n == 96"],
        "sized<128>": ["128 threads"],
        "sized<64>": ["64 threads"],
        "pointed<64>": ["64 threads, gridDim.x == n"],
        "pointed<32>": ["32 threads, gridDim.x == n"],
        "fields": ["64 threads, size.k == 64"],
    }


def test_a_race_at_any_launch_is_an_error_that_names_its_site(work):
    work.write("k.cu", WARP_REVERSE + launching(32, 64))
    text = work.run("k.cu", "--no-fixes", status=1).stdout
    assert text.startswith("k.cu:6:")
    assert "`tile[0][31]` is read while another warp may still be writing it (line 3)" in text
    assert "k.cu:10:" in text
    assert "the kernel is launched here with 64 threads" in text
    work.run("k.cu", "--threads", "32")
    work.run("k.cu", "--fix")
    assert "__syncthreads();" in work.read("k.cu")


def test_the_probe_is_cached_until_the_host_code_changes(work, probes):
    work.write("threads.h", "#define THREADS 32\n")
    work.write("k.cu", '#include "threads.h"\n' + WARP_REVERSE + launching("THREADS"))
    assert work.rules("k.cu") == work.rules("k.cu") == []
    assert probes() == 1
    work.write("threads.h", "#define THREADS 64\n")
    assert work.rules("k.cu", "--no-fixes", status=1) == ["smem-raw-race"]


def test_no_probe_is_made_where_nothing_is_guessed_or_launched(work, probes):
    work.write("stated.cu", WARP_REVERSE + launching(32))
    work.write("library.cu", WARP_REVERSE)
    work.run("stated.cu", "--threads", "32")
    work.run("library.cu", "--no-fixes", "--fail-on", "never")
    assert probes() == 0


def test_the_check_goes_on_after_a_probe_fails(work, probes):
    work.write("k.cu", WARP_REVERSE + launching(32))
    done = work.run("k.cu", "--no-fixes", "--fail-on", "never", env={"REFUSE": "1"})
    assert "launches are inferred" in done.stderr
    assert "no such compiler" in done.stderr
    assert "1 kernel" in done.stdout


def test_launches_are_read_beside_device_variables_and_under_any_path(work):
    variables = "static __device__ int a;\nnamespace { __managed__ int b; }\n"
    kernel = WARP_REVERSE.replace("  __syncwarp", "  a += b;\n  __syncwarp")
    work.write("a [1], b/k.cu", variables + kernel + launching(64))
    report = work.report(".", "--no-fixes", "--", "-rdc=true", status=1)
    (site,) = (
        each for each in report["kernels"][0]["assumptions"] if each["kind"] == "launch-site"
    )
    assert site["location"]["file"].endswith("/a [1], b/k.cu")


def test_a_launch_in_another_file_counts(work):
    work.write("kernel.cu", WARP_REVERSE)
    work.write("main.cu", "__global__ void reverse(int*, int);\n" + launching(96))
    (kernel,) = work.report(".", "--no-fixes", status=1)["kernels"]
    assert sites_of(kernel) == ["96 threads, a grid of 1"]


def test_source_names_serve_in_pins(work):
    work.write("k.cu", SLICES)
    assert work.rules("k.cu", "--param", "problem.size.width=256") == []
    pinned = ("k.cu", "--no-fixes", "--param", "problem.size.width=5")
    assert work.rules(*pinned, status=1) == ["smem-raw-race"]


def test_a_fault_at_the_arguments_of_a_real_launch_is_an_error(work):
    work.write("k.cu", SLICES)
    work.run("k.cu", "--no-fixes", "--launched-with", "problem.size.width=256")
    work.run("k.cu", "--no-fixes", "--launched-with", "problem.size.width=5", status=1)


def test_the_line_that_a_warning_prints_settles_it(work):
    work.write("k.cu", SLICES)
    (finding,) = work.report("k.cu", "--no-fixes")["findings"]
    assumption = finding["witness"]["assume"]
    assert "problem.size.width" in assumption
    comment = f"// warplint: assume({assumption})"
    assert comment in work.run("k.cu", "--no-fixes").stdout
    assert work.rules("k.cu", "--assume", assumption) == []
    work.write("k.toml", f'[[kernels]]\nname = "slices"\nassume = ["{assumption}"]\n')
    assert work.rules("k.cu", "--config", "k.toml") == []
    work.write("k.cu", SLICES.replace("__global__", f"{comment}\n__global__"))
    assert work.rules("k.cu") == []


def test_a_guard_in_the_host_code_settles_a_warning(work):
    host = """void host(float* data, int width) {
  if (width >= 128) slices<<<1, 128>>>({data, {1, width}});
}
"""
    work.write("k.cu", SLICES + host)
    report = work.report("k.cu")
    assert report["findings"] == []
    assert any("smem-raw-race" in each["message"] for each in report["kernels"][0]["assumptions"])


def test_a_grid_that_follows_an_argument_does_not_hold_it_back(work):
    source = """__global__ void tiles(float* data, int n) {
  __shared__ float tile[64];
  for (int first = 0; first < n; first += 64) {
    tile[threadIdx.x] = data[first + threadIdx.x];
    __syncthreads();
    if (tile[63 - threadIdx.x] < 0) data[n + blockIdx.x + blockIdx.y] = 0;
  }
}
void host(float* data, int n) { tiles<<<dim3(n / 64, n / 64), 64>>>(data, n); }
"""
    work.write("k.cu", source)
    assert "smem-war-race" in work.rules("k.cu", "--no-fixes", status=1)


def test_assumptions_that_nothing_satisfies_leave_the_kernel_partial(work):
    work.write("k.cu", SLICES)
    report = work.report("k.cu", "--assume", "problem.size.width < 0 && problem.size.width > 0")
    assert report["kernels"][0]["status"] == "partial"


def test_a_malformed_assumption_is_refused_with_its_column(work):
    work.write("k.cu", "// warplint: assume(n = 1)\n" + WARP_REVERSE)
    assert "column 5 of 'n % == 0'" in work.refusal("k.cu", "--assume", "n % == 0")
    assert "k.cu:1:1: error: column 23 " in work.refusal("k.cu")
    work.write("warplint.toml", '[[kernels]]\nname = "*"\nassume = ["n <"]\n')
    assert "warplint.toml:3: error: column 4 " in work.refusal("k.cu")


def test_an_unknown_name_gets_the_nearest(work):
    work.write("k.cu", SLICES)
    hint = "did you mean 'problem.size.width'?"
    assert hint in work.refusal("k.cu", "--no-fixes", "--assume", "problem.size.widht <= 64")
    work.write(
        "k.cu", SLICES.replace("__global__", "// warplint: assume(problem.width)\n__global__")
    )
    assert "k.cu:2:" in work.refusal("k.cu")


def test_a_cute_dump_gives_the_cluster_and_is_no_input(work):
    work.write("k.cu", SLICES.replace("__global__", 'extern "C" __global__'))
    work.write("dump/cute_dsl_host_clean.mlir", CUTE_DUMP)
    work.execute("nvcc", "-arch=sm_90a", "-ptx", "k.cu", "-o", "dump/host.sm_90a.ptx")
    (kernel,) = work.report("dump", "--no-fixes")["kernels"]
    assert sites_of(kernel) == ["128 threads, clusters of 2, a grid of 2"]


def test_findings_in_a_named_library_stand_on_its_caller(work):
    header = WARP_REVERSE.replace("__global__", "__device__ inline")
    work.write("tiles/reverse.cuh", header)
    work.write(
        "k.cu", '#include "tiles/reverse.cuh"\n__global__ void k(int* p) { reverse(p, 1); }\n'
    )
    flags = ("k.cu", "--no-fixes", "--threads", "64")
    assert work.run(*flags, status=1).stdout.startswith("tiles/reverse.cuh:6:")
    work.write("warplint.toml", 'libraries = ["tiles"]\n')
    assert work.run(*flags, status=1).stdout.startswith("k.cu:2:")
    work.run("k.cu", "--threads", "64", "--fix", status=1)
    assert work.read("tiles/reverse.cuh") == header
