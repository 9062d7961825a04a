"""`python -m warplint`, for an environment whose scripts are not on PATH."""

import os
import sys

from ._command import executable

if __name__ == "__main__":
    program = str(executable())
    os.execv(program, [program, *sys.argv[1:]])
