#!/usr/bin/env python3
"""Break right Gluon and CuTe DSL kernels one line at a time; count what `warplint.repair` mends.

A barrier, fence, commit or wait is deleted. A wait that gives a value cannot be, so its count is
raised. A kernel is repaired if its file, loaded afresh, then has no error or warning and is fully
checked. A change that warplint does not report is counted apart. Needs no GPU.

With --run, the kernels that an earlier run left in the --keep folder are launched on the GPU.
"""

import argparse
import ast
import importlib.util
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

SYNCHRONISING = re.compile(r"fence|wait|sync_threads|sync_warp|commit_group|acquire|^barrier$")
LAUNCHES = 20


def load(path: Path) -> ModuleType:
    specification = importlib.util.spec_from_file_location(path.stem, path)
    assert specification and specification.loader
    module = sys.modules[path.stem] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def breakages(text: str) -> Iterator[tuple[str, int, str]]:
    """The first kernel that reaches each line, the line, and the broken text."""
    functions = {f.name: f for f in ast.parse(text).body if isinstance(f, ast.FunctionDef)}
    owners: dict[str, str] = {}
    for kernel in reversed(functions):
        names = {node.id for node in ast.walk(functions[kernel]) if isinstance(node, ast.Name)}
        if functions[kernel].decorator_list:
            owners.update(dict.fromkeys(names & functions.keys(), owners.get(kernel, kernel)))
    for name, function in functions.items():
        alone = {node.value for node in ast.walk(function) if isinstance(node, ast.Expr)}
        for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
            callee = ast.unparse(call.func).rpartition(".")[2]
            if not SYNCHRONISING.search(callee):
                continue
            lines = text.splitlines(keepends=True)
            if call in alone:
                del lines[call.lineno - 1 : call.end_lineno]
            else:
                count = ast.literal_eval(call.args[0])
                line = lines[call.lineno - 1]
                lines[call.lineno - 1] = line.replace(f"{callee}({count}", f"{callee}({count + 1}")
            yield owners.get(name, name), call.lineno, "".join(lines)


def is_clean(path: Path, kernel: str) -> bool:
    import warplint

    result = warplint.repair(*load(path).TARGETS[kernel]())
    left = result.remaining
    return not (result.fixes or left.errors or left.warnings or left.incomplete)


def try_breakage(folder: Path, name: str, kernel: str, text: str) -> tuple[str, str]:
    import warplint

    broken, repaired = folder / f"broken_{name}.py", folder / f"repaired_{name}.py"
    broken.write_text(text)
    result = warplint.repair(*load(broken).TARGETS[kernel]())
    left = result.remaining.errors + result.remaining.warnings
    if not result.fixes:
        return ("not repaired", left[0].rule) if left else ("not reported", "")
    repaired.write_bytes(result.files[broken.resolve()][1])
    titles = "; ".join(fix.partition(": ")[2] for fix in result.fixes)
    if not left and is_clean(repaired, kernel):
        return "repaired", titles
    repaired.unlink()
    return "not repaired", titles


def try_file(path: Path, folder: Path, match: str) -> Iterator[str]:
    text = path.read_text()
    right = shutil.copyfile(path, folder / path.name)
    cases = [case for case in breakages(text) if re.search(match, f"{case[0]}:{case[1]}")]
    clean = {kernel: is_clean(right, kernel) for kernel in {case[0] for case in cases}}
    for kernel, line, broken in cases:
        outcome, detail = "not clean to begin with", ""
        if clean[kernel]:
            outcome, detail = try_breakage(folder, f"{kernel}_{line}", kernel, broken)
        print(f"{kernel}:{line}: {outcome}: {text.splitlines()[line - 1].strip()} => {detail}")
        yield outcome


def run_on_gpu(folder: Path) -> Iterator[str]:
    """Only repaired kernels run, since a broken one may hang."""
    for path in sorted(folder.glob("repaired_*.py")):
        if "def wrong_values" in path.read_text():
            kernel = path.stem.removeprefix("repaired_").rpartition("_")[0]
            module = load(path)
            wrong = sum(module.wrong_values(kernel) > 0 for _ in range(LAUNCHES))
            print(f"{path.stem}: wrong in {wrong} of {LAUNCHES} launches", flush=True)
            yield "wrong" if wrong else "right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="such as those in python_kernels/")
    parser.add_argument("--match", default="", help="only KERNEL:LINE that matches this")
    parser.add_argument("--keep", type=Path, help="leave the broken and repaired files here")
    parser.add_argument("--run", action="store_true")
    arguments = parser.parse_args()
    if arguments.run and not arguments.keep:
        parser.error("--run needs --keep")
    warnings.simplefilter("ignore")
    os.environ.setdefault("CUTE_DSL_ARCH", "sm_90a")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRITON_CACHE_DIR"] = scratch
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        outcomes = Counter(run_on_gpu(folder) if arguments.run else ())
        for path in arguments.files:
            outcomes.update(try_file(path, folder, arguments.match))
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main()
