"""A fix of CUDA source harms no build, no other file and no thread, and has a counted cost."""

import os
import pty
import random
import re
import shutil
import subprocess
from collections import Counter

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")

EXCHANGE = """\
__device__ inline int exchange(int* s, int v, int mask) {
  s[threadIdx.x] = v;
  __syncwarp();
  return s[threadIdx.x ^ mask] + v;
}
"""
ACROSS_WARPS = """\
#include "exchange.cuh"
__global__ void __launch_bounds__(128) a(int* d) {
  __shared__ int s[128];
  d[threadIdx.x] = exchange(s, d[threadIdx.x], 64);
}
"""
IN_ONE_WARP = """\
#include "exchange.cuh"
__global__ void __launch_bounds__(128) b(int* d) {
  __shared__ int s[128], total;
  if (threadIdx.x < 32) {
    int r = exchange(s, d[threadIdx.x], 1);
    if (threadIdx.x == 0) total = r;
  }
  __syncthreads();
  d[threadIdx.x] = total;
}
"""
STORE = "s[t] = d[t];"
LOAD = "d[t] = s[t ^ 32];"


def kernel(body, prelude="", name="k"):
    head = f"__global__ void __launch_bounds__(128) {name}(int* d, const int* w, int n)"
    return f"{prelude}{head} {{\n  __shared__ int s[128];\n  int t = threadIdx.x;\n{body}\n}}\n"


RACE = kernel(f"  {STORE}\n  {LOAD}")


@pytest.mark.parametrize(
    "body",
    [
        f"  if (w[t / 64] > 0) {{\n    {STORE}\n    {LOAD}\n  }}\n  d[t + 128] = 0;",
        f"  if (w[t / 64] > 0) {{\n    {STORE}\n    {LOAD}\n  }}",
        f"  for (int i = w[t / 64]; i < n; ++i) {{\n    {STORE}\n    {LOAD}\n  }}",
    ],
    ids=["branch", "last-branch", "loop"],
)
def test_no_barrier_goes_where_data_can_part_the_threads(work, body):
    work.write("k.cu", kernel(body))
    done = work.run("--fix", "--fail-on=error,warning", "k.cu", status=1)
    assert work.read("k.cu") == kernel(body)
    assert "might not reach the new barrier" in done.stderr


@pytest.mark.parametrize("others", [["b.cu"], []], ids=["in-the-run", "beside-it"])
def test_a_header_is_not_edited_to_hang_another_file(work, others):
    for name, text in {"exchange.cuh": EXCHANGE, "a.cu": ACROSS_WARPS, "b.cu": IN_ONE_WARP}.items():
        work.write(name, text)
    assert not work.report("a.cu", *others, status=1)["fixes"]
    assert "b.cu" in work.run("--fix", "a.cu", *others, status=1).stderr
    assert work.read("exchange.cuh") == EXCHANGE
    (work.root / "b.cu").unlink()
    work.run("--fix", "a.cu")


def test_a_kernel_that_the_run_leaves_out_is_not_harmed_either(work):
    work.write("exchange.cuh", EXCHANGE)
    work.write("k.cu", ACROSS_WARPS + IN_ONE_WARP.partition("\n")[2])
    work.run("--fix", "--kernel", "a", "k.cu", status=1)
    assert work.read("exchange.cuh") == EXCHANGE


def test_a_fence_is_kept_from_an_architecture_that_lacks_it(work):
    copy = r"""  if (t == 0) {
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                 :: "l"(d), "r"(unsigned(__cvta_generic_to_shared(s))) : "memory");
#endif
  }"""
    work.write("k.cu", kernel(f"  {STORE}\n  __syncthreads();\n{copy}"))
    flags = [f"-gencode=arch=compute_{each},code=sm_{each}" for each in ("80", "90a")]
    work.run("--fix", "k.cu", "--", *flags)
    assert "fence.proxy.async" in work.read("k.cu")
    work.execute("nvcc", *flags, "-fatbin", "k.cu")


SHARED_WITH_HOST = """\
#define BOTH __host__ __device__
{} inline int swapped(int* s, int t, int v) {{
  s[t] = v;
  v += 1;
  return s[t ^ 32] + v;
}}
int on_host(int* s) {{ return swapped(s, 0, 1); }}
"""


@pytest.mark.parametrize("spelling, status", [("__host__ __device__", 0), ("BOTH", 1)])
def test_the_host_pass_still_builds(work, spelling, status):
    work.write("k.cu", kernel("  d[t] = swapped(s, t, d[t]);", SHARED_WITH_HOST.format(spelling)))
    work.run("--fix", "k.cu", status=status)
    work.execute("nvcc", "-c", "k.cu")


def test_code_for_sm_90a_alone_is_repaired_under_the_short_flag(work):
    work.write("k.cu", kernel(f'  asm volatile("wgmma.fence.sync.aligned;");\n  {STORE}\n  {LOAD}'))
    work.run("--fix", "k.cu", "--", "-arch=sm_90a")
    assert "__syncthreads();" in work.read("k.cu")


def test_a_file_that_does_not_build_gets_no_fix(work):
    work.write("k.cu", RACE + "#ifndef __CUDA_ARCH__\n#error host\n#endif\n")
    assert "does not build as it is" in work.run("--fix", "k.cu", status=1).stderr


def test_a_statement_is_not_parted_from_the_macro_that_guards_it(work):
    body = f"  int v = 0;\n  {STORE}\n  WHEN(n > 0)\n  v = s[t ^ 32];\n  d[t] = v;"
    work.write("k.cu", kernel(body, "#define WHEN(c) if (c)\n"))
    work.run("--fix", "k.cu")
    assert "WHEN(n > 0)\n  v = s" in work.read("k.cu")


def counting_nvcc(work):
    """An environment in which each run of nvcc adds a line to the file `calls`."""
    script = f'#!/bin/sh\necho "$*" >> {work.root}/calls\nexec {shutil.which("nvcc")} "$@"\n'
    work.write("bin/nvcc", script).chmod(0o755)
    return {"PATH": f"{work.root / 'bin'}:{os.environ['PATH']}"}


def test_many_findings_cost_a_plain_check_few_compiles(work):
    work.write("k.cu", "".join(kernel(f"  {STORE}\n  {LOAD}", name=f"k{n}") for n in range(12)))
    environment = counting_nvcc(work)
    work.run("--no-fixes", "--no-cache", "k.cu", status=1, env=environment)
    to_check = len(work.read("calls").splitlines())
    report = work.report("--no-cache", "k.cu", status=1, env=environment)
    assert len(report["fixes"]) == 12
    assert len(work.read("calls").splitlines()) <= 2 * to_check + 5


def test_a_terminal_shows_findings_before_the_repair(work):
    work.write("k.cu", RACE)
    screen, terminal = pty.openpty()
    environment = {**work.environment, "TERM": "xterm"}
    command = [work.command, "--diff", "k.cu"]
    subprocess.run(command, cwd=work.root, env=environment, stdout=subprocess.PIPE, stderr=terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(terminal)
    os.close(screen)
    assert re.search(
        r"k\.cu:5:\d+: error: .*\[smem-raw-race\].*repairing k\.cu.*\x1b\[J", shown, re.S
    )


PRELUDE = """\
#define STEP(w) if (t < w) { s[t] += s[t + w]; }
#define EACH(w) for (int w = 64; w > 0; w /= 2)
#define PUT(x) s[t] = x;
#define WIDE 1
template <int Mask> __device__ int peer(int* s, int t) { return s[t ^ Mask]; }
template <typename T> __device__ T swapped(T* s, int t, T v) { s[t] = v; return s[t ^ 64]; }
"""
#: Each lacks a barrier.
RACES = [
    f"{STORE}\n{LOAD}",
    f"{STORE} {LOAD} // both {{ on one line",
    f"PUT(d[t])\n/* ; }} */\n{LOAD}",
    f"{STORE}\n#if WIDE\nd[t] = peer<64>(s, t);\n#else\n{LOAD}\n#endif",
    "d[t] = swapped(s, t, d[t]);",
    f"{STORE}\n__syncthreads();\nfor (int w = 64; w > 0; w /= 2)\n  STEP(w)",
    f"{STORE}\n__syncthreads();\nEACH(w)\n  if (t < w) s[t] += s[t + w];",
    f"{STORE}\n__syncthreads();\nEACH(w)\n#if WIDE\n  STEP(w)\n#else\n  s[t] = w;\n#endif",
    f"{STORE}\n__syncthreads();\n#if WIDE\nEACH(w)\n#else\nint w = 1;\n#endif\n  STEP(w)",
    f"auto put = [&] {{ {STORE} }};\nput();\n{LOAD}",
]
#: Each goes round a race, in the place of the `@`.
SETTINGS = [
    "@",
    "if (t >= n) return;\n@",
    "if (n > 1) {\n@\n} else\n  d[t] = 0;",
    "switch (n) {\ncase 1: d[t] = 1; break;\ndefault: {\n@\n}\n}",
    "[&] {\n@\n}();",
    "#ifndef NEVER\n@\n#endif",
]
ENDING = "atomicAdd(d + 999, 1);\nif (t == 0) d[998] = s[0];"


def stores_of(work, *flags):
    """The stores and atomics on global memory, each with the number of loops round it."""
    ptx = work.execute("nvcc", "-arch=sm_90", "-ptx", "-o", "-", "k.cu", *flags).stdout
    labels = {match[1]: match.start() for match in re.finditer(r"^(\$\w+):", ptx, re.MULTILINE)}
    loops = [(labels[each[1]], each.start()) for each in re.finditer(r"bra\S*\s+(\$\w+)", ptx)]
    return Counter(
        (each[0], sum(head < each.start() < end for head, end in loops))
        for each in re.finditer(r"\b(?:st|atom|red)\.global\S*", ptx)
    )


@pytest.mark.parametrize("race", range(len(RACES)))
def test_every_fix_builds_and_keeps_the_stores(work, race):
    choice = random.Random(f"{os.environ.get('WARPLINT_SEED', 0)} {race}")
    body = f"{choice.choice(SETTINGS).replace('@', RACES[race])}\n{ENDING}"
    indented = re.sub(r"^(?!#)", choice.choice(["", "  ", "\t"]), body, flags=re.MULTILINE)
    text = kernel(indented, PRELUDE).replace("\n", choice.choice(["\n", "\r\n"]))
    work.write("k.cu", text)
    before = stores_of(work)
    patch = work.run("--diff", "--fail-on=never", "k.cu", text=False).stdout
    # Braces are refused where they would cross an `#if`.
    assert patch or "EACH(w)\n#" in RACES[race], text
    if patch:
        work.apply(patch)
        assert stores_of(work) == before, work.read("k.cu")
        work.execute("nvcc", "-c", "k.cu")
        fixed = work.read("k.cu")
        assert fixed.count("\r\n") in (0, fixed.count("\n"))
        work.write("k.cu", fixed.replace("WIDE 1", "WIDE 0"))
        work.execute("nvcc", "-ptx", "k.cu")
