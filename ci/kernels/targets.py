"""A share of kernels or deletions, held against its target."""

from collections.abc import Sequence
from dataclasses import dataclass

from .table import print_table


@dataclass(frozen=True)
class Share:
    measure: str
    part: int
    whole: int
    #: Both bounds are percentages.
    at_least: float = 0
    at_most: float = 100

    @property
    def missed(self) -> bool:
        return not self.at_least * self.whole <= 100 * self.part <= self.at_most * self.whole

    def cells(self) -> tuple[str, str, str]:
        target = f"at least {self.at_least}%" if self.at_least else f"at most {self.at_most}%"
        return (
            self.measure,
            f"{self.part} of {self.whole} ({self.part / self.whole:.1%})",
            ("none" if self.at_most == 0 else target) + (" (missed)" if self.missed else ""),
        )


def print_shares(shares: Sequence[Share]) -> None:
    rows = [share.cells() for share in shares if share.whole]
    print_table(("Measure", "Result", "Target"), rows)
