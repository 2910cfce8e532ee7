import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import peritus
from peritus import load
from peritus.reading.loading import read_table
from tests.reading.samples import FRAME, labels, notes, one_examiner, refusal
from tests.refusals import refused


def crossed(examiners, items, is_same):
    rows = [
        (e, f"P{i}", ("different", "same")[is_same(e, i)]) for e in range(examiners) for i in range(items)
    ]
    return pl.DataFrame(rows, schema=["examiner", "item", "truth"], orient="row").with_columns(
        response="truth"
    )


def test_label_spelling():
    truth = ["Match", "match ", "nonmatch", "Non-Match"]
    for options in ({}, {"same": "MATCH"}):
        study = load(one_examiner([11, 9, 2, 10], truth), scale="1..12", **options)
        assert study.same.tolist() == [True, True, False, False]
        error = refusal(one_examiner([11, 9, 2, 10, 3], [*truth, "mach"]), scale="1..12", **options)
        assert 'row 5: truth "mach"' in str(error)


@pytest.mark.parametrize("response", [[1, 0], [90, 20], [0.9, 0.2]])
def test_a_truth_of_1_and_2_needs_same(response):
    assert refusal(one_examiner(response, [1, 2])).option == "same"


def test_same_settles_a_coded_truth_and_must_occur():
    frame = one_examiner([1, 5], [1.0, 2.0])
    assert load(frame, same=2, scale="1..5").same.tolist() == [False, True]
    assert refusal(frame, same=3, scale="1..5").option == "same"


def test_a_header_that_turns_the_truth_round_needs_same():
    frame = one_examiner([1, 5], mismatch=[1, 0])
    assert refusal(frame, truth="mismatch", scale="1..5").option == "same"


def test_a_code_for_no_answer_does_not_remove_a_truth():
    study = load(one_examiner([0, 2, 5], [1, 0, 1]), scale="1..5", missing=0)
    assert (study.same.tolist(), study.answered.tolist()) == ([True, False, True], [False, True, True])
    assert load(one_examiner([99, 60.5], [20, 99]), missing=99).truth.tolist() == [20, 99]


def test_an_answer_with_no_truth_stops_the_run_until_filtered():
    frame = one_examiner(["same", "same", "different"], ["same", None, "different"])
    with refused("row 2"):
        peritus.errors(load(frame))
    assert load(frame, where="truth!=").reading.left_out == {"where truth!=": 1}


def test_identifiers_are_labels_in_natural_order(write):
    people = ["60", "007", "7", "1E3", "NA", "5"]
    study = load(write("examiner,truth,response\n" + "".join(f"{e},same,same\n" for e in people)))
    assert labels(study.examiner) == people
    assert study.examiner.labels == ("1E3", "5", "007", "7", "60", "NA")


def test_groups_are_in_plain_order_and_may_not_differ_by_case_alone():
    words = ["same"] * 3
    assert load(one_examiner(words, group=["b", "G10", "G2"])).group.labels == ("G10", "G2", "b")
    assert 'row 2: group "Expert"' in str(refusal(one_examiner(words, group=["expert", "Expert", "expert"])))


def test_columns_are_never_chosen_on_a_doubt():
    assert 'Did you mean "examiner"' in str(refusal(FRAME, examiner="examinr"))
    assert refusal(FRAME.rename({"response": "rating"}).with_columns(decision=1)).option == "response"
    kinds = FRAME.drop("item").with_columns(stimulus=pl.lit("print"))
    assert refusal(pl.concat([kinds] * 3), scale="1..12").option == "item"
    assert load(kinds, scale="1..12", item="none", group="none").group.labels == ("all",)


def test_repeats_are_kept_and_known():
    twice = pl.concat([FRAME, FRAME.head(2), FRAME.head(1)])
    assert load(twice, scale="1..12").presentation.tolist() == [0] * 6 + [1, 1, 2]
    assert not load(twice.drop("item"), scale="1..12").presentation.any()


def test_a_condition_is_not_a_repeat():
    both = pl.concat([FRAME.with_columns(when=pl.lit(when)) for when in ("before", "after")])
    assert '"when" marks conditions' in notes(load(both, scale="1..12"))
    for study in (
        load(both, scale="1..12", condition="when"),
        load(both.rename({"when": "condition"}), scale="1..12"),
    ):
        assert study.factors[1].labels == ("after", "before")
        assert not study.presentation.any()


@pytest.mark.parametrize(
    ("examiners", "is_same"),
    [(2, lambda e, i: (e + i) % 2), (20, lambda e, i: (e + i) % 2), (20, lambda e, i: (e * (i < 2) + i) % 2)],
)
def test_items_under_both_truths_are_a_design(examiners, is_same):
    assert "counterbalanced" in notes(load(crossed(examiners, 10, is_same)))


@pytest.mark.parametrize(
    ("examiners", "slip", "row"), [(3, lambda e, i: (e, i) == (1, 4), 15), (20, lambda e, i: e == 2, 21)]
)
def test_a_stray_truth_is_an_error_that_names_it(examiners, slip, row):
    message = str(refusal(crossed(examiners, 10, lambda e, i: (i + slip(e, i)) % 2)))
    assert f'row {row}: item "P{(row - 1) % 10}"' in message


def test_an_unknown_count_is_not_zero(write):
    study = load(write('truth,decision,n\nsame,ID,"1,075"\nsame,Elimination,0\ndifferent,ID,\n'))
    np.testing.assert_array_equal(study.count, [1075, 0, np.nan])
    assert study.examiner is None


@pytest.mark.parametrize("count", ["-1", "2.5", "1.000", "many"])
def test_a_doubtful_count_names_its_row(count):
    assert "row 2" in str(refusal({"truth": ["same"] * 2, "response": ["ID"] * 2, "count": ["3", count]}))


def test_possible_counts_are_not_read_as_single_trials():
    frame = {"examiner": ["A", "A"], "truth": ["same"] * 2, "response": ["ID", "Exclusion"], "n": [9, 1]}
    assert refusal(frame).option == "count"
    assert load(frame, count="n").count.tolist() == [9, 1]
    by_item = one_examiner(["ID", "Exclusion"], count=[9, 1])
    assert refusal(by_item).option == "count"
    assert load(by_item, count="none").count is None


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["group", "item", "examiner"]),
            st.booleans(),
            st.sets(st.integers(0, 5), min_size=1),
        ),
        max_size=3,
    )
)
def test_filters_keep_the_rows_for_which_all_hold(rules):
    where, keep = [], np.ones(len(FRAME), bool)
    for name, wanted, rows in rules:
        values = sorted({FRAME[name][row] for row in rows})
        where.append(f"{name.upper()} {'=' if wanted else '!='} {', '.join(values).swapcase()}")
        keep &= np.isin(FRAME[name].to_list(), values) == wanted
    if not keep.any():
        with refused("No row"):
            read_table(FRAME, where=where)
        return
    table = read_table(FRAME, where=where)
    assert table.rows.tolist() == (np.flatnonzero(keep) + 1).tolist()
    assert sum(table.reading.left_out.values()) == (~keep).sum()


@pytest.mark.parametrize(
    "rule", ["group!=novise", "group=expert,novise", "grp=expert", "response>=high", "group"]
)
def test_a_faulty_filter_is_never_passed_over(rule):
    assert refusal(FRAME, where=rule, scale="1..12").option == "where"


def test_an_examiner_named_in_the_first_row_alone_suggests_merged_cells():
    frame = one_examiner(["same", "different"]) | {"examiner": ["A", None]}
    assert "write it in each" in str(refusal(frame))
