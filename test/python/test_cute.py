import shutil
import subprocess
from importlib import import_module
from importlib.util import find_spec

import pytest
import warplint

pytest.importorskip("cutlass.cute")

from cluster_kernel import compile_fill

#: Imported now, since pytester unloads what a test imports, and PyTorch cannot be loaded twice.
TORCH = shutil.which("nvidia-smi") and find_spec("torch") and import_module("torch")

SUITE = """
from cluster_kernel import {function}

def test_right():
    {check}{function}(fence=True)

def test_wrong():
    {function}(fence=False)

def test_wrong_again():
    {function}(fence=False)
"""


@pytest.fixture
def commands(monkeypatch):
    """The arguments of each run of the command."""
    seen = []
    run = subprocess.run

    def record(words, **options):
        seen.append(words)
        return run(words, **options)

    monkeypatch.setattr(subprocess, "run", record)
    yield seen
    warplint.cute.uninstall()


def run_suite(pytester, monkeypatch, function, check=""):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(SUITE.format(function=function, check=check))
    result = pytester.runpytest_inprocess("-p", "warplint.pytest_plugin", "--warplint")
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(
        [
            "*cluster_kernel.py:*: error: *[[]missing-proxy-fence[]]",
            "warplint: CuTe DSL kernels: 1 checked, 2 with errors",
        ]
    )


def test_the_hook_passes_the_cluster_and_the_names(commands):
    reports = []
    warplint.cute.install("raise", on_report=reports.append)
    with pytest.raises(warplint.KernelError) as raised:
        compile_fill(fence=False)
    (finding,) = raised.value.findings
    assert [kernel.name for kernel in reports[0].kernels] == ["fill"]
    assert "in CTA" in finding.message
    assert "cute.arch.fence_view_async_shared()" in finding.advice
    assert not any("Gluon" in note.message for note in finding.related)
    assert "--param-name=1=first" in commands[-1]
    # The arguments of `cute.compile` are only examples.
    assert not any("--launched-with" in str(word) for word in commands[-1])


def test_a_removed_hook_checks_nothing(commands):
    warplint.cute.install("raise")
    warplint.cute.uninstall()
    commands.clear()
    compile_fill(fence=False)
    assert not commands


def test_only_the_tests_with_a_wrong_kernel_fail(pytester, monkeypatch):
    run_suite(pytester, monkeypatch, "compile_fill")


@pytest.mark.skipif(not TORCH, reason="needs a GPU and PyTorch")
def test_a_launch_is_checked_once_and_at_its_arguments(pytester, monkeypatch, commands):
    check = "for _ in range(3): assert 0 == "
    run_suite(pytester, monkeypatch, "count_wrong_values", check)
    assert "--launched-with=first=5" in commands[-1]
