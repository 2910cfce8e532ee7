import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus import InputError, load
from peritus.study import NO_VALUE, UNANSWERED
from tests.reading.samples import notes, one_examiner, refusal, responses


def test_numbers_as_text_are_in_numeric_order():
    study = load(one_examiner(["9", "2", "10", "3", "12.0", "8"]), scale="1..12")
    assert study.response.tolist() == [8, 1, 9, 2, 11, 7]
    assert study.scale.sides == (-1,) * 6 + (1,) * 6


@given(st.integers(-9, 9), st.integers(1, 12), st.data())
def test_reversing_a_range_reverses_the_steps(low, span, data):
    ratings = data.draw(st.lists(st.integers(low, low + span), min_size=1, max_size=8))
    up, down = (
        load(one_examiner(ratings), scale=ends, confirm="scale")
        for ends in ((low, low + span), (low + span, low))
    )
    assert up.response.tolist() == [rating - low for rating in ratings]
    assert (up.response + down.response == span).all()
    assert up.scale.sides == down.scale.sides == tuple(-side for side in up.scale.sides[::-1])


WORDS = [
    "Exclusion",
    "probably different",
    "Inconclusive",
    "inc",
    "ID",
    "Match",
    "NV",
    "NA",
    "1",
    "2",
    "0.5",
    "x",
]
LISTS = st.none() | st.lists(st.sampled_from(WORDS), max_size=4)


@given(
    st.lists(st.sampled_from(WORDS[:8]), min_size=1, max_size=6)
    | st.lists(st.sampled_from(WORDS), min_size=1),
    st.fixed_dictionaries(
        {},
        optional={
            "scale": LISTS | st.text("012.-,", max_size=5),
            "inconclusive": LISTS,
            "no_value": LISTS,
            "missing": LISTS,
        },
    ),
)
def test_any_scale_is_refused_or_valid_and_read_the_same_again(cells, options):
    try:
        study = load(one_examiner(cells), **options)
    except InputError as error:
        assert error.option
        return
    sides = study.scale.sides
    assert (sides[0], sides[-1], len(sides)) == (-1, 1, len(study.scale.labels))
    assert list(sides) == sorted(sides)
    again = load(one_examiner(cells), **study.reading.options)
    assert (again.scale, again.response.tolist()) == (study.scale, study.response.tolist())


@pytest.mark.parametrize(
    ("cells", "steps", "sides"),
    [
        (["Identification", "elimination", "INCONCLUSIVE", "ID"], [2, 0, 1, 2], (-1, 0, 1)),
        (["Written", "ProbNot", "NoConc", "ProbWritten", "NotWritten"], [4, 1, 2, 3, 0], (-1, -1, 0, 1, 1)),
        (["Inconclusive A", "Inconclusive C", "Inconclusive B"], [3, 1, 2], (-1, 0, 0, 0, 1)),
        (["probably same", "different", "No value", ""], [1, 0, NO_VALUE, UNANSWERED], (-1, 1, 1)),
        (["1 - Sure same", "2", "4 (sure different)"], [3, 2, 0], (-1, -1, 1, 1)),
        (["yes", "no"], [1, 0], (-1, 1)),
        ([1, 0], [1, 0], (-1, 1)),
        ([0.9, 0.2], [3, 1], (-1, -1, 0, 1, 1)),
    ],
)
def test_customary_words_need_no_scale(cells, steps, sides):
    study = load(one_examiner(cells))
    assert (study.response.tolist(), study.scale.sides) == (steps, sides)


@pytest.mark.parametrize(
    ("cells", "options", "option"),
    [
        (range(1, 13), {}, "scale"),
        ([1, 2], {}, "scale"),
        (["likely same", "probably same"], {}, "scale"),
        (["Identification?", "Exclusion"], {}, "scale"),
        ([7, 7.5, 3], {"scale": "1..12"}, "scale"),
        (["1O", "7 or 8"], {"scale": "1..12"}, "scale"),
        (["ID", "Exclusion"], {"scale": "ID,Inconclusive,Exclusion"}, "scale"),
        ([1, 2], {"scale": list(range(3000))}, "scale"),
        ([1, 2], {"scale": "1,2,2.0"}, "scale"),
        ([1, 2], {"scale": "1..5", "inconclusive": "2,4"}, "inconclusive"),
        ([1, 2], {"scale": "1..5", "inconclusive": "none"}, "inconclusive"),
        ([1, 2], {"scale": "1..5", "inconclusive": "9"}, "inconclusive"),
    ],
)
def test_a_doubt_about_the_scale_stops_the_run(cells, options, option):
    assert refusal(one_examiner(cells), **options).option == option


def test_the_advice_for_a_response_off_the_scale_works():
    frame, scale = (
        one_examiner(["Exclusion", "inc.", "Inconclusive"]),
        "Exclusion,Inconclusive,Identification",
    )
    message = str(refusal(frame, scale=scale))
    assert 'row 2: response "inc." is not on the scale' in message
    assert "--inconclusive inc." in message
    assert load(frame, scale=scale, inconclusive="inc.").response.tolist() == [0, 1, 1]


def test_inconclusives_may_be_a_band_or_an_added_step():
    assert load(one_examiner([1, 6]), scale="1..6", inconclusive="2..4").scale.sides == (-1, 0, 0, 0, 1, 1)
    study = load(one_examiner([1, "?", 4]), scale="1..4", inconclusive="?")
    assert (study.scale.labels, study.response.tolist()) == (("1", "2", "?", "3", "4"), [0, 2, 4])


def test_no_value_is_a_decision_and_missing_is_not():
    study = load(one_examiner([1, "NA", -1, None]), scale="1..3", no_value="NA", missing=-1)
    assert responses(study) == ["1", NO_VALUE, UNANSWERED, UNANSWERED]
    assert "Judged of no value" in notes(study)


def test_confidence_and_decision_make_a_rating():
    frame = one_examiner(
        ["same", "different", "same", "different", "inconclusive"], sure=[10, 10, 2, 2, None]
    )
    study = load(frame, confidence="sure")
    assert (study.response.tolist(), study.scale.sides) == ([4, 0, 3, 1, 2], (-1, -1, 0, 1, 1))
    assert load(frame, confidence="sure", scale="1..10").response.tolist() == [20, 0, 12, 8, 10]
    coded = one_examiner([2, 1, 2], sure=["High", "High", "low"])
    assert load(coded, confidence="sure", scale="1,2").response.tolist() == [3, 0, 2]


@pytest.mark.parametrize("sure", [[3, None], [3, -2], [3, "quite"]])
def test_a_doubtful_confidence_names_its_row(sure):
    assert "row 2" in str(refusal(one_examiner(["same", "different"], sure=sure), confidence="sure"))


@pytest.mark.parametrize(
    ("answers", "inconclusive"),
    [
        (["yes", "no", "yes"], None),
        (["Sufficient", "insufficient", "sufficient"], None),
        (["Identification", "Inconclusive", "Exclusion"], None),
        (["A", "B", "C"], "b"),
    ],
)
def test_a_separate_answer_beside_a_forced_choice(answers, inconclusive):
    study = load(
        one_examiner([6, 4, 1], also=answers), scale="1..6", sufficient="also", inconclusive=inconclusive
    )
    assert (study.insufficient.tolist(), study.response.tolist()) == ([False, True, False], [5, 3, 0])


def test_a_separate_answer_whose_sense_is_in_doubt_stops_the_run():
    frame = one_examiner([6, 1], insufficient=["yes", "no"])
    assert refusal(frame, scale="1..6", sufficient="insufficient").option == "inconclusive"
    assert (
        refusal(frame, scale="1..6", sufficient="insufficient", inconclusive="yse").option == "inconclusive"
    )


@pytest.mark.parametrize(
    ("answers", "named"), [(["yes", "no", "N0"], "no"), (["ID", "Unclear", "Unclar"], "Unclear")]
)
def test_a_slip_in_the_separate_answer_is_not_taken_as_sufficient(answers, named):
    frame = one_examiner([6, 4, 1], sufficient=answers)
    assert "row 3" in str(refusal(frame, scale="1..6", inconclusive=named))


def test_the_advice_on_a_blank_confidence_keeps_the_inconclusives():
    decisions = ["same", "different", "inconclusive", "same"]
    message = str(refusal(one_examiner(decisions, sure=[1, 1, None, None]), confidence="sure"))
    assert "row 4" in message and "--missing=-9" in message and "--where" not in message
    study = load(one_examiner(decisions, sure=[1, 1, None, -9]), confidence="sure", missing=-9)
    assert study.response.tolist() == [2, 0, 1, UNANSWERED]


def test_a_step_may_have_several_spellings():
    frame = one_examiner(["Hit", "elim", "Unclear", "found", "Out", "a|b"])
    study = load(frame, scale="Out|Elim,Unclear,a|b,Hit | Found", inconclusive="Unclear")
    assert (study.scale.labels, study.response.tolist()) == (
        ("Out", "Unclear", "a|b", "Hit"),
        [3, 0, 1, 3, 0, 2],
    )
    assert refusal(frame, scale="Out|Hit,Unclear,Hit").option == "scale"


def test_bars_may_be_part_of_the_responses():
    scale = ["Different|sure", "Different|unsure", "Same|unsure", "Same|sure"]
    study = load(one_examiner(["Same|sure"]), scale=scale)
    assert (study.scale.labels, study.response.tolist()) == (
        ("Different|sure", "Different|unsure", "Same|unsure", "Same|sure"),
        [3],
    )
    assert refusal(one_examiner([0, 5]), scale=list(range(-2, 6))).option == "inconclusive"
