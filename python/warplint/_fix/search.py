"""Finds changes that mend findings and do no harm.

A candidate is taken if its finding is gone, no error or warning is new, and no kernel is less
checked, in every kernel that has code from an edited file. One that only trades its finding for
another, as a wait does that still lacks its barrier, is carried on. Effort is counted in compiles.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from .._report import Finding, Report
from .compilers import Kernel
from .places import Parties
from .remedies import Candidate, Proposer
from .source import Change
from .trials import Trial, Workbench

_CANDIDATES_PER_FINDING = 24
_CANDIDATES_PER_FURTHER_STEP = 6
_CHAINS_TO_FOLLOW = 2
_LONGEST_CHAIN = 3
#: How many findings of one kernel may get no fix before the rest are left too.
_MOST_FAILURES = 3
#: Once a candidate has passed and errors remain, this many more are tried, in case one mends all.
_LOOKAHEAD = 3

_Identity = tuple[str, str, frozenset[tuple[str, int]]]


def _identity(finding: Finding) -> _Identity:
    other = finding.related[:1] if len(finding.witness.get("accesses", ())) > 1 else ()
    places = (finding.source, *(note.source for note in other))
    return finding.rule, finding.pattern, frozenset((p.file, p.line) for p in places if p)


def _alarms(report: Report) -> dict[_Identity, Finding]:
    """In the order of repair. A missing wait shows as races and hangs too, a wait before a read
    also serves the overwrite that follows, and a fence helps only where order already holds."""

    def turn(finding: Finding) -> tuple[bool, int, bool]:
        turns = {"missing-async-wait": 0, "missing-proxy-fence": 2, "barrier-deadlock": 3}
        second = (finding.witness.get("accesses") or [{}])[-1]
        is_race = finding.rule.endswith("-race") or finding.rule == "missing-async-wait"
        return (
            finding.severity != "error",
            turns.get(finding.rule, 1),
            is_race and second.get("action") != "read",
        )

    return {_identity(each): each for each in sorted(report.errors + report.warnings, key=turn)}


def _hangs(report: Report) -> list[Finding]:
    return [finding for finding in report.errors if finding.rule == "barrier-deadlock"]


def _added(before: Report, after: Report) -> list[Finding]:
    """The same fault, found to be certain where it was only possible, counts as new."""
    known = _alarms(before)
    return [
        finding
        for identity, finding in _alarms(after).items()
        if identity not in known
        or (finding.severity, known[identity].severity) == ("error", "warning")
    ]


def _is_checked_no_less(before: Report, after: Report) -> bool:
    return len(after.kernels) == len(before.kernels) and len(after.incomplete) <= len(
        before.incomplete
    )


@dataclass(frozen=True, eq=False)
class Step:
    """Candidates on top of the fixes so far."""

    titles: tuple[str, ...]
    changes: tuple[Change, ...]
    trial: Trial


class Search:
    def __init__(self, bench: Workbench, kernels: Sequence[Kernel]) -> None:
        self._bench = bench
        self._kernels = kernels
        self.fixes: list[Step] = []

    @property
    def changes(self) -> tuple[Change, ...]:
        return tuple(change for fix in self.fixes for change in fix.changes)

    def present(self, kernel: Kernel) -> Trial:
        """The kernel with the fixes so far."""
        original = self._bench.original(kernel)
        if all(change.file not in original.files for change in self.changes):
            return original
        trial = self._bench.attempt(kernel, self.changes)
        assert trial, "every fix was tried on every kernel that it reaches"
        return trial

    def repair(self, kernel: Kernel) -> None:
        """Adds fixes, and then drops those that the later ones have made needless."""
        earlier = len(self.fixes)
        self._mend(kernel)
        for fix in self.fixes[earlier:-1]:
            fewer = tuple(change for change in self.changes if change not in fix.changes)
            trial, present = self._bench.attempt(kernel, fewer), self.present(kernel).report
            if (
                trial
                and _is_checked_no_less(present, trial.report)
                and not _added(present, trial.report)
                and self._harms_no_other(kernel, fewer)
            ):
                self.fixes.remove(fix)

    def _mend(self, kernel: Kernel) -> None:
        tried: set[_Identity] = set()
        failures = 0
        while failures < _MOST_FAILURES:
            start = Step((), self.changes, self.present(kernel))
            left = _alarms(start.trial.report)
            aim = next((identity for identity in left if identity not in tried), None)
            if aim is None:
                return
            tried.add(aim)
            step = self._extend(kernel, start, start, left[aim], aim)
            if step is None:
                failures += 1
                continue
            self.fixes.append(replace(step, changes=step.changes[len(self.changes) :]))

    def _open(self, start: Step, step: Step, aim: _Identity) -> list[Finding]:
        """The findings that stand in the way of calling `step` a fix."""
        same = _alarms(step.trial.report).get(aim)
        # A run that hangs ends early, and what it no longer shows may still be there.
        report = step.trial.report
        return ([same] if same else []) + _added(start.trial.report, report) + _hangs(report)

    def _take(self, kernel: Kernel, last: Step, candidate: Candidate) -> Step | None:
        changes = (*last.changes, *candidate.changes)
        trial = self._bench.attempt(kernel, changes)
        if not trial or not _is_checked_no_less(last.trial.report, trial.report):
            return None
        return Step((*last.titles, candidate.title), changes, trial)

    def _extend(
        self, kernel: Kernel, start: Step, last: Step, finding: Finding, aim: _Identity
    ) -> Step | None:
        parties = Parties(finding, self._bench.source, last.trial.lines)
        proposer = Proposer(finding, parties, kernel.dialect, self._bench.globals_of)
        most = _CANDIDATES_PER_FURTHER_STEP if last.titles else _CANDIDATES_PER_FINDING
        fresh = (each for each in proposer.candidates() if each.changes[0] not in last.changes)
        passed: list[Step] = []
        traded: list[Step] = []
        patience = _LOOKAHEAD
        for candidate in islice(fresh, most):
            if passed and (patience := patience - 1) < 0:
                break
            step = self._take(kernel, last, candidate)
            if not step:
                continue
            if not (still_open := self._open(start, step, aim)):
                step = self._laxest(kernel, last, candidate, step)
                if self._harms_no_other(kernel, step.changes):
                    passed.append(step)
                    if not step.trial.report.errors:
                        break
            elif not _hangs(step.trial.report) and _identity(finding) not in map(
                _identity, still_open
            ):
                traded.append(step)
        if passed:
            return min(passed, key=lambda step: len(_alarms(step.trial.report)))
        traded.sort(key=lambda step: len(_alarms(step.trial.report)))
        for step in traded[:_CHAINS_TO_FOLLOW] if len(last.titles) + 1 < _LONGEST_CHAIN else ():
            if finished := self._extend(kernel, start, step, self._open(start, step, aim)[0], aim):
                return finished
        return None

    def _laxest(self, kernel: Kernel, last: Step, candidate: Candidate, step: Step) -> Step:
        for form in candidate.laxer:
            laxer = self._take(kernel, last, form)
            if not laxer or _added(step.trial.report, laxer.trial.report):
                break
            step = laxer
        return step

    def _harms_no_other(self, kernel: Kernel, changes: tuple[Change, ...]) -> bool:
        edited = {change.file for change in changes}
        for other in self._kernels:
            if other is kernel or edited.isdisjoint(self._bench.original(other).files):
                continue
            before, after = self.present(other).report, self._bench.attempt(other, changes)
            if (
                not after
                or not _is_checked_no_less(before, after.report)
                or _added(before, after.report)
            ):
                name = before.kernels[0].name if before.kernels else "another kernel"
                self._bench.notes[f"a fix was left out, since it would harm {name}"] = None
                return False
        return True
