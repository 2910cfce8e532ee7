"""The cautions that either kind of study can earn, each raised only where it applies."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.analyses.added_rows import AddedRows
from peritus.analyses.cautions import COUNTS_ONLY, NO_ITEMS, unknown_counts
from peritus.analyses.cells import MOST_CONTRASTS, Cells
from peritus.arrays import Bools, Floats
from peritus.mentions import option
from peritus.phrases import counted, listed
from peritus.result import Caution

CEILING = 0.95
_ENOUGH_EXAMINERS = 5
TELLING_RUN = 6  # fewer answers than this may be alike by chance


def audit_design(cells: Cells, counted_trials: Floats, groups: pl.DataFrame) -> tuple[Caution, ...]:
    return (
        *_control_group(cells),
        *_different_items(cells),
        *_unsampled(cells, counted_trials),
        *_coverage(cells, groups),
    )


def few_trials(made: str) -> Caution:
    return Caution(
        "few_trials",
        f"The typical examiner made {made}. With so few, one person's score is largely luck, and a few easy "
        "items can move a whole group. Do not rank or fail anyone on it without reading their interval.",
    )


def constant_examiners(cells: Cells, constant: Bools, answer: str) -> list[Caution]:
    layout, people = cells.layout, cells.units["examiner"]
    names = people.filter(constant).drop_nulls().unique(maintain_order=True).to_list()
    several = (np.bincount(layout.examiner)[layout.examiner] > 1)[constant].any()
    message = (
        f"{counted(len(names), 'examiner')} gave the same {answer} on every trial"
        f"{' of a group or condition' * bool(several)} ({listed(names)}). That may be inattention and not "
        f"judgement. They are counted in the scores; leave them out with {option('where')}."
    )
    return [Caution("constant_examiner", message)] if names else []


def _control_group(cells: Cells) -> Iterator[Caution]:
    design = cells.design
    changing = [at for at in design.varying if at > 0 or design.factors[at].in_time]
    uncontrolled = len(cells.layout.blocks) == 1 and len(design.varying) == 1 and changing
    if cells.layout.cells == 1 or uncontrolled:
        doubt = (
            "a change between conditions may come from practice or easier items, and not from what was "
            "done between"
            if cells.layout.cells > 1
            else "a good score may mean skilled examiners or merely an easy test"
        )
        yield Caution(
            "no_control_group", f"The study has no control group, such as novices. Without one, {doubt}."
        )


def _different_items(cells: Cells) -> Iterator[Caution]:
    """Two cells saw different items if their examiners share fewer across the divide than within it."""
    layout = cells.layout
    if layout.item is None:
        return
    shown = layout.by_item(np.ones(len(layout.unit)))
    people = layout.by_cell(np.ones(layout.units))
    across = shown.T @ shown
    within, pairs = np.diag(across) - shown.sum(axis=0), people * (people - 1)
    controlled = any(len(term.compared) > 1 for term in cells.contrasts)
    found = []
    for term, row in zip(cells.contrasts, cells.contrast_weights, strict=True):
        if len(term.compared) > 1 or (controlled and 0 not in term.compared):
            continue
        a, b = both = np.flatnonzero(row)
        length = (shown.sum(axis=0) / people)[both].min()
        usual = min(within[both].sum() / pairs[both].sum(), length) if pairs[both].any() else length
        expected = usual * people[a] * people[b]
        by_chance = 4 * np.sqrt(expected * (1 - usual / length))
        if across[a, b] == 0 < expected or across[a, b] < min(0.97 * expected, expected - by_chance):
            found.append(f"{cells.names[a]} and {cells.names[b]}")
    if found:
        yield Caution(
            "different_items",
            f"These did not see the same items: {'; '.join(found[:5])}{' and others' if found[5:] else ''}. "
            "A difference between them may be a difference between their items. The intervals allow for "
            "that only if both sets were drawn at random from one pool.",
        )


def _unsampled(cells: Cells, counted_trials: Floats) -> Iterator[Caution]:
    study = cells.study
    if study.examiner is None:
        yield added.caution() if (added := AddedRows.of(cells)) else COUNTS_ONLY
    elif study.item is None:
        yield NO_ITEMS
    if (unknown := np.isnan(cells.layout.by_cell(cells.layout.by_unit(counted_trials)))).any():
        yield unknown_counts(cells, unknown)
    if cells.layout.cells > 2 and len(cells.contrast_table) == 0 and cells.layout.cells**2 > MOST_CONTRASTS:
        yield Caution(
            "too_many_contrasts",
            f"There would be more than {MOST_CONTRASTS:,} contrasts, so none is given. Keep fewer groups "
            f"with {option('where')}.",
        )


def _coverage(cells: Cells, groups: pl.DataFrame) -> Iterator[Caution]:
    if cells.study.examiner is None:
        return
    people = cells.layout.by_cell(np.ones(cells.layout.units))
    scored = groups["examiners"].to_numpy().reshape(cells.layout.cells, -1).min(axis=1)
    if (few := people < _ENOUGH_EXAMINERS).any():
        lone = " A group of one has no interval: see that examiner's own." if (people == 1).any() else ""
        yield Caution(
            "few_examiners",
            f"There were fewer than {_ENOUGH_EXAMINERS} examiners{cells.where(few)}, too few to say much "
            f"about others like them.{lone}",
        )
    if (short := scored < people).any():
        yield Caution(
            "undefined_scores",
            f"Some measures are undefined for {(people - scored).sum():,.0f} of the "
            f"{people[short].sum():,.0f} examiners{cells.where(short)}; the examiners' table gives each "
            "reason. A group's figure covers the others, and its row says how many they are.",
        )
