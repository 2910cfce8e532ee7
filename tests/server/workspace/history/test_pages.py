"""The history through its pages. All data are simulated."""

import io
import re
import shlex
import shutil
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import pytest

import peritus
from peritus.cli.main import run
from peritus.reading.loading import load_rounds
from peritus.server.serve.study import read_study
from peritus.server.workspace.history.closed_tests import remove_round
from peritus.server.workspace.history.next_test import marking_of
from peritus.server.workspace.making.draft import Draft
from tests.reading.test_round_questions import TWICE_A_YEAR, by_year
from tests.reading.test_rounds import HALVES, PEOPLE, anchored, answers, grids, numbered, trials, workbook
from tests.server.workspace.history.user import NEXT, SIX, csv, fallible


def test_a_workbook_and_a_test_are_one_history_that_the_commands_give_too(user, lab, tmp_path, monkeypatch):
    book = workbook(tmp_path, grids(trials(item=numbered)))
    user.add(book, item="sheet,item")
    assert answers(lab.study()) == answers(load_rounds(book, item="sheet,item"))
    lab.round("2024-03-01", "Spring", range(8), PEOPLE, fallible(0))
    assert (len(lab.study().item), len(lab.study().examiner)) == (44, 4) and "History" in user.text("/")
    monkeypatch.chdir(lab.workspace.path)
    for command in ("track", "record", "teams", "sheets"):
        training = {"trained": PEOPLE[:2], "trained_after": HALVES[1]}
        path = user.press(command, pass_mark="0,8", laboratory="North", **training)
        words = shlex.split(re.search('id="command">(.*)</pre>', user.result(path))[1])
        assert run(words[1:]) == 0 and ("--pass-mark=0.8" in words) == (command != "teams")
        assert ("--trained=Ann Lee,Bo Chan" in words) == (command in ("track", "record"))
        if command == "sheets":
            sheets = ZipFile(io.BytesIO(user.client.get(f"{path}/files/sheets.zip").content))
            assert {name: Path("sheets", name).read_bytes() for name in sheets.namelist()} == {
                name: sheets.read(name) for name in sheets.namelist()
            }
        else:
            assert user.client.get(f"{path}/page").content == Path(words[-1]).read_bytes()
    assert 'value="0.8"' in user.text() and 'value="North"' in user.text()


def test_a_mark_that_cannot_be_applied_is_not_kept(user, lab):
    lab.round("2024-03-01", "Spring", range(4))
    user.press("keep", pass_mark="80%")
    assert "write 0.75 or 75%" in user.refusal("track", pass_mark="75")
    assert 'value="80%"' in user.text() and not lab.workspace.reports.all()
    assert 'value="80%"' in user.text("/tests/Spring")


def test_a_workbook_that_comes_again_adds_only_what_is_new(user, lab, tmp_path):
    frame = trials(item=anchored)
    sheets = grids(frame)
    user.add(workbook(tmp_path, {HALVES[1]: sheets[HALVES[1]]}), changes={"date1": "2022-10-03"})
    user.add(workbook(tmp_path, sheets), changes={"date1": "2022-04"})
    before = lab.study().reading.sha256
    user.add(tmp_path / "lab.xlsx")
    study = lab.study()
    assert study.reading.sha256 == before and study.round.labels == HALVES and "2022-10-03" in user.text()
    assert answers(study) == answers(load_rounds(frame)) and len(study.item) == frame["item"].n_unique()


def test_a_corrected_sheet_is_asked_about(user, lab, tmp_path):
    sheets = grids(trials(HALVES[:2]))
    user.add(workbook(tmp_path, sheets))
    sheets[HALVES[0]] = sheets[HALVES[0]].drop(PEOPLE[0])
    path, values = user.offered(user.drop(workbook(tmp_path, sheets)))
    assert 'Say what to do with "2022-H1"' in user.refusal("", path, **values)
    old = re.search(r'value="(\w+)">Replace that', user.text(path))[1]
    for _ in range(2):
        user.press("", path, **values, do1=old)
    assert peritus.track(lab.study()).tables["rounds"]["examiners"].to_list() == [3, 4]


def test_rounds_are_not_added_as_they_were_read_before_a_change(user, lab, tmp_path):
    form = user.drop(workbook(tmp_path, grids(trials(item=numbered))), confirm="reused")
    path, values = user.offered(form)
    user.client.post(form, data={"analysis": "track", "item": "sheet,item"})
    assert "read in another way" in user.refusal("", path, **values)
    assert not lab.workspace.rounds.exists()


@pytest.mark.parametrize(
    ("words", "items"), [("New items under the old names", 24), ("The very same items", 12)]
)
def test_names_that_recur_between_files_are_asked_about(user, lab, tmp_path, words, items):
    for (label,), part in trials(("2022", "2023"), numbered).group_by("round", maintain_order=True):
        user.add(csv(tmp_path, f"{label}.csv", part.drop("round")))
    assert "Answer the history's questions first" in user.refusal("track")
    user.answer(words)
    assert len(lab.study().item) == items
    user.press("forget", key=re.search('name="key" value="([^"]*)"', user.text())[1])
    assert len(lab.questions()) == 1


def test_a_file_that_comes_under_another_name_is_not_counted_twice(user, lab, tmp_path):
    for name in ("2022.csv", "2023.csv"):
        user.add(csv(tmp_path, name, trials(["x"]).drop("round")))
    user.answer("Take out &#34;2023&#34;")
    assert lab.study().round.labels == ("2022",) and "1 round taken out" in user.text()


def test_a_round_that_was_renamed_is_still_known_when_its_workbook_grows(user, lab, tmp_path):
    sheets = grids(trials(item=numbered))
    user.add(workbook(tmp_path, {HALVES[0]: sheets[HALVES[0]]}), changes={"name1": "The first"})
    user.add(workbook(tmp_path, sheets), item="sheet,item")
    assert any("Is it a copy" in each.text for each in lab.questions())


def test_a_year_alone_does_not_order_rounds_that_came_apart(user, lab, tmp_path):
    for (label,), part in trials(("Audit 2022", "Pilot 2022")).group_by("round", maintain_order=True):
        user.add(csv(tmp_path, f"{label}.csv", part.drop("round")))
    (question,) = lab.questions()
    page = f"/history/rounds/{question.round.id}"
    assert "as much as you know" in user.refusal("save", page, date="3/4/2022")
    user.press("save", page, date="2022-11")
    user.answer("It came before")
    assert lab.study().round.labels == ("Pilot 2022", "Audit 2022")


def respelt(at):
    return ("A. Lee" if at else PEOPLE[0], *PEOPLE[1:])


@pytest.mark.parametrize(
    ("frame", "rounds"),
    [
        (trials(item=numbered), HALVES),
        (trials(people=respelt), HALVES),
        (by_year(), TWICE_A_YEAR),
        (trials(("01/02/2023", "02/01/2023")), None),
        (trials(("audit", "blind", "casework")), ("audit", "blind", "casework")),
        (trials(("2023-01-05", "2023-01-06"), people=lambda at: PEOPLE[2 * at :][:2]), None),
    ],
)
def test_the_readers_questions_about_rounds_are_answered_by_a_click(user, lab, tmp_path, frame, rounds):
    path = csv(tmp_path, "old.csv", frame)
    form = user.client.post("/files?name=old.csv", content=path.read_bytes()).text.removeprefix("/secret")
    assert user.client.get(form.replace("/files/", "/history/add/")).headers["location"].endswith(form)
    name, value = re.search('data-fills="(.*?)" value="(.*?)"', user.text(form)).groups()
    user.client.post(form, data={"analysis": "track", name: value})
    path, values = user.offered(form)
    user.press("", path, **{name: value or "2020" for name, value in values.items()})
    study = lab.study()
    assert len(study) == len(frame) and len(study.examiner) == 4 and not study.reading.doubts
    assert rounds is None or all(map(str.endswith, study.round.labels, rounds))


def test_numbered_links_are_given_names_that_outlast_reopening(user, lab):
    lab.round("2024-03-01", "Spring", range(4))
    folder = lab.test("Autumn", lab.pairs(range(4, 8)), 2)
    page = f"/history/rounds/{lab.close(folder, '2024-09-01').id}"
    keys = re.findall('name="(named,[^"]+)"', user.text(page))
    assert "both be called" in user.refusal("save", page, date="2024-09-02", **dict.fromkeys(keys, "Ann"))
    user.press("save", page, date="2024-09-02", **dict(zip(keys, ("Bob", "Ann"), strict=True)))
    remove_round(lab.workspace, folder)
    assert "no longer in the history" in user.client.get(page).text
    lab.close(folder, "2025-01-01")
    study = lab.study()
    assert study.examiner.labels == ("Ann", "Bob", "Cy") and study.round.labels[1] == "2024-09-02 Autumn"


def test_a_changed_surname_is_joined_by_hand(user, lab):
    lab.round("2024-03-01", "Spring", range(4), ["Jo Smith", "Al"])
    lab.round("2024-09-01", "Autumn", range(4, 8), ["Jo Okafor", "Al"])
    assert "cannot be one person" in user.refusal("join", old="Al", kept="Jo Smith")
    for _ in range(2):
        user.press("join", old="Jo Smith", kept="Jo Okafor")
    assert lab.study().examiner.labels == ("Al", "Jo Okafor")


def test_a_round_is_moved_corrected_taken_out_and_put_back(user, lab):
    first, second = (lab.round("2024-03-01", name, range(at, at + 4)) for at, name in ((0, "A"), (4, "B")))
    page = f"/history/rounds/{second.id}"
    for _ in range(2):
        user.press("earlier", page, before=first.id)
    user.press("correct", page, item="Q1", truth="different")
    scores = peritus.track(lab.study()).tables["rounds"]["round", "score"].rows()
    assert scores == [("2024-03-01 B", 0.75), ("2024-03-01 A", 1)] and "It came as same source" in user.text(
        page
    )
    before = lab.study().reading.sha256
    user.press("take-out", page)
    assert len(lab.study().round) == 1 and "It is taken out" in user.text(page)
    user.press("put-back", page)
    assert lab.study().reading.sha256 == before


def test_a_doubt_is_laid_to_rest_until_another_round_comes(user, lab):
    def backwards(who, item, truth):
        return "Identification" if (truth == "same") != (who == "Bob") else "Exclusion"

    lab.round("2024-03-01", "Spring", range(20), SIX, backwards)
    assert lab.study().reading.doubt_about("Bob") and "It is right as it stands" in user.text()
    user.confirm()
    assert "It is right as it stands</button>" not in user.text()
    assert not lab.study().reading.doubt_about("Bob")
    lab.round("2024-09-01", "Autumn", range(20, 40), SIX, backwards)
    assert lab.study().reading.doubt_about("Bob")


def test_a_stray_file_or_a_damaged_note_stops_the_results_and_is_left_alone(user, lab, folder):
    lab.round("2024-03-01", "Spring", range(4))
    stray = csv(lab.workspace.rounds, "mine.csv", trials())
    assert "mine.csv in the folder" in user.refusal("track") and stray.exists()
    (folder / "history.toml").write_text("answers = 3")
    assert "cannot be read" in user.text("/") and "cannot be read" in user.client.get("/history").text
    remove_round(lab.workspace, lab.test("Never closed", lab.pairs(range(4))))


def test_each_kind_has_its_own_results_and_mark(user, lab):
    lab.round("2024-03-01", "Prints", range(4))
    shares = {f"F{n}": (n + 10, str(10 * n)) for n in range(6)}
    lab.round("2024-04-01", "Features", shares, answer=lambda who, *_: str(12 * len(who)), kind="estimation")
    user.press("keep", pass_mark="80%")
    assert "--kind=estimation" in user.result(
        user.press("record", "/history?kind=estimation", pass_mark="20")
    )
    assert 'value="80%"' in user.text() and 'value="20"' in user.text("/history?kind=estimation")
    asked = {"title": "More", "trials": "4", "recent": "0"}
    user.press("draft", "/history?kind=estimation", **asked)
    items = [
        each for each in read_study(lab.workspace.tests["More"] / "study.toml").items if not each.practice
    ]
    assert len(items) == 4 and all(shares[each.name[-2:]][1] == each.truth for each in items)


def test_the_next_test_has_the_banks_images_and_its_own_mark(user, lab, tmp_path):
    user.add(workbook(tmp_path, grids(trials())))
    for at, day in enumerate(("2024-03-01", "2024-09-01")):
        lab.round(day, "Test", range(12 * at, 12 * at + 12), PEOPLE, fallible(at))
    for image in lab.workspace.tests["Test"].glob("Q*"):
        shutil.copyfile(lab.workspace.tests["Test"] / "P-0.png", image)
    user.press("keep", pass_mark="80%")
    assert user.press("draft", **NEXT) == user.press("draft", **NEXT) == "/history/next/Next"
    folder, bank = lab.workspace.tests["Next"], lab.study()
    usable = [name for name in bank.item.labels if name.startswith("2024-09-01")]
    chosen = peritus.assemble(bank, trials=6, recent=0, pass_mark=0.8, among=usable).tables
    study = read_study(folder / "study.toml")
    assert {(each.name, each.truth) for each in study.items} == {
        *chosen["items"]["item", "truth"].rows(),
        ("P", "same"),
    }
    mark = marking_of(lab.workspace, folder, "comparison")[0]["pass_mark"]
    assert float(mark[:-1]) == pytest.approx(100 * chosen["mark"]["equivalent_mark"][0], abs=0.05)
    assert mark in user.text("/history/next/Next")

    lab.sit(folder, PEOPLE, fallible(2))
    lab.close(folder, "2025-03-01")
    assert f'value="{mark}"' in user.text("/tests/Next")
    assert peritus.track(lab.study()).tables["rounds"]["reused_items"][-1] == 6


def test_items_without_images_wait_for_them_in_the_draft(user, lab, tmp_path):
    user.add(workbook(tmp_path, grids(trials())))
    assert "images are not in this workspace" in user.refusal("draft", **NEXT)
    user.press("keep", pass_mark="80%")
    user.press("draft", **NEXT, any_item="on")
    draft = Draft(lab.workspace.tests["Next"])
    assert len(draft.rows) == 6 and not any(any(row.files) for row in draft.rows)
    pairs = {row.name: (n, row.truth) for n, row in enumerate(draft.rows)}
    draft.save(rows=draft.rows[1:])
    assert "no longer holds" in user.text("/history/next/Next")
    assert not marking_of(lab.workspace, draft.folder, "comparison")[0]

    lab.round("2024-03-01", "With images", pairs, PEOPLE, fallible(0))
    user.answer("The very same items")
    used = peritus.track(lab.study()).tables["items"].filter(pl.col("rounds") == 2)["item"]
    assert set(used) == set(pairs) and "30 of the 36 items came without images" in user.text()


def test_an_export_that_is_added_has_its_numbered_links_asked_about(user, lab, tmp_path):
    peritus.export(lab.test("Elsewhere", lab.pairs(range(4)), 2) / "study.toml", tmp_path / "2023.csv")
    user.add(tmp_path / "2023.csv")
    assert "numbers its links afresh" in user.text()


def test_a_workbook_goes_from_the_page_to_a_draft_in_a_browser(page, address, lab, tmp_path):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{address}/history")
    page.set_input_files("#file", workbook(tmp_path, grids(trials(item=numbered))))
    page.locator("[data-fills=item]").click()
    page.get_by_role("link", name="Add to the history").click()
    page.get_by_role("button", name="Add to the history").dblclick()
    page.get_by_label("Title of the test").fill("Next")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_label("Number of items").fill("4")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Open the draft").wait_for()
    assert lab.study().round.labels == HALVES and len(Draft(lab.workspace.tests["Next"]).rows) == 4
