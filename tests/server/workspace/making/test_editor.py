"""Settings, checks and locks, and folders that the page did not make."""

import sqlite3
from contextlib import closing

import pytest

import peritus
from peritus.server.serve.roster import open_roster
from peritus.server.serve.settings import Settings, read_toml
from peritus.server.serve.study import every_answer
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.fields import TITLED, fields_of
from peritus.server.workspace.making.scales import CUSTOMARY, choices_of
from peritus.server.workspace.running.state import Status, save_status

STEPS = ["", "/answers", "/words", "/check", "/findings", "/copy", "/delete"]


def test_a_second_tab_cannot_overwrite_the_first(editor):
    seen = editor.finish().version
    editor.post("edit", row="1:q0 + k0", truth="different", version=seen).raise_for_status()
    assert editor.post("remove", row="1:q0 + k0", version=seen).status_code == 409
    assert editor.post("settings", "/words", seen, field="title", title="Other").status_code == 409
    assert [row.truth for row in editor.rows] == ["different", "same", "different"]
    assert not (editor.folder / "originals").exists()


def test_practice_comes_and_goes(editor):
    editor.finish().post("edit", row="1:q1 + k1", truth="same", practice="on")
    assert [item.name for item in editor.study().items if item.practice] == ["q1 + k1"]
    editor.post("edit", row="1:q1 + k1", truth="same")
    assert [item.practice for item in editor.study().items] == [False] * 3


def test_the_truth_of_an_estimate_is_a_percentage(editor_of):
    editor = editor_of("Shares", "estimation")
    editor.add("a.tif", "b.tif").post("one-each")
    editor.post("describe", description="An arch")
    editor.post("edit", row="1:a", truth="0,5%", description="Dots")
    assert editor.post("edit", row="1:b", truth="101").json()["field"] == "truth"
    shown = [(item.truth, item.description, len(item.files)) for item in editor.study().items]
    assert shown == [("0.5", "Dots", 1), (None, "", 1), (None, "An arch", 0)]
    assert 'Estimates of "b", "An arch" cannot be scored' in editor.findings()


def test_each_customary_scale_is_scored_as_it_is_shown(editor):
    editor.finish()
    for name, choices in CUSTOMARY.items():
        editor.post("scale", "/answers", customary=name).raise_for_status()
        assert choices_of(editor.study().settings) == choices
        assert editor.study().notes == []


@pytest.mark.parametrize(
    ("different", "inconclusive", "same", "sides"),
    [
        ("Elimination", "C\nB\nA", "Identification", (-1, 0, 0, 0, 1)),
        ("Elimination\nC", "B", "A\nIdentification", (-1, -1, 0, 1, 1)),
        ("Elimination\nC", "", "A\nIdentification", (-1, -1, 1, 1)),
        ("No, never", "Hm; well", "Likely\nYes, surely", (-1, 0, 1, 1)),
        ("-2\n-1", "0", "+1\n+2", (-1, -1, 0, 1, 1)),
    ],
)
def test_ones_own_scale_is_scored_as_it_is_laid_out(editor, different, inconclusive, same, sides):
    typed = {"different": different, "inconclusive": inconclusive, "same": same, "no_value": "Unusable"}
    editor.finish().post("scale", "/answers", **typed).raise_for_status()
    assert every_answer(editor.study().settings).scale.sides == sides
    assert editor.study().notes == []


@pytest.mark.parametrize(
    ("different", "same", "reason"),
    [
        ("A", "B\nC\nD", "the same number of choices"),
        ("A", "B\nC", "the same number of choices"),
        ("Identification", "Exclusion", "Change the order"),
        ("A", "a", "comes twice"),
        ("", "A\nB", "at least one choice"),
    ],
)
def test_a_scale_that_would_be_scored_otherwise_is_refused(editor, different, same, reason):
    before = editor.version
    assert reason in editor.post("scale", "/answers", different=different, same=same).json()["text"]
    assert editor.version == before


def test_settings_are_typed_in_plain_forms(editor):
    editor.post("scale", "/answers", customary="A rating from 1 to 12")
    typed = {
        "time_limit": (["1,5"], 1.5),
        "trials": (["2"], 2),
        "prevalence": (["40%"], 0.4),
        "feedback": ([], False),
        "groups": (["a, b\r\nc\n"], ("a, b", "c")),
        "captions": (["Mark", "Print"], ("Mark", "Print")),
        "sufficiency": (["two-way"], "two-way"),
        "instructions": (['Say """\\ \r\nkind = "x"'], 'Say """\\ \nkind = "x"'),
    }
    for name, (sent, value) in typed.items():
        editor.set(name, *sent).raise_for_status()
        assert getattr(Draft(editor.folder).settings, name) == value
    before = editor.version
    for name, text in [("time_limit", "1,000"), ("time_limit", "-1"), ("trials", "all"), ("repeats", "x")]:
        assert editor.set(name, text).status_code == 422
    editor.set("database", "elsewhere.sqlite"), editor.set("items", "other.csv")
    assert editor.version == before


def test_each_setting_has_a_field_or_is_known_to_need_none():
    files = {"database", "items", "images", "practice", "lists"}
    of_tables = {"sheet", "where", "missing", "columns", "same", "truth_scale"}
    apart = {"kind", "background", "scale", "inconclusive", "no_value"}
    assert Settings.model_fields.keys() - TITLED.keys() == files | of_tables | apart


def test_background_questions(editor):
    first = {"question-0": "Years?", "kind-0": "number", "name-0": "years", "required-0": "on"}
    editor.post("background", "/words", **first)
    both = first | {"question-1": "Role?", "kind-1": "choices"}
    assert editor.post("background", "/words", **both).json()["field"] == "choices-1"
    editor.post("background", "/words", **both | {"choices-1": "Trainee\nOther"})
    assert read_toml(editor.folder / "study.toml")["background"] == [
        {"name": "years", "question": "Years?", "number": True, "required": True},
        {"name": "question_2", "question": "Role?", "choices": ["Trainee", "Other"]},
    ]


def test_the_check_says_what_serve_would_in_the_pages_words(editor):
    assert "Add some items" in editor.findings()
    assert "meets all 3 items: 2 same source and 1 different" in editor.finish().findings()
    editor.set("trials", "")
    assert "To show every item, set Trials to all" in editor.findings()
    editor.set("trials", "8")
    assert "Add items, or lower Trials" in editor.findings()


def test_sizes_that_match_only_within_same_source_pairs_are_a_warning(editor, picture):
    for n in range(6):
        editor.put(f"q{n}.tif", picture(n, (20 + n, 20)))
        editor.put(f"k{n}.tif", picture(n + 9, (20 + n, 20 + n % 2)))
    editor.table("left,right,truth", *(f"q{n},k{n},{('same', 'different')[n % 2]}" for n in range(6)))
    assert "Warning: Whether a pair's images are of one size tells" in editor.findings()


@pytest.mark.parametrize(
    ("jpegs", "said"), [(9, "Warning: The images' original"), (4, "found in the images' original")]
)
def test_a_clue_with_an_exception_is_still_a_warning(editor, picture, jpegs, said):
    """Fisher's p is 0.0001 for 9 of 10 against none of 10, and 0.09 for 4."""
    editor.add("k.tif")
    for n in range(20):
        (editor.folder / "images" / f"{n}.png").write_bytes(picture(n, form="JPEG" if n < jpegs else "PNG"))
    editor.table("left,right,truth", *(f"{n},k,{('same', 'different')[n // 10]}" for n in range(20)))
    assert said in editor.findings()


def test_what_answers_have_fixed_cannot_change(editor, picture):
    with open_roster(editor.finish().folder / "study.toml") as roster:
        assert "in use" in editor.set("title", "While served").json()["text"]
    editor.set("time_limit", "9").raise_for_status()
    with closing(sqlite3.connect(roster.study.database)) as database, database:
        database.execute("INSERT INTO answers VALUES (1, 0, 'response', 'Exclusion', 1, 1, 0)")
    before = editor.version
    for reply in (
        editor.post("swap-all"),
        editor.set("time_limit", ""),
        editor.post("scale", "/answers", customary="Five conclusions"),
        editor.put("q0.tif", picture(5), clash="replace"),
        editor.table("left,right,truth", "q0,k0,different", old="replace"),
    ):
        assert "has answers" in reply.json()["text"]
    assert editor.client.post(f"{editor.path}/delete").status_code == 409
    assert editor.version == before
    editor.set("title", "Renamed").raise_for_status()
    save_status(editor.folder, Status(state="open"))
    assert "is open" in editor.set("title", "Again").json()["text"]


def test_a_double_click_makes_one_test_and_deletes_one(editor, folder, editor_of):
    editor.finish().add("latent/1.tif", "known/1.tif").post("pair", left="latent/1.tif", right="known/1.tif")
    (editor.folder / "images" / "Thumbs.db").write_text("Windows leaves these")
    for _ in range(2):
        editor.client.post(f"{editor.path}/copy", data={"title": "Copy", "once": "a"})
    assert editor_of("Copy").pairs == editor.pairs
    for _ in range(2):
        assert editor.client.post(f"{editor.path}/delete").status_code == 303
    assert {each.name for each in (folder / "tests").iterdir()} == {"Copy", ".arriving"}


def test_a_starter_is_not_changed_by_looking_or_by_sending_back_what_is_shown(folder, editor_of):
    study = peritus.starter(folder / "tests" / "Start")
    editor, text = editor_of("Start"), study.read_bytes()
    for step in STEPS:
        editor.client.get(editor.path + step).raise_for_status()
    for name, field in fields_of(editor.study().settings).items():
        editor.set(name, *field.shown).raise_for_status()
    assert study.read_bytes() == text
    items = editor.study().items
    editor.post("swap-all"), editor.post("swap-all")
    assert editor.study().items == items
    assert (editor.folder / "originals" / "study.toml").read_bytes() == text


def test_a_hand_written_study_loses_nothing(folder, editor_of, picture):
    (test := folder / "tests" / "Hand" / "scans").mkdir(parents=True)
    for n, name in enumerate("abc"):
        (test / f"{name}.tif").write_bytes(picture(n))
    table = "P;Q;Code;Donor;use\na.tif;b.tif;2;007;y\na.tif;c.tif;1;8;y\nb.tif;c.tif;1;9;n\n"
    test.with_name("items.csv").write_text(table)
    test.with_name("study.toml").write_text(
        'kind = "comparison"\nitems = "items.csv"\nimages = "scans"\nsame = 2\nwhere = "use=y"\n'
        'scale = "1..6"\ndatabase = "own.db"\n[columns]\nleft = "P"\nright = "Q"\ntruth = "Code"\n'
    )
    editor = editor_of("Hand")
    before = editor.study()
    editor.add("new.tif").post("pair", left="new.tif", right="./scans/a.tif").raise_for_status()
    editor.post("edit", row="1:new + a", truth="same")
    assert editor.study().items[:2] == before.items
    assert (editor.study().fixed_settings(), editor.study().database) == (
        before.fixed_settings(),
        before.database,
    )
    assert [row.other["Donor"] for row in editor.rows] == ["007", "8", ""]
    assert (editor.folder / "originals" / "items.csv").read_text() == table


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("study.toml", b"kind = ", "not a TOML study file"),
        ("study.toml", b'kind = "comparison"\nitems = "items.csv"\ntime_limt = 3', "Did you mean time_limit"),
        ("study.toml", None, "no study file"),
        ("items.csv", None, "items.csv"),
        ("items.csv", b"\0\1\2", "items.csv"),
        ("items.csv", b"left,right,truth\na,b,1\nb,a,2", "which means same source"),
        ("items.csv", b"left,right,truth\na.tif,,same", "Choose the images"),
        ("answers.sqlite", b"not a database" * 99, "Nothing can be changed"),
    ],
)
def test_a_broken_folder_says_what_is_wrong(editor, name, content, reason):
    path = editor.folder / name
    path.unlink() if content is None else path.write_bytes(content)
    replies = [editor.client.get(editor.path + step) for step in STEPS]
    assert all(reply.status_code < 500 for reply in replies)
    assert reason in replies[0].text + replies[4].text
