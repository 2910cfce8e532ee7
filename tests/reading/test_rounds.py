"""Rounds of testing: their order, their items, and the workbooks that hold them. All data are simulated."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from peritus import InputError, load
from peritus.reading.loading import load_rounds
from peritus.reading.rounds.undeclared import with_rounds

PEOPLE = ("Ann Lee", "Bo Chan", "Cy Diaz", "Di Roth")
HALVES = ("2022-H1", "2022-H2", "2023-H1")


def trials(rounds=HALVES, item=lambda at, n: f"B{12 * at + n}", people=lambda at: PEOPLE):
    rng, rows = np.random.default_rng(1), []
    for at, label in enumerate(rounds):
        for person in people(at):
            for n in range(1, 13):
                said = "Identification" if (n % 2 == 1) == (rng.random() < 0.85) else "Exclusion"
                rows.append((label, person, item(at, n), "same" if n % 2 else "different", said))
    return pl.DataFrame(rows, ["round", "examiner", "item", "truth", "response"], orient="row")


def numbered(at, n):
    return f"Q{n}"


def anchored(at, n):
    return f"B{n if n < 5 else 12 * at + n}"


def grids(frame):
    return {
        label: part.pivot("examiner", index=["item", "truth"], values="response")
        for (label,), part in frame.group_by("round", maintain_order=True)
    }


def workbook(folder: Path, sheets) -> Path:
    with xlsxwriter.Workbook(path := folder / "lab.xlsx") as book:
        for name, sheet in sheets.items():
            sheet.write_excel(book, name)
    return path


def answers(study):
    who, rounds = study.examiner, study.round
    columns = np.take(rounds.labels, rounds.codes), np.take(who.labels, who.codes), study.same, study.response
    return sorted(zip(*columns, strict=True))


def asked(source, reader=load, **options):
    with pytest.raises(InputError) as raised:
        reader(source, **options)
    return raised.value


IN_ORDER = [
    "2022-H1;2022-H2;2023-H1",
    "H2 2022;H1 2023;H2 2023",
    "H2 22;H1 23;H2 23",
    "Q4 2022;Q1 2023;Q2 2023",
    "Autumn 2022;Spring 2023;Fall 2023",
    "Round 9;Round 10;round 11",
    "Round 2 2022;Round 1 2023;Round 2 2023",
    "9;10;11",
    "R1a;R1b;R2a",
    "Round IV;Round V;Round IX",
    "first;second;third",
    "baseline;post;follow-up",
    "2022a;2022b;2023a",
    "November 2022;Feb 2023;April 2023",
    "11/2022;02/2023;10/2023",
    "2022.9;2022.10;2023.1",
    "202211;202302;202310",
    "2021/22;2022/23;2023/24",
    "2022 latents;2023 blind test;2024 audit",
    "30/11/2022;02/03/2023;01/04/2023",
    "11/30/2022;03/02/2023;04/01/2023",
    "05.11.2022;02.03.2023;01.04.2023",
    "2022-03-04 00:00:00;13/03/2022;1st April 2022",
    "March 4, 2022;2 Apr 2022;2023-01-01",
    "pt_20221130;pt_20230302;pt_20230401",
    "30112022;02032023;01042023",
    "01/02/2022;01/02/2023;01/02/2024",
    "44650;44835;45017",
    "March;June;September",
]


@pytest.mark.parametrize("labels", IN_ORDER)
@pytest.mark.parametrize("step", [1, -1])
def test_names_give_the_order_whichever_way_the_file_runs(labels, step):
    labels = tuple(labels.split(";"))
    frame = trials(labels[::step])
    study = load(frame, round="round")
    assert study.round.labels == labels
    assert np.take(labels, study.round.codes).tolist() == frame["round"].to_list()
    assert f"3 rounds, from the earliest: {', '.join(labels)}." in study.reading.notes


@pytest.mark.parametrize(
    "labels",
    [
        "01/02/2023;02/01/2023;03/03/2023",
        "Jul 22;Jan 23;Jul 23",
        "98;99;00",
        "Winter 2022;Spring 2022;Summer 2022",
        "Autumn 2022;Spring 2022;Autumn 2023",
        "Autumn 2022/23;Spring 2022/23;Autumn 2023/24",
        "alpha;bravo;charlie",
        "Final;Round 2;Round 1",
        "Round 1;round 1;Round 2",
        "Sheet2;Sheet1;Sheet3",
    ],
)
def test_an_open_order_is_asked_about_or_doubted_and_can_be_listed(labels):
    labels = tuple(labels.split(";"))
    try:
        study = load(trials(labels), round="round", spellings="keep")
        assert study.round.labels == labels
        assert "round" in [each.code for each in study.reading.doubts]
    except InputError as error:
        assert error.option == "round"
    listed = load(trials(labels), round="round=" + ",".join(labels[::-1]), spellings="keep")
    assert listed.round.labels == labels[::-1]
    assert "round" not in [each.code for each in listed.reading.doubts]


@pytest.mark.parametrize("labels", [("pilot", "main", "audit"), ("Nov", "Dec", "Jan")])
def test_the_files_order_is_found_though_its_first_examiner_joined_late(labels):
    frame = trials(labels, people=lambda at: PEOPLE[at == 0 :]).sort("examiner", maintain_order=True)
    study = load(frame, round="round")
    assert study.round.labels == labels
    assert [each.code for each in study.reading.doubts] == ["round"]
    assert asked(frame.sample(fraction=1, shuffle=True, seed=1), round="round").option == "round"


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.dates(), min_size=2, max_size=5, unique=True).map(
        lambda days: sorted({day.replace(2000 + day.year % 30, day=min(day.day, 28)) for day in days})
    ),
    st.sampled_from(
        ["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%y-%m-%d", "%d %b %y", "%Y%m%d", "%d%m%y", "%d.%m.%Y"]
    ),
)
def test_dates_are_never_put_in_a_wrong_order(days, layout):
    labels = tuple(day.strftime(layout) for day in days)
    try:
        assert load(trials(labels).sort("round"), round="round").round.labels == labels
    except InputError as error:
        assert error.option == "round"


def test_a_list_must_have_each_round_once():
    assert "does not list" in asked(trials(), round="round=2022-H1,2022-H2").message
    assert "twice" in asked(trials(), round="round=2022-H1,2022-H1").message
    assert "cannot be both" in asked(trials(), round="truth").message


def test_the_round_is_a_factor_beside_the_group_and_survives_selection_and_frames(tmp_path):
    labels = ("pilot", "main, again", "audit")
    frame = trials(labels, numbered).with_columns(group=pl.col("examiner") < "C")
    (config := tmp_path / "lab.toml").write_text('round = "round"\nconfirm = "reused"')
    study = load(frame, config=config)
    assert [each.name for each in study.design.factors] == ["group", "round"]
    assert study.design.factors[1].in_time == (0, 1, 2)
    assert not study.presentation.any()
    assert study.select(study.round.codes != 1).round.labels == ("pilot", "audit")
    for again in (load(study.to_frame().reverse()), load(frame, **study.reading.options)):
        assert again.round.labels == labels
        assert answers(again) == answers(study)


def test_names_that_restart_are_asked_about_and_either_answer_is_enough():
    frame = trials(item=numbered)
    message = asked(frame, round="round").message
    assert 'item="round,item"' in message
    assert message.count('confirm="reused"') == 1
    assert load(frame, round="round", item="round,item").item.labels[:2] == ("2022-H1 Q1", "2022-H1 Q2")
    assert len(load(frame, round="round", confirm="reused").item) == 12


def test_a_banks_names_are_asked_about_only_if_a_truth_changes():
    frame = trials(item=anchored)
    assert len(load(frame, round="round").item) == 4 + 3 * 8
    slip = (pl.col("item") == "B1") & (pl.col("round") == HALVES[1])
    frame = frame.with_columns(truth=pl.when(slip).then(pl.lit("different")).otherwise("truth"))
    assert "not always with the same truth" in asked(frame, round="round").message


def test_a_day_for_each_person_is_no_round():
    day = pl.col("round") + "-1" + pl.col("examiner").rank("dense").cast(pl.String)
    frame = trials(("2022-03", "2022-09")).with_columns(round=day)
    assert "different days" in asked(frame, round="round").message
    assert len(load(frame, round="round", confirm="rounds,reused").round) == 8


@pytest.mark.parametrize("later", ["A. Lee", "Lee, Ann", "ann lee", "Anne Lee", "Lee"])
def test_a_name_spelt_otherwise_in_a_later_round_is_asked_about(later):
    frame = trials(people=lambda at: (later if at == 2 else PEOPLE[0], *PEOPLE[1:]))
    assert asked(frame, round="round").option == "spellings"
    assert load(frame, round="round", spellings="merge").examiner.labels == PEOPLE


@pytest.mark.parametrize("names", [("Examiner A", "Examiner B"), ("E10", "E11"), ("Ann Lee", "Tom Lee")])
def test_somebody_who_joins_as_another_leaves_is_not(names):
    assert len(load(trials(people=lambda at: (names[at > 0], *PEOPLE[1:])), round="round").examiner) == 5


def test_a_workbook_is_read_as_it_is(tmp_path):
    frame = trials(item=numbered, people=lambda at: PEOPLE[at == 0 :])
    sheets = grids(frame)
    sheets[HALVES[0]] = sheets[HALVES[0]].with_columns(pl.lit(None, pl.String).alias(PEOPLE[0]))
    extras = {"Consensus": pl.lit("Exclusion"), "Finger": pl.lit("thumb"), "Minutiae": pl.int_range(12)}
    sheets = {name: sheets[name].with_columns(**extras) for name in HALVES[::-1]}
    summary = pl.DataFrame({"Sheet": HALVES} | dict.fromkeys(PEOPLE, (9, 10, 11)))
    staff = pl.DataFrame({"Examiner": PEOPLE, "Joined": [2001, 2002, 2003, 2004]})
    path = workbook(tmp_path, {"Summary": summary, **sheets, "Staff": staff})
    assert 'item="sheet,item"' in asked(path, load_rounds).message
    study = load_rounds(path, item="sheet,item")
    assert study.round.labels == HALVES
    assert answers(study) == answers(load(frame, round="round", item="round,item"))
    assert 'Not taken as examiners: "Consensus", "Finger", "Minutiae".' in study.reading.notes
    for again in (load(path, round="sheet", item="sheet,item"), load(path, **study.reading.options)):
        assert answers(again) == answers(study)


def test_a_workbooks_dates_are_shown_as_days(tmp_path):
    days = ("2022-11-03", "2023-02-01")
    frame = trials(days[::-1], numbered).with_columns(pl.col("round").str.to_date()).rename({"round": "Date"})
    path = workbook(tmp_path, {"All": frame})
    study = load_rounds(path, item="Date,item")
    assert (study.round.labels, study.item.labels[0]) == (days, "2022-11-03 Q1")
    assert load(path, item="Date,item", round="Date=2023-02-01,2022-11-03").round.labels == days[::-1]


def test_a_round_with_other_headers_is_not_passed_over(tmp_path):
    sheets = grids(trials())
    sheets[HALVES[1]] = sheets[HALVES[1]].rename({"item": "Exhibit", "truth": "Known"})
    assert HALVES[1] in asked(workbook(tmp_path, sheets), load_rounds).message


def test_a_grid_of_estimates(tmp_path):
    size = pl.col("item").str.slice(1).cast(int) * 5 + pl.col("round").rank("dense")
    frame = trials(item=numbered).with_columns(truth=size, response=size + pl.int_range(144) % 7)
    sheets = {name: each.with_row_index("No.", 1) for name, each in grids(frame).items()}
    path = workbook(tmp_path, sheets)
    assert asked(path, load_rounds).option == "item"
    study = load_rounds(path, item="sheet,item", scale="0..100")
    assert (study.kind, study.examiner.labels, study.response.sum()) == (
        "estimation",
        PEOPLE,
        frame["response"].sum(),
    )


@pytest.mark.parametrize("in_book", [True, False])
@pytest.mark.parametrize("as_grids", [True, False])
def test_a_key_with_a_row_for_each_round_and_item(tmp_path, in_book, as_grids):
    frame = trials(item=lambda at, n: f"Q{(n + at) % 12 + 1}")
    key = frame.select("round", "item", "truth").unique(maintain_order=True)
    sheets = grids(frame) if as_grids else {name: frame.filter(round=name).drop("round") for name in HALVES}
    sheets = {name: each.drop("truth") for name, each in sheets.items()}
    path, options = (
        workbook(tmp_path, sheets | {"Key": key} if in_book else sheets),
        {} if in_book else {"key": key},
    )
    assert "not always with the same truth" in asked(path, load_rounds, **options).message
    study = load_rounds(path, item="sheet,item", **options)
    assert answers(study) == answers(load(frame, round="round", item="round,item"))


def test_files_are_rounds_unless_a_column_says_otherwise(tmp_path):
    labels = ("Autumn 2022", "Spring 2023", "Autumn 2023")
    frame = trials(labels)
    for name in ("rounds", "people", "unordered"):
        (tmp_path / name).mkdir()
    for label, other in zip(labels, ("pilot", "main", "audit"), strict=True):
        frame.filter(round=label).drop("round").write_csv(tmp_path / "rounds" / f"{label}.csv")
        frame.filter(round=label).drop("round").write_csv(tmp_path / "unordered" / f"{other}.csv")
    for person in PEOPLE:
        frame.filter(examiner=person).write_csv(tmp_path / "people" / f"{person}.csv")
    for name, column in (("rounds", "file"), ("people", "round")):
        study = load_rounds(tmp_path / name)
        assert (study.round.name, study.round.labels) == (column, labels)
    assert with_rounds(load(tmp_path / "rounds")).round.labels == labels
    assert asked(tmp_path / "unordered", load_rounds).option == "round"


def test_an_undeclared_round_changes_nothing_until_it_is_asked_for():
    frame = trials(item=anchored)
    study = load(frame)
    assert (study.round, len(study.factors), study.reading.repeats) == (None, 1, 32)
    found = with_rounds(study)
    assert (len(found.scored()), found.reading.repeats) == (len(frame), 0)
    assert answers(found) == answers(load(frame, round="round"))
    assert with_rounds(load(frame.rename({"round": "stage"}), condition="stage")).round.labels == HALVES
    assert with_rounds(load(trials().drop("round"))).round is None
    assert with_rounds(load(frame, round="none")).round is None


def test_undeclared_rounds_that_were_taken_as_repeats_end_in_a_question():
    message = asked(load(trials(item=numbered)), with_rounds).message
    assert 'round="round"' in message
    assert 'item="round,item"' in message
