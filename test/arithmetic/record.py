"""Runs every form of forms.py on an sm_90 GPU, and writes the results as a table.

record.py TABLE [--rows N]
"""

import argparse
import ctypes
import json
import sys
from pathlib import Path

from forms import all_forms, column, column_name
from kernels import HEADER, array, body


class Device:
    """The first GPU, through the driver's own interface."""

    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.module = ctypes.c_void_p()

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.driver, function)(*arguments):
            sys.exit(f"{function} failed with CUDA error {status}")

    def name(self) -> str:
        name = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", name, len(name), 0)
        return name.value.decode()

    def load(self, ptx: str) -> None:
        self.call("cuModuleLoadData", ctypes.byref(self.module), ptx.encode())

    def run(self, kernel: str, rows: int) -> list[int]:
        function, results = ctypes.c_void_p(), ctypes.c_uint64()
        self.call("cuModuleGetFunction", ctypes.byref(function), self.module, kernel.encode())
        self.call("cuModuleGetGlobal_v2", ctypes.byref(results), None, self.module, b"results")
        self.call("cuLaunchKernel", function, 1, 1, 1, rows, 1, 1, 0, None, None, None)
        values = (ctypes.c_uint64 * rows)()
        self.call("cuMemcpyDtoH_v2", values, results, ctypes.c_size_t(ctypes.sizeof(values)))
        return list(values)


def instructions() -> list[tuple[str, list[str]]]:
    return [
        (form.code, [column_name(kind, place) for place, kind in enumerate(form.operands)])
        for form in all_forms()
    ]


def operand_columns(rows: int) -> dict[str, list[int]]:
    names = sorted({name for _, columns in instructions() for name in columns})
    return {name: column(name, rows) for name in names}


def module(rows: int) -> str:
    text = HEADER + f".visible .global .align 8 .u64 results[{rows}];\n"
    text += "".join(array(name, values) for name, values in operand_columns(rows).items())
    for number, (code, columns) in enumerate(instructions()):
        text += f".visible .entry form{number}() {{\n{body(code, columns)}"
        text += "  mov.u64 place, results;\n  mad.wide.u32 place, row, 8, place;\n"
        text += "  st.global.u64 [place], x64;\n  ret;\n}\n"
    return text


def in_hex(values: list[int]) -> str:
    return " ".join(f"{value:x}" for value in values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--rows", type=int, default=64, choices=[32, 64, 128, 256, 512, 1024])
    options = parser.parse_args()
    device = Device()
    device.load(module(options.rows))
    lines: list[dict[str, object]] = [{"device": device.name()}]
    for name, values in operand_columns(options.rows).items():
        lines.append({"column": name, "values": in_hex(values)})
    for number, (code, columns) in enumerate(instructions()):
        results = in_hex(device.run(f"form{number}", options.rows))
        lines.append({"code": code, "operands": columns, "results": results})
    options.table.write_text("".join(json.dumps(line) + "\n" for line in lines))


if __name__ == "__main__":
    main()
