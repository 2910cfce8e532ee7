"""A small study, and plain views of what was read."""

import polars as pl
import pytest

from peritus import InputError, load
from tests.refusals import with_flags

HEADER = ("examiner", "group", "item", "truth", "response")
ROWS = [
    ("Zoë", "expert", "P1", "same", 12),
    ("Zoë", "expert", "P2", "different", 1),
    ("007", "expert", "P1", "same", 7),
    ("007", "expert", "P2", "different", 3),
    ("7", "novice", "P1", "same", 2),
    ("7", "novice", "P2", "different", 10),
]
FRAME = pl.DataFrame(ROWS, schema=HEADER, orient="row")
EXPECTED = [(e, g, i, truth == "same", str(response)) for e, g, i, truth, response in ROWS]


def text(rows=(HEADER, *ROWS), separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def labels(factor):
    return [factor.labels[code] for code in factor.codes]


def responses(study):
    return [study.scale.labels[step] if step >= 0 else step for step in study.response.tolist()]


def trials(study):
    identifiers = map(labels, (study.examiner, study.group, study.item))
    return list(zip(*identifiers, study.same.tolist(), responses(study), strict=True))


def one_examiner(response, truth=None, **columns):
    """A frame with an item for each response, and truths that alternate unless given."""
    truth = [("same", "different")[at % 2] for at in range(len(response))] if truth is None else truth
    given = {"item": range(len(response)), "truth": truth, "response": response, **columns}
    return {"examiner": ["A"] * len(response)} | {name: list(values) for name, values in given.items()}


def refusal(source, **options):
    with pytest.raises(InputError) as caught:
        load(source, **options)
    assert "`" not in with_flags(caught.value), "A mention of an option was forgotten."
    return InputError(with_flags(caught.value), option=caught.value.option)


def notes(study):
    return " ".join(map(with_flags, study.reading.notes))
