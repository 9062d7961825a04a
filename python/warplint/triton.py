"""Checks every kernel that Triton compiles or loads from its cache."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Literal, get_args

from ._check import triton_inputs
from ._command import run
from ._errors import CommandError
from ._hook import Hook, Patches, observed_flags, warn_of, warn_of_unread
from ._report import Report
from ._triton_repair import repair

__all__ = ["Mode", "install", "uninstall"]

Mode = Literal["warn", "raise", "fix"]
_Files = Mapping[str, str]

_patches = Patches()
#: The function that is being launched, with its positional and named arguments.
_launch: ContextVar[tuple[Any, Sequence[object], Mapping[str, object]] | None] = ContextVar(
    "launch", default=None
)


def _launch_flags() -> list[str]:
    launch = _launch.get()
    if launch is None or launch[2].get("warmup"):
        return []
    function, positional, named = launch
    given = dict(zip(function.arg_names, positional, strict=False)) | dict(named)
    return observed_flags(
        {
            parameter.name: given.get(parameter.name, parameter.default)
            for parameter in function.params
            if not parameter.is_constexpr
        }
    )


def _check_and_repair(files: _Files, flags: Sequence[str]) -> tuple[Report, _Files]:
    code = triton_inputs(files)[0]
    found = run([code], flags)
    if code.suffix != ".ptx" or not (found.errors or found.warnings):
        return found, files
    repaired = repair(code, files, flags)
    if repaired.files == files:
        return found, files
    left = {finding.fingerprint for finding in repaired.remaining}
    warn_of((each for each in found if each.fingerprint not in left), "repaired for this run: ")
    return repaired.remaining, repaired.files


def _review(hook: Hook, files: _Files, *, fix: bool) -> _Files:
    """Returns the files of the kernel to launch, or raises KernelError."""
    if not hook.active:
        return files
    flags = [*_launch_flags(), *hook.flags]
    try:
        if fix:
            report, files = _check_and_repair(files, flags)
        else:
            report = run(triton_inputs(files), flags)
    except CommandError as error:
        warn_of_unread(error)
        return files
    hook.announce(report)
    return files


def _watch_launches() -> None:
    from triton.runtime import JITFunction

    launch = JITFunction.run

    def launch_watched(function: object, /, *positional: object, **named: object) -> Any:
        earlier = _launch.set((function, positional, named))
        try:
            return launch(function, *positional, **named)
        finally:
            _launch.reset(earlier)

    _patches.replace(JITFunction, "run", launch_watched)


def _listen(hook: Hook) -> None:
    from triton import knobs

    previous = knobs.compilation.listener

    def listener(**event: Any) -> None:
        if previous:
            previous(**event)
        _review(hook, event["metadata_group"], fix=False)

    _patches.replace(knobs.compilation, "listener", listener)


def _substitute(hook: Hook) -> None:
    # On a cache hit Triton loads the binary before it calls the listener: too late to swap it.
    from triton.compiler import CompiledKernel

    load = CompiledKernel.__init__

    def load_repaired(kernel: object, src: object, files: _Files, *rest: Any, **named: Any) -> None:
        load(kernel, src, _review(hook, files, fix=True), *rest, **named)

    _patches.replace(CompiledKernel, "__init__", load_repaired)


def install(
    mode: Mode = "warn",
    *,
    flags: Sequence[str] = (),
    on_report: Callable[[Report], None] | None = None,
) -> None:
    """Checks each kernel that this process compiles or loads from now on.

    On an error, "warn" warns, "raise" raises `KernelError` before the launch, and "fix" launches
    the repaired kernel, or raises if an error is left. `flags` go to the warplint command.
    `on_report` receives each kernel's report. A second call replaces the first.
    """
    if mode not in get_args(Mode):
        raise ValueError(f"mode must be 'warn', 'raise' or 'fix', not {mode!r}")
    import triton

    if not hasattr(triton, "knobs"):
        raise ImportError(f"the hook needs Triton 3.4 or later, and found {triton.__version__}")
    hook = Hook(mode != "warn", flags, on_report)
    hook.try_flags()
    uninstall()
    _patches.callback(setattr, hook, "installed", False)
    _watch_launches()
    if mode == "fix":
        _substitute(hook)
    else:
        _listen(hook)


def uninstall() -> None:
    """Stops checking. Kernels that are already loaded stay as they are."""
    _patches.close()
