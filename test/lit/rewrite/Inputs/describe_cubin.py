"""Prints the architecture and the kernels of each cubin, as "sm_90 NAME..."."""

import re
import struct
import sys
from pathlib import Path

EM_CUDA = 190
# From this ABI version on, the architecture is in the second byte of the flags.
NEW_ABI = 8

for path in sys.argv[1:]:
    data = Path(path).read_bytes()
    (machine,) = struct.unpack_from("<H", data, 18)
    if not data.startswith(b"\x7fELF") or machine != EM_CUDA:
        sys.exit(f"{path} is no cubin")
    (flags,) = struct.unpack_from("<I", data, 48)
    architecture = (flags >> 8 if data[8] >= NEW_ABI else flags) & 0xFF
    kernels = sorted({name.decode() for name in re.findall(rb"\0\.text\.(\w+)", data)})
    print(f"sm_{architecture}", *kernels)
