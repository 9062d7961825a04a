"""Compiles a kernel again, as it was compiled before. No GPU is needed, and no cache is touched."""

import contextlib
import copy
import dataclasses
import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from .._check import triton_inputs
from .._hook import unhooked
from .dialects import CUTE, GLUON, Dialect


class Kernel(Protocol):
    @property
    def dialect(self) -> Dialect: ...

    def compile(self, folder: Path) -> list[Path]:
        """Writes what the command is to check below `folder`, the PTX first."""


@dataclass(frozen=True, eq=False)
class GluonKernel:
    source: Any
    metadata: Mapping[str, Any]
    dialect: Dialect = GLUON

    @classmethod
    def of(
        cls, source: Any, metadata: Mapping[str, Any], files: Mapping[str, str]
    ) -> "GluonKernel | None":
        """None for a kernel of plain Triton, whose author writes no synchronisation."""
        ttgir = [path for name, path in files.items() if name.endswith(".ttgir")]
        if "gluon" not in type(source).__name__.lower() or not ttgir:
            return None
        # The metadata counts the warps of the workers too, unlike the option.
        warps = re.search(r'"ttg.num-warps" = (\d+)', Path(ttgir[0]).read_text("utf-8"))
        return cls(source, {**metadata, "num_warps": int(warps[1])} if warps else metadata)

    def compile(self, folder: Path) -> list[Path]:
        import triton
        from triton.backends.compiler import GPUTarget

        target = self.metadata["target"]
        target = GPUTarget(**target) if isinstance(target, dict) else target
        defaults = triton.compiler.make_backend(target).parse_options({})
        names = {each.name for each in dataclasses.fields(defaults)} & self.metadata.keys()
        options = {name: _hashable(self.metadata[name]) for name in names}
        knobs = triton.knobs
        with unhooked(), knobs.compilation.scope(), knobs.cache.scope():
            knobs.compilation.listener = None
            knobs.compilation.store_binary_only = knobs.compilation.disable_line_info = False
            knobs.cache.dir, knobs.cache.manager_class = str(folder), None
            return triton_inputs(triton.compile(self.source, target, options).metadata_group)


def _hashable(value: object) -> object:
    """JSON has made lists of the tuples among a cached kernel's options."""
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


@dataclass(frozen=True, eq=False)
class CuteKernel:
    """A host function, with the kernels that it launches."""

    function: Callable[..., Any]
    arguments: Sequence[Any]
    keywords: Mapping[str, Any]
    #: The DSL's `CompileOptions`; None for its defaults.
    options: Any = None
    dialect: Dialect = CUTE

    def compile(self, folder: Path) -> list[Path]:
        from cutlass.base_dsl.compiler import CompileCallable

        from .. import cute

        compiler = CompileCallable()
        if self.options is not None:
            compiler._compile_options = copy.deepcopy(self.options)
        # Tracing runs the author's own `print` calls again.
        with (
            unhooked(),
            cute._keeping_in(folder) as files,
            contextlib.redirect_stdout(io.StringIO()),
        ):
            compiler(self.function, *self.arguments, **self.keywords)
        return files
