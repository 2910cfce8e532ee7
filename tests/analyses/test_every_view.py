"""What holds of every figure and table of every analysis."""

import math
import re

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest

from peritus.analyses.report import in_report
from peritus.commands import ANALYSES, module_of
from peritus.render.columns import holds_numbers
from peritus.render.exact import as_read, untagged, values_in
from peritus.render.view import Table, view_of
from tests.analyses.figure_checks import CHECKS
from tests.drawn import key_names, overprinted
from tests.results import RESULTS, result_of


def agree(pairs):
    pairs = [(np.asarray(drawn), np.asarray(expected)) for drawn, expected in pairs]
    assert pairs, "the check compared nothing"
    for drawn, expected in pairs:
        assert drawn.shape == expected.shape
        if drawn.dtype.kind == "U":
            assert drawn.tolist() == expected.tolist()
        else:
            np.testing.assert_allclose(drawn.astype(float), expected.astype(float), rtol=1e-7, atol=1e-9)


def analysis_of(name):
    return re.match(r"\w+", name)[0]


def test_every_figure_has_a_check():
    declared = {(name, figure) for name in ANALYSES for figure in module_of(name).ANALYSIS.figures}
    declared -= {("report", in_report(name, figure)) for name, figure in declared if name != "report"}
    checked = {(analysis_of(name), name.partition("/")[2]) for name in CHECKS}
    assert declared - checked == set(), "add a check to figure_checks.py"


@pytest.mark.parametrize("name", CHECKS)
def test_a_figure_draws_its_table(name):
    result = result_of(name.partition("/")[0])
    figure = result.plot(name.partition("/")[2])
    agree(CHECKS[name](figure, result.tables))
    moved = (cs.float() * 0.999, (cs.integer() & cs.matches("^(k|position|examiners)$")) + 1)
    with pytest.raises((AssertionError, ValueError)):
        agree(CHECKS[name](figure, {key: table.with_columns(moved) for key, table in result.tables.items()}))


@pytest.mark.parametrize("name", [name for name in RESULTS if analysis_of(name) not in ("simulate", "power")])
def test_long_labels_neither_overprint_nor_become_alike(name):
    result = result_of(name, long=True)
    # A report's other figures are its parts'.
    for plot in view_of(result).plots[: 1 if result.parts else None]:
        assert plot.name in module_of(result.analysis).ANALYSIS.figures
        figure = result.plot(plot.name)
        assert overprinted(figure) == [], plot.name
        assert len(set(key_names(figure))) == len(key_names(figure))


@pytest.mark.parametrize("name", RESULTS)
def test_a_tables_numbers_have_their_values_behind_them(name):
    """Otherwise the page would sort them as text, and its download would be rounded or on another scale."""
    for table in (each for each in view_of(result_of(name)).blocks if isinstance(each, Table)):
        built = table.build()
        for column, read in zip(built, as_read(built), strict=True):
            values = values_in(column)
            assert values or not holds_numbers(read) or read.name in ("Band", "Level"), (
                table.title,
                read.name,
            )
            if column.dtype == pl.String and "" in values:
                for text, value in zip(read, values[""], strict=True):
                    assert value is None or reads_as(text, value), (table.title, read.name, text, value)
        assert untagged(table.title + table.caption) == table.title + table.caption


def reads_as(text, value):
    """Whether a number in the text is the value, its per cent or its reciprocal, once rounded."""
    for digits in re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", text.replace(",", "").replace("−", "-")):
        step = 10.0 ** -len(digits.partition(".")[2])
        forms = (value, 100 * value, 1 / value if value else 0)
        if any(math.isclose(float(digits), each, rel_tol=0.05, abs_tol=step) for each in forms):
            return True
    return False
