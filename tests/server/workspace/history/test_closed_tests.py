import shutil

import polars as pl
import pytest

import peritus
from peritus.problems import InputError
from peritus.reading.loading import load_rounds
from peritus.server.workspace.history.closed_tests import remove_round


def files(lab):
    return {path.name: path.read_bytes() for path in lab.workspace.rounds.iterdir()}


def test_a_pair_is_known_by_its_images_and_not_by_its_name(lab):
    lab.round("2024-03-01", "Spring", [0, 1, 2, 3])
    first = files(lab)
    lab.round("2024-09-01", "Autumn", [4, 5, 1, 0], swapped=True)
    study = lab.study()
    assert study.round.labels == ("2024-03-01 Spring", "2024-09-01 Autumn")
    assert not study.reading.doubts and not study.reading.left_out and not lab.questions()
    used = dict(peritus.track(study).tables["items"]["item", "rounds"].rows())
    spring, autumn = "2024-03-01 Spring Q", "2024-09-01 Autumn Q"
    assert used == {spring + "1": 2, spring + "2": 2, spring + "3": 1, spring + "4": 1} | {
        autumn + "1": 1,
        autumn + "2": 1,
    }
    assert first.items() < files(lab).items(), "a signed record's hashes must still hold"


def test_the_same_pair_with_two_truths_is_asked_about(lab):
    lab.round("2024-03-01", "Spring", [0, 1, 2, 3])
    lab.round("2024-09-01", "Autumn", {"A": (0, "different"), "B": (4, "same")})
    with pytest.raises(
        InputError, match='same source as "Q1" in "2024-03-01 Spring" and different source as "A"'
    ):
        lab.study()
    lab.answer("Same source")
    errors = peritus.track(lab.study()).tables["errors"]
    assert errors["round", "item"].unique().rows() == [("2024-09-01 Autumn", "2024-03-01 Spring Q1")]


def test_one_image_may_be_estimated_for_two_things(lab):
    for day, truth in (("2024-03-01", "1"), ("2024-09-01", "40")):
        items = {"F": (0, truth), "G": (1, "2")}
        lab.round(day, "Features", items, answer=lambda who, item, truth: str(len(who)), kind="estimation")
    lab.answer("They are different items")
    study = lab.study()
    assert len(study.item) == 3 and set(study.truth) == {1, 2, 40} and study.top == 100


def test_numbered_links_are_not_joined_unless_that_is_said(lab):
    lab.round("2024-03-01", "Spring", [0, 1], 2)
    lab.round("2024-09-01", "Autumn", [2, 3], 2)
    with pytest.raises(InputError, match="each test numbers its links afresh"):
        lab.study()
    lab.answer("Leave them unnamed")
    lab.answer("Leave them unnamed")
    assert len(lab.study().examiner) == 4


def test_numbers_may_be_the_laboratorys_own_codes(lab):
    for day, numbers in (("2024-03-01", [0, 1]), ("2024-09-01", [2, 3])):
        lab.round(day, "Test", numbers, 2)
        lab.answer("A number is always the same person's")
    assert lab.study().examiner.labels == ("E001", "E002")


def test_a_respelt_name_is_asked_about_pair_by_pair(lab):
    lab.round("2024-03-01", "Spring", [0, 1], ["Jo Smith", "Al Jones"])
    lab.round("2024-09-01", "Autumn", [2, 3], ["J. Smith", "Al Janes"])
    assert len(lab.questions()) == 2
    lab.answer("One person, Jo Smith")
    lab.answer("Two people")
    assert set(lab.study().examiner.labels) == {"Jo Smith", "Al Jones", "Al Janes"}
    lab.round("2025-03-01", "Later", [4, 5], ["J. Smith", "Jo Smith"])
    with pytest.raises(InputError, match="cannot be one person"):
        lab.study()


def test_rounds_on_different_scales_are_scored_each_on_its_own(lab):
    lab.round("2024-03-01", "Words", [0, 1], answer=lambda who, item, truth: "Inconclusive")
    said = {"Ann": "12", "Bob": "7", "Cy": "No value"}
    lab.round(
        "2024-06-01",
        "Ratings",
        [2, 3],
        answer=lambda who, *_: said[who],
        scale="1..12",
        no_value=["No value"],
    )
    forced = {"Ann": ("4", "Conclusive"), "Bob": ("4", "Inconclusive"), "Cy": ("2", "Conclusive")}
    lab.round(
        "2024-09-01",
        "Forced",
        [4, 5],
        answer=lambda who, *_: forced[who],
        scale="1..4",
        sufficiency="two-way",
    )
    study = lab.study()
    assert any("different scales" in note for note in study.reading.notes)
    assert "forced_choices" in [each.code for each in peritus.track(study).cautions]
    trials = study.to_frame().select("round", "examiner", "response").unique().sort("round", "examiner")
    assert trials["response"].to_list() == [
        *["Inconclusive"] * 3,
        *["Same source", "Same source (weaker)", "no value"],
        *["Same source", "Inconclusive", "Different source (weaker)"],
    ]
    assert peritus.teams(peritus.load(lab.workspace.rounds)).tables["rates"].height


def test_the_two_kinds_are_followed_apart(lab):
    lab.round("2024-03-01", "Prints", [0, 1])
    lab.round(
        "2024-04-01", "Features", {"F": (7, "30"), "G": (8, "60")}, answer=lambda *_: "50", kind="estimation"
    )
    with pytest.raises(InputError, match="followed apart"):
        lab.study()
    for kind, label in (("comparison", "2024-03-01 Prints"), ("estimation", "2024-04-01 Features")):
        study = lab.study(kind=kind)
        assert study.round.labels == (label,) and study.reading.left_out == {"in rounds of the other kind": 6}


def test_only_first_answers_to_real_trials_are_scored(lab):
    def answer(who, item, truth):
        skipped = who == "Unused" or (who == "Practised" and item != "P") or (who, item) == ("Cy", "Q1")
        return None if skipped else "Exclusion"

    people = ["Ann", "Cy", "Unused", "Practised"]
    added = lab.round("2024-03-01", "Long", [0, 1, 2, 3], people, answer, sessions=2, trials=2, repeats=1)
    study = lab.study()
    assert study.examiner.labels == ("Ann", "Cy") and added.unfinished == 1 and not study.reading.doubts
    assert dict(peritus.track(study).tables["history"]["examiner", "trials"].rows()) == {"Ann": 4, "Cy": 3}


def test_a_test_with_no_answer_is_no_round(lab):
    assert lab.round("2024-03-01", "Unsat", [0, 1], answer=lambda *_: None) is None
    assert not lab.workspace.rounds.exists()


def test_two_tests_of_one_day_keep_their_order_when_one_is_opened_again(lab):
    first = lab.test("Test", lab.pairs([0, 1]))
    lab.close(first, "2024-03-01")
    lab.round("2024-03-01", "A later one", [2, 3])
    lab.round("2024-03-01", "Test", [4, 5])
    remove_round(lab.workspace, first)
    assert len(lab.study().round) == 2
    lab.sit(first, ["Di"])
    lab.close(first, "2025-01-01")
    lab.close(first, "2025-01-02")
    rounds = peritus.track(lab.study()).tables["rounds"]["round", "examiners"].rows()
    assert rounds == [("2024-03-01 Test", 4), ("2024-03-01 A later one", 3), ("2024-03-01 Test (2)", 3)]


def test_a_test_that_was_copied_by_hand_is_not_counted_twice(lab):
    folder = lab.test("Spring", lab.pairs([0, 1]))
    lab.close(folder, "2024-03-01")
    lab.close(shutil.copytree(folder, folder.with_name("Spring again")), "2024-03-02")
    with pytest.raises(InputError, match="Is it a copy"):
        lab.study()


@pytest.mark.parametrize("title", ["=1+1", "Key", 'a/b, "c"', "Übung 20240101"])
def test_any_title_and_name_is_only_text(lab, title):
    lab.round("2024-03-01", title, {"=A": (0, "same"), "-b": (1, "different")}, ["=Ann", "Bob, Jr"])
    before = files(lab)
    lab.round("2024-09-01", "Autumn", [0, 1], ["=Ann", "Bob, Jr", "Cy"], answer=lambda *_: "Exclusion")
    study = lab.study()
    assert (len(study.round), len(study.item), len(study.examiner)) == (2, 2, 3)
    assert before.items() < files(lab).items()
    cells = pl.read_csv(next(iter(before.values())), infer_schema=False)
    assert not any(cell and cell[0] in "=+@" for row in cells.rows() for cell in row)


def exports(lab, folder, *tests):
    for year, (people, settings) in enumerate(tests, 2024):
        test = lab.test(
            "Test", {f"{year}-{n}": pair for n, pair in lab.pairs([0, 1]).items()}, people, **settings
        )
        peritus.export(test / "study.toml", folder / f"{year}.csv")
    return folder


def test_exports_numbered_links_are_asked_about_on_the_command_line(lab, tmp_path):
    folder = exports(lab, tmp_path / "exports", (2, {}), (2, {}))
    for read in (load_rounds, lambda source: peritus.track(peritus.load(source))):
        with pytest.raises(InputError, match='"E001" is in several rounds'):
            read(folder)
    assert len(load_rounds(folder, examiner="file,examiner").examiner) == 4
    assert len(load_rounds(folder, confirm="numbered").examiner) == 2


def test_exports_may_differ_in_scale_and_spelling(lab, tmp_path):
    rated = {"scale": "1..12", "sufficiency": "two-way", "answer": lambda *_: ("9", "Conclusive")}
    folder = exports(lab, tmp_path / "exports", (["Jo Smith", "Al"], {}), (["J. Smith", "Al"], rated))
    with pytest.raises(InputError, match="spelt almost like"):
        load_rounds(folder)
    scores = peritus.track(load_rounds(folder, spellings="merge")).tables["rounds"]["examiners", "score"]
    assert scores.rows() == [(2, 1.0), (2, 0.5)]
    study = load_rounds(folder, spellings="merge")
    assert load_rounds(folder, **study.reading.options).to_frame().equals(study.to_frame())
