"""The statements that a finding is about, and the gaps next to them."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from .._report import Finding, Location
from .source import Insertion, SourceFile, callee_of, calls_in

FileLookup = Callable[[str], SourceFile | None]
Lines = frozenset[tuple[Path, int]]
_LOOPS = (ast.For, ast.While)


@dataclass(frozen=True)
class Spot:
    """A statement in a function."""

    file: SourceFile
    statement: ast.stmt

    def outwards(self) -> list["Spot"]:
        """This one, then each that encloses it in its function."""
        spots = []
        node: ast.AST = self.statement
        while not isinstance(node, ast.FunctionDef):
            if isinstance(node, ast.stmt):
                spots.append(Spot(self.file, node))
            node = self.file.parents[node]
        return spots

    @property
    def function(self) -> ast.FunctionDef:
        function = self.file.parents[self.outwards()[-1].statement]
        assert isinstance(function, ast.FunctionDef)
        return function

    def is_in_function_of(self, lines: Lines) -> bool:
        span = range(self.function.lineno, (self.function.end_lineno or 0) + 1)
        return any((self.file.path, line) in lines for line in span)

    def loops(self) -> list[ast.For | ast.While]:
        """Those round it, innermost first."""
        outer = (spot.statement for spot in self.outwards()[1:])
        return [statement for statement in outer if isinstance(statement, _LOOPS)]

    def siblings(self, *, after: bool) -> list["Spot"]:
        """The statements on one side of it in its block, nearest first."""
        for _, block in ast.iter_fields(self.file.parents[self.statement]):
            if isinstance(block, list) and self.statement in block:
                index = block.index(self.statement)
                side = block[index + 1 :] if after else block[:index][::-1]
                return [Spot(self.file, statement) for statement in side]
        return []

    def calls(self, names: frozenset[str]) -> bool:
        return any(callee_of(call) in names for call in calls_in(self.statement))

    def starts_line(self) -> bool:
        line = self.file.lines[self.statement.lineno - 1].encode()
        head, rest = line[: self.statement.col_offset], line[self.statement.col_offset :]
        return not head.strip() and not rest.startswith(b"elif")


@dataclass(frozen=True)
class Gap:
    spot: Spot
    after: bool

    def insert(self, *code: str, turn: int = 0) -> Insertion:
        return Insertion(self.spot.file.path, self.spot.statement.lineno, self.after, code, turn)


def _spot_in(file: SourceFile | None, line: int) -> Spot | None:
    if not file:
        return None
    found = None
    functions = (node for node in ast.walk(file.tree) if isinstance(node, ast.FunctionDef))
    # The walk goes outside in, so the last statement that holds the line is the innermost.
    for node in (inner for function in functions for inner in ast.walk(function)):
        if not isinstance(node, ast.stmt) or isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        if node.lineno <= line <= (node.end_lineno or 0):
            found = node
    return Spot(file, found) if found else None


def _with_callers(spots: list[Spot], compiled: Lines) -> list[Spot]:
    """Line information often names only the innermost line, so callers are looked up by name."""
    most_frames = 6
    for spot in spots:
        for call in calls_in(spot.file.tree):
            if callee_of(call) != spot.function.name or len(spots) == most_frames:
                continue
            caller = _spot_in(spot.file, call.lineno)
            if caller and caller not in spots and caller.is_in_function_of(compiled):
                spots.append(caller)
    return spots


class Parties:
    """The two accesses of a finding, each with the calls that lead to it, innermost first."""

    def __init__(self, finding: Finding, files: FileLookup, compiled: Lines) -> None:
        def spots(sources: Iterable[Location | None]) -> list[Spot]:
            found = (_spot_in(files(each.file), each.line) for each in sources if each)
            return _with_callers(list(dict.fromkeys(filter(None, found))), compiled)

        def notes_at(location: Location) -> list[Location | None]:
            return [note.source for note in finding.related if note.location == location]

        self._files, self._compiled = files, compiled
        self.second = spots([finding.source, *notes_at(finding.location)])
        other = finding.related[0] if len(finding.witness.get("accesses", ())) > 1 else None
        self.first = spots(notes_at(other.location)) if other else []
        named = spots(note.source for note in finding.related)
        #: Further accesses with the same fault, on either side.
        self.repeats = [spot for spot in named if spot not in self.first + self.second]

    def _apart(self, own: list[Spot], other: list[Spot]) -> list[Spot]:
        """The statements round one party that do not hold the other, likeliest first: in the
        function where the two part ways, and outside in."""
        shared = {outer for spot in other for outer in spot.outwards()[1:]}
        functions = {spot.function for spot in other}
        ranked = []
        for spot in own:
            apart = [outer for outer in spot.outwards() if outer == spot or outer not in shared]
            # Two warp roles meet in each trip of their loops, which are different loops.
            in_loops = bool(spot.loops()) and not any(each in shared for each in spot.outwards())
            for outer in reversed(apart):
                is_late = in_loops and not outer.loops() and spot.function not in functions
                ranked.append(((spot.function not in functions, is_late), outer))
            # Parties in two trips of a loop may share an `if`, and can be parted outside it.
            for outer in spot.outwards()[len(apart) :] if spot.loops() else ():
                if isinstance(outer.statement, _LOOPS):
                    break
                ranked.append(((False, True), outer))
        return [spot for _, spot in sorted(ranked, key=lambda entry: entry[0])]

    def after_first(self) -> list[Gap]:
        return _usable(Gap(spot, after=True) for spot in self._apart(self.first, self.second))

    def before_second(self) -> list[Gap]:
        return _usable(Gap(spot, after=False) for spot in self._apart(self.second, self.first))

    def beside_repeats(self, *, after: bool) -> list[Gap]:
        return _usable(Gap(spot, after) for spot in self._apart(self.repeats, self.first))

    def before_releases(self, releases: frozenset[str]) -> list[Gap]:
        """Before the calls that hand a buffer over: the last ahead of the second party, and the
        next behind the first."""
        gaps = []
        for own, other, after in (
            (self.second, self.first, False),
            (self.first + self.repeats, self.second, True),
        ):
            for spot in self._apart(own, other):
                near = (each for each in spot.siblings(after=after) if each.calls(releases))
                if release := next(near, None):
                    gaps.append(Gap(release, after=False))
        # A wait ahead of a whole loop serves only its first trip.
        return _usable(sorted(gaps, key=lambda gap: isinstance(gap.spot.statement, _LOOPS)))

    def in_loops_without(self, waits: frozenset[str], signals: frozenset[str]) -> list[Gap]:
        """At the start of the work of each loop that signals and never waits. Such a loop runs
        ahead, and another hangs on the phase that it has missed."""
        gaps = []
        for file in filter(
            None, map(self._files, sorted({str(path) for path, _ in self._compiled}))
        ):
            for loop in (node for node in ast.walk(file.tree) if isinstance(node, _LOOPS)):
                spot = _spot_in(file, loop.lineno)
                if not spot or not spot.is_in_function_of(self._compiled):
                    continue
                if spot.calls(signals) and not spot.calls(waits):
                    work = [each for each in loop.body if not _only_computes(each)]
                    gaps += [Gap(Spot(file, each), after=False) for each in work[:1]]
        return _usable(gaps)

    def functions(self) -> list[tuple[SourceFile, ast.FunctionDef]]:
        return list(dict.fromkeys((spot.file, spot.function) for spot in self.second + self.first))


def _only_computes(statement: ast.stmt) -> bool:
    touches = (ast.Call, ast.Subscript)
    return not any(isinstance(node, touches) for node in ast.walk(statement))


def _usable(gaps: Iterable[Gap]) -> list[Gap]:
    jumps = (ast.Return, ast.Break, ast.Continue)
    return [
        gap
        for gap in dict.fromkeys(gaps)
        if gap.spot.starts_line() and not (gap.after and isinstance(gap.spot.statement, jumps))
    ]
