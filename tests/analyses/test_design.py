import csv
import json

import polars as pl
import pytest

import peritus
from peritus.cli.main import run

NAMES = ["007", "7", "1E3", "NA", *(f"p{n}" for n in range(36))]


@pytest.fixture
def items():
    return pl.DataFrame(
        {
            "Pair": NAMES,
            "Mating": ["Match", "non-match"] * 20,
            "image": [f"{name}.png" for name in NAMES],
            "group": ["0.50"] * 40,
        }
    )


@pytest.fixture
def file(items, tmp_path):
    items.write_csv(tmp_path / "items.csv")
    return tmp_path / "items.csv"


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as text:
        return list(csv.DictReader(text))


def codes(result):
    return [caution.code for caution in result.cautions]


def test_lists_are_balanced_and_carry_each_items_own_truth_and_columns(items):
    trials = peritus.design(items, groups={"A": 3, "B": 3}, trials=24).tables["trials"]
    assert trials.columns[:5] == ["examiner", "group", "position", "item", "truth"]
    assert trials.group_by("examiner", "truth").len()["len"].to_list() == [12] * 12
    assert trials.filter(examiner="B-02")["position"].to_list() == list(range(1, 25))
    joined = trials.join(items, left_on="item", right_on="Pair")
    assert ((joined["truth"] == "same") == (joined["Mating"] == "Match")).all()
    assert (joined["image"] == joined["image_right"]).all()


@pytest.mark.parametrize("flag", ["--lists", "-o"])
def test_the_csv_keeps_identifiers_and_other_cells_as_they_are(file, tmp_path, flag):
    assert run(["design", "--items", str(file), "--groups", "A=2", flag, str(tmp_path / "lists.csv")]) == 0
    rows = rows_of(tmp_path / "lists.csv")
    assert {row["item"] for row in rows} == set(NAMES)
    assert {row["item_group"] for row in rows} == {"0.50"}


@pytest.mark.parametrize(("more", "mark"), [([], "'"), (["--verbatim"], "")])
def test_lists_hold_no_formula_unless_asked_to(tmp_path, capsys, more, mark):
    items, lists = tmp_path / "items.csv", tmp_path / "lists.csv"
    items.write_text("item,truth,=2+2\n=1+1,same,-3\n@b,different,x\n")
    assert run(["design", str(items), "--groups", "+A=1", "--lists", str(lists), *more]) == 0
    assert {(row["group"], row["item"], row[f"{mark}=2+2"]) for row in rows_of(lists)} == {
        (f"{mark}+A", f"{mark}=1+1", "-3"),
        (f"{mark}+A", f"{mark}@b", "x"),
    }
    assert "--verbatim" in capsys.readouterr().out


def test_a_folder_gets_a_file_for_each_examiner_and_is_never_mixed(file, tmp_path):
    arguments = ["design", str(file), "--groups", "../x=2,B=1", "--lists", str(tmp_path / "lists")]
    assert run(arguments) == 0
    assert sorted(path.name for path in (tmp_path / "lists").iterdir()) == [
        "B-01.csv",
        "___x-01.csv",
        "___x-02.csv",
    ]
    assert run(arguments) == 2


@pytest.mark.parametrize("flag", ["--lists", "--preregistration", "-o"])
def test_the_table_of_items_is_never_written_over(file, flag):
    before = file.read_bytes()
    assert run(["design", str(file), "--groups", "2", flag, str(file)]) == 2
    assert file.read_bytes() == before


def test_the_preregistration_states_the_design_and_names_no_item(file, tmp_path):
    draft, page = tmp_path / "draft.md", tmp_path / "page.html"
    design = ["--groups", "A=4,B=4", "--order", "counterbalanced", "--trials", "10", "--repeats", "2"]
    assert run(["design", str(file), *design, "--preregistration", str(draft), "-o", str(page)]) == 0
    text = draft.read_text(encoding="utf-8")
    assert "10 trials (5 same source, 5 different source) in each of 2 sessions" in text
    assert "changes between sessions" in text and "1E3" not in text
    assert page.read_text(encoding="utf-8").count("<figure") == 2


def test_answered_lists_are_a_trial_file_whose_repeats_are_known(items):
    trials = peritus.design(items, groups=4, trials=8, repeats=2).tables["trials"]
    study = peritus.load(trials.with_columns(response=pl.col("position") % 6 + 1), scale=(1, 6))
    assert (study.presentation + 1 == trials["presentation"].to_numpy()).all()


def test_the_seed_matters_and_the_order_of_rows_does_not(items):
    first, turned, other = (
        peritus.design(table, groups=3, trials=8, seed=seed).tables["trials"]
        for table, seed in ((items, 1), (items.reverse(), 1), (items, 2))
    )
    assert first.equals(turned) and not first.equals(other)


def test_numeric_truths_make_an_estimation_design():
    result = peritus.design(
        pl.DataFrame({"feature": list("abcde"), "truth": [5.0, 20, 55.5, 80, None]}), groups=2
    )
    assert result.tables["trials"].filter(item="c")["truth"].to_list() == [55.5, 55.5]
    assert "absolute error" in " ".join(result.tables["preregistration"]["text"])
    assert result.plot().axes


def test_estimation_items_may_have_no_truth():
    result = peritus.design(
        pl.DataFrame({"item": list("abc"), "text": list("xyz")}), groups=1, kind="estimation"
    )
    assert result.tables["trials"]["truth"].null_count() == 3
    assert result.plot().axes


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, None),
        ({"prevalence": 0.25}, "unequal_truths"),
        ({"order": "fixed", "sessions": 2}, "sessions_confounded"),
        ({"order": "counterbalanced", "groups": 3}, "incomplete_rotation"),
        ({"groups": "A=2,B=3"}, "unyoked"),
        ({"order": "fixed", "trials": 10}, "few_items"),
    ],
)
def test_cautions_apply_only_where_they_should(items, options, code):
    assert codes(peritus.design(items, **{"groups": 4} | options)) == ([code] if code else [])


def test_names_that_give_away_the_truth_are_flagged():
    names = [f"{kind}{n}" for kind in ("m", "nm") for n in range(12)]
    table = pl.DataFrame({"item": names, "truth": ["same"] * 12 + ["different"] * 12})
    assert codes(peritus.design(table, groups=2)) == ["names_give_truth"]


@pytest.mark.parametrize(
    ("text", "more", "message"),
    [
        ("item,truth\na,same\nb,different\na,same\n", [], 'row 4: item "a" is already in row 2'),
        ("item,truth\na,1\nb,2\n", [], "--same"),
        ("item,truth\na,0\nb,1\nc,11\nd,0\ne,1\n", [], "row 4"),
        ("item,truth\na,same\nb,different\n", ["--preregistration", "draft.docx"], ".md"),
        ("item,colour\na,red\nb,blue\n", [], "--truth"),
        ("item,truth\na,same\nb,same\n", [], "1 different-source item, and the table has 0"),
        ("item,truth\na,same\nb,different\n", ["--trials", "6"], "(2 short)"),
    ],
)
def test_a_bad_table_or_request_is_explained(tmp_path, capsys, text, more, message):
    (tmp_path / "items.csv").write_text(text)
    assert run(["design", str(tmp_path / "items.csv"), "--groups", "A=2", *more]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("groups", ["A=0", "A=2,A=3", "A", "A=x", "A=2.5", "A=999999999"])
def test_bad_groups_are_refused(items, groups):
    with pytest.raises(peritus.InputError) as error:
        peritus.design(items, groups=groups)
    assert error.value.option == "groups"


def test_json_has_the_promised_columns(file, capsys):
    assert run(["design", "--items", str(file), "--groups", "A=2,B=2", "--trials", "4", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["tables"]["trials"]) == 16
