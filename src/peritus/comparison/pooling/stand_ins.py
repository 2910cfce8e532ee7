"""Known cases, cut down to the very examiners who answered an unknown one. They show what its ratio costs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.pooling.panels import Panels

_MOST_PANELS = 32
_MOST_CASES = 1_000
"""For each panel."""


@dataclass(frozen=True, eq=False)
class StandIns:
    example: Ints
    """For each panel: an unknown case that it answered."""
    share: Floats
    """For each panel: the share of the unknown cases that it stands for."""
    panel: Ints
    """For each stand-in."""
    case: Ints
    """For each stand-in: the known case, which every member of its panel answered."""
    size: Ints
    opinions: Ints
    """Stand-in by stand-in."""

    @classmethod
    def of(cls, panels: Panels) -> Self:
        """Where the unknown cases are many, it takes the panels of an even spread of them."""
        owner, examiner = panels.case_of_opinion, np.empty_like(panels.case_of_opinion)
        examiner[panels.opinion] = panels.examiner
        unknown = _spread(np.flatnonzero(~panels.known), panels.rank, _MOST_PANELS)
        chosen = {case: tuple(examiner[owner == case]) for case in unknown}
        teams, empty = list(chosen.values()), np.empty(0, np.int64)
        examples = {team: case for case, team in chosen.items()}
        cases, opinions = [], []
        for team in examples:
            theirs = np.isin(examiner, team)
            answered = np.flatnonzero(panels.known & (np.bincount(owner, theirs) == len(team)))
            cases.append(np.sort(_spread(answered, panels.rank, _MOST_CASES)))
            opinions.append(np.flatnonzero(theirs & np.isin(owner, cases[-1])))
        example = np.array(list(examples.values()), np.int64)
        panel = np.repeat(np.arange(len(cases)), np.array([len(each) for each in cases], np.int64))
        share = np.array([teams.count(team) / len(teams) for team in examples])
        case, kept = (np.concatenate([empty, *each]) for each in (cases, opinions))
        return cls(example, share, panel, case, panels.size[example][panel], kept)

    def means(self, opinions: Floats) -> Floats:
        return np.add.reduceat(opinions[self.opinions], self.size.cumsum() - self.size) / self.size

    def of_panel(self, panel: int, cases: Bools) -> Bools:
        """Marks its stand-ins among these cases."""
        return np.asarray((self.panel == panel) & cases[self.case])


def _spread(cases: Ints, rank: Ints, most: int) -> Ints:
    """At most so many, evenly spaced by rank."""
    taken = min(most, len(cases))
    return cases[rank[cases].argsort()][(2 * np.arange(taken) + 1) * len(cases) // max(2 * taken, 1)]
