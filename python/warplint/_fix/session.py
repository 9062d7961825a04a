"""`pytest --warplint-fix` and `--warplint-diff`: repairs the kernels that the tests compiled."""

import copy
import functools
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pytest

from .._errors import CommandError
from .._hook import Patches, is_unhooked
from .._repair import Repair, repair_kernels
from .._report import Report
from .compilers import CuteKernel, GluonKernel, Kernel

#: A CuTe DSL kernel keeps its arguments alive, so only so many right ones of a function are kept.
_MOST_BYSTANDERS = 4


class RepairSession:
    """Learns from the compilers which kernel is at hand, and from the hooks what is in it."""

    def __init__(self, flags: Sequence[str], *, writes: bool) -> None:
        self._flags = flags
        self._writes = writes
        self._patches = Patches()
        #: The kernel that is being compiled, if it is one that can be repaired.
        self._current: GluonKernel | CuteKernel | None = None
        self._faulty: dict[object, Kernel] = {}
        self._others: dict[Kernel, None] = {}
        self._kept: Counter[object] = Counter()
        self._lines: list[str] = []

    def watch_triton(self) -> None:
        from triton import knobs

        previous = knobs.compilation.listener

        def listener(**event: Any) -> None:
            self._current = GluonKernel.of(event["src"], event["metadata"], event["metadata_group"])
            if previous:
                previous(**event)

        self._patches.replace(knobs.compilation, "listener", listener)

    def watch_cute(self) -> None:
        from cutlass._mlir import ir
        from cutlass.base_dsl.dsl import BaseDSL

        original = BaseDSL._func

        @functools.wraps(original)
        def call(dsl: Any, function: Any, *arguments: Any, **keywords: Any) -> Any:
            # With a context, one traced function is calling another.
            if ir.Context.current is not None or is_unhooked():
                return original(dsl, function, *arguments, **keywords)
            options = copy.deepcopy(dsl.compile_options)
            self._current = CuteKernel(function, arguments, dict(keywords), options)
            try:
                return original(dsl, function, *arguments, **keywords)
            finally:
                self._current = None

        self._patches.replace(BaseDSL, "_func", call)

    def record(self, report: Report) -> None:
        kernel = self._current
        if kernel is None:
            return
        if isinstance(kernel, GluonKernel):
            key = function = kernel.metadata["hash"]
        else:
            key, function = tuple(each.symbol for each in report.kernels), kernel.function
        if report.errors or report.warnings:
            self._faulty.setdefault(key, kernel)
        elif self._kept[function] < (1 if key is function else _MOST_BYSTANDERS):
            self._kept[function] += 1
            self._others[kernel] = None

    def close(self) -> None:
        self._patches.close()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._faulty or session.exitstatus == pytest.ExitCode.INTERRUPTED:
            return
        faulty = list(dict.fromkeys(self._faulty.values()))
        others = [kernel for kernel in self._others if kernel not in faulty]
        if sys.stderr.isatty():
            print(f"\nwarplint: repairing {len(faulty)} kernels", file=sys.stderr, flush=True)
        try:
            repair = repair_kernels(faulty, others, self._flags)
            if self._writes:
                repair.write()
        except (CommandError, OSError) as error:
            self._lines = [f"error: {error}"]
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        else:
            self._lines = self._describe(repair, session.config)

    def _describe(self, repair: Repair, config: pytest.Config) -> list[str]:
        lines = [f"{'fixed' if self._writes else 'would fix'}: {fix}" for fix in repair.fixes]
        left = repair.remaining.errors + repair.remaining.warnings
        lines += dict.fromkeys("not repaired: " + str(each).partition("\n")[0] for each in left)
        lines += [f"note: {note}" for note in repair.notes]
        if not lines:
            lines.append("note: the findings show only at a real launch, and cannot be repaired")
        if not self._writes:
            lines += repair.diff(config.invocation_params.dir).decode(errors="replace").split("\n")
        elif repair.fixes:
            lines.append("run the tests again to try the repaired kernels")
        return lines

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("warplint repairs")
        for line in self._lines:
            terminalreporter.write_line(line)
