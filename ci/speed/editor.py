"""How soon the language server answers, and whether its memory grows."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from .findings import racy_kernel
from .scaling import HEADER
from .timing import PAIRS, Figure, RunError, Warplint, run_once

EDITS = 1000
#: By then the heap has reached its working size.
WARM_EDITS = 100


class Server:
    def __init__(self, warplint: Warplint) -> None:
        command = [str(warplint.binary), "--lsp", "--jobs", "1"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._version = 0
        self._send("initialize", {"capabilities": {}}, id=0)

    def _send(self, method: str, params: object, **more: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        assert self.process.stdout
        header = self.process.stdout.readline()
        if not header:
            raise RunError("the language server has ended")
        self.process.stdout.readline()
        message: dict[str, Any] = json.loads(self.process.stdout.read(int(header.split()[1])))
        return message

    def _seconds(self, method: str, path: Path, text: str = "", **params: object) -> float:
        """From a notification to the diagnostics that it brings."""
        self._version += 1
        document = {"uri": path.as_uri(), "version": self._version, "text": text}
        start = time.perf_counter()
        self._send(f"textDocument/{method}", {"textDocument": document, **params})
        while (message := self._receive()).get("method") != "textDocument/publishDiagnostics":
            pass
        seconds = time.perf_counter() - start
        for diagnostic in message["params"]["diagnostics"]:
            if diagnostic["code"] in ("unreadable-input", "compile-error"):
                raise RunError(f"{path}: {diagnostic['message']}")
        return seconds

    def open(self, path: Path) -> None:
        self._seconds("didOpen", path, path.read_text())

    def type(self, path: Path) -> float:
        start = {"line": 0, "character": 0}
        change = {"range": {"start": start, "end": start}, "text": " "}
        return self._seconds("didChange", path, contentChanges=[change])

    def save(self, path: Path) -> float:
        return self._seconds("didSave", path)

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024


def _ratio(ours: Callable[[], float], theirs: Callable[[], float]) -> float:
    return median(ours() / theirs() for _ in range(PAIRS))


def _typing(warplint: Warplint, path: Path) -> float:
    server = Server(warplint)
    with server.process:
        server.open(path)
        return _ratio(
            lambda: server.type(path), lambda: warplint.once("--no-cache", "--jobs", "1", path).wall
        )


def editor(warplint: Warplint, files: list[Path], scratch: Path) -> Iterator[Figure]:
    label = f"Server, from an edit of PTX to diagnostics, against the command; {len(files)} files"
    yield Figure(label, median(_typing(warplint, path) for path in files), at_most=1.2)

    source, racy = scratch / "saved.cu", scratch / "typed.ptx"
    source.write_text(
        "__global__ void __launch_bounds__(128) reverse(int* data) {\n"
        "  __shared__ int tile[128];\n  tile[threadIdx.x] = data[threadIdx.x];\n"
        "  __syncthreads();\n  data[threadIdx.x] = tile[127 - threadIdx.x];\n}\n"
    )
    racy.write_text(HEADER + racy_kernel("k"))
    server = Server(warplint)
    with server.process:
        server.open(source)
        nvcc = ["nvcc", "-arch=sm_90a", "-ptx", str(source), "-o", os.devnull]
        ratio = _ratio(lambda: server.save(source), lambda: run_once(nvcc).wall)
        yield Figure("Server, from a save of a `.cu` file, against `nvcc -ptx`", ratio, at_most=1.3)

        server.open(racy)
        sizes = []
        for _ in range(EDITS):
            server.type(racy)
            sizes.append(server.megabytes())
        label = f"Server's memory after {EDITS:,} edits, against {WARM_EDITS}"
        yield Figure(label, sizes[-1] / sizes[WARM_EDITS - 1], at_most=1.1)
