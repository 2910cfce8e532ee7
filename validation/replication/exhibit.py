"""A figure or table of a paper, and the claims that are checked against it."""

from collections.abc import Sequence
from dataclasses import dataclass

from peritus.render.view import Plot, Table, view_of

UNEXPLAINED = "differs, unexplained"


@dataclass(frozen=True)
class Claim:
    what: str
    paper: str
    ours: str
    holds: bool
    why: str = ""
    """The reason for a known difference. It is shown only if the claim does not hold."""
    fitted: bool = False
    """The input was chosen to give this value, so agreement is no evidence about the paper."""

    @property
    def verdict(self):
        if self.holds:
            return "fitted" if self.fitted else "agrees"
        return "differs" if self.why else UNEXPLAINED

    @property
    def row(self):
        return {
            "Quantity": self.what,
            "Paper": self.paper,
            "Peritus": self.ours,
            "Verdict": self.verdict,
            "Why": "" if self.holds else self.why,
        }


@dataclass(frozen=True)
class Exhibit:
    label: str
    """As the paper numbers it: "Figure 4"."""
    title: str
    note: str
    """Where ours comes from, and how it departs from the paper's."""
    block: Plot | Table | None = None
    claims: Sequence[Claim] = ()
    simulated: bool = False


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    note: str
    exhibits: Sequence[Exhibit]


def number(what, printed, ours, why="", *, fitted=False):
    """Ours agrees if it rounds to the figure as the paper prints it, such as "77%" or "18.5"."""
    digits = printed.removesuffix("%")
    unit, decimals = printed.removeprefix(digits), len(digits.partition(".")[2])
    ours *= 100 if unit else 1
    holds = abs(ours - float(digits)) <= 0.5 * 10**-decimals
    return Claim(what, printed, f"{ours:.{decimals + 1}f}{unit}", holds, why, fitted)


def plot_of(result, name=None):
    """The product's own figure of that name, or its first."""
    return next(plot for plot in view_of(result).plots if name in (None, plot.name))


def table_of(result, title):
    return next(block for block in view_of(result).blocks if block.title == title)
