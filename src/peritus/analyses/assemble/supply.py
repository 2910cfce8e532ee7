"""The items that may be used, and how many of each kind a test needs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from peritus.arrays import Floats, Ints
from peritus.inference.rounds.record import lately
from peritus.mentions import add, option
from peritus.phrases import counted, listed
from peritus.planning.checks import split_names
from peritus.problems import InputError, refusal
from peritus.reading.options import split_values
from peritus.reading.spelling import nearest, quoted, quoted_list
from peritus.study import TRUTHS, EstimationStudy, Study

AVAILABLE, CHOSEN = "not chosen", "chosen"
REASONS = {
    "flagged": "whose truth the better examiners contradict",
    "both truths": "shown under both truths",
    "not at hand": "not at hand",
    "seen lately": "seen lately",
}
_USUAL_ROUNDS, _BANDS = 2, 5


@dataclass(frozen=True)
class Avoided:
    """Whatever these examiners saw in these rounds."""

    examiners: list[str]
    rounds: list[str]

    @classmethod
    def of(
        cls, study: Study, seen: pl.DataFrame, named: str | Iterable[str], recent: int | None
    ) -> "Avoided":
        """Unless told, the first round is not recent, or a short record would leave nothing."""
        assert study.examiner is not None
        rounds = list(study.round.labels) if study.round else seen["round"].head(1).to_list()
        people = split_names(named) if isinstance(named, str) else list(map(str, named))
        known = study.examiner.labels
        for name in sorted(set(people) - set(known)):
            near = nearest(name, known)
            hint = f"Did you mean {quoted(near)}?" if near else f"The examiners are {quoted_list(known)}."
            raise refusal(
                "candidates",
                f"names {quoted(name)}, who is not in {study.reading.source}. {hint} Newcomers have seen "
                "nothing, and need not be named.",
            )
        sat = dict(seen.group_by("round").agg(pl.col("examiner").n_unique()).rows())
        since = lately(np.array([sat.get(each, 0) for each in rounds]))
        if recent is None:
            recent = min(len(rounds) - since, max(len(rounds) - 1, bool(people)))
        current = seen.filter(pl.col("round").is_in(rounds[since:]))["examiner"]
        return cls(sorted(set(people or current.unique())), rounds[-recent:]) if recent else cls([], [])

    def items(self, seen: pl.DataFrame) -> list[str]:
        lately = seen.filter(pl.col("examiner").is_in(self.examiners), pl.col("round").is_in(self.rounds))
        return lately["item"].unique().to_list()


def at_hand(study: Study, among: str | Iterable[str] | None) -> list[str]:
    assert study.item is not None
    if among is None:
        return list(study.item.labels)
    names = split_values(among) if isinstance(among, str) else list(map(str, among))
    for name in sorted(set(names) - set(study.item.labels)):
        raise refusal("among", f"names {quoted(name)}, but the items are {quoted_list(study.item.labels)}.")
    return names


def with_status(bank: pl.DataFrame, usable: list[str], seen_lately: list[str]) -> pl.DataFrame:
    item = pl.col("item")
    tests = (pl.col("flagged"), pl.col("truth").is_null(), ~item.is_in(usable), item.is_in(seen_lately))
    reasons = (pl.when(test).then(pl.lit(name)) for name, test in zip(REASONS, tests, strict=True))
    return bank.with_columns(status=pl.coalesce(*reasons, pl.lit(AVAILABLE)))


def left_out(bank: pl.DataFrame, unscored: int) -> str:
    """A sentence on the items that could not be used, if there are any."""
    counts = {words: (bank["status"] == status).sum() for status, words in REASONS.items()}
    counts["with no truth or no scored answer"] = unscored
    parts = [f"{counted(count, 'item')} {words}" for words, count in counts.items() if count]
    return f"Left out: {listed(parts)}." if parts else ""


def strata_of(study: Study, bank: pl.DataFrame, trials: int, unscored: int) -> tuple[list[Ints], list[int]]:
    """The rows of the bank that may be used, by kind, and how many to take of each."""
    free, truth = (bank["status"] == AVAILABLE).to_numpy(), bank["truth"]
    if isinstance(study, EstimationStudy) and not study.has_outcomes:
        if free.sum() >= trials:
            return bands(np.flatnonzero(free), truth.to_numpy(), trials)
        kinds = {"item": free}
    else:
        names: dict[str, object] = {f"{each}-source item": each for each in reversed(TRUTHS)}
        if isinstance(study, EstimationStudy):
            names = {"true item": study.top, "false item": 0}
        kinds = {name: free & truth.eq_missing(each).to_numpy() for name, each in names.items()}
        if trials % 2:
            raise refusal("trials", f"must be even, so that half have each truth: {trials + 1:,}, say.")
    quota, supply = trials // len(kinds), {name: int(each.sum()) for name, each in kinds.items()}
    if short := [
        f"{counted(quota - has, name)} (it has {has:,})" for name, has in supply.items() if has < quota
    ]:
        most = len(kinds) * min(supply.values())
        ways = [f"ask for {option('trials', most)} or fewer"] * (most >= 2)
        if (bank["status"] == "seen lately").any():
            ways.append(f"avoid fewer rounds (for new examiners, {add('recent', 0)})")
        advice = ", or ".join(ways) or "try out more items first"
        sentences = (
            f"For a test of {trials:,}, the bank is short of {listed(short)}.",
            left_out(bank, unscored),
            f"{advice[0].upper()}{advice[1:]}.",
        )
        raise InputError(" ".join(filter(None, sentences)), option="trials")
    return [np.flatnonzero(each) for each in kinds.values()], [quota] * len(kinds)


def bands(rows: Ints, truth: Floats, trials: int) -> tuple[list[Ints], list[int]]:
    """Fifths of the rows, from the lowest truth, with an equal share of the trials for each."""
    count = min(_BANDS, trials)
    strata = np.array_split(rows[np.argsort(truth[rows], kind="stable")], count)
    return strata, [len(each) for each in np.array_split(np.arange(trials), count)]
