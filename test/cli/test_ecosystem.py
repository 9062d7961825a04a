"""ci/ecosystem on a plain folder, which needs no download."""

import lzma
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPLINT = Path(os.environ.get("WARPLINT_BUILD", ROOT / "build")) / "bin/warplint"
REVERSE = """.version 8.0
.target sm_90
.address_size 64
.visible .entry reverse(.param .u64 out) .reqntid 64 {
  .reg .b32 %t, %s, %a, %v;
  .reg .b64 %out;
  .shared .align 4 .b8 s[256];
  mov.u32 %t, %tid.x;
  mov.u32 %s, s;
  mad.lo.s32 %a, %t, 4, %s;
  st.shared.u32 [%a], %t;
  bar.sync 0;
  mad.lo.s32 %a, %t, -4, %s;
  ld.shared.u32 %v, [%a+252];
  bar.sync 0; // bar.sync 1;
  ld.param.u64 %out, [out];
  mov.u32 %a, %ctaid.x;
  mad.lo.s32 %a, %a, 64, %t;
  mad.wide.u32 %out, %a, 4, %out;
  st.global.u32 [%out], %v;
  ret;
}
"""


def ecosystem(tmp_path, packed, *flags):
    folder = tmp_path / "library"
    folder.mkdir()
    (folder / "reverse.ptx.xz").write_bytes(packed)
    places = ["--folder", folder, "--work", tmp_path / "work", "--warplint", WARPLINT]
    command = [sys.executable, "-B", ROOT / "ci/ecosystem", *places, *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def first_row(table):
    header, _, row, *_ = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
    return dict(zip(header, row, strict=True))


def test_a_right_kernel_meets_every_target(tmp_path):
    done = ecosystem(tmp_path, lzma.compress(REVERSE.encode()))
    assert (done.returncode, first_row(done.stdout)["Checked"]) == (0, "1")


def test_an_error_that_nobody_has_read_counts_as_false(tmp_path):
    done = ecosystem(tmp_path, lzma.compress(REVERSE.replace("bar.sync 0;", "").encode()))
    assert (done.returncode, first_row(done.stdout)["With false error"]) == (1, "1")


def test_a_silent_deletion_counts_as_needed_and_is_listed(tmp_path):
    done = ecosystem(tmp_path, lzma.compress(REVERSE.encode()), "--delete", "9")
    row = first_row(done.stdout)
    assert (done.returncode, row["Needed"], row["Error"], row["Silent"]) == (1, "2", "1", "1")
    assert "reverse.ptx:15: silent: `bar.sync 0;`" in done.stderr


def test_a_damaged_file_is_named(tmp_path):
    done = ecosystem(tmp_path, b"not xz")
    assert done.returncode == 2
    assert "reverse.ptx.xz" in done.stderr
