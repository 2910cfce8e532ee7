"""The law that `load(study.to_frame())` is the same study."""

import numpy as np
import polars as pl
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from peritus import InputError, load
from peritus.study import Factor

COMPARISONS = {"truth": ["Match", "Non-match"]}
ANSWERS = [
    (COMPARISONS | {"response": ["ID", "Inconclusive", "Exclusion", "Probably same", "NV", None]}, {}),
    (COMPARISONS | {"response": [1, 2, 5, 6, -1]}, {"scale": "6..1", "missing": -1}),
    (COMPARISONS | {"response": [1, 2, 5, 7]}, {"scale": "1..7", "inconclusive": "2..4"}),
    (COMPARISONS | {"response": [1, 4, "?"]}, {"scale": "1..4", "inconclusive": "?"}),
    (COMPARISONS | {"response": ["a, b", "NA", "no value"]}, {"scale": ["a, b", "NA", "no value"]}),
    (COMPARISONS | {"response": [-7.25, -0.5, 0.125, 3.75, None]}, {"scale": "-10..10"}),
    (COMPARISONS | {"response": ["same", "different"], "sure": [1, 2, 3]}, {"confidence": "sure"}),
    (COMPARISONS | {"response": [1, 3, 6, None], "sufficient": ["yes", "no", "NV"]}, {"scale": "1..6"}),
    (COMPARISONS | {"response": ["ID", "Exclusion"], "n": [0, 3, 1200, None]}, {"count": "n"}),
    (COMPARISONS | {"response": ["ID", "Exclusion"]}, {"examiner": "none"}),
    (COMPARISONS | {"response": ["1 Exclusion", "2 Likely different", "3 ID"]}, {"scale": "1..3"}),
    (COMPARISONS | {"response": ["-inf", -0.25, 0.5, 7.75]}, {"scale": "-inf..inf", "inconclusive": "-1..1"}),
    ({"truth": [12.5, 80, None], "response": [0, 33.3, 100, None]}, {"scale": "0..100"}),
    ({"truth": ["1%", "2%"], "response": [0, 33.3]}, {"scale": "0..100"}),
    ({"truth": ["yes", "no"], "response": [0.1, 0.625, 1]}, {"scale": "0..1", "kind": "estimation"}),
    ({"response": [10, 62.5]}, {"scale": "0..100"}),
]
VARIABLES = {
    "who": ["007", "7", "NA", "Zoë"],
    "session": ["pre", "post"],
    "Presentation": ["left", "right"],
    "examiner": ["north", "south, east"],
    "years": [0.5, 1.234, 1e-7, 2000, None],
    "order": range(100),
}
DESIGNS = [
    {"group": "none"},
    {"group": "none", "condition": "session", "item": "none"},
    {"group": "examiner", "covariates": "years", "sequence": "order"},
    {"factors": "session,examiner,Presentation", "covariates": "years,order"},
]


def plain(value):
    if isinstance(value, Factor):
        return value.labels, value.codes.tolist(), value.name, value.in_time
    if isinstance(value, tuple | dict):
        return [plain(each) for each in (value.items() if isinstance(value, dict) else value)]
    return repr(value.tolist()) if isinstance(value, np.ndarray) else value


def contents(study):
    names = "examiner item factors covariates scale presentation count response same truth insufficient"
    return {name: plain(getattr(study, name, None)) for name in names.split()}


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.sampled_from(ANSWERS), st.sampled_from(DESIGNS), st.integers(2, 30), st.randoms(use_true_random=True)
)
def test_a_frame_gives_the_same_study(answers, design, size, random):
    values, options = answers
    columns = {name: random.choices(each, k=size) for name, each in (VARIABLES | values).items()}
    columns["item"] = [f"{truth}-{random.randrange(2)}" for truth in columns.get("truth", [""] * size)]
    settled = {"examiner": "who", "sequence": "none", "duplicates": "keep", "spellings": "keep"}
    settled |= {"blanks": "unanswered", "confirm": "rows,within,scale,units,task", "count": "none"}
    try:
        study = load(columns, **settled | design | options)
    except InputError:
        assume(False)
    assert contents(load(study.to_frame())) == contents(study)


def test_the_frame_has_plain_columns_and_survives_a_file(write):
    study = load(write("reader,case,mating,rating,rt\nAnn,P1,1,6,900\nAnn,P2,0,,700\n"), scale="1..6")
    frame = study.to_frame()
    assert frame.select(pl.exclude("^peritus_.*$")).rows(named=True) == [
        {"examiner": "Ann", "item": "P1", "truth": "same", "response": "6", "rt": 900},
        {"examiner": "Ann", "item": "P2", "truth": "different", "response": None, "rt": 700},
    ]
    assert contents(load(write(frame.write_csv()))) == contents(study)
