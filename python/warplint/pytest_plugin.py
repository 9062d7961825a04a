"""`pytest --warplint`: fails each test that compiles a Triton or CuTe DSL kernel with an error."""

import functools
import importlib.util
import shlex
from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest

from . import cute, triton
from ._errors import CommandError, KernelError
from ._fix.session import RepairSession
from ._repair import require_libcst
from ._report import Report

#: For each language: the package that compiles it, and our hook.
_LANGUAGES = {"Triton": ("triton", triton), "CuTe DSL": ("cutlass.cute", cute)}


class _Checker:
    def __init__(self) -> None:
        self.repairs: RepairSession | None = None
        self._unreported: list[tuple[str, Report]] = []
        self.totals: dict[str, Counter[str]] = {}
        #: Why a language that is installed is not checked.
        self.unhooked: dict[str, str] = {}

    def record(self, language: str, report: Report) -> None:
        self._unreported.append((language, report))
        if self.repairs:
            self.repairs.record(report)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        result = (yield).get_result()
        reports, self._unreported = self._unreported, []
        errors = [error for _, report in reports for error in report.errors]
        # The exception's traceback is mostly the compiler's code, and a test may have caught it.
        raised = call.excinfo is not None and call.excinfo.errisinstance(KernelError)
        if errors and (result.passed or (result.failed and raised)):
            result.outcome = "failed"
            result.longrepr = str(KernelError(errors))
        # Verdicts travel on the result, so that they also arrive from pytest-xdist's workers.
        result.warplint_verdicts = [[language, _verdict(report)] for language, report in reports]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for language, verdict in getattr(report, "warplint_verdicts", []):
            self.totals[language][verdict] += 1

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for language, totals in self.totals.items():
            counts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(totals.items()))
            line = f"warplint: {language} kernels: {counts or 'none compiled'}"
            terminalreporter.write_line(line)
        for language, why in self.unhooked.items():
            terminalreporter.write_line(f"warplint: {language} kernels are not checked: {why}")


def _is_installed(package: str) -> bool:
    try:
        return importlib.util.find_spec(package) is not None
    except ModuleNotFoundError:
        return False


def _verdict(report: Report) -> str:
    if report.errors:
        return "with errors"
    return "not fully checked" if report.incomplete else "checked"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("warplint")
    group.addoption(
        "--warplint",
        action="store_true",
        help="fail each test whose Triton or CuTe DSL kernel has a synchronisation error",
    )
    group.addoption(
        "--warplint-flags",
        default="",
        metavar="FLAGS",
        help="flags for the warplint command, such as --warplint-flags='--strict'",
    )
    group.addoption(
        "--warplint-fix",
        action="store_true",
        help="after the tests, repair their Gluon and CuTe DSL kernels in the Python source",
    )
    group.addoption(
        "--warplint-diff",
        action="store_true",
        help="print those repairs as a patch, and change nothing",
    )


def _start_repairs(
    config: pytest.Config, languages: list[str], flags: list[str]
) -> RepairSession | None:
    writes, prints = config.getoption("warplint_fix"), config.getoption("warplint_diff")
    if not writes and not prints:
        return None
    if writes and prints:
        raise pytest.UsageError("give --warplint-fix or --warplint-diff, not both")
    if config.getoption("numprocesses", None):
        raise pytest.UsageError("a repair must see all kernels in one process: pass -n 0")
    repairs = RepairSession(flags, writes=writes)
    config.add_cleanup(repairs.close)
    try:
        require_libcst()
        if "Triton" in languages:
            repairs.watch_triton()
        if "CuTe DSL" in languages:
            repairs.watch_cute()
    except ImportError as error:
        raise pytest.UsageError(f"--warplint: {error}") from error
    config.pluginmanager.register(repairs)
    return repairs


def pytest_configure(config: pytest.Config) -> None:
    if not any(map(config.getoption, ("warplint", "warplint_fix", "warplint_diff"))):
        return
    checker = _Checker()
    flags = shlex.split(config.getoption("warplint_flags"))
    for language, (package, hook) in _LANGUAGES.items():
        if not _is_installed(package):
            continue
        try:
            # Raising keeps a kernel that may hang off the GPU. It also keeps it out of the
            # in-memory cache, so every test that uses the kernel fails, not only the first.
            record = functools.partial(checker.record, language)
            hook.install("raise", flags=flags, on_report=record)
        except CommandError as error:
            raise pytest.UsageError(f"--warplint: {error}") from error
        except ImportError as error:
            # The suite may well be written in the other language.
            checker.unhooked[language] = str(error)
        else:
            checker.totals[language] = Counter()
            config.add_cleanup(hook.uninstall)
    if not checker.totals:
        why = "; ".join(checker.unhooked.values()) or "neither Triton nor CuTe DSL is installed"
        raise pytest.UsageError(f"--warplint: {why}")
    checker.repairs = _start_repairs(config, list(checker.totals), flags)
    config.pluginmanager.register(checker)
