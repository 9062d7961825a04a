"""CUDA files, compilation databases and binaries."""

import json
import shutil

import pytest
from kernels import FIXED_SOURCE, RACE, SOURCE, SOURCE_LOAD, needs_cuobjdump, needs_nvcc

pytestmark = needs_nvcc

GUARDED = SOURCE.replace(SOURCE_LOAD, "#ifdef SAFE\n  __syncthreads();\n#endif\n" + SOURCE_LOAD)
HELPER = "#pragma once\n" + SOURCE.replace(
    "__global__ void __launch_bounds__(128)", "__device__ inline void"
)


def caller(name, header):
    kernel = f"__global__ void __launch_bounds__(128) {name}(int* data) {{ reverse(data); }}"
    return f"#include {header}\n{kernel}\n"


def tree(work):
    return sorted(str(path.relative_to(work.root)) for path in work.root.rglob("*"))


def test_flags_reach_nvcc_and_nothing_is_written_in_the_tree(work):
    work.write("my kernels; $HOME `true`/k.cu", GUARDED)
    before = tree(work)
    done = work.run(".", "--no-fixes", status=1)
    assert done.stdout.startswith("my kernels; $HOME `true`/k.cu:7:")
    work.run(
        "my kernels; $HOME `true`/k.cu",
        "--",
        "-DSAFE",
        "-c",
        "-o",
        "k.o",
        "--keep",
        "-MD",
        "-MF",
        "d",
    )
    assert tree(work) == before


def test_each_architecture_is_checked(work):
    work.write("k.cu", GUARDED.replace("#ifdef SAFE", "#if __CUDA_ARCH__ < 1000"))
    targets = ["-gencode", "arch=compute_90,code=sm_90", "-gencode=arch=compute_100,code=sm_100"]
    report = work.report("k.cu", "--no-fixes", "--", *targets, status=1)
    assert [entry["file"] for entry in report["inputs"]] == ["k.cu"]
    assert [finding["location"]["file"] for finding in report["findings"]] == ["k.cu.sm_100.ptx"]


def test_a_compile_error_is_shown_as_nvcc_gave_it(work):
    work.write("k.cu", "__global__ void k() { undeclared = 1; }\n")
    assert 'k.cu(1): error: identifier "undeclared" is undefined\n' in work.refusal("k.cu")


def test_a_compilation_database_with_a_response_file(work):
    work.write("src/safe.cu", GUARDED)
    work.write("src/racy.cu", GUARDED)
    work.write("build/flags.rsp", '-DSAFE -DNAME="a b"')
    build = str(work.root / "build")
    entries = [
        {
            "file": "../src/safe.cu",
            "command": "ccache nvcc --options-file flags.rsp -c ../src/safe.cu",
        },
        {"file": "../src/racy.cu", "arguments": ["nvcc", "-dc", "../src/racy.cu", "-o", "r.o"]},
        {"file": "../src/host.cpp", "command": "c++ -c ../src/host.cpp"},
    ]
    database = [{"directory": build, **entry} for entry in entries]
    work.write("build/compile_commands.json", json.dumps(database))
    report = work.report("-p", "build", "--no-fixes", status=1)
    assert [entry["file"] for entry in report["inputs"]] == ["src/safe.cu", "src/racy.cu"]
    assert [finding["kernels"] for finding in report["findings"]] == [[1]]
    assert work.files("-p", "build", "src/safe.cu") == ["src/safe.cu"]
    assert "no entry for the file" in work.refusal("-p", "build", "src/other.cu")


def test_a_missing_or_broken_database_is_named(work):
    assert "CMAKE_EXPORT_COMPILE_COMMANDS" in work.refusal("-p", ".")
    work.write("compile_commands.json", "[\n{]")
    assert work.refusal("-p", ".").startswith("compile_commands.json:2: error:")
    work.write("compile_commands.json", '[{"directory": "."}]')
    assert "file" in work.refusal("-p", ".")


def test_fix_and_diff_edit_the_source(work):
    work.write("k.cu", SOURCE)
    work.apply(work.run("--diff", "k.cu", status=1).stdout)
    assert work.read("k.cu") == FIXED_SOURCE
    work.write("k.cu", SOURCE.replace("\n", "\r\n"))
    work.run("--fix", "k.cu")
    assert work.read("k.cu") == FIXED_SOURCE.replace("\n", "\r\n")


def test_a_kernel_in_an_anonymous_namespace_is_fixed(work):
    work.write("k.cu", f"namespace {{\n{SOURCE}}}\nvoid* kernel = (void*)reverse;\n")
    work.run("--fix", "k.cu")
    assert FIXED_SOURCE in work.read("k.cu")


def test_a_file_that_yields_no_kernel_is_refused(work):
    work.write("k.cu", "template <int size>\n" + SOURCE)
    assert "no kernel was found" in work.refusal("k.cu")


def test_a_shared_header_of_the_users_is_fixed_once(work):
    work.write("include/reverse.cuh", HELPER)
    work.write("src/a.cu", caller("a", "<reverse.cuh>"))
    work.write("src/b.cu", caller("b", '"../include/reverse.cuh"'))
    work.write("warplint.toml", 'nvcc-flags = ["-Iinclude"]\n')
    before = tree(work)
    assert work.run("--diff", "src", status=1).stdout.count("+  __syncthreads();") == 1
    assert work.read("include/reverse.cuh") == HELPER
    work.run("--fix", "b.cu", "a.cu", cwd="src")
    assert work.read("include/reverse.cuh").count("__syncthreads") == 1
    assert tree(work) == before


def test_a_system_header_is_never_edited(work):
    work.write("lib/reverse.cuh", HELPER)
    work.write("k.cu", caller("k", "<reverse.cuh>"))
    assert work.rules("--fix", "k.cu", "--", "-isystem", "lib", status=1) == [RACE]
    assert work.read("lib/reverse.cuh") == HELPER


def test_only_new_faults_fail_a_repository(work):
    """Accept the old bug; move and recompile it; add a bug, and repair only that."""
    work.execute("git", "init", "-q")
    work.write("src/k.cu", SOURCE)
    work.run("src", "--write-baseline", "warplint-baseline.json")
    work.write("warplint.toml", 'baseline = "warplint-baseline.json"\n')
    work.execute("git", "add", ".")
    work.execute("git", "checkout-index", "--all", "--prefix", "../other/")
    work.root = work.root.parent / "other"
    work.execute("git", "init", "-q")

    moved = "// Reverses 128 numbers.\n\n" + SOURCE
    work.write("src/k.cu", moved)
    assert work.rules("src") == []

    added = SOURCE.replace("reverse", "mirror")
    work.write("src/k.cu", added + moved)
    report = work.report("src", status=1)
    assert [report["kernels"][f["kernels"][0]]["name"] for f in report["findings"]] == ["mirror"]

    work.run("--fix", "src")
    assert work.read("src/k.cu") == FIXED_SOURCE.replace("reverse", "mirror") + moved


@needs_cuobjdump
def test_binaries(work):
    work.write("k.cu", SOURCE)
    work.write("sass.cu", SOURCE.replace("reverse", "hidden"))
    work.execute("nvcc", "-c", "-lineinfo", "-arch=sm_90", "k.cu")
    work.execute("nvcc", "-c", "-gencode", "arch=compute_90,code=sm_90", "sass.cu")
    work.execute("ar", "rc", "libboth.a", "k.o", "sass.o")
    before = (work.root / "k.o").read_bytes()

    assert work.run("--fix", "k.o", status=1).stdout.startswith("k.cu:4:")
    assert (work.root / "k.o").read_bytes() == before
    (kernel,) = work.report("sass.o", status=2)["kernels"]
    assert kernel["status"] == "skipped" and "code=compute_90" in kernel["reason"]["message"]
    kernels = work.report("libboth.a", status=1)["kernels"]
    assert {k["name"]: k["status"] for k in kernels} == {"reverse": "checked", "hidden": "skipped"}
    assert "no device code" in work.refusal(shutil.which("true"))


@pytest.mark.parametrize(
    ("name", "content", "program"), [("k.cu", SOURCE, "nvcc"), ("k.o", "\x7fELF", "cuobjdump")]
)
def test_a_missing_program_is_named(work, name, content, program):
    work.write(name, content)
    nowhere = {"PATH": str(work.root), "CUDA_HOME": str(work.root), "CUDA_PATH": ""}
    assert f"{program} is needed" in work.refusal(name, env=nowhere)
