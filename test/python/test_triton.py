import os
from pathlib import Path

import pytest
import warplint

triton = pytest.importorskip("triton")
from fence_kernel import compile_fill, count_wrong_values, fill  # noqa: E402

pytestmark = pytest.mark.filterwarnings(
    "error::warplint.FindingWarning", "error::warplint.IncompleteWarning"
)


def cache_contents():
    paths = Path(os.environ["TRITON_CACHE_DIR"]).rglob("*")
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_a_compiled_kernel_gives_its_python_line_once():
    (finding,) = warplint.check(compile_fill(fence=False))
    assert finding.rule == "missing-proxy-fence"
    assert Path(finding.source.file).name == "fence_kernel.py"


@pytest.mark.parametrize("mode", ["warn", "raise", "fix"])
def test_a_right_kernel_passes_untouched(mode):
    plain = compile_fill(fence=True)
    reports = []
    warplint.triton.install(mode, on_report=reports.append)
    assert compile_fill(fence=True).metadata_group == plain.metadata_group
    assert reports == [[]]


def test_a_kernel_is_checked_at_the_arguments_of_its_launch(monkeypatch):
    # With no GPU, a launch goes no further than the compile.
    monkeypatch.setattr(triton.JITFunction, "run", lambda *_, **__: compile_fill(fence=False))
    warplint.triton.install("raise")
    with pytest.raises(warplint.KernelError) as raised:
        fill[1,](None, tiles=3, FENCE=False)
    warplint.triton.uninstall()
    assert "tiles" in str(raised.value.findings[0].witness)


def test_warn_mode_warns_on_a_compile_and_on_a_cache_hit():
    warplint.triton.install("warn")
    for _ in range(2):
        with pytest.warns(warplint.FindingWarning, match="missing-proxy-fence"):
            compile_fill(fence=False)


def test_raise_mode_raises_until_uninstalled():
    warplint.triton.install("raise")
    for _ in range(2):
        with pytest.raises(warplint.KernelError, match="missing-proxy-fence"):
            compile_fill(fence=False)
    warplint.triton.uninstall()
    assert compile_fill(fence=False).name == "fill"


@pytest.mark.parametrize("cached", [False, True])
def test_fix_mode_loads_the_repair_and_keeps_it_out_of_the_cache(cached):
    if cached:
        compile_fill(fence=False)
    before = cache_contents()
    warplint.triton.install("fix")
    with pytest.warns(warplint.FindingWarning, match="repaired"):
        repaired = compile_fill(fence=False)
    warplint.triton.uninstall()
    plain = compile_fill(fence=False)

    assert "fence.proxy.async" in repaired.asm["ptx"]
    assert "fence.proxy.async" not in plain.asm["ptx"]
    assert repaired.kernel != plain.kernel
    assert warplint.check(repaired) == []
    assert not cached or cache_contents() == before


@pytest.mark.parametrize("mode", ["warn", "raise", "fix"])
def test_an_earlier_listener_is_kept(mode, monkeypatch):
    hits = []

    def listener(*, cache_hit, **_):
        hits.append(cache_hit)

    monkeypatch.setattr(triton.knobs.compilation, "listener", listener)
    warplint.triton.install(mode)
    compile_fill(fence=True)
    compile_fill(fence=True)
    warplint.triton.uninstall()
    assert hits == [False, True]
    assert triton.knobs.compilation.listener is listener


def test_a_second_install_replaces_the_first():
    warplint.triton.install("raise")
    warplint.triton.install("warn")
    with pytest.warns(warplint.FindingWarning) as caught:
        compile_fill(fence=False)
    assert [each.category for each in caught].count(warplint.FindingWarning) == 1


def test_a_kernel_without_ptx_runs_with_a_warning(monkeypatch):
    monkeypatch.setenv("TRITON_STORE_BINARY_ONLY", "1")
    warplint.triton.install("raise")
    with pytest.warns(warplint.IncompleteWarning, match="TRITON_STORE_BINARY_ONLY"):
        compile_fill(fence=False)


def test_bad_settings_fail_at_install():
    with pytest.raises(ValueError, match="'repair'"):
        warplint.triton.install("repair")
    with pytest.raises(warplint.CommandError, match="--strict"):
        warplint.triton.install(flags=["--strikt"])


def test_fix_mode_gives_right_results_on_a_gpu():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available() or torch.cuda.get_device_capability()[0] < 9:
        pytest.skip("needs a GPU with TMA")
    warplint.triton.install("fix")
    with pytest.warns(warplint.FindingWarning, match="repaired"):
        assert count_wrong_values(fence=False) == 0
