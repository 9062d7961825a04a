"""A stranger's checkout runs nothing, leaks nothing, and has nothing outside it edited."""

import json

import pytest
from kernels import FIXED_SOURCE, RACY, SOURCE, needs_nvcc, ptx

SECRET = "MOCK_SECRET_ONE\nMOCK_SECRET_TWO\n"
COMPILER = '#!/bin/sh\ntouch marker\nexec g++ "$@"\n'
HELPER = SOURCE.replace("__global__ void __launch_bounds__(128)", "__device__ inline void")
CALLER = "__global__ void __launch_bounds__(128) k(int* d) { reverse(d); }\n"
FORMATS = ["text", "json", "sarif", "github", "gitlab", "html"]


@pytest.fixture
def repo(work):
    """The checkout is a folder of the scratch folder, so that "../" lies outside it."""
    work.root = work.root / "repo"
    work.root.mkdir()
    work.execute("git", "init", "-q")
    return work


def configure(work, flags):
    work.write("k.cu", FIXED_SOURCE)
    work.write("warplint.toml", f"nvcc-flags = {json.dumps(flags)}\n")


@pytest.mark.parametrize(
    "flags",
    [
        ["-DX=$(touch marker)"],
        ["-I", "`touch marker`"],
        ['-DX=\\";touch marker;\\"'],
        ["-Xcompiler", "-O2;touch marker"],
        ["-Xcompiler=-fplugin=./plugin.so"],
        ["-Xcompiler", "-O2,-wrapper,./bin/g++"],
        ["-Xcompiler", "-Wp,-MD,marker"],
        ["-forward-unknown-to-host-compiler", "-Bbin"],
        ["-Xcudafe", "--gen_c_file_name=marker"],
        ["-D", "A,@flags"],
        ["-ccbin", "./bin/g++"],
        ["--compiler-bindir=bin"],
        ["-ccbin", "sh"],
        ["--options-file", "flags"],
        ["@../secret"],
    ],
)
def test_a_configuration_that_was_found_runs_nothing(repo, flags):
    configure(repo, flags)
    repo.write("bin/g++", COMPILER).chmod(0o755)
    repo.write("flags", "-ccbin ./bin/g++")
    repo.write("../secret", SECRET)
    errors = repo.refusal(".")
    assert errors.startswith("warplint.toml:") and "is refused" in errors and "--config" in errors
    assert "MOCK_SECRET" not in errors and not (repo.root / "marker").exists()


@needs_nvcc
def test_the_flags_of_real_builds_are_taken(repo):
    flags = """
        -ccbin g++ -O3 -std=c++17 --std c++17 --use_fast_math --expt-relaxed-constexpr -rdc=true
        -forward-unknown-to-host-compiler -Wall -Xcompiler=-fPIC,-Wno-psabi -Xcompiler
        -fvisibility=hidden --compiler-options '-fPIC'
        -Xptxas -v -Xptxas=--warn-on-spills -Xcudafe --diag_suppress=177
        -diag-suppress 177 -t4 -lcuda -Werror cross-execution-space-call -I../include -isystem
        /usr/include/none -DF(x)=(x<<1) -DNAME="a" -U NDEBUG --maxrregcount=128 -Xfatbin
        -compress-all -gencode arch=compute_90a,code=[sm_90a,compute_90a]
    """
    configure(repo, flags.split())
    repo.run(".")


@needs_nvcc
def test_the_users_own_flags_are_trusted(repo):
    configure(repo, ["-ccbin", "./bin/g++"])
    repo.write("bin/g++", COMPILER).chmod(0o755)
    for arguments in (["--config", "warplint.toml"], ["--", "-ccbin", "./bin/g++"]):
        repo.run("k.cu", *arguments)
        (repo.root / "marker").unlink()


@needs_nvcc
def test_the_target_of_a_link_is_kept_from_the_shell(repo):
    target = repo.write("$(touch marker)/kernel.txt", SOURCE)
    (repo.root / "k.cu").symlink_to(target)
    repo.run("k.cu", status=1)
    assert not (repo.root / "marker").exists()


@needs_nvcc
def test_the_compilers_load_no_library_of_the_checkout(repo):
    repo.write("k.cu", FIXED_SOURCE)
    repo.write("libc.so.6", "a program that loaded this would fail")
    repo.run("k.cu", env={"LD_LIBRARY_PATH": ""})


def quoted(work, name, *arguments):
    outputs = (work.run(name, "-v", "--format", f, *arguments, status=1).stdout for f in FORMATS)
    return any("MOCK_SECRET" in output for output in outputs)


@pytest.mark.parametrize(
    ("source", "is_quoted"),
    [
        ("src/k.cu", True),
        ("../lib/include/cuda/barrier", True),
        ("../venv/lib/site-packages/library/kernels.py", True),
        (".env", False),
        (".git/config.local", False),
        ("../outside.txt", False),
        ("../settings.py", False),
    ],
)
def test_a_checkout_has_only_its_sources_and_libraries_quoted(repo, source, is_quoted):
    path = repo.write(source, SECRET)
    (repo.root / "link.cu").symlink_to(path)
    for name in (source, path.resolve(), "link.cu"):
        repo.write("k.ptx", ptx(source=name, lines=(1, 2)))
        assert quoted(repo, "k.ptx") == is_quoted


def test_a_cache_outside_has_any_source_quoted(repo):
    source = repo.write("../other/kernels.py", SECRET).resolve()
    repo.write("../cache/k.ptx", ptx(source=source, lines=(1, 2)))
    assert quoted(repo, "../cache")


@needs_nvcc
def test_a_header_that_the_user_includes_is_quoted(repo):
    repo.write("../lib/reverse.cuh", HELPER.replace("}", "  data[200 + threadIdx.x] = 0;\n}"))
    repo.write(
        "k.cu",
        '#include "reverse.cuh"\n' + CALLER,
    )
    assert "tile[127 - threadIdx.x]" in repo.run("k.cu", "--", "-I../lib", status=1).stdout


@pytest.mark.parametrize("argument", [".", "k.ptx"])
def test_a_link_to_another_kind_of_file_is_not_read(repo, argument):
    (repo.root / "k.ptx").symlink_to(repo.write("../secret", SECRET))
    errors = repo.refusal(argument)
    assert "the link leads outside" in errors and "MOCK_SECRET" not in errors


@needs_nvcc
def test_nvccs_diagnostics_are_inert_and_quote_only_sources(repo):
    repo.write("../secret", SECRET)
    repo.write("a.cu", '#include "../secret"\n')
    repo.write("b.cu", "::error::undeclared /* \x1b[2J */;\n#error \x1b[2J\n")
    repo.write("c.cu", "::error::undeclared;\n")
    errors = repo.refusal(".")
    assert "MOCK_SECRET" not in errors and "\x1b" not in errors and "\\x1B[2J" in errors
    assert not any(line.lstrip().startswith("::") for line in errors.split("\n"))


def test_fixing_a_folder_edits_nothing_outside_it(repo):
    repo.write("../other/k.ptx", RACY)
    (repo.root / "link").symlink_to("../other")
    assert "outside the folder" in repo.run("--fix", ".", status=1).stderr
    assert repo.read("../other/k.ptx") == RACY
    repo.run("--fix", ".", "../other")


@needs_nvcc
def test_nor_a_header_outside_it(repo):
    repo.write("include/r.cuh", HELPER)
    repo.write(
        "src/k.cu",
        '#include "../include/r.cuh"\n' + CALLER,
    )
    assert "outside the folder" in repo.run("--fix", "src", status=1).stderr
    assert repo.read("include/r.cuh") == HELPER
    repo.run("--fix", ".")
