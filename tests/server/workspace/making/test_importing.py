"""Items from a dropped table, and from file names."""

import io

import openpyxl
import pytest

from peritus.server.workspace.making.pairing import pairs_by_name


def test_names_match_whatever_their_case_ending_or_outer_folders(editor):
    editor.add("set/latent/1.tif", "set/known/1.tif", "set/known/K2.tif")
    lines = ["Latent;Exemplar;Ground truth;Notes;Practice", "latent/1;D:\\known\\1.TIF;Mated;=easy;yes"]
    editor.table(*lines, "latent/1.tif;k2;;hard;").raise_for_status()
    assert editor.pairs == [
        ("set/latent/1.tif", "set/known/1.tif", "same"),
        ("set/latent/1.tif", "set/known/K2.tif", None),
    ]
    assert [(row.practice, row.other["Notes"]) for row in editor.rows] == [(True, "=easy"), (False, "hard")]
    assert ",=easy" not in (editor.folder / "practice.csv").read_text()


def test_a_name_that_fits_no_image_or_two_is_named_and_nothing_changes(editor):
    editor.add("latent/1.tif", "known/1.tif", "latent/2.tif", "b.tif")
    lines = ["left,right,truth", "1.tif,b,same", "known/2.tif,b,same", "b.png,2,same", "2,b,different"]
    asked = editor.table(*lines).json()
    assert asked["details"] == [
        '"1.tif" could be "known/1.tif", "latent/1.tif".',
        '"known/2.tif" matches no image. There is "latent/2.tif".',
        '"b.png" matches no image. There is "b.tif".',
    ]
    assert editor.rows == []
    editor.table(*lines, **{asked["name"]: "leave"})
    assert editor.pairs == [("latent/2.tif", "b.tif", "different")]


def test_the_sheet_the_columns_and_a_coded_truth_are_asked(editor):
    book = openpyxl.Workbook()
    book.active.append(["A note"])
    sheet = book.create_sheet("Key")
    for row in (["One", "Two", "Code"], ["a", "b", 1], ["b", "c", 0]):
        sheet.append(row)
    book.save(content := io.BytesIO())
    editor.add("a.tif", "b.tif", "c.tif")
    answers = {}
    for name, answer in {"sheet": "Key", "left": "Two", "right": "One", "truth": "Code", "same": "0"}.items():
        asked = editor.table(name="key.xlsx", content=content.getvalue(), **answers).json()
        assert (asked["name"], answer in dict(asked["choices"])) == (name, True)
        answers[name] = answer
    editor.table(name="key.xlsx", content=content.getvalue(), **answers)
    assert editor.pairs == [("b.tif", "a.tif", "different"), ("c.tif", "b.tif", "same")]


def test_a_further_column_never_stands_in_for_blank_truths(editor):
    editor.add("a.tif", "b.tif").table(
        "left,right,truth,Ground truth", "a,b,same,different"
    ).raise_for_status()
    editor.post("edit", row="1:a + b")
    assert editor.pairs == [("a.tif", "b.tif", None)]


def test_a_third_truth_names_its_row(editor):
    reply = editor.add("a.tif", "b.tif").table("left,right,truth", "a,b,same", "b,a,different", "a,a,maybe")
    assert 'ey.csv row 4: truth "maybe"' in reply.json()["text"]


def test_a_second_table_adds_or_replaces_and_says_which_truths_it_changed(editor):
    lines = ["item,left,right,truth", "x,q0,k0,different", "y,q0,k1,different"]
    assert editor.finish().table(*lines).json()["name"] == "old"
    assert "changed the truth of &#34;q0 + k0" in editor.table(*lines, old="add").text
    assert [row.truth for row in editor.rows] == ["different", "same", "different", "different"]
    editor.table(*lines, old="replace")
    assert [row.name for row in editor.rows] == ["x", "y"]


@pytest.mark.parametrize(
    ("scale", "truths"), [("0..1", ["25", "100", None]), ("0..100", ["0.25", "1", None])]
)
def test_small_truths_of_estimates_are_asked(editor_of, scale, truths):
    editor, lines = editor_of("Shares", "estimation"), ["description,truth", "Arch,0.25", "Loop,1", "Whorl,"]
    assert editor.table(*lines).json()["name"] == "truth_scale"
    editor.table(*lines, truth_scale=scale)
    assert [item.truth for item in editor.study().items] == truths


@pytest.mark.parametrize(
    "pairs",
    [
        [("Q01.tif", "K1.png"), ("Q02.tif", "K2.png")],
        [("latent/L7.tif", "known/K7.tif")],
        [("12_1.tif", "12_2.tif"), ("13_1.tif", "13_2.tif"), ("14_1.tif", "14_2.tif")],
        [("oak-a.png", "oak-b.png"), ("elm-a.png", "elm-b.png"), ("ash-a.png", "ash-b.png")],
    ],
)
def test_pairs_that_names_suggest(pairs):
    assert sorted(pairs_by_name([*sorted(sum(pairs, ())), "stray.png"])) == sorted(pairs)


@pytest.mark.parametrize("names", ["IMG_1.jpg IMG_2.jpg", "1.jpg 2.jpg 3.jpg 4.jpg", "q1.png k1.png k1.tif"])
def test_names_that_suggest_nothing(names):
    assert pairs_by_name(names.split()) == []


def test_pairing_by_name_gives_no_truth(editor):
    editor.add("mated_1_q.tif", "mated_1_k.tif").post("pair-by-name")
    assert editor.pairs == [("mated_1_q.tif", "mated_1_k.tif", None)]
    assert 'Give the truth of "mated_1_q + mated_1_k"' in editor.findings()
