"""A Python file, and edits of it that leave the rest of its text as it is."""

import ast
import io
import site
import sysconfig
import tokenize
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider


@dataclass(frozen=True)
class Insertion:
    """New statements next to the one that starts on `line`."""

    file: Path
    line: int
    after: bool
    code: tuple[str, ...]
    #: Insertions at one place stand in this order: a wait before the barrier that tells of it.
    turn: int = 0


@dataclass(frozen=True)
class Count:
    """Another first argument for the call of `callee` that starts on `line`."""

    file: Path
    line: int
    callee: str
    value: str


Change = Insertion | Count


@dataclass(frozen=True)
class Edited:
    data: bytes
    #: For each line, from the first, its number before the edit. New lines get numbers past the
    #: old end, so that they are told apart from every old one.
    origins: tuple[int, ...]
    #: Those numbers, for the first line of each new statement, with its code.
    added: dict[int, str]


def is_installed(path: Path) -> bool:
    roots = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    roots.append(site.getusersitepackages())
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts) or any(
        path.is_relative_to(Path(root).resolve()) for root in roots
    )


def decode(data: bytes) -> list[str]:
    """The lines, as Python reads them."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    return io.TextIOWrapper(io.BytesIO(data), encoding).readlines()


def callee_of(call: ast.Call) -> str:
    """The last part of the name that is called."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def calls_in(node: ast.AST) -> list[ast.Call]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Call)]


class _Editor(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, changes: Iterable[Change]) -> None:
        super().__init__()
        self._insertions: list[Insertion] = []
        self._counts: dict[tuple[int, str], str] = {}
        self.added: list[cst.CSTNode] = []
        for change in changes:
            if isinstance(change, Insertion):
                self._insertions.append(change)
            else:
                self._counts[change.line, change.callee] = change.value
        self._insertions.sort(key=lambda insertion: insertion.turn)

    def _line_of(self, node: cst.CSTNode) -> int:
        return self.get_metadata(PositionProvider, node).start.line

    def _new_statements(self, line: int, *, after: bool) -> list[cst.BaseStatement]:
        here = (each for each in self._insertions if (each.line, each.after) == (line, after))
        statements = [cst.parse_statement(code) for each in here for code in each.code]
        self.added += statements
        return list(statements)

    def leave_IndentedBlock(
        self, original_node: cst.IndentedBlock, updated_node: cst.IndentedBlock
    ) -> cst.IndentedBlock:
        body: list[cst.BaseStatement] = []
        for original, updated in zip(original_node.body, updated_node.body, strict=True):
            line = self._line_of(original)
            body += self._new_statements(line, after=False)
            body += [updated, *self._new_statements(line, after=True)]
        return updated_node.with_changes(body=body)

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.Call:
        name = original_node.func
        name = name.attr if isinstance(name, cst.Attribute) else name
        value = self._counts.get((self._line_of(original_node), getattr(name, "value", "")))
        if value is None or not updated_node.args:
            return updated_node
        first, *others = updated_node.args
        count = first.with_changes(value=cst.parse_expression(value))
        return updated_node.with_changes(args=[count, *others])


class SourceFile:
    """Raises OSError, SyntaxError or ValueError for a file that cannot be edited faithfully."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = path.read_bytes()
        self.lines = decode(self.data)
        self.tree = ast.parse(self.data, path)
        self.parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        try:
            self._module = MetadataWrapper(cst.parse_module(self.data), unsafe_skip_copy=True)
        except cst.ParserSyntaxError as error:
            raise SyntaxError(str(error)) from error
        if self._module.module.bytes != self.data:
            raise ValueError("LibCST would not write it back as it is")

    def edited(self, changes: Sequence[Change]) -> Edited:
        editor = _Editor(change for change in changes if change.file == self.path)
        module = self._module.visit(editor)
        positions = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        new = {positions[node].start.line for node in editor.added}
        lines = decode(module.bytes)
        origins: list[int] = []
        added: dict[int, str] = {}
        for number, text in enumerate(lines, 1):
            if number in new:
                origins.append(len(self.lines) + len(added) + 1)
                added[origins[-1]] = text.strip()
            else:
                origins.append(number - len(added))
        return Edited(module.bytes, tuple(origins), added)
