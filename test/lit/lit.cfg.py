"""Configures lit. `lit-22 -v test/lit/ptx` runs one folder against the binaries in build/."""

# ruff: noqa: F821 (lit defines `config` and `lit_config`)
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

here = Path(__file__).resolve().parent
root = here.parent.parent
build = Path(lit_config.params.get("build", root / "build"))
llvm_tools = lit_config.params.get("llvm_tools", "/usr/lib/llvm-22/bin")
python = shlex.quote(lit_config.params.get("python", sys.executable))

config.name = "warplint"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ptx", ".cu", ".mlir", ".ttgir", ".log", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "test" / "lit")

config.environment["PATH"] = os.pathsep.join([str(build / "bin"), llvm_tools, os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = str(build / "test" / "cache")
config.substitutions += [
    ("%verify", f"{python} {shlex.quote(str(here / 'verify.py'))}"),
    ("%check_fixes", f"{python} {shlex.quote(str(here / 'check_fixes.py'))}"),
    ("%python", python),
    ("%status", shlex.quote(str(here / "status.sh"))),
    ("%examples", shlex.quote(str(root / "examples"))),
]
if lit_config.params.get("sanitize") == "ON":
    config.available_features.add("sanitizers")
config.available_features.update(tool for tool in ("nvcc", "ptxas") if shutil.which(tool))
find_triton = "import importlib.util as u, sys; sys.exit(not u.find_spec('triton'))"
if subprocess.run([*shlex.split(python), "-c", find_triton], check=False).returncode == 0:
    config.available_features.add("triton")
