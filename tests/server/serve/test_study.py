"""Reading the study file and its table of items."""

import pytest

from peritus.mentions import add, as_flag, command, option, spelled
from peritus.server.serve.settings import as_setting
from peritus.server.serve.study import read_study
from tests.refusals import refused


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"time_limt": 5}, "Did you mean time_limit"),
        ({"time_limit": -1}, "time_limit cannot be"),
        ({"kind": "other"}, "kind cannot be"),
        ({"items": "none.csv"}, "none.csv"),
        ({"scale": "1..1000000000000"}, "from 2 to 101 steps"),
        ({"scale": ["Yes", "yes"]}, "comes twice"),
        ({"scale": "Identification,Inconclusive,Exclusion"}, "could not be analysed.*the setting scale runs"),
        ({"inconclusive": ["Unsure"]}, "could not be analysed"),
        ({"scale": "1..7", "sufficiency": "two-way"}, "forced choice"),
        ({"sufficiency_asked": "before"}, "needs sufficiency"),
        ({"truth_scale": "0..1"}, "only for a study whose kind is estimation"),
        ({"trials": 6}, "1 short.*"),
        ({"lists": "lists.csv", "trials": 2}, "already settles trials"),
        ({"practice": "items.csv"}, "would give it away"),
        ({"columns": {"left": "Print"}}, 'no column "Print"'),
        ({"background": [{"name": "a", "question": "?", "trials": 2}]}, "Move it above the first heading"),
        ({"background": [{"name": "a b", "question": "?"}]}, "letters, digits and underscores"),
        ({"background": [{"name": "a"}]}, "background.question is missing"),
    ],
)
def test_a_fault_in_the_study_file_is_explained(lab, settings, reason):
    with refused(reason):
        read_study(lab.write(**settings).study)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (
            ["1,a.png,b.png,same", "2,a.png,B.PNG,different"],
            'row 3: there is no image "B.PNG".*Did you mean "b.png"',
        ),
        (["1,a.png,b.png,same", "2,a.png,,different"], 'row 3: column "right" is empty'),
        (["1,a.png,b.png,same", "1,b.png,a.png,different"], 'row 3: item "1" is listed twice'),
        (["1,a.png,b.png,same", "2,b.png,a.png,"], "row 3: the truth is missing"),
        (["1,a.png,b.png,1", "2,b.png,a.png,2"], 'which means same source.*Add same = "VALUE"'),
    ],
)
def test_a_fault_in_the_items_names_its_row(lab, rows, reason):
    lab.image("a.png"), lab.image("b.png")
    if "B.PNG" in rows[1] and (lab.folder / "B.PNG").exists():
        pytest.skip("this file system ignores letter case")
    with refused(reason):
        read_study(lab.write(items=lab.table("items.csv", "item,left,right,truth", *rows)).study)


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        (add("where", 'a!="b"'), r'add where = "a!=\"b\""'),
        (option("truth", "Mating"), 'columns.truth = "Mating"'),
        (option("trials"), "the setting trials"),
        (option("key_row"), 'the option "key row" (which a study file does not have)'),
        (command("starter"), "peritus starter"),
    ],
)
def test_a_mention_is_a_line_of_the_study_file(mention, expected):
    assert spelled(spelled(mention, as_setting), as_flag) == expected


def test_a_table_as_a_laboratory_saves_it(lab):
    (lab.folder / "scans" / "2024").mkdir(parents=True)
    lab.image("scans/2024/é.tif"), lab.image("scans/k.jpg")
    rows = [
        "Latent;Exemplar;Description;Ground Truth",
        "2024\\é.tif;k.jpg;A mate;2",
        "k.jpg;2024/é.tif;Close;1",
    ]
    (lab.folder / "items.csv").write_text("\r\n".join(rows), encoding="utf-16")
    items = read_study(lab.write(images="scans", same=2).study).items
    assert [(item.name, item.truth) for item in items] == [
        ("2024\\é.tif + k.jpg", "same"),
        ("k.jpg + 2024/é.tif", "different"),
    ]
    assert {item.description for item in items} == {""}, "a laboratory's notes on a pair are never shown"


@pytest.mark.parametrize(
    ("truths", "expected"),
    [((0.5, 40), ["0.5", "40"]), (("0.5%", "1%"), ["0.5", "1"]), ((0, 1, ""), ["0", "100", None])],
)
def test_truths_of_estimates(lab, truths, expected):
    study = read_study(lab.write(kind="estimation", items=lab.shares(*truths)).study)
    assert [item.truth for item in study.items] == expected


@pytest.mark.parametrize(
    ("truths", "reason"), [((0.2, 0.5), "truth_scale"), ((20, 101), "row 3: the truth 101")]
)
def test_doubtful_truths_of_estimates_are_refused(lab, truths, reason):
    with refused(reason):
        read_study(lab.write(kind="estimation", items=lab.shares(*truths)).study)
