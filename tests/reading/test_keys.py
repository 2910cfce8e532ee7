import polars as pl
import pytest

from peritus import load
from peritus.study import UNANSWERED
from tests.reading.samples import EXPECTED, FRAME, labels, notes, refusal, responses, trials

ANSWERS = FRAME.drop("truth")
KEY = {"item": ["P1", "P2"], "truth": ["same", "different"]}
SURVEY = """\
StartDate,Status,Finished,ResponseId,1_Q5,1_Q6,1_Q7_First Click,2_Q5,2_Q6
Start Date,Response Type,Finished,Response ID,"a.png - Same
source?",a.png - Sure?,Timing,b.png - Same source?,b.png - Sure?
"{""ImportId"":""startDate""}","{""ImportId"":""status""}",,"{""ImportId"":""_recordId""}",,,,,
2024-01-01,Survey Preview,True,R_0,Same,1,0.4,Same,1
2024-01-02,IP Address,True,R_1,Same,3,1.5,Different,1
2024-01-03,IP Address,False,R_2,Different,3,2.5,,
"""


@pytest.mark.parametrize(
    "key",
    [
        KEY,
        {"Pair": ["P2", "P1", "P9"], "Answer": ["different", "same", "same"]},
        {"ITEM": ["P1", "P2", "P1"], "whatever": ["same", "different", "same"]},
    ],
)
def test_a_key_supplies_the_truth(key):
    assert trials(load(ANSWERS, key=key, scale="1..12")) == EXPECTED


def test_filters_see_the_keys_columns_and_come_before_its_checks():
    key = {"item": ["P1"], "truth": ["same"], "set": ["main"]}
    assert 'item "P2" has no truth in the key' in str(refusal(ANSWERS, key=key, scale="1..12"))
    assert len(load(ANSWERS, key=key, scale="1..12", where="set=main")) == 3


@pytest.mark.parametrize(("ours", "theirs"), [("007", "7"), ("1E3", "1000"), ("p1", "P1.png")])
def test_near_matches_are_pointed_out_and_never_merged(ours, theirs):
    answers = ANSWERS.with_columns(pl.col("item").replace({"P1": ours}))
    error = refusal(answers, key=KEY | {"item": [theirs, "P2"]}, scale="1..12")
    assert f'near match ("{ours}" and "{theirs}")' in str(error)


def test_conflicts_and_slips_name_their_rows(write):
    twice = write("item,truth\nP1,same\nP2,different\nP1,different\n", "key.csv")
    assert 'key.csv row 2: item "P1" is in the key again' in str(refusal(ANSWERS, key=twice))
    slip = write("item,truth\nP1,same\nP2,diferent\n", "key.csv")
    assert "key.csv row 3" in str(refusal(ANSWERS, key=slip, scale="1..12"))
    assert "row 2: the truth is" in str(refusal(FRAME, key=KEY | {"truth": ["same", "same"]}))


def test_a_counterbalanced_key_is_joined_on_group_too():
    key = {"item": ["P1", "P2"] * 2, "group": ["expert"] * 2 + ["novice"] * 2, "truth": [1, 0, 0, 1]}
    assert load(ANSWERS, key=key, scale="1..12").same.tolist() == [True, False, True, False, False, True]


@pytest.mark.parametrize("items", [["1_Q5", "2_Q5"], ["1_q5", "2_q5"], ["1", "2"], ["a.png", "b.png"]])
def test_a_qualtrics_export(write, items):
    study = load(write(SURVEY), wide="*_Q5", key=KEY | {"item": items})
    assert labels(study.examiner) == ["R_1", "R_1", "R_2", "R_2"]
    assert labels(study.item) == items * 2
    assert responses(study) == ["Same", "Different", "Different", UNANSWERED]
    assert study.same.tolist() == [True, False, True, False]
    assert study.reading.left_out == {"survey header": 2, "survey preview or test": 1}
    assert "1 unfinished survey response" in notes(study)


def test_a_second_question_in_each_loop_and_reading_again(write):
    key = write("loop,truth\n1,same\n2,different\n", "key.csv")
    study = load(write(SURVEY), wide="*_Q5", confidence="*_Q6", key=key)
    assert study.response.tolist() == [3, 1, 0, UNANSWERED]
    assert trials(load(write(SURVEY), **study.reading.options)) == trials(study)


def test_two_header_records_and_coded_previews(write):
    survey = "Status,ResponseId,Q1,Q2\nResponse Type,Response ID,Item,Rating\n1,R_0,5,5\n0,R_1,20,70\n"
    assert load(write(survey), wide="Q*").response.tolist() == [20, 70]


def test_people_without_names_who_saw_some_of_the_items(write):
    study = load(write("group,f1,f2,f3\nA,10,,\nB,,60,90\n"), wide="f*")
    assert (labels(study.examiner), labels(study.item)) == (["2", "3", "3"], ["f1", "f2", "f3"])
    assert study.reading.left_out == {"empty cell, taken as an item not shown": 3}


def test_faults_in_a_wide_file_name_the_column(write):
    path = write("id,P1,P2\nA,1,x\n")
    assert 'row 2, column "P2"' in str(refusal(path, wide="P*", key=KEY, scale="1..6"))
    assert refusal(path, wide="Q*").option == "wide"
    assert "--wide" in str(refusal(path, key=KEY))


@pytest.mark.parametrize("rows", ["P1,same\nP2,different\n", "same,P1\ndifferent,P2\n", "P1,1\nP2,0\n"])
def test_a_key_with_no_header_is_told_so(write, rows):
    assert "has no header row" in str(refusal(ANSWERS, key=write(rows, "key.csv"), scale="1..12"))


def test_a_key_with_no_header_is_told_so_beside_a_row_for_each_person(write):
    people, key = {"examiner": ["A"], "P1": ["same"], "P2": ["same"]}, write("P1,same\nP2,different\n")
    assert "has no header row" in str(refusal(people, key=key, wide="P*"))
