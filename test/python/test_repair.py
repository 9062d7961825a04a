"""Repairs of Gluon source. None of this needs a GPU."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest
import warplint

pytest.importorskip("libcst")
pytest.importorskip("triton")

KERNELS = Path(__file__).parents[2] / "ci/repair_runs/python_kernels"
GLUON = (KERNELS / "gluon_kernels.py").read_text()
FENCE = "    fence_async_shared()\n    tma.async_copy_shared_to_global(target, [gl.program_id"
NO_FENCE = GLUON.replace(FENCE, FENCE.partition("\n")[2])


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load_text(text, name="kernels.py"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        specification = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(specification)
        monkeypatch.setitem(sys.modules, path.stem, module)
        specification.loader.exec_module(module)
        return path, module.TARGETS

    return load_text


@pytest.mark.parametrize(
    "kernel, right, wrong",
    [
        ("multiply", FENCE, FENCE.partition("\n")[2]),
        ("multiply", "warpgroup_mma_wait(1,", "warpgroup_mma_wait(2,"),
        ("multiply", "        mbarrier.wait(full.index(slot), step // 3 % 2)\n", ""),
        ("double_ahead", "        tma.store_wait(1)\n", ""),
    ],
    ids=["fence", "count", "mbarrier-wait", "laxest-wait"],
)
def test_the_repair_gives_back_the_right_kernel(load, kernel, right, wrong):
    assert GLUON.count(right) == 1
    path, targets = load(GLUON.replace(right, wrong))
    repair = warplint.repair(*targets[kernel]())
    assert len(repair.fixes) == 1 and not repair.remaining.errors
    assert path.read_text() != GLUON
    assert warplint.check(*targets[kernel]()).errors, "the loaded kernel is as it was"
    repair.write()
    assert path.read_text() == GLUON


def test_a_file_keeps_its_mark_and_its_line_ends(load, tmp_path):
    def saved(text):
        return b"\xef\xbb\xbf" + text.rstrip().replace("\n", "\r\n").encode()

    path, targets = load(saved(NO_FENCE))
    patch = warplint.repair(*targets["multiply"]()).diff(tmp_path)
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True)
    assert path.read_bytes() == saved(GLUON)


def test_a_call_is_spelled_with_the_names_that_the_file_has(load):
    text = NO_FENCE.replace("import fence_async_shared, ", "import ")
    _, targets = load(text.replace(" fence_async_shared()", " pass"))
    (fix,) = warplint.repair(*targets["multiply"]()).fixes
    assert fix.endswith("Insert `hopper.fence_async_shared()`")


def test_an_installed_package_is_never_edited(load):
    _, targets = load(NO_FENCE, "site-packages/kernels.py")
    repair = warplint.repair(*targets["multiply"]())
    assert repair.remaining.errors and not repair.files
    assert "installed" in repair.notes[0]


def test_a_file_that_has_changed_is_not_written_over(load):
    path, targets = load(NO_FENCE)
    repair = warplint.repair(*targets["multiply"]())
    path.write_text("newer = True\n")
    with pytest.raises(warplint.CommandError, match="has changed"):
        repair.write()
    assert path.read_text() == "newer = True\n"


def test_what_is_no_kernel_is_refused():
    with pytest.raises(TypeError, match="Gluon"):
        warplint.repair("kernel.ptx")


def run_pytest(pytester, text, kernels, call, flag):
    path = pytester.path / "kernels.py"
    path.write_text(text)
    calls = "".join(f"def test_{k}():\n    {call.format(f'TARGETS[{k!r}]()')}\n" for k in kernels)
    pytester.makepyfile(f"from kernels import *\n{calls}")
    result = pytester.runpytest_subprocess("-p", "warplint.pytest_plugin", "--warplint", flag)
    return result, path.read_text()


def test_pytest_prints_or_makes_one_edit_for_two_kernels(pytester):
    kernels = ["multiply", "multiply_in_roles"]
    result, text = run_pytest(pytester, NO_FENCE, kernels, "{}", "--warplint-diff")
    result.stdout.fnmatch_lines(["--- a/kernels.py", "+    fence_async_shared()"])
    assert text == NO_FENCE
    result, text = run_pytest(pytester, NO_FENCE, kernels, "{}", "--warplint-fix")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["fixed: *kernels.py:*: Insert `fence_async_shared()`"])
    assert text == GLUON
