"""Who was trained, and after which round."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from peritus.analyses.track import TrackOptions
from peritus.arrays import Bools
from peritus.mentions import option
from peritus.problems import refusal
from peritus.reading.options import split_values
from peritus.reading.spelling import fold, quoted, quoted_list


def trained_in(options: TrackOptions) -> dict[str, str]:
    """For each person who was trained, the last round before it, as they were typed."""
    given: Any = options.trained
    if given is None:
        if options.trained_after is not None:
            raise refusal("trained", f"is missing: {option('trained_after')} says only when.")
        return {}
    if not isinstance(given, Mapping):
        names = split_values(given) if isinstance(given, str) else map(str, given)
        given = {
            name: when if equals else None for name, equals, when in (each.partition("=") for each in names)
        }
    found = {
        str(name).strip(): options.trained_after if when is None else when for name, when in given.items()
    }
    if not found or None in found.values():
        raise refusal("trained_after", "is missing. Give the last round before the training.")
    return {name: str(when).strip() for name, when in found.items()}


def since_training(trained: Mapping[str, str], examiners: Sequence[str], rounds: Sequence[str]) -> Bools:
    """(examiners, rounds): the rounds after each person's training."""
    since = np.zeros((len(examiners), len(rounds)), bool)
    for name, when in trained.items():
        since[_place(name, examiners, "examiners"), _place(when, rounds, "rounds") + 1 :] = True
    return since


def _place(label: str, labels: Sequence[str], what: str) -> int:
    alike = [at for at, each in enumerate(labels) if each == label]
    alike = alike or [at for at, each in enumerate(labels) if fold(each) == fold(label)]
    if len(alike) != 1:
        raise refusal("trained", f"names {quoted(label)}, but the {what} are {quoted_list(labels, 20)}.")
    return alike[0]
