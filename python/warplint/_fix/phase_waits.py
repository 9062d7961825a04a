"""Waits on an mbarrier, put together from what the kernel computes already.

The barrier is one that the function can name, first those that nobody waits on. The slot is the
index that the guarded statement uses. The phase is a variable that looks like one; else it follows
from the step `k` in a slot `k % n`; else from the trip of the loop.
"""

import ast
import re
from collections.abc import Iterator
from itertools import product

from .dialects import Dialect
from .places import Gap, Spot
from .source import SourceFile, callee_of, calls_in

_PHASE_NAME = re.compile("phase|parity", re.IGNORECASE)


def _root(node: ast.expr) -> ast.expr:
    """The array, in `array.index(slot)` and `array + slot`."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.value if node.func.attr == "index" else node
    return node.left if isinstance(node, ast.BinOp) else node


def _operand(node: ast.expr) -> str:
    is_atom = isinstance(node, ast.Name | ast.Attribute | ast.Constant | ast.Call)
    return ast.unparse(node) if is_atom else f"({ast.unparse(node)})"


class _Barriers:
    """The names that stand for mbarriers in a file. A name tends to mean one thing throughout."""

    def __init__(self, file: SourceFile, dialect: Dialect) -> None:
        self.holders: set[str] = set()
        self.arrays: set[str] = set()
        for call in calls_in(file.tree):
            position = dialect.barrier_arguments.get(callee_of(call), len(call.args))
            if position >= len(call.args):
                continue
            root = _root(call.args[position])
            self.holders.add(ast.unparse(root))
            if root is not call.args[position]:
                self.arrays.add(ast.unparse(root))
        links = list(self._links_in(file.tree))
        for marked in (self.holders, self.arrays):
            while more := {end for link in links if marked & link for end in link} - marked:
                marked |= more

    @staticmethod
    def _links_in(tree: ast.Module) -> Iterator[set[str]]:
        """Each argument with its parameter, in calls and in the pairs of `warp_specialize`."""
        functions = {f.name: f for f in ast.walk(tree) if isinstance(f, ast.FunctionDef)}
        for node in ast.walk(tree):
            match node:
                case ast.Call():
                    name, arguments = callee_of(node), node.args
                case ast.Tuple(elts=[ast.Name(id=name), ast.Tuple(elts=arguments)]):
                    pass
                case _:
                    continue
            if callee := functions.get(name):
                parameters = [each.arg for each in callee.args.args if each.arg != "self"]
                for argument, parameter in zip(arguments, parameters, strict=False):
                    yield {ast.unparse(argument), parameter}

    def named_in(self, function: ast.FunctionDef) -> list[str]:
        names = {each.arg for each in function.args.args}
        kinds = ast.Name | ast.Attribute
        names |= {ast.unparse(each) for each in ast.walk(function) if isinstance(each, kinds)}
        return sorted(names & self.holders)


def _awaited(spots: list[Spot], dialect: Dialect) -> set[str]:
    """The barriers that the functions of these spots wait on already."""
    calls = (call for spot in spots for call in calls_in(spot.function) if call.args)
    wait = dialect.phase_wait.rpartition(".")[2]
    return {ast.unparse(_root(call.args[0])) for call in calls if callee_of(call) == wait}


def _definitions(spot: Spot, node: ast.AST, depth: int = 3) -> Iterator[tuple[str, ast.AST]]:
    """The parts of `node`, and of what its variables were last set to above `spot`. A part that is
    a variable's whole value comes with that variable's name."""
    earlier = [each.statement for outer in spot.outwards() for each in outer.siblings(after=False)]
    for part in ast.walk(node):
        yield "", part
        if not isinstance(part, ast.Name) or depth == 0:
            continue
        for statement in earlier:
            if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == part.id:
                yield part.id, statement.value
                yield from _definitions(spot, statement.value, depth - 1)
                break


def _states_in(spot: Spot) -> list[str]:
    """The pipeline states whose `index` it uses."""
    parts = [part for _, part in _definitions(spot, spot.statement)]
    called = {part.func for part in parts if isinstance(part, ast.Call)}
    fields = (part for part in parts if isinstance(part, ast.Attribute) and part not in called)
    return [ast.unparse(field.value) for field in fields if field.attr == "index"]


def _assignments(spot: Spot) -> Iterator[tuple[str, ast.expr]]:
    """Those in the loops round `spot`."""
    for each in (node for loop in spot.loops() for node in ast.walk(loop)):
        if isinstance(each, ast.Assign):
            yield ast.unparse(each.targets[0]), each.value


def _trip_of(loop: ast.For | ast.While) -> str | None:
    if not isinstance(loop, ast.For) or not isinstance(loop.iter, ast.Call):
        return None
    trip, bounds = ast.unparse(loop.target), loop.iter.args
    if len(bounds) > 1 and ast.unparse(bounds[0]) != "0":
        trip = f"({trip} - {_operand(bounds[0])})"
    if len(bounds) > 2 and ast.unparse(bounds[2]) != "1":
        trip = f"({trip} // {_operand(bounds[2])})"
    return trip


def _phases_after(rounds: str, *, refills: bool) -> list[str]:
    """A producer waits for the round before, and so passes at once in the first."""
    phases = [f"{rounds} % 2", f"({rounds} + 1) % 2"]
    return phases[::-1] if refills else phases


def _steps(spot: Spot, *, refills: bool) -> Iterator[tuple[str, str]]:
    """Pairs of slot and phase, likeliest first."""
    parts = list(_definitions(spot, spot.statement))
    variables = {each.id for each in ast.walk(spot.function) if isinstance(each, ast.Name)}
    named_phases = sorted(filter(_PHASE_NAME.search, variables))
    names = {id(part): name for name, part in parts if name}
    for _, part in parts:
        if isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mod):
            rounds = f"{_operand(part.left)} // {_operand(part.right)}"
            for phase in _phases_after(rounds, refills=refills) + named_phases:
                yield names.get(id(part), ast.unparse(part)), phase
    for state in _states_in(spot):
        yield f"{state}.index", f"{state}.phase"
    # A slot that counts up and wraps by itself has a phase that is flipped beside it.
    updates = (each for loop in spot.loops() for each in ast.walk(loop))
    counters = {ast.unparse(each.target) for each in updates if isinstance(each, ast.AugAssign)}
    counters |= {name for name, value in _assignments(spot) if not calls_in(value)}
    used = {part.id for _, part in parts if isinstance(part, ast.Name)}
    yield from product(sorted((counters & used) - set(named_phases)), named_phases)
    for phase in named_phases:
        yield "", phase
    for trip in filter(None, map(_trip_of, spot.loops())):
        for phase in _phases_after(trip, refills=refills):
            yield "", phase
    if spot.loops():
        return
    # After a loop, it is the last step that is still in flight.
    before = (each.statement for each in spot.outwards()[-1].siblings(after=False))
    loop = next((each for each in before if isinstance(each, ast.For)), None)
    if loop and isinstance(loop.iter, ast.Call) and len(loop.iter.args) == 1:
        last = f"({_operand(loop.iter.args[0])} - 1)"
        for part in ast.walk(loop):
            if isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mod):
                slots = _operand(part.right)
                yield f"{last} % {slots}", f"{last} // {slots} % 2"
        yield "", f"{last} % 2"
    yield "", "0"


def _pipeline_waits(spot: Spot, *, refills: bool) -> Iterator[str]:
    """CuTe DSL's pipelines know their barriers, and their states the slot and the phase."""
    wait, signs = "consumer_wait", {"consumer_release"}
    if refills:
        wait, signs = "producer_acquire", {"producer_commit", "producer_get_barrier"}
    # A state is advanced soon after the step that it stands for.
    calls = sorted(
        calls_in(spot.function),
        key=lambda call: (
            call.lineno < spot.statement.lineno,
            abs(call.lineno - spot.statement.lineno),
        ),
    )

    def owners(names: set[str]) -> list[str]:
        methods = (call.func for call in calls if callee_of(call) in names)
        found = (ast.unparse(each.value) for each in methods if isinstance(each, ast.Attribute))
        return list(dict.fromkeys(found))

    for state, pipeline in product(_states_in(spot) or owners({"advance"})[:2], owners(signs)):
        yield f"{pipeline}.{wait}({state})"


def _is_in_rolled_loop(spot: Spot) -> bool:
    heads = (ast.unparse(loop).partition("\n")[0] for loop in spot.loops())
    return any("range_constexpr" not in head and "static_range" not in head for head in heads)


def _start_of_step(spot: Spot, dialect: Dialect, *, refills: bool) -> Spot:
    """The wait must come before a step announces its bytes, or begins its batch of MMAs."""
    openers = dialect.step_openers if refills else frozenset({"fence"})
    nearest = (each for each in spot.siblings(after=False)[:4] if each.calls(openers))
    return next(nearest, spot)


def phase_waits(
    gaps: list[Gap], others: list[Spot], dialect: Dialect, wait: str | None, *, refills: bool
) -> Iterator[tuple[Gap, str]]:
    """Calls of `wait`, each at one of `gaps` or just above it, likeliest first. `others` are the
    places of the other party."""
    awaited = _awaited([*others, *(gap.spot for gap in gaps)], dialect)
    ranked: dict[tuple[Gap, str], int] = {}
    # A ring's wait runs once a step, so a place inside a loop comes first.
    for place, gap in enumerate(sorted(gaps, key=lambda gap: not _is_in_rolled_loop(gap.spot))):
        spot = gap.spot
        start = Gap(_start_of_step(spot, dialect, refills=refills), after=False)
        for rank, code in enumerate(dict.fromkeys(_pipeline_waits(spot, refills=refills))):
            ranked.setdefault((start, code), place + rank)
        barriers = _Barriers(spot.file, dialect)
        names = sorted(barriers.named_in(spot.function), key=lambda name: name in awaited)
        steps = list(dict.fromkeys(_steps(spot, refills=refills)))
        for choice, name in enumerate(names if wait else ()):
            is_array = name in barriers.arrays
            fitting = [step for step in steps if bool(step[0]) == is_array]
            if is_array:
                fitting += [("0", phase) for slot, phase in steps if not slot]
            for rank, (slot, phase) in enumerate(fitting):
                barrier = ast.unparse(ast.parse(dialect.slot.format(name, slot))) if slot else name
                cost = place + rank + choice + 2 * (name in awaited)
                ranked.setdefault((start, f"{wait}({barrier}, {phase})"), cost)
    return iter(sorted(ranked, key=ranked.__getitem__))
