"""A study, arranged for the sampler."""

from dataclasses import dataclass

import numpy as np

from peritus.arrays import Floats, Ints
from peritus.inference.layout import Layout
from peritus.study import EstimationStudy


@dataclass(frozen=True, eq=False)
class ArrangedTrials:
    """Trials by unit and units by cell, on the 0 to 1 scale. Each cell is one of the model's groups.

    The order comes from the answers, so that names and the order of rows change no random number.
    """

    response: Floats
    item: Ints
    truth: Floats | None
    """Each item's. Where truths are known, the items are the distinct truths."""
    first_trial: Ints
    first_unit: Ints
    unit_place: Ints
    """Where each unit stands in `unit_labels`, and in the draws."""
    item_place: Ints
    length: float
    """The number of items that scores are scaled to."""
    unit_labels: tuple[str, ...]
    group_labels: tuple[str, ...]
    item_labels: tuple[str, ...]

    @property
    def item_means(self) -> Floats:
        return np.bincount(self.item, self.response) / np.bincount(self.item)

    @classmethod
    def of(cls, study: EstimationStudy, *, truth_known: bool) -> "ArrangedTrials":
        """Arrange scored trials. Units are labelled in the order of `Layout`."""
        assert study.examiner is not None
        cell = study.cell
        layout = Layout.of_trials(study.examiner.codes, None, cell.codes)
        response = proportions(study.response, study.top)
        truth, item_labels = None, np.empty(0, dtype=str)
        if truth_known:
            truth, item = np.unique(proportions(study.truth, study.top), return_inverse=True)
            item_place = np.arange(len(truth))
        else:
            assert study.item is not None
            item_labels, rank = np.unique(study.item.labels, return_inverse=True)
            item = rank[study.item.codes]
            item_place = _signature(item, response).argsort(kind="stable")
            item = item_place.argsort()[item]
        names = np.array(study.examiner.labels)[layout.examiner]
        unit_place = np.lexsort([names, _signature(layout.unit, response + 2 * item), layout.cell])
        unit = unit_place.argsort()[layout.unit]
        order = np.lexsort([response, item, unit])
        repeated = len(study.examiner) < layout.units
        return cls(
            response=response[order],
            item=item[order].astype(np.uint32),
            truth=truth,
            first_trial=_firsts(unit).astype(np.uint64),
            first_unit=_firsts(layout.cell),
            unit_place=unit_place,
            item_place=item_place,
            length=float(np.bincount(unit).max() if study.item is None else len(study.item)),
            unit_labels=tuple(
                f"{name}, {cell.labels[c]}" if repeated else str(name)
                for name, c in zip(names, layout.cell, strict=True)
            ),
            group_labels=cell.labels,
            item_labels=tuple(map(str, item_labels)),
        )


def proportions(values: Floats, top: float) -> Floats:
    """Values on the 0 to 1 scale, the same to the last bit whether the file held per cent or proportions."""
    return (values / top).round(13)


def _signature(codes: Ints, values: Floats) -> Floats:
    """For each code, a sum of whole numbers made from its values: exact, in any order."""
    return np.bincount(codes, np.rint(1e8 * np.sqrt(values))).astype(np.float64)


def _firsts(codes: Ints) -> Ints:
    return np.concatenate([[0], np.bincount(codes).cumsum()])
