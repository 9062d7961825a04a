"""`pytest --warplint`: fails each test that compiles or loads a Triton kernel with an error."""

import shlex
from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest

from . import triton
from ._errors import CommandError, KernelError
from ._report import Report


class _Checker:
    def __init__(self) -> None:
        self._unreported: list[Report] = []
        self._totals: Counter[str] = Counter()

    def record(self, report: Report) -> None:
        self._unreported.append(report)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        result = (yield).get_result()
        reports, self._unreported = self._unreported, []
        errors = [error for report in reports for error in report.errors]
        # The exception's traceback is mostly Triton's own code, and a test may have caught it.
        raised = call.excinfo is not None and call.excinfo.errisinstance(KernelError)
        if errors and (result.passed or (result.failed and raised)):
            result.outcome = "failed"
            result.longrepr = str(KernelError(errors))
        # Counts travel on the result, so that they also arrive from pytest-xdist's workers.
        result.warplint_counts = dict(Counter(map(_verdict, reports)))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._totals.update(getattr(report, "warplint_counts", {}))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(self._totals.items()))
        terminalreporter.write_line(f"warplint: Triton kernels: {counts or 'none compiled'}")


def _verdict(report: Report) -> str:
    if report.errors:
        return "with errors"
    return "not fully checked" if report.incomplete else "checked"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("warplint")
    group.addoption(
        "--warplint",
        action="store_true",
        help="fail each test whose Triton kernel has a synchronisation error",
    )
    group.addoption(
        "--warplint-flags",
        default="",
        metavar="FLAGS",
        help="flags for the warplint command, such as --warplint-flags='--strict'",
    )


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("warplint"):
        return
    checker = _Checker()
    flags = shlex.split(config.getoption("warplint_flags"))
    try:
        # Raising keeps a kernel that may hang off the GPU. It also keeps it out of Triton's
        # in-memory cache, so every test that uses the kernel fails, not only the first.
        triton.install("raise", flags=flags, on_report=checker.record)
    except (ImportError, CommandError) as error:
        raise pytest.UsageError(f"--warplint: {error}") from error
    config.add_cleanup(triton.uninstall)
    config.pluginmanager.register(checker)
