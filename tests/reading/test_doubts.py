"""Each question beside the clean file that looks like it, and the answers that settle it."""

import json
import shlex

import numpy as np
import polars as pl
import pytest

import peritus
from peritus import load
from peritus.reading.described import describe
from tests.reading.samples import labels, one_examiner, refusal
from tests.refusals import refused
from validation.clean_files import simulated

E, R = pl.col("examiner"), pl.col("response")


def clean(kind="conclusions", design="plain"):
    return simulated(np.random.default_rng(0), kind, design).frame


def test_a_doubt_reaches_every_result_until_it_is_confirmed():
    frame = clean("ratings", "groups").with_columns(response=8 - R.cast(int))
    study = load(frame, scale="1..7")
    for analysis in (peritus.measures, peritus.errors, peritus.bayes_factor):
        first = analysis(study).cautions[0]
        assert (first.code, first.urgent) == ("direction", True)
    assert set(peritus.measures(study, pass_mark=0.7).tables["verdicts"]["verdict"]) == {"withheld"}
    assert not load(frame, scale="1..7", confirm="direction").reading.doubts
    assert not load(frame, scale="7..1").reading.doubts
    assert "any of rows" in str(refusal(frame, confirm="everything"))


def test_only_the_examiner_who_ran_backwards_is_doubted_and_a_guesser_is_not():
    guesses = pl.Series(np.random.default_rng(1).integers(1, 8, len(frame := clean("ratings"))))
    answers = pl.when(E == "E1").then(8 - R.cast(int)).when(E == "E2").then(guesses).otherwise(R.cast(int))
    (doubt,) = load(frame.with_columns(response=answers), scale="1..7").reading.doubts
    assert doubt.examiners == ("E1",)


def test_ones_and_zeros_are_asked_about_only_where_the_answers_contradict_them():
    frame = clean().with_columns(response=(R == "Identification").cast(int))
    assert load(frame).scale.labels == ("0", "1")
    assert refusal(turned := frame.with_columns(response=1 - R)).option == "scale"
    assert (load(turned, scale="1..0").response == load(frame).response).all()
    assert refusal(clean().with_columns(truth=(pl.col("truth") != "same").cast(int))).option == "same"


def test_strengths_that_the_bulk_of_the_file_uses_are_steps():
    words = ["Definitely different", "Different", "Different", "Unsure", "Same", "Same", "Definitely same"]
    frame = clean("ratings").with_columns(R.replace_strict(dict(zip("1234567", words, strict=True))))
    assert load(frame).scale.sides == (-1, -1, 0, 1, 1)


@pytest.mark.parametrize(
    "scale",
    [
        "Excl,LeanExcl,Insuff,LeanID,ID",
        "A,B,C,D,E",
        "Different,Unlikely,Neutral,Likely,Same",
        "sicher neu,eher neu,offen,eher alt,sicher alt",
    ],
)
def test_steps_that_take_a_side_are_not_asked_about(scale):
    assert load(one_examiner(scale.split(",")[::-1]), scale=scale).scale.sides == (-1, -1, 0, 1, 1)


def test_a_continuous_scale_is_cut_at_its_middle_or_where_it_is_told():
    frame = one_examiner([4.2, -0.3, 0.1, -2.5, 3.3, 1.4, 7.7])
    for options, said in [
        ({"scale": "-10..10"}, [1, -1, 1, -1, 1, 1, 1]),
        ({"scale": "-5..10", "inconclusive": 0}, [1, -1, 1, -1, 1, 1, 1]),
        ({"scale": "-10..10", "inconclusive": "-1..1"}, [1, 0, 0, -1, 1, 1, 1]),
    ]:
        study = load(frame, **options)
        assert [study.scale.sides[step] for step in study.response] == said
    assert refusal(frame, scale="-5..10").option == "inconclusive"
    assert "--scale=-8..8" in str(refusal(frame))
    shares = load(one_examiner([0.9, 0.4, 0.8, 0.45, 0.7, 0.6]))
    assert [shares.scale.sides[step] for step in shares.response] == [1, -1, 1, -1, 1, 1]


def test_a_code_does_not_become_the_surest_confidence():
    frame = one_examiner(["same", "different"] * 3, sure=[1, 2, 3, 3, 2, 99])
    assert 'row 6: confidence "99"' in str(refusal(frame, confidence="sure"))
    assert len(load(frame, confidence="sure", missing=99).scale) == 6


def test_a_choice_among_letters_is_another_task():
    assert "does not score" in str(refusal(one_examiner(list("ABCDABDC"), list("ABCDABCD"))))


def test_equal_laboratories_are_not_a_total():
    rows = [(lab, "same", 90, 8, 2) for lab in "AB"] + [(lab, "different", 1, 19, 80) for lab in "AB"]
    frame = pl.DataFrame(rows, schema=["lab", "truth", "ID", "Inconclusive", "Exclusion"], orient="row")
    assert load(frame, count="ID,Inconclusive,Exclusion").count.sum() == 400
    assert refusal(pl.concat([frame] * 2), count="ID,Inconclusive,Exclusion").option == "duplicates"


def test_a_person_may_be_called_key():
    assert "Key" in load(clean().with_columns(E.replace({"E1": "Key"}))).examiner.labels


def test_rare_frequencies_are_not_proportions():
    frame = clean("estimates").with_columns(pl.col("truth", "response").cast(float) / 20)
    assert not load(frame).reading.doubts


@pytest.mark.parametrize(
    ("times", "sequence"),
    [
        (["2", "10"], "when"),
        (["T2", "T10"], "when"),
        (["before", "after"], "when"),
        (["2024-02-28T09:00:00Z", "2024-03-01T08:00:00Z"], "when"),
        (["12/31/2023 9:05 PM", "1/2/2024 8:00 AM"], "when"),
        (["red", "blue"], "when=red,blue"),
        (["02/01/2024", "01/02/2024"], "when=02/01/2024,01/02/2024"),
    ],
)
def test_a_sequence_orders_repeats(times, sequence):
    frame = one_examiner(["same", "different"], ["same"] * 2, item=["P"] * 2, when=times[::-1])
    assert load(frame, sequence=sequence).presentation.tolist() == [1, 0]
    assert load(frame, sequence="none").presentation.tolist() == [0, 1]
    if "=" in sequence:
        assert "from the earliest" in str(refusal(frame, sequence="when"))


def test_honest_repeats_may_have_times_and_trial_numbers_that_start_again():
    frame = clean(design="repeats").with_columns(session=pl.int_range(pl.len()).over("examiner", "item") + 1)
    shuffled = pl.int_range(pl.len()).shuffle(1)
    assert load(
        frame.with_columns(
            trial=shuffled.over("session"), rt=shuffled, decision_time=shuffled, id=E + pl.col("item")
        )
    ).presentation.any()


def test_several_columns_name_an_item_in_the_trials_and_in_the_key():
    key = {"test": [1, 2], "number": [1, 1], "truth": ["same", "different"]}
    frame = {"examiner": ["A", "A"], "test": [2, 1], "number": [1, 1], "response": ["Exclusion", "ID"]}
    study = load(frame, item=["test", "number"], key=key)
    assert (labels(study.item), study.same.tolist()) == (["2 / 1", "1 / 1"], [False, True])
    assert 'no column "numbr"' in str(refusal(frame, item="test,numbr", key=key))


def test_names_that_met_the_same_items_are_two_people():
    frame = clean().with_columns(E.replace({"E1": "007", "E2": "7", "E3": "aB", "E4": "Ab"}))
    assert len(load(frame).examiner) == frame["examiner"].n_unique()


def test_any_table_raises_the_questions_of_a_study():
    y = [10, 14, 21, 12, 15, 19, 18, 22, 30, 20, 27, 31, 25, 26, 36, 17, 24, 27]
    table = {
        "person": np.tile([1, 2, 3], (3, 2)).T.ravel(),
        "item": [1, 2, 3] * 6,
        "group": list("A" * 9 + "B" * 9),
        "y": y,
    }
    model = {"outcome": "y", "fixed": "group", "random": "person,item"}
    with refused("--examiner group,person"):
        peritus.bayes_factor(table, **model)
    result = peritus.bayes_factor(table, examiner="group,person", **model)
    assert result.tables["models"]["bayes_factor"].item() == pytest.approx(1.778, abs=1e-3)


def test_an_export_opens_and_carries_what_another_file_would_be_asked():
    frame = clean().with_columns(E.replace({"E1": "test"}))
    assert refusal(frame).option == "where"
    assert '"test"' in load(describe(frame, kind="comparison")).reading.doubts[0].message


@pytest.mark.parametrize(
    "times",
    [
        ["25jan2024", "03feb2024"],
        ["25.01.24, 09:15", "03.02.24, 09:15"],
        ["9:15 AM", "1:15 PM"],
        ["2024/01/05 9:15:00 AM GMT+1", "2024/01/05 1:15:00 PM GMT+1"],
        ["2024-01-05T10:00:00+10:00", "2024-01-05T09:00:00+00:00"],
        ["25 janvier 2024", "3 février 2024", "unknown"],
        ["Spring 2024", "Autumn 2024", "unknown"],
        ["December", "January", "unknown"],
    ],
)
def test_times_are_never_ordered_by_their_bare_digits(times):
    frame = one_examiner(["same", "different"], ["same"] * 2, item=["P"] * 2, date=times[:2])
    assert load(frame).presentation.tolist() == [0, 1]
    if "unknown" in times:
        assert "from the earliest" in str(refusal(frame, sequence="date"))
    else:
        assert load(frame | {"date": times[::-1]}, sequence="date").presentation.tolist() == [1, 0]


def test_the_scale_that_a_question_offers_joins_both_sides():
    words = {"Exclusion": "Definitely different", "Identification": "Definitely same"}
    frame = clean().with_columns(response=pl.when(E == "E3").then(R.replace(words)).otherwise(R))
    scale = shlex.split(str(refusal(frame)).split("--scale")[1].split(";")[0])[0]
    assert (load(frame, scale=scale).response == load(clean()).response).all()


def counts(**labels):
    kinds = [("same", "ID"), ("same", "Exclusion"), ("different", "ID"), ("different", "Exclusion")]
    rows = [(label, *kind, n) for label, own in labels.items() for kind, n in zip(kinds, own, strict=True)]
    return pl.DataFrame(rows, schema=["part", "truth", "response", "n"], orient="row")


def test_only_a_named_total_that_adds_up_is_left_out_unasked():
    a, b, both = (20, 1, 2, 17), (15, 4, 1, 22), (35, 5, 3, 39)
    assert load(counts(a=a, b=b, Total=both)).count.sum() == 82
    assert refusal(counts(a=a, b=b, North=both, c=a, d=(9, 1, 1, 9))).option == "where"
    assert refusal(counts(a=a, b=b, Total=(35, 5, 3, 40))).option == "where"
    assert load(counts(easy=a, average=(40, 5, 3, 39), hard=b)).count.sum() == 169
    assert load(counts(visual=a, combined=a)).count.sum() == 80


def test_counts_under_any_name_are_not_single_trials():
    frame = counts(A=(20, 1, 2, 17), B=(15, 4, 1, 22)).rename({"part": "examiner", "n": "Anzahl"})
    assert "--count Anzahl" in str(refusal(frame))


def test_copies_are_not_dropped_where_real_trials_are_alike_too():
    assert "needs the examiner and the item" in str(refusal(clean().drop("item"), duplicates="drop"))


ROW, ITEM = pl.int_range(pl.len()), pl.col("item").str.slice(1).cast(int)
PEOPLE = {f"E{at}": name for at, name in enumerate(["Anna Müller", "John Smith"], 1)}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"examiner": pl.when(ITEM == 1).then(E).otherwise(pl.lit('"'))}, "several people"),
        ({"examiner": E.replace({"E1": "TEST_01"})}, "rehearsal"),
        (
            {"response": pl.when(ROW < 300).then(R), "resp": pl.when(ROW >= 300).then(R)},
            '"resp" holds answers',
        ),
        ({"filter_$": (E != "E1").cast(int)}, "to be left out"),
        ({"item": pl.col("item").replace({"P2": "P1"})}, "share a name"),
        *(
            (
                {
                    "examiner": pl.when(ITEM > 24)
                    .then(E.replace(PEOPLE | {"E2": other}))
                    .otherwise(E.replace(PEOPLE))
                },
                "merge",
            )
            for other in ("Smith, John", "J. Smith", "John Smtih")
        ),
    ],
)
def test_further_mistakes_name_their_cause(change, said):
    assert said in str(refusal(clean().with_columns(**change)))


def test_a_code_on_the_scale_of_estimates_is_asked_about():
    frame = clean("estimates").with_columns(response=pl.when(ROW % 7 == 0).then(pl.lit("99")).otherwise(R))
    assert "--missing 99" in str(refusal(frame))


def test_a_block_that_ran_backwards_is_doubted_but_not_a_column_of_marks():
    frame = clean("ratings").with_columns(R.cast(int), block=1 + (ITEM > 24))
    marked = frame.with_columns(correct_trial=(R > 4) == (pl.col("truth") == "same"))
    assert not load(marked, scale="1..7").reading.doubts
    turned = frame.with_columns(response=pl.when(ITEM > 24).then(8 - R).otherwise(R))
    assert 'column "block" is "2"' in load(turned, scale="1..7").reading.doubts[0].message


SECOND = pl.int_range(pl.len()).over("examiner", "item") == 1


@pytest.mark.parametrize(
    ("design", "change", "said"),
    [
        ("plain", {"examiner": E.replace({"E2": "TEST - delete me"})}, "not a trial"),
        ("plain", {"examiner": pl.when(E == "E2").then("X" + ITEM.cast(str)).otherwise(E)}, "dragged"),
        ("plain", {"examiner.1": E + "b", "response.1": R}, "second table"),
        ("plain", {"final_response": R.shuffle(0)}, "Choose one with --response"),
        ("plain", {"exclude": (E == "E1").cast(int)}, "exclude!=1"),
        ("groups", {"group": pl.when(ROW < 200).then(pl.col("group") + "s").otherwise("group")}, "merge"),
        ("repeats", {"item": pl.when(SECOND).then(pl.col("item") + "_repeat").otherwise("item")}, "merge"),
        ("repeats", {"session": pl.when(ROW > 0).then(2 - SECOND)}, "the other order"),
    ],
)
def test_mistakes_of_stacking_and_naming_are_asked_about(design, change, said):
    assert said in str(refusal(clean(design=design).with_columns(**change)))


def test_dropping_copies_spares_honest_repeats_that_agree():
    frame = clean(design="repeats")
    for pasted in (frame, frame.filter(E == "E1")):
        assert refusal(doubled := pl.concat([frame, pasted])).option == "duplicates"
        assert (load(doubled, duplicates="drop").response == load(frame).response).all()


def test_percentages_are_not_counts():
    others = {"b": (85, 15, 50, 50), "c": (70, 30, 9, 91), "d": (60, 40, 5, 95)}
    assert refusal(counts(a=(90, 10, 3, 96), **others)).option == "count"
    assert load(counts(a=(90, 10, 3, 97), **others)).count.sum() == 800


def test_a_small_table_of_estimates_is_no_array_of_images():
    assert load(one_examiner([10, 25, 30], [10, 20, 30])).kind == "estimation"


def test_a_key_that_slipped_a_row_and_a_copied_examiner_are_doubted():
    truth = pl.col("truth")
    slipped = clean().with_columns(truth=pl.when(ITEM > 24).then(truth.shift()).otherwise(truth))
    assert "Check those truths" in json.dumps(peritus.errors(load(slipped)).to_dict())
    copied = pl.concat([clean(), clean().filter(E == "E2").with_columns(examiner=pl.lit("E99"))])
    assert '"E2" and "E99" gave the same answer' in load(copied).reading.doubts[0].message


def test_an_option_for_something_else_switches_off_no_check():
    shared = clean().with_columns(examiner=E.replace({"E2": "E1"}), trial=ITEM)
    assert "answers the items again" in load(shared, sequence="trial").reading.doubts[0].message
    assert not load(shared, sequence="none").reading.doubts
    assert refusal(clean("ratings"), scale="1..12", inconclusive=4).option == "scale"
    tried = load(clean().with_columns(E.replace({"E1": "test"})), confirm="rows")
    assert any(note.startswith("Confirmed") and '"test"' in note for note in tried.reading.notes)


def test_two_who_left_early_are_not_copies():
    answered = ~E.is_in(["E1", "E2"]) | (ITEM < 5)
    right = pl.col("truth").replace({"same": "Identification", "different": "Exclusion"})
    frame = clean().with_columns(response=pl.when(ITEM < 5).then(right).when(answered).then(R))
    assert not load(frame).reading.doubts


def test_a_short_list_of_trials_with_a_column_of_numbers_is_no_table_of_counts():
    frame = one_examiner([12, 1, 11, 2, 10, 3], rt=[900, 450, 700, 820, 610, 500], form=[0] * 6)
    del frame["item"]
    assert load(frame, scale="1..12").count is None
