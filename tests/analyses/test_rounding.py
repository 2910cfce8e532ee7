"""Wherever a report writes a number, in an answer, a finding or a table, it writes it alike."""

import re
from collections import defaultdict
from fractions import Fraction

import pytest

import peritus
from peritus import phrases
from peritus.render.columns import column_text
from peritus.render.view import Table, view_of
from tests.analyses.test_first_page import STUDIES

TAGGED = re.compile("\ufdd1([^\ufdd1\ufdd2]+)\ufdd1([^\ufdd2]*)\ufdd2")


def in_tables(result):
    """Each exact value, with its text."""
    for table in (each.build() for each in view_of(result).blocks if isinstance(each, Table)):
        for column in table:
            if column.dtype.is_float():
                yield from zip(column.drop_nulls(), column_text(column.drop_nulls()), strict=True)
            else:
                yield from (
                    (float(value), text) for cell in column for value, text in TAGGED.findall(str(cell))
                )


def forms_of(pairs):
    """Unrelated counts can give one simple fraction, so those are left out."""
    forms = defaultdict(set)
    for value, text in pairs:
        digits = re.fullmatch(r"−?([\d.,]+)(?:%| pp)?", text)
        if digits and abs(Fraction(value).limit_denominator(500) - value) > 1e-9:
            forms[f"{abs(value):.10g}"].add(digits[1])
    return forms


def with_sentences(make, monkeypatch):
    pairs, written = [], phrases._written

    def noted(value, decimals, two_figures_below, top):
        pairs.append((value / top, written(value, decimals, two_figures_below, top)))
        return pairs[-1][1]

    with monkeypatch.context() as patched:
        patched.setattr(phrases, "_written", noted)
        return make(), pairs


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("conclusions", {"skip": "ability,bayes_factor", "audience": "court"}),
        ("factors", {"only": "measures,errors"}),
        ("rounds", {"only": "track,teams", "pass_mark": 0.7}),
        ("estimates", {"only": "measures,explain", "terms": "group"}),
    ],
)
def test_a_number_has_one_form(name, options, monkeypatch):
    result, said = with_sentences(lambda: peritus.report(STUDIES[name][0](), **options), monkeypatch)
    shown = list(in_tables(result))
    assert len(forms_of(said).keys() & forms_of(shown).keys()) > 5
    assert not {value: texts for value, texts in forms_of(said + shown).items() if len(texts) > 1}
