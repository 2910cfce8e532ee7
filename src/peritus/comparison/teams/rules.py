"""The rules that count members' conclusions. Members are drawn from an item's tally without replacement."""

from math import comb

import numpy as np

from peritus.arrays import Floats

RULES = ("unanimous", "verify_identifications", "arbitrated", "majority", "mean")
DIFFERENT, INCONCLUSIVE, SAME, EXAMINATIONS = range(4)
"""The columns of `outcomes`. The first three are those of a tally."""
ARBITRATED_SIZE = 3


def rules_for(size: int) -> list[str]:
    return [rule for rule in RULES if rule != "arbitrated" or size in (1, ARBITRATED_SIZE)]


def needed(rule: str, size: int) -> tuple[int, int]:
    """The fewest members who must say different source, and same source, for the team to say so."""
    most = size // 2 + 1
    return {"unanimous": (size, size), "verify_identifications": (1, size), "mean": (1, 1)}.get(
        rule, (most, most)
    )


def drawn(tally: Floats, size: int) -> Floats:
    """(size + 1, ..., class): the chance that k of `size` members are of each class, for k from 0.

    C(a, k) C(n − a, size − k) / C(n, size), with a of the n answers in the class. 0 if n < size.
    """
    n = tally.sum(axis=-1, keepdims=True)
    own, others, anyone = [np.ones_like(tally)], [np.ones_like(tally)], np.ones_like(n)
    for taken in range(size):
        own.append(own[-1] * np.maximum(tally - taken, 0))
        others.append(others[-1] * np.maximum(n - tally - taken, 0))
        anyone = anyone * np.maximum(n - taken, 1)
    return np.stack([comb(size, k) * own[k] * others[size - k] for k in range(size + 1)]) / anyone


def outcomes(rules: list[str], tally: Floats, size: int, algorithm: Floats | None = None) -> Floats:
    """(rows, rule, outcome): the chance of each of the team's conclusions, and its examinations.

    `tally` is (rows, 3). `algorithm`, shaped alike, is the chance of each conclusion of a member who is an
    algorithm: it counts in `size`, and costs no examination.
    """
    people = size - (algorithm is not None)
    at_least = drawn(tally, people)[::-1].cumsum(axis=0)[::-1]
    at_least = np.concatenate([at_least, np.zeros_like(at_least[:1])])
    if algorithm is not None:
        at_least[1:] += algorithm * (at_least[:-1] - at_least[1:])
    first = drawn(tally, 1)[1]
    found = np.empty((len(tally), len(rules), 4))
    for rule, row in zip(rules, found.transpose(1, 2, 0), strict=True):
        against, favouring = needed(rule, size)
        row[DIFFERENT], row[SAME] = at_least[against, :, DIFFERENT], at_least[favouring, :, SAME]
        row[EXAMINATIONS] = people
        if rule == "verify_identifications":
            row[DIFFERENT], row[EXAMINATIONS] = first[:, DIFFERENT], 1 + (people - 1) * first[:, SAME]
        elif rule == "arbitrated" and size > 1:
            # The middle of three conclusions is on a side when two are, whoever is asked last.
            alike = drawn(tally, 2)[2] if algorithm is None else first * algorithm
            row[EXAMINATIONS] -= alike.sum(axis=-1)
        row[INCONCLUSIVE] = undecided(row[DIFFERENT], row[SAME])
    return found


def undecided(different: Floats, same: Floats) -> Floats:
    rest = 1 - different - same
    return np.where(rest > 1e-13, rest, 0.0)
