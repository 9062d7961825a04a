"""PTX that runs one instruction of the table, a row in each thread."""

import re
from collections.abc import Iterable, Sequence

HEADER = ".version 8.7\n.target sm_90a\n.address_size 64\n"
REGISTERS = """  .reg .pred ap, bp, cp, dp, xp, q;
  .reg .b16 a16, b16, c16, d16, x16;
  .reg .b32 a32, b32, c32, d32, x32, row;
  .reg .b64 a64, b64, c64, d64, x64, place;
  mov.u32 row, %tid.x;
"""
WIDEN = {
    "p": "selp.b64 x64, 1, 0, xp;",
    "16": "cvt.u64.u16 x64, x16;",
    "32": "cvt.u64.u32 x64, x32;",
}


def array(name: str, values: Iterable[int]) -> str:
    return f".global .align 8 .u64 {name}[] = {{{', '.join(map(hex, values))}}};\n"


def load(register: str, name: str) -> str:
    return (
        f"  mov.u64 place, {name};\n  mad.wide.u32 place, row, 8, place;\n"
        f"  ld.global.u64 {register}, [place];\n"
    )


def body(code: str, columns: Sequence[str]) -> str:
    """Leaves the result in `x64`."""
    text = REGISTERS
    for name, column in zip("abcd", columns, strict=False):
        text += load(f"{name}64", column)
        text += f"  cvt.u32.u64 {name}32, {name}64;\n  cvt.u16.u64 {name}16, {name}64;\n"
        text += f"  setp.ne.u64 {name}p, {name}64, 0;\n"
    result_width = re.findall(r"\bx(p|16|32|64)\b", code)[0]
    return f"{text}  {code}\n  {WIDEN.get(result_width, '')}\n"
