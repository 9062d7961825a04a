"""Checks every kernel that CuTe DSL compiles."""

import copy
import functools
import inspect
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from ._command import run
from ._errors import CommandError, KernelError
from ._hook import Hook, Patches, observed_flags, warn_of_unread
from ._report import Report

__all__ = ["Mode", "install", "uninstall"]

Mode = Literal["warn", "raise"]

_ENTRY = re.compile(r"\.entry\s+([\w$]+)\s*\(([^)]*)\)")

_patches = Patches()


@dataclass
class _Signature:
    """The integer arguments of a traced function."""

    #: Of all arguments.
    count: int
    names: dict[int, str] = field(default_factory=dict)
    values: dict[str, object] = field(default_factory=dict)


@dataclass
class _Trace:
    """What tracing one host function has shown."""

    #: `cute.compile` takes examples, whose values mean nothing.
    is_launch: bool
    #: The number that each IR value stands for in this launch.
    values: dict[object, object] = field(default_factory=dict)
    signatures: dict[str, _Signature] = field(default_factory=dict)

    def flags_for(self, symbol: str, parameters: int) -> list[str]:
        signature = self.signatures.get(symbol)
        # Lowering may drop or split an argument, and positions then tell nothing.
        if signature is None or signature.count != parameters:
            return []
        names = [f"--param-name={position}={name}" for position, name in signature.names.items()]
        return names + (observed_flags(signature.values) if self.is_launch else [])


_trace: ContextVar[_Trace | None] = ContextVar("trace", default=None)


@functools.cache
def _process_folder() -> tempfile.TemporaryDirectory[str]:
    """Lasts as long as the process, because findings point into its files."""
    return tempfile.TemporaryDirectory(prefix="warplint-")


def _wrap(owner: type, name: str, wrapper: Callable[..., Any], patches: Patches = _patches) -> None:
    """`wrapper` gets a function that makes the call, and the call's arguments by name."""
    original = getattr(owner, name)
    signature = inspect.signature(original)

    @functools.wraps(original)
    def wrapped(*positional: object, **named: object) -> Any:
        bound = signature.bind(*positional, **named)
        return wrapper(lambda: original(*bound.args, **bound.kwargs), bound.arguments)

    patches.replace(owner, name, wrapped)


def _keep_ptx(call: Callable[[], None], arguments: dict[str, Any]) -> None:
    # Only this copy says so, since the DSL's own setting would also turn off its in-memory cache.
    settings = arguments["envar"] = copy.copy(arguments["envar"])
    if not settings.keep_tokens:
        settings.dump_dir = _process_folder().name
    settings.keep_ptx = settings.lineinfo = True
    call()


def _start_trace(call: Callable[[], Any], arguments: dict[str, Any]) -> Any:
    earlier = _trace.set(_Trace(is_launch=not arguments["compile_only"]))
    try:
        return call()
    finally:
        _trace.reset(earlier)


def _note_signature(call: Callable[[], Any], arguments: dict[str, Any]) -> Any:
    """The DSL has made IR arguments of the Python ones, for the host function or for a kernel."""
    from cutlass import Integer
    from cutlass._mlir import ir

    traced = call()
    if (trace := _trace.get()) is None:
        return traced
    function = arguments["fop"]
    block = function.regions[0].blocks[0]
    signature = _Signature(len(block.arguments))
    trace.signatures[ir.StringAttr(function.attributes["sym_name"]).value] = signature
    for name, given, inside in zip(
        arguments["sig"].parameters, arguments["args"], traced[0], strict=False
    ):
        if not isinstance(inside, Integer) or not isinstance(inside.value, ir.Value):
            continue
        # The DSL's subclass of `ir.Value` compares by emitting IR.
        value = ir.Value(inside.value)
        outside = given.value if isinstance(given, Integer) else given
        number = trace.values.get(ir.Value(outside)) if isinstance(outside, ir.Value) else outside
        signature.names[ir.BlockArgument(value).arg_number] = name
        signature.values[name] = trace.values[value] = number
    return traced


def _host_code(module: Any) -> str:
    """Compiling lowers the module in place, so this must come first."""
    functions = (each for each in module.body.operations if each.operation.name == "func.func")
    return "\n".join(map(str, functions))


def _write_inputs(folder: Path, ptx: str, host_code: str) -> Path:
    """The command takes the launches from the host code, under the name that the DSL gives it."""
    path = folder / "kernels.sm.ptx"
    path.write_text(ptx, encoding="utf-8")
    (folder / "cute_dsl_kernels.mlir").write_text(host_code, encoding="utf-8")
    return path


@contextmanager
def _keeping_in(folder: Path) -> Iterator[list[Path]]:
    """The list gets the command's input for the function that is compiled meanwhile."""
    from cutlass.base_dsl.compiler import CompileOptions
    from cutlass.base_dsl.dsl import BaseDSL

    inputs: list[Path] = []

    def keep(call: Callable[[], Any], arguments: dict[str, Any]) -> Any:
        host_code = _host_code(arguments["module"])
        compiled = call()
        if compiled.kernel_info and compiled.__ptx__:
            inputs[:] = [_write_inputs(folder, compiled.__ptx__, host_code)]
        return compiled

    with Patches() as patches:
        _wrap(CompileOptions, "apply_envar_settings", _keep_ptx, patches)
        _wrap(BaseDSL, "compile_and_cache", keep, patches)
        yield inputs


def _reports(hook: Hook, ptx: str, host_code: str) -> Iterator[Report]:
    path = _write_inputs(Path(tempfile.mkdtemp(dir=_process_folder().name)), ptx, host_code)
    trace = _trace.get() or _Trace(is_launch=False)
    entries = _ENTRY.findall(ptx)
    for symbol, parameters in entries:
        chosen = [f"--kernel={symbol}"] if len(entries) > 1 else []
        flags = trace.flags_for(symbol, parameters.count(".param"))
        try:
            yield run([path], [*chosen, *flags, *hook.flags])
        except CommandError as error:
            warn_of_unread(error)


def _check(hook: Hook, call: Callable[[], Any], arguments: dict[str, Any]) -> Any:
    dsl = arguments["self"]
    host_code = _host_code(arguments["module"])
    # A function from the file cache would come without its PTX.
    was_disabled, dsl.envar.disable_file_caching = dsl.envar.disable_file_caching, True
    try:
        compiled = call()
    finally:
        dsl.envar.disable_file_caching = was_disabled
    if not hook.active or not compiled.kernel_info:
        return compiled
    if not compiled.__ptx__:
        warn_of_unread(CommandError("CuTe DSL kept no PTX of it"))
        return compiled
    try:
        for report in _reports(hook, compiled.__ptx__, host_code):
            hook.announce(report)
    except KernelError:
        dsl.jit_cache.delete(arguments["module_hash"])
        raise
    return compiled


def install(
    mode: Mode = "warn",
    *,
    flags: Sequence[str] = (),
    on_report: Callable[[Report], None] | None = None,
) -> None:
    """Checks each kernel that this process compiles from now on.

    On an error, "warn" warns, and "raise" raises `KernelError` before the launch. `flags` go to the
    warplint command. `on_report` receives each kernel's report. A second call replaces the first.
    """
    if mode not in get_args(Mode):
        raise ValueError(f"mode must be 'warn' or 'raise', not {mode!r}")
    import cutlass
    from cutlass.base_dsl.compiler import CompileOptions
    from cutlass.base_dsl.dsl import BaseDSL

    version = getattr(cutlass, "__version__", "0")
    if [int(part) for part in re.findall(r"\d+", version)[:2]] < [4, 9]:
        raise ImportError(f"the hook needs CuTe DSL 4.9 or later, and found {version}")
    hook = Hook(mode == "raise", flags, on_report)
    hook.try_flags()
    uninstall()
    _patches.callback(setattr, hook, "installed", False)
    _wrap(CompileOptions, "apply_envar_settings", _keep_ptx)
    _wrap(BaseDSL, "generate_mlir", _start_trace)
    _wrap(BaseDSL, "generate_execution_arguments", _note_signature)
    _wrap(BaseDSL, "compile_and_cache", functools.partial(_check, hook))


def uninstall() -> None:
    """Stops checking. Functions that are already compiled stay as they are."""
    _patches.close()
