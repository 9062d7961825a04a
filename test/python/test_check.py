import pickle
from types import SimpleNamespace

import pytest
import warplint

EXCHANGE = """\
.version 8.0
.target sm_90
.address_size 64
.visible .entry exchange(.param .u64 out) .reqntid 64
{
  .reg .b32 %r<8>;
  .reg .b64 %rd<2>;
  .shared .align 4 .b8 cells[256];
  ld.param.u64 %rd1, [out];
  mov.u32 %r1, %tid.x;
  mov.u32 %r2, cells;
  mad.lo.s32 %r3, %r1, 4, %r2;
  st.shared.u32 [%r3], %r1;
  BETWEEN
  xor.b32 %r4, %r1, 32;
  mad.lo.s32 %r5, %r4, 4, %r2;
  ld.shared.u32 %r6, [%r5];
  st.global.u32 [%rd1], %r6;
  ret;
}
"""
RACY = EXCHANGE.replace("BETWEEN", "")


@pytest.fixture
def racy(tmp_path):
    path = tmp_path / "racy kernel é.ptx"
    path.write_text(RACY)
    return path


def test_a_race_comes_back_as_an_object(racy):
    (finding,) = report = warplint.check(racy)
    assert report.errors == [finding]
    assert finding.rule == "smem-raw-race"
    assert {finding.location.line, finding.related[0].location.line} == {13, 17}
    assert [kernel.name for kernel in finding.kernels] == ["exchange"]
    assert str(finding).startswith(f"{racy}:{finding.location.line}:3: error: ")


def test_the_edits_of_a_fix_repair_the_file(racy):
    text = racy.read_bytes()
    for edit in reversed(warplint.check(racy)[0].fixes[0].edits):
        text = text[: edit.offset] + edit.text.encode() + text[edit.offset + edit.length :]
    racy.write_bytes(text)
    report = warplint.check(racy)
    assert report == []
    assert [kernel.status for kernel in report.kernels] == ["checked"]


def test_flags_reach_the_command(racy):
    assert warplint.check(str(racy), flags=["--ignore", "smem-raw-race"]) == []


def test_a_path_that_looks_like_a_flag_is_a_path(racy, monkeypatch):
    monkeypatch.chdir(racy.parent)
    assert warplint.check(racy.rename(racy.with_name("-k.ptx")).name).errors


def test_an_object_that_holds_ptx_is_checked():
    assert warplint.check(SimpleNamespace(__ptx__=RACY)).errors


def test_a_partial_verdict_is_not_silent(racy):
    racy.write_text(EXCHANGE.replace("BETWEEN", "shuffle.everything.shared [%r3];"))
    with pytest.warns(warplint.IncompleteWarning, match="exchange is not fully checked"):
        report = warplint.check(racy)
    assert report.incomplete[0].reason.location.line == 14


def test_an_unreadable_input_raises_with_its_name(tmp_path):
    with pytest.raises(warplint.CommandError, match=r"absent\.ptx"):
        warplint.check(tmp_path / "absent.ptx")


def test_misuse_is_named(racy, monkeypatch):
    with pytest.raises(TypeError, match="not int"):
        warplint.check(3)
    with pytest.raises(TypeError, match="list of words"):
        warplint.check(racy, flags="--strict")
    monkeypatch.setenv("WARPLINT_BINARY", "/no/such/program")
    with pytest.raises(warplint.CommandError, match="WARPLINT_BINARY"):
        warplint.check(racy)


def test_an_error_can_cross_processes(racy):
    error = warplint.KernelError(warplint.check(racy).errors)
    assert pickle.loads(pickle.dumps(error)).findings == error.findings
