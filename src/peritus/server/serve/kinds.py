"""What a test of each kind shows, asks and takes for a truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from peritus.problems import InputError
from peritus.reading.meaning.truths import truths_in
from peritus.reading.spelling import spell
from peritus.reading.tables.table import Table
from peritus.server.serve.questions import Question
from peritus.server.serve.settings import Settings

SUFFICIENCY = {
    "two-way": ("Is there enough here to reach a conclusion?", ("Inconclusive", "Conclusive")),
    "three-way": ("What would you report in casework?", ("Exclusion", "Inconclusive", "Identification")),
}


class Comparison:
    shows: tuple[tuple[str, ...], ...] = (("left",), ("right",))
    """An item needs one of each of these sets of columns."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.captions = settings, settings.captions

    def questions(self) -> tuple[Question, ...]:
        """In the order that they are asked."""
        settings = self.settings
        text = settings.question or "Do these come from the same source?"
        response = Question("response", text, settings.scale, settings.no_value)
        if settings.sufficiency is None:
            return (response,)
        sufficient = Question("sufficient", *SUFFICIENCY[settings.sufficiency])
        return (sufficient, response) if settings.sufficiency_asked == "before" else (response, sufficient)

    def reading(self) -> dict[str, Any]:
        """The keywords of `load` that give the answers their meaning."""
        settings = self.settings
        reading: dict[str, Any] = {"kind": "comparison", "scale": list(settings.scale)}
        if settings.no_value:
            reading["no_value"] = list(settings.no_value)
        if settings.sufficiency:
            reading |= {"sufficient": "sufficient", "inconclusive": ["Inconclusive"]}
        elif settings.inconclusive is not None:
            reading["inconclusive"] = list(settings.inconclusive)
        return reading

    def truths(self, table: Table, header: str) -> list[str | None]:
        return ["same" if same else "different" for same in truths_in(table, header)]

    def same_source(self, truths: Sequence[str | None]) -> list[bool] | None:
        """What trial lists are balanced on."""
        return [truth == "same" for truth in truths]


class Estimation:
    shows = (("image", "description"),)
    captions = ("Image",)

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def questions(self) -> tuple[Question, ...]:
        return (Question("response", self.settings.question or "What is your estimate, from 0 to 100?"),)

    def reading(self) -> dict[str, Any]:
        return {"kind": "estimation", "scale": "0..100"}

    def truths(self, table: Table, header: str) -> list[str | None]:
        """Truths from 0 to 100. Small ones could be proportions or percentages, and that is never guessed."""
        truths = table.numbers(header)
        known = truths[~np.isnan(truths)]
        scale = self.settings.truth_scale
        if scale is None and known.any() and known.max() <= 1:
            if table.cells[header].str.contains("%", literal=True).any():
                scale = "0..100"
            elif np.isin(known, (0, 1)).all():
                scale = "0..1"
            else:
                raise InputError(
                    f"{table.reading.source}: no truth is above 1, and answers go from 0 to 100. In the "
                    'study file, add truth_scale = "0..1" if 0.5 means a half, or truth_scale = "0..100" if '
                    "it means half of one per cent."
                )
        top = 1 if scale == "0..1" else 100
        if (outside := (truths < 0) | (truths > top)).any():
            row = int(outside.argmax())
            raise InputError(f"{table.place(row)}: the truth {truths[row]:g} is not from 0 to {top}.")
        return [None if np.isnan(truth) else spell(float(f"{truth * 100 / top:.12g}")) for truth in truths]

    def same_source(self, truths: Sequence[str | None]) -> None:
        return None


Kind = Comparison | Estimation


def kind_of(settings: Settings) -> Kind:
    kinds: dict[str, type[Kind]] = {"comparison": Comparison, "estimation": Estimation}
    return kinds[settings.kind](settings)
