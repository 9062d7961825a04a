"""No file is lost, and nothing is left behind."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from kernels import HEADER, RACE, RACY, SOURCE, entry, needs_nvcc, ptx


def rewrite(work, *arguments, **kwargs):
    return work.execute(work.command.with_name("warplint-rewrite"), *arguments, **kwargs)


@needs_nvcc
def test_the_output_replaces_no_file_that_is_read(work):
    entries = [{"directory": str(work.root), "file": "k.cu", "command": "nvcc @flags.rsp k.cu"}]
    files = {
        "compile_commands.json": json.dumps(entries),
        "flags.rsp": "-DONE=1",
        "my table.def": "#define N 4\n",
        "k.cuh": '#include "my table.def"\n',
        "k.cu": '#include "k.cuh"\n__global__ void k(int* d) { *d = N; }\n',
        "origin.txt": "store\nload\n",
        "t.ptx": ptx(source="origin.txt", lines=(1, 2)),
        "t.json": '{"num_warps": 4}',
        "warplint.toml": "version = 1",
    }
    for name, text in files.items():
        work.write(name, text)
    for name, text in files.items():
        assert "will not write" in work.refusal("-p", ".", "k.cu", "t.ptx", "-o", name)
        assert work.read(name) == text
    work.write("report.txt", "old")
    work.run("k.cu", "-o", "report.txt")
    assert "1 kernel checked" in work.read("report.txt")


def test_nor_does_that_of_the_rewriter(work):
    work.write("k.cu", "store\nload\n")
    work.write("k.ptx", ptx(source="k.cu", lines=(1, 2)))
    work.write("warplint.toml", "version = 1")
    work.run("k.ptx", "--format", "json", "-o", "report.json", status=1)
    for name in ("report.json", "k.cu", "warplint.toml"):
        before = work.read(name)
        done = rewrite(
            work, "k.ptx", "--fixes", "report.json", "--emit", "source", "-o", name, status=2
        )
        assert "reads the file" in done.stderr and work.read(name) == before


@pytest.mark.parametrize("mark", ["__grp__k.json", "k.cubin"])
def test_an_entry_of_tritons_cache_is_never_edited(work, mark):
    work.write("entry/k.ptx", RACY)
    work.write("entry/k.json", '{"num_warps": 4}')
    work.write(f"entry/{mark}", "{}")
    for flag in ("--fix", "--diff"):
        done = work.run(flag, "entry", status=1)
        assert "Triton's cache" in done.stderr and "+++" not in done.stdout
    rewrite(work, "entry/k.ptx", "--emit", "source", "-o", "entry/k.ptx", status=2)
    assert work.read("entry/k.ptx") == RACY
    rewrite(work, "entry/k.ptx", "--emit", "source", "-o", "copy.ptx")


@pytest.mark.parametrize(
    "function",
    [
        '@"my kernel"() kernel { gpu.return }',
        """@k(%a: f128, %b: f128, %out: memref<1xf128>) kernel {
          %i = arith.constant 0 : index
          %c = arith.divf %a, %b : f128
          memref.store %c, %out[%i] : memref<1xf128>
          gpu.return
        }""",
    ],
    ids=["quoted-name", "f128"],
)
def test_the_rewriter_refuses_what_llvm_cannot_emit(work, function):
    work.write("k.mlir", f"gpu.module @m {{ gpu.func {function} }}")
    done = rewrite(work, "k.mlir", "--target", "sm_90a", "--emit", "ptx", "-o", "k.ptx", status=2)
    assert done.stderr.startswith("k.mlir:") and not (work.root / "k.ptx").exists()


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_leaves_no_child_and_no_temporary_file(work, number):
    work.write("k.cu", SOURCE)
    script = "#!/bin/sh\ntouch $TMPDIR/part\nsleep 100 &\necho $$ $! > new\nmv new pids\nwait\n"
    work.write("bin/nvcc", script).chmod(0o755)
    temporary = work.root / "tmp"
    temporary.mkdir()
    env = work.environment | {"TMPDIR": str(temporary), "PATH": f"{work.root}/bin:{os.defpath}"}
    with subprocess.Popen(
        [work.command, "k.cu"],
        cwd=work.root,
        env=env,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        wait_until((work.root / "pids").exists)
        process.send_signal(number)
    assert process.returncode == -number
    wait_until(lambda: not any(map(is_running, work.read("pids").split())))
    assert list(temporary.iterdir()) == []


def test_the_html_report_is_capped_and_says_so(work):
    count = 2500
    work.write("k.ptx", HEADER + "".join(entry(f"k{index}") for index in range(count)))
    page = work.run("k.ptx", "--no-fixes", "--format", "html", status=1).stdout
    shown = page.count("<article")
    assert len(page) < 6 << 20 and 100 < shown < count and RACE in page
    assert f"leaves out {count - shown} findings" in page
