"""The columns of the trials that describe the items, such as the names of their images."""

import numpy as np
import polars as pl

from peritus.analyses.design.items import OWN_COLUMNS
from peritus.reading.described import PREFIX
from peritus.reading.spelling import fold
from peritus.reading.tables.table import Table
from peritus.study import Study

_IMAGE = r"(?i)\.(png|jpe?g|tiff?|bmp|gif|webp)$"
_MOSTLY = 0.9


def own_columns(study: Study, names: list[str]) -> list[pl.Series]:
    """For the named items, the latest value of each column that goes with the item, and not with the round.

    The column that names the items is one of them if it is also what is shown: an image or a description.
    """
    if study.columns is None or study.row is None or study.item is None:
        return []
    roles = Table.of(study).guess_roles()
    item = roles.pop("item", None)
    taken = {*OWN_COLUMNS, *(fold(name) for role, name in roles.items() if role != "group")}
    if study.source_of is not None:
        taken |= {
            f"source {each}" if f"source {each}" in study.columns else each for each in ("file", "sheet")
        }
    rounds = np.zeros(len(study), int) if study.round is None else study.round.codes
    trials = pl.DataFrame({"item": study.item.codes, "round": rounds})
    code = {name: at for at, name in enumerate(study.item.labels)}
    wanted, found = pl.DataFrame({"item": [code[each] for each in names]}, {"item": trials["item"].dtype}), []
    for column in study.columns:
        name = column.name
        if fold(name) in taken or fold(name).startswith(PREFIX):
            continue
        if item and fold(name) == fold(item) and not _is_shown(column):
            continue
        values = trials.with_columns(value=column.gather(study.row)).drop_nulls().unique()
        if _goes_with_items(values):
            latest = values.sort("round", "value").unique("item", keep="last")
            found.append(
                wanted.join(latest, on="item", how="left", maintain_order="left")["value"].alias(name)
            )
    return [each for each in found if each.is_not_null().any()]


def _is_shown(column: pl.Series) -> bool:
    is_text = fold(column.name) in ("description", "text", "statement", "question")
    return is_text or bool(column.drop_nulls().head(50).str.contains(_IMAGE).all())


def _goes_with_items(values: pl.DataFrame) -> bool:
    """`values` has each distinct item, round and value."""
    of_rounds = values.n_unique(["round", "value"]) == values["round"].n_unique()
    if of_rounds and (values["value"].n_unique() > 1 or values.is_empty()):
        return False
    return values.n_unique(["item", "round"]) >= _MOSTLY * len(values)
