"""Status 0 means that something was checked, and all that was not is named."""

import json

import pytest
from kernels import CLEAN, FIXED_SOURCE, RACE, RACY, SOURCE, needs_cuobjdump, needs_nvcc, ptx

FORMATS = ["text", "json", "sarif", "github", "gitlab", "html"]
NO_NVCC = {"PATH": "/nowhere", "CUDA_HOME": "/nowhere", "CUDA_PATH": ""}


def reasons(report):
    return sorted((k["status"], (k["reason"] or {}).get("code")) for k in report["kernels"])


def database(work, *commands):
    entries = [{"directory": str(work.root), "file": f, "command": c} for f, c in commands]
    work.write("build/compile_commands.json", json.dumps(entries))


def test_a_run_that_checks_no_kernel_fails_unless_that_is_allowed(work):
    work.write("functions/f.ptx", ".version 8.0\n.target sm_90\n.func f() { ret; }\n")
    work.write("k.gen.ptx", CLEAN)
    work.write("k.ptx", CLEAN)
    work.write("warplint.toml", 'exclude = ["*.gen.*"]')
    database(work, ("k.gen.cu", "nvcc -c k.gen.cu"))
    for arguments, cause in [
        (["functions/f.ptx"], "no kernel was found"),
        (["functions"], "holds no kernel"),
        (["k.gen.ptx"], "every input is excluded"),
        (["-p", "build"], "every CUDA file of the build is excluded"),
        (["k.ptx", "--kernel", "other"], "no kernel matches"),
    ]:
        assert cause in work.refusal(*arguments)
        work.run("--allow-empty", *arguments)


@needs_nvcc
def test_cuda_files_beside_compiled_kernels_are_checked(work):
    work.write("data/k.ptx", CLEAN)
    work.write("k.cu", SOURCE)
    work.write("needs_flags.cu", "#include <elsewhere.h>\n")
    report = work.report(".", "--no-fixes", status=1)
    assert [finding["rule"] for finding in report["findings"]] == [RACE]
    assert reasons(report).count(("skipped", "not-compiled")) == 1
    assert "elsewhere.h" in work.refusal(".", "needs_flags.cu", "--no-fixes")


@pytest.mark.parametrize("form", FORMATS)
def test_a_file_that_is_skipped_is_in_every_format(work, form):
    work.write("k.ptx", CLEAN)
    work.write("source.cu", SOURCE)
    output = work.run(
        ".", "--format", form, "--fail-on", "incomplete", env=NO_NVCC, status=1
    ).stdout
    assert "source.cu" in output and "nvcc is needed" in output


@needs_nvcc
def test_every_cuda_entry_of_a_database_is_checked_or_skipped(work):
    for name in ("clang.cpp", "kokkos.cpp", "options.cpp", "a.cu", "b.cu", "unbuilt.cu"):
        work.write(name, FIXED_SOURCE)
    work.write("cuda.rsp", "-x cu")
    database(
        work,
        ("clang.cpp", "clang++ -x cuda -c clang.cpp"),
        ("kokkos.cpp", "/opt/kokkos/bin/nvcc_wrapper -c kokkos.cpp"),
        ("options.cpp", "nvcc --options-file cuda.rsp -c options.cpp"),
        ("a.cu", "nvcc a.cu b.cu main.cpp helper.o -o program"),
    )
    report = work.report("-p", "build", ".")
    assert reasons(report) == 3 * [("checked", None)] + [
        ("skipped", "not-built"),
        ("skipped", "other-compiler"),
        ("skipped", "other-compiler"),
    ]


@needs_nvcc
def test_architectures_in_the_environment_are_checked(work):
    work.write(
        "k.cu",
        FIXED_SOURCE.replace("  __syncthreads();", "  if (__CUDA_ARCH__ > OLD) __syncthreads();"),
    )
    flags = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90"
    env = {"NVCC_APPEND_FLAGS": flags, "NVCC_PREPEND_FLAGS": "-DOLD=800"}
    (finding,) = work.report("k.cu", "--no-fixes", env=env, status=1)["findings"]
    assert finding["location"]["file"] == "k.cu.sm_80.ptx"


@needs_nvcc
def test_a_kernel_for_another_architecture_is_skipped_at_an_assumed_one(work):
    fallbacks = {"gone": "", "traps": "__trap();", "asserts": "assert(0);", "says": 'printf("no");'}
    kernels = [
        f"__global__ void {name}(int* d) {{\n"
        f"#if __CUDA_ARCH__ >= 1000\n*d = 1;\n#else\n{body}\n#endif\n}}"
        for name, body in fallbacks.items()
    ]
    kernels += ["__global__ void empty(int*) {\n}", '__global__ void hello() { printf("hi"); }']
    work.write("k.cu", "#include <cassert>\n#include <cstdio>\n" + "\n".join(kernels))
    skipped = {k["name"]: k["reason"] for k in work.report("k.cu")["kernels"] if k["reason"]}
    assert set(skipped) == set(fallbacks)
    assert all("sm_90a, which was assumed" in reason["message"] for reason in skipped.values())
    assert set(reasons(work.report("k.cu", "--", "-arch=sm_100a"))) == {("checked", None)}


@needs_nvcc
@needs_cuobjdump
def test_code_that_no_ptx_stands_for_is_skipped(work):
    work.write("k.cu", FIXED_SOURCE)
    old, new = "-gencode=arch=compute_80,code=compute_80", "-gencode=arch=compute_90a,code=sm_90a"
    work.execute("nvcc", "-c", old, new, "k.cu")
    work.execute("nvcc", "-dc", "-gencode=arch=compute_90,code=lto_90", "k.cu", "-o", "lto.o")
    work.execute("ar", "rcT", "thin.a", "k.o")
    work.write("listing.txt", work.execute("cuobjdump", "-ptx", "k.o").stdout)
    for name in ("k.o", "thin.a", "listing.txt"):
        checked, skipped = work.report(name)["kernels"]
        assert (checked["status"], skipped["status"]) == ("checked", "skipped")
        assert "SASS for sm_90a, and PTX for the older sm_80" in skipped["reason"]["message"]
    done = work.run("lto.o", status=2)
    assert "only LTO code" in done.stdout and "all were skipped" in done.stderr
    assert "reads the file" in work.refusal("thin.a", "-o", "k.o")


@pytest.mark.parametrize(
    "text", ['{"hash": "ab', "{", '{"num_warps": "four"}', '{"num_warps": 4,}']
)
def test_broken_metadata_of_triton_is_reported(work, text):
    work.write("k.ptx", CLEAN)
    work.write("k.json", text)
    (kernel,) = work.report("k.ptx")["kernels"]
    assert (kernel["status"], kernel["reason"]["location"]["file"]) == ("partial", "k.json")


def test_a_report_may_have_the_name_of_metadata(work):
    work.write("k.ptx", CLEAN)
    work.write("k.json", "")
    for _ in ("as a shell leaves it", "again"):
        work.run("k.ptx", "--fail-on", "incomplete", "--format", "json", "-o", "k.json")


def test_json_that_is_not_tritons_is_passed_over(work):
    work.write("k.ptx", CLEAN)
    work.write("k.json", '{"time": 1}\n{"time": 2}\n')
    work.run("k.ptx", "--fail-on", "incomplete")


BANNER = "// -----// IR Dump Before CSE (cse) ('builtin.module' operation) //----- //\n"
FENCE = "    ttng.fence_async_shared {bCluster = false}\n"


def dump(name, fence=""):
    return f"""\
#loc = loc("store.py":1:0)
!tile = !ttg.memdesc<64x64xf16, #ttg.nvmma_shared<{{swizzlingByteWidth = 128}}>, #ttg.shared_memory>
!desc = !tt.tensordesc<tensor<64x64xf16>>
module {{
  tt.func @{name}(%x: tensor<64x64xf16>, %desc: !desc, %at: i32) {{
    %tile = ttg.local_alloc %x : (tensor<64x64xf16>) -> !tile loc(#loc1)
{fence}    ttng.async_tma_copy_local_to_global %desc[%at, %at] %tile : !desc, !tile
    ttng.async_tma_store_wait {{pendings = 0 : i32}}
    tt.return
  }}
}} loc(#loc)
#loc1 = loc("store.py":7:4)
"""


def faulty_kernels(report):
    return [report["kernels"][finding["kernels"][0]]["name"] for finding in report["findings"]]


@pytest.mark.parametrize("between", ["", "\n", "a line that the program printed\n"])
def test_every_module_under_a_banner_is_read(work, between):
    work.write(
        "log", BANNER + between.join([dump("right", FENCE), dump("wrong"), dump("last", FENCE)])
    )
    report = work.report("log", status=1)
    assert (len(report["kernels"]), faulty_kernels(report)) == (3, ["wrong"])


@pytest.mark.parametrize(
    "prefix",
    [
        "[rank1]:",
        "[rank1]: ",
        "2026-01-31T12:00:00.1234567Z ",
        "[12:00:01] ",
        "2026-01-31 12:00:00,123 [default0]:",
        "(Worker pid=7) ",
        " 3: ",
    ],
)
def test_a_prefix_on_each_line_of_a_log_is_passed_over(work, prefix):
    lines = ("starting\n" + BANNER + dump("wrong") + "step 1 of 2\n").splitlines(keepends=True)
    text = "".join(prefix + line for line in lines)
    work.write("log", text)
    (finding,) = work.report("log", "--fix", status=1)["findings"]
    place = finding["location"]
    assert text.split("\n")[place["line"] - 1][place["column"] - 1 :].startswith(
        "ttng.async_tma_copy"
    )
    assert work.read("log") == text


def test_the_lines_of_two_ranks_are_told_apart(work):
    first, second = (
        (BANNER + text).splitlines() for text in (dump("right", FENCE), dump("wrong", "\n"))
    )
    work.write(
        "log", "".join(f"[rank0]: {a}\n[rank1]: {b}\n" for a, b in zip(first, second, strict=True))
    )
    report = work.report("log", status=1)
    assert (len(report["kernels"]), faulty_kernels(report)) == (2, ["wrong"])


def test_chunks_are_checked_and_repaired_one_by_one(work):
    chunks = ["// RUN: nothing\n", dump("same", FENCE), "\n", dump("same"), dump("other"), "\n"]
    text = "// -----\n".join(chunks)
    work.write("chunks", text)
    findings = work.report("chunks", status=1)["findings"]
    copies = [n + 1 for n, line in enumerate(text.split("\n")) if "async_tma_copy" in line]
    assert [finding["location"]["line"] for finding in findings] == copies[1:]
    work.run("--fix", "chunks")
    assert work.read("chunks").count("fence_async_shared") == 3

    work.write("chunks", text + "// -----\nmodule { ? }\n")
    report = work.report("chunks", status=2)
    assert report["inputs"][0]["error"]["location"]["line"] == text.count("\n") + 2
    assert len(report["findings"]) == 2


def test_a_module_of_a_listing_keeps_its_lines_through_a_repair(work):
    banner = "\nFatbin ptx code:\n================\narch = sm_90\n"
    work.write("listing", banner + RACY + banner + ptx("second"))
    lines = work.read("listing").split("\n")
    places = [finding["location"] for finding in work.report("listing", status=1)["findings"]]
    assert [place["line"] for place in places] == [
        n + 1 for n, line in enumerate(lines) if "ld.shared" in line
    ]
    work.run("--fix", "listing")
    assert work.read("listing").count("bar.sync") == 2
