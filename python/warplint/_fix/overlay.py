"""Lets a compiler see an edited file, without writing it and without running the module again.

Both compilers take a function's text from `inspect`, or run the function. So it is enough to put
the new lines into `linecache`, and new code into each function that the file has defined.
"""

import gc
import linecache
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from .source import Edited, decode

#: What CuTe DSL notes on a function whose code it has replaced by its own rewriting.
_REWRITTEN = ("_original_code", "_preprocessed", "_transformed_ast")


def _own_code(function: FunctionType) -> CodeType:
    return vars(function).get("_original_code") or function.__code__


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested_code(constant)


def _restore_later(undo: ExitStack, owner: Any) -> None:
    saved = dict(vars(owner))
    undo.callback(lambda: (vars(owner).clear(), vars(owner).update(saved)))


class LoadedFile:
    """The live functions of one file."""

    def __init__(self, path: Path) -> None:
        everything = gc.get_objects()
        functions = [each for each in everything if type(each) is FunctionType]
        names = {_own_code(function).co_filename for function in functions}
        #: How code spells the path; a symbolic link gives it more than one name.
        self.names = {name for name in names if Path(name).resolve() == path}
        self._functions = [each for each in functions if _own_code(each).co_filename in self.names]
        # Triton reads a function's text once, when it is decorated.
        self._triton_functions = [
            each
            for each in everything
            if hasattr(type(each), "_unsafe_update_src") and vars(each).get("fn") in self._functions
        ]

    @property
    def globals(self) -> dict[str, Any]:
        return self._functions[0].__globals__ if self._functions else {}

    @contextmanager
    def reading_as(self, edited: Edited) -> Iterator[None]:
        with ExitStack() as undo:
            for name in self.names:
                undo.callback(linecache.cache.pop, name, None)
                # With no time of change, the entry is never checked against the file.
                linecache.cache[name] = (len(edited.data), None, decode(edited.data), name)
                self._replace_code(name, edited, undo)
            for function in self._triton_functions:
                _restore_later(undo, function)
                fresh = type(function)(function.fn)
                function._unsafe_update_src(fresh.src)
                for field in vars(fresh).keys() & {"raw_src", "starting_line_number"}:
                    setattr(function, field, getattr(fresh, field))
            yield

    def _replace_code(self, name: str, edited: Edited, undo: ExitStack) -> None:
        module = compile(edited.data, name, "exec", dont_inherit=True)
        by_old_start = {
            (code.co_name, edited.origins[code.co_firstlineno - 1]): code
            for code in _nested_code(module)
        }
        for function in self._functions:
            old = _own_code(function)
            new = by_old_start.get((old.co_name, old.co_firstlineno))
            # No edit is inside a lambda, and two on one line could not be told apart.
            if old.co_filename != name or old.co_name == "<lambda>":
                continue
            if new is None or new.co_freevars != old.co_freevars:
                continue
            undo.callback(setattr, function, "__code__", function.__code__)
            _restore_later(undo, function)
            function.__code__ = new
            for note in _REWRITTEN:
                vars(function).pop(note, None)
