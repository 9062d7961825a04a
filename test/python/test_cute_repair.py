"""Repairs of CuTe DSL source. None of this needs a GPU."""

import os
from pathlib import Path

import pytest

os.environ.setdefault("CUTE_DSL_ARCH", "sm_90a")
pytest.importorskip("libcst")
pytest.importorskip("cutlass.cute")

RIGHT = (Path(__file__).parents[2] / "ci/repair_runs/python_kernels/cute_kernels.py").read_text()


def fix(pytester, text, *kernels):
    path = pytester.path / "kernels.py"
    path.write_text(text)
    tests = (f"def test_{each}():\n    cute.compile(*TARGETS[{each!r}]())\n" for each in kernels)
    pytester.makepyfile("from kernels import TARGETS, cute\n" + "".join(tests))
    result = pytester.runpytest_subprocess("-p", "warplint.pytest_plugin", "--warplint-fix")
    return result, path.read_text()


def test_a_fence_and_a_pipelines_wait_come_back(pytester):
    text = RIGHT.replace("        cute.arch.fence_view_async_shared()\n", "")
    text = text.replace("            channel.consumer_wait(tail)\n", "")
    result, fixed = fix(pytester, text, "reverse_in_bulk", "reverse_in_pipeline", "normalise")
    result.assert_outcomes(failed=2, passed=1)
    assert fixed == RIGHT


DIVERGENT = """
@cute.kernel
def swap_if(source: cute.Tensor, target: cute.Tensor, steps: Int32):
    thread, _, _ = cute.arch.thread_idx()
    held = SmemAllocator().allocate_tensor(Float32, cute.make_layout(THREADS))
    if source[{}, 0] > 0:
        held[thread] = source[thread, 1]
        target[thread, 0] = held[thread ^ 32]


TARGETS = {{"swap_if": _arguments(swap_if)}}
"""


@pytest.mark.parametrize("row, is_fixed", [("0", True), ("thread // 64", False)])
def test_a_barrier_goes_only_where_all_threads_come(pytester, row, is_fixed):
    text = RIGHT + DIVERGENT.format(row)
    result, fixed = fix(pytester, text, "swap_if")
    assert (fixed != text) == is_fixed
    result.stdout.fnmatch_lines(["fixed: *sync_threads*" if is_fixed else "note: *might miss it"])
