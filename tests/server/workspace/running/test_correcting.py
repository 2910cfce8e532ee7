"""A wrong truth that is noticed once the test has been answered."""

import re

import pytest

import peritus
from peritus.server.workspace.running import correcting
from tests.server.workspace.running.conftest import Test

ITEM = "mated-items-0"


def correct(test, item=ITEM, truth="different", reason="The key had a slip"):
    return test.client.post(f"{test.home}/correct", data={"item": item, "truth": truth, "reason": reason})


def truths(trials):
    return dict(trials.select("item", "truth").unique().rows())


@pytest.fixture
def test(app):
    test = app.test().open()
    test.invite().start().answer(*"1234")
    return test


def test_a_truth_is_corrected_everywhere_once_and_on_record(app, test):
    test.invite("Bo").start().answer("9")
    test.send(discard="Bo", answers=1)
    before = test.export()
    assert correct(test).status_code == 422 and "Close it" in test.client.get(f"{test.home}/edit").text
    test.send("close", date="2024-03-15")
    assert "/correct" in test.client.get(f"{test.home}/edit").text
    for _ in range(2):
        page = correct(test).text
    assert page.count("from same source to different source") == 1 and "have changed" not in page

    after = test.export()
    assert truths(after) == truths(before) | {ITEM: "different"}
    assert after.drop("truth", "peritus_corrected").equals(before.drop("truth"))
    (file,) = app.folder.glob("rounds/*.csv")
    assert truths(peritus.load(file).to_frame())[f"2024-03-15 Spring #1 {ITEM}"] == "different"
    for trials in (after, file):
        (said,) = (each.message for each in peritus.load(trials).reading.doubts if each.code == "corrected")
        assert f'"{ITEM}" from same source to different source' in said and "The key had a slip" in said

    test.open().send(restore=re.search(r'name="restore" value="(\w+)"', test.ready())[1])
    assert test.examiners()[1].answer("8")["position"] == 2


@pytest.mark.parametrize("wrong", [{"item": "x"}, {"truth": "50"}, {"reason": " "}])
def test_a_refused_correction_changes_nothing(test, wrong):
    test.send("close")
    before = {path: path.read_bytes() for path in (test.study, test.folder / "items.csv")}
    assert correct(test, **wrong).status_code == 422
    assert "peritus_corrected" not in test.export()
    assert all(path.read_bytes() == content for path, content in before.items())


def test_a_correction_that_was_stopped_part_way_can_be_made_again(test, monkeypatch):
    test.send("close")
    with monkeypatch.context() as patched:
        patched.setattr(correcting, "correct", lambda *_: None)
        correct(test)
    assert f"{ITEM} (now same source)" in test.client.get(f"{test.home}/correct").text
    assert "from same source to different source" in correct(test).text
    assert "Open to this computer" in test.open().ready()


def test_an_estimates_truth_can_be_given_late_and_corrected_again(app):
    test = app.test()
    test.write(kind="estimation", items=test.shares(20, "")).open().invite().start().answer("30", "40")
    test.send("close")
    correct(test, "f1", "5%", "Counted")
    correct(test, "f1", "33.33333333333333", "Counted again")
    assert truths(trials := test.export()) == {"f0": "20", "f1": "33.3333333333"}
    assert re.match("from unknown to 5% .* then from 5% to 33", trials["peritus_corrected"].max())
    assert "Open to this computer" in test.open().ready()


@pytest.mark.parametrize("lists", [{}, {"trials": 4}])
def test_later_examiners_sit_the_same_test_though_its_truths_are_no_longer_half_and_half(app, lists):
    test = app.test(**lists).open()
    test.invite().start().answer("1")
    test.send("close")
    correct(test)
    assert test.open().invite("Bo").start().state()["total"] == 4


def test_a_test_that_starts_afresh_forgets_its_corrections(test):
    test.send("close")
    correct(test)
    test.open().send(discard="Ann", answers=4)
    test.send("close")
    assert str(correct(test, truth="same").url).endswith("/edit")
    test.write(scale="No,Yes", trials="all").open().invite()
    assert "peritus_corrected" not in test.export()


def test_a_closed_test_whose_folder_is_renamed_is_still_one_round(app, test):
    test.send("close")
    renamed = Test(app, test.folder.rename(test.folder.with_name("Renamed")))
    assert "It is a round" in renamed.ready() and "It is a round" in correct(renamed).text
    renamed.open().send("close")
    assert len(list(app.folder.glob("rounds/*.csv"))) == 1
