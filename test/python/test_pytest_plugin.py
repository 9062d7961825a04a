import importlib.util

import pytest

pytest.importorskip("triton")
# An inner run forgets the modules that it imported, and CuTe DSL's cannot be imported twice.
if importlib.util.find_spec("cutlass"):
    importlib.import_module("cutlass")

SUITE = """
from contextlib import suppress
from fence_kernel import compile_fill

def test_right():
    compile_fill(fence=True)

def test_wrong():
    compile_fill(fence=False)

def test_wrong_and_caught():
    with suppress(Exception):
        compile_fill(fence=False)

def test_no_kernel():
    pass
"""


@pytest.fixture
def run(pytester, monkeypatch):
    # The plug-in is named here, whether or not a wheel has installed it too.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(SUITE)
    return lambda *flags: pytester.runpytest_inprocess("-p", "warplint.pytest_plugin", *flags)


def test_only_the_tests_with_a_wrong_kernel_fail(run):
    result = run("--warplint")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(
        [
            "*fence_kernel.py:*: error: *[[]missing-proxy-fence[]]",
            "warplint: Triton kernels: 1 checked, 2 with errors",
            "FAILED *::test_wrong*",
            "FAILED *::test_wrong_and_caught*",
        ]
    )


def test_nothing_is_checked_without_the_flag(run):
    run().assert_outcomes(passed=4)


def test_flags_reach_the_command(run):
    run("--warplint", "--warplint-flags=--ignore missing-proxy-fence").assert_outcomes(passed=4)


def test_a_bad_flag_is_a_usage_error(run):
    assert run("--warplint", "--warplint-flags=--strikt").ret == pytest.ExitCode.USAGE_ERROR
