"""`cmake --install`, and projects that use what it gives."""

import shutil

import pytest
from kernels import FIXED_SOURCE, RACE, RACY, SOURCE

CHECKED_PROJECT = """\
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CUDA)
find_package(warplint 0.1 REQUIRED)
add_library(kernels STATIC k.cu)
target_include_directories(kernels PRIVATE include)
warplint_add_check(kernels OPTIONS --no-fixes)
"""

LINKING_PROJECT = """\
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)
find_package(warplint REQUIRED COMPONENTS library)
add_executable(first_rule main.cpp)
target_link_libraries(first_rule PRIVATE warplint::library)
"""

PROGRAM = """\
#include <warplint/lint.h>
#include <warplint/repair.h>
#include <cstdio>

int main(int, char** argv) {
  const warplint::SourceText source("k.ptx", argv[1]);
  const auto all = [](const warplint::Finding&) { return true; };
  const warplint::Report report = warplint::lintWithFixes(source, {}, all);
  std::printf("%s %zu", report.findings.at(0).rule.c_str(), report.fixes.size());
}
"""


def install_and_configure(work, project, *flags):
    # The package must work from wherever it is moved to.
    work.execute("cmake", "--install", work.build, "--prefix", work.root / "staged")
    prefix = (work.root / "staged").rename(work.root / "prefix")
    work.write("CMakeLists.txt", project)
    work.execute("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}", *flags)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_warplint_add_check_fails_the_build_until_the_bug_is_gone(work):
    work.write("k.cu", "#include <kernel.cuh>\n")
    work.write("include/kernel.cuh", FIXED_SOURCE)
    install_and_configure(work, CHECKED_PROJECT, "-DCMAKE_CUDA_ARCHITECTURES=90")
    assert "1 kernel checked" in work.execute("ninja", "-Cbuild").stdout
    assert "no work to do" in work.execute("ninja", "-Cbuild").stdout
    work.write("include/kernel.cuh", SOURCE)
    for _ in range(2):
        assert f"[{RACE}]" in work.execute("ninja", "-Cbuild", status=1).stdout


def test_a_program_links_the_library(work):
    work.write("main.cpp", PROGRAM)
    install_and_configure(work, LINKING_PROJECT)
    work.execute("ninja", "-Cbuild")
    assert work.execute("build/first_rule", RACY).stdout == f"{RACE} 1"
