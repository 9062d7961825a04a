"""Compiles a fixed sample of the stand-alone CUDA files in a tree that use shared memory.

Usage: sample_sources.py OUTPUT_FOLDER COUNT TREE GLOB NVCC_COMMAND...

The tree's top folders take turns, so that one with hundreds of variants does not fill the sample.
"""

import subprocess
import sys
from itertools import islice, zip_longest
from pathlib import Path

from sample_library import rank


def main() -> None:
    folder, count, tree, glob, *nvcc = sys.argv[1:]
    operators = (
        sorted(operator.rglob(glob), key=lambda path: rank(path.name))
        for operator in sorted(Path(tree).iterdir())
    )
    in_turns = (path for turn in zip_longest(*operators) for path in turn if path)
    for source in islice(
        (path for path in in_turns if "__shared__" in path.read_text()), int(count)
    ):
        output = Path(folder, f"{source.stem}.ptx")
        subprocess.run([*nvcc, f"-I{source.parents[1]}", "-ptx", source, "-o", output], check=True)


if __name__ == "__main__":
    main()
