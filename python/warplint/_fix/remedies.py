"""Candidates for the repair of one finding. None need be right: the search compiles each."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from .._report import Finding
from .dialects import Dialect, Queue
from .phase_waits import phase_waits
from .places import Gap, Parties
from .source import Change, Count, callee_of, calls_in

#: The order of insertions at one place.
_WAIT, _FENCE, _BARRIER = range(3)
_MOST_GROUPS_IN_FLIGHT = 7
#: How many forms of the likeliest remedy are tried before any other.
_HEAD_START = 6


@dataclass(frozen=True)
class Candidate:
    title: str
    changes: tuple[Change, ...]
    #: The same, but cheaper at run time each than the one before. The last that is right is taken.
    laxer: tuple["Candidate", ...] = ()


def _interleave(*lists: Iterable[Candidate]) -> Iterator[Candidate]:
    return iter(dict.fromkeys(each for each in chain(*zip_longest(*lists)) if each))


def _mostly(likeliest: Iterable[Candidate], *others: Iterable[Candidate]) -> Iterator[Candidate]:
    forms = list(likeliest)
    return chain(forms[:_HEAD_START], _interleave(*others, forms[_HEAD_START:]))


def _insert(gap: Gap, *code: str, turn: int) -> Candidate:
    return Candidate(f"Insert `{'; '.join(code)}`", (gap.insert(*code, turn=turn),))


def _lower_counts(count: ast.expr) -> list[str]:
    if isinstance(count, ast.Constant) and isinstance(count.value, int):
        return [str(lower) for lower in reversed(range(count.value))]
    # Other values of the constants in it must not make the count negative.
    return [f"max({ast.unparse(count)} - 1, 0)", "0"]


class Proposer:
    def __init__(
        self,
        finding: Finding,
        parties: Parties,
        dialect: Dialect,
        globals_of: Callable[[Path], Mapping[str, Any]],
    ) -> None:
        self._finding = finding
        self._parties = parties
        self._dialect = dialect
        self._globals_of = globals_of
        self._accesses = finding.witness.get("accesses") or [{}]

    def candidates(self) -> Iterator[Candidate]:
        rule, pattern, parties = self._finding.rule, self._finding.pattern, self._parties
        if rule == "missing-proxy-fence":
            gaps = parties.after_first() + parties.before_second()
            return self._calls(gaps, self._dialect.proxy_fence, turn=_FENCE)
        if rule == "missing-wgmma-fence":
            gaps = sorted(parties.before_second(), key=lambda gap: not gap.spot.loops())
            return self._calls(gaps, self._dialect.fences.get(rule, ""), turn=_FENCE)
        if fence := self._dialect.fences.get(pattern):
            return self._calls(parties.after_first(), fence, turn=_FENCE)
        if rule == "barrier-deadlock":
            dialect = self._dialect
            waits = {dialect.phase_wait.rpartition(".")[2], "producer_acquire", "consumer_wait"}
            gaps = parties.in_loops_without(
                frozenset(waits), dialect.releases | dialect.step_openers
            )
            return chain(self._phase_waits_at(gaps, refills=True), self._phase_waits())
        if rule == "cluster-exit":
            return self._calls(self._exit_gaps(), *self._dialect.cluster_barrier, turn=_BARRIER)
        if rule not in ("missing-async-wait", "mbarrier-init") and not rule.endswith("-race"):
            return iter(())
        first = self._accesses[0]
        queue = self._dialect.queues.get(first.get("unit") or "")
        # A bulk copy into shared memory signals an mbarrier, and belongs to no group.
        if queue and (first["unit"], first["action"]) != ("TMA", "write"):
            return _mostly(self._group_waits(queue), self._phase_waits(), self._barriers())
        if first.get("unit"):
            return _mostly(self._phase_waits(), self._barriers())
        return _interleave(self._barriers(), self._phase_waits())

    def _spell(self, path: str, gap: Gap) -> str | None:
        return self._dialect.spell(path, self._globals_of(gap.spot.file.path))

    def _calls(self, gaps: Iterable[Gap], *paths: str, turn: int) -> Iterator[Candidate]:
        for gap in gaps:
            names = [self._spell(path, gap) for path in paths]
            if names and all(names):
                yield _insert(gap, *(f"{name}()" for name in names), turn=turn)

    def _exit_gaps(self) -> list[Gap]:
        spots = self._parties.first + self._parties.second
        lasts = (spot.outwards()[-1] for spot in spots)
        ends = [Gap(([last, *last.siblings(after=True)])[-1], after=True) for last in lasts]
        return ends + self._parties.before_second()

    def _barriers(self) -> Iterator[Candidate]:
        parties, dialect = self._parties, self._dialect
        gaps = parties.before_second() + parties.after_first()
        if "speaks-for" in self._finding.pattern:
            gaps = parties.before_releases(dialect.releases) + gaps
        whole = (self._calls(gaps, path, turn=_BARRIER) for path in dialect.block_barriers)
        agents = [access.get("agent", "") for access in self._accesses]
        kinds = [next((list(each) for each in map(list, whole) if each), [])]
        kinds.append([_insert(gap, c, turn=_BARRIER) for gap in gaps for c in _role_barriers(gap)])
        is_one_warp = len({agent.partition("warp")[2] for agent in agents}) == 1
        if is_one_warp or "lane-speaks" in self._finding.pattern:
            kinds.insert(0, list(self._calls(gaps, dialect.warp_barrier, turn=_BARRIER)))
        if any("CTA" in agent for agent in agents):
            kinds.append(list(self._calls(gaps, *dialect.cluster_barrier, turn=_BARRIER)))
        return _interleave(*kinds)

    def _group_waits(self, queue: Queue) -> Iterator[Candidate]:
        parties = self._parties
        gaps = parties.before_releases(self._dialect.releases) + parties.before_second()
        after_first = parties.beside_repeats(after=True)[:2] + parties.after_first()
        # A lost commit leaves every count one short, and so comes before any change of a count.
        commits = self._calls(parties.after_first()[:2] + after_first[:2], queue.commit, turn=_WAIT)
        waits = self._new_waits(queue, gaps + after_first)
        return _interleave(commits, self._lowered_waits(queue), waits)

    def _lowered_waits(self, queue: Queue) -> Iterator[Candidate]:
        def lowered(path: Path, call: ast.Call) -> Iterator[Candidate]:
            for value in _lower_counts(call.args[0] if call.args else call.keywords[0].value):
                change = Count(path, call.lineno, queue.wait_name, value)
                yield Candidate(f"Lower the count of `{queue.wait_name}` to `{value}`", (change,))

        functions = self._parties.functions()
        scopes = [*functions, *((file, file.tree) for file, _ in functions)]
        calls = dict.fromkeys(
            (file.path, call)
            for file, scope in scopes
            for call in calls_in(scope)
            if callee_of(call) == queue.wait_name and (call.args or call.keywords)
        )
        return _interleave(*(lowered(path, call) for path, call in calls))

    def _new_waits(self, queue: Queue, gaps: list[Gap]) -> Iterator[Candidate]:
        for gap in gaps:
            if wait := self._spell(queue.wait, gap):
                counts = range(_MOST_GROUPS_IN_FLIGHT + 1)
                forms = [_insert(gap, f"{wait}({n}{queue.options})", turn=_WAIT) for n in counts]
                yield Candidate(forms[0].title, forms[0].changes, tuple(forms[1:]))

    def _phase_waits(self) -> Iterator[Candidate]:
        second = self._accesses[-1]
        refills = second.get("action") != "read" and second.get("unit") != "tensor core"
        waits = self._phase_waits_at(self._parties.before_second(), refills=refills)
        # A reader's wait also orders the refill that follows it, and a repeat may be the reader.
        at_repeats = self._phase_waits_at(self._parties.beside_repeats(after=False), refills=False)
        return _interleave(at_repeats, waits) if refills else waits

    def _phase_waits_at(self, gaps: list[Gap], *, refills: bool) -> Iterator[Candidate]:
        wait = self._spell(self._dialect.phase_wait, gaps[0]) if gaps else None
        for gap, code in phase_waits(
            gaps, self._parties.first, self._dialect, wait, refills=refills
        ):
            yield _insert(gap, code, turn=_WAIT)


def _role_barriers(gap: Gap) -> list[str]:
    """The named barriers that the gap's function uses elsewhere, nearest first."""
    calls = [
        call
        for call in calls_in(gap.spot.function)
        if callee_of(call) == "arrive_and_wait" or (callee_of(call) == "barrier" and call.keywords)
    ]
    calls.sort(key=lambda call: abs(call.lineno - gap.spot.statement.lineno))
    return list(dict.fromkeys(map(ast.unparse, calls)))[:2]
