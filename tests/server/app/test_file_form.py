"""The form asks what `load` asks, and reads what `load` reads."""

import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import peritus
from peritus.problems import InputError
from peritus.reading.options import FileOptions
from peritus.server.app.ordering import SETTLES
from tests.server.app.test_routes import errors, upload

# An option as a flag or a keyword, or one that was not spelt at all.
SPELT = re.compile(r"[\s>(]--[a-z].*|`.*|\ufdd0.*")


class Form(HTMLParser):
    """The values that a browser would send from a page, and the choices of its menus."""

    def __init__(self, reply):
        super().__init__()
        self.values, self.choices = {}, {}
        self.feed(reply.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if "name" in given and tag in ("input", "select", "textarea"):
            self.name = given["name"]
            if given.get("type") == "radio":
                self.choices.setdefault(self.name, []).append(given["value"])
            ticked = given.get("type") not in ("checkbox", "radio") or "checked" in given
            self.values.setdefault(self.name, []).append(given.get("value", "") if ticked else "")
        elif tag == "option":
            self.choices.setdefault(self.name, []).append(given["value"])
            if "selected" in given:
                self.values[self.name][-1] = given["value"]

    def handle_data(self, data):
        if self.lasttag == "textarea" and data.strip():
            self.values[self.name][-1] = data


def send(client, path, **changes):
    """Send the form back as it stands, but for these fields, which it must be able to hold."""
    form = Form(client.get(path))
    for name, value in changes.items():
        assert name == "action" or value in form.choices.get(name, [value] * (name in form.values))
    return client.post(path, data=form.values | changes)


def study_at(routes, path):
    return routes.files[path.rpartition("/")[2]].saved_study()


def assert_same(study, loaded):
    assert study.reading.doubts == loaded.reading.doubts
    assert getattr(study, "scale", None) == getattr(loaded, "scale", None)
    for name, value in vars(loaded).items():
        if isinstance(value, np.ndarray):
            np.testing.assert_array_equal(getattr(study, name), value)


def test_every_option_has_one_field(client):
    values = Form(client.get(upload(client))).values
    for name, option in FileOptions.listed().items():
        assert len(values.get(name, [])) == (option.typed_as is not Path), name


def test_a_page_spells_no_flag_and_sending_it_back_answers_no_question(client, routes, shared):
    for file in sorted(each for each in (shared / "mistakes").glob("*.*") if each.suffix != ".md"):
        path = upload(client, file.read_bytes(), file.name)
        page = client.get(path)
        assert SPELT.findall(page.text) == [], file.name
        asked = errors(page := client.post(path, data=Form(page).values))
        if "listed" in (values := Form(page).values):
            ordered = client.post(path, data=values | {"action": "order"})
            assert errors(ordered).keys() == asked.keys(), file.name
        try:
            loaded = peritus.load(file)
        except InputError as question:
            at = {question.option, "order" if question.option in SETTLES else None} - {None}
            assert asked.keys() <= at and bool(asked) == bool(at), file.name
            with pytest.raises(InputError):
                study_at(routes, path)
        else:
            assert_same(study_at(routes, path), loaded)


@pytest.mark.parametrize(
    ("name", "key", "answers"),
    [
        ("numbered_within_lab.csv", None, {"examiner": "lab,examiner"}),
        ("repeat_order.csv", None, {"sequence": "presentation"}),
        ("two_encodings.csv", None, {"spellings": "merge"}),
        ("flipped_truths.csv", None, {"confirm": "counterbalanced"}),
        ("pasted_twice.csv", None, {"scale": "1..7", "duplicates": "drop"}),
        ("backwards.csv", None, {"scale": "1..7"}),
        ("key_row.csv", None, {"wide": "P*", "key_row": "Answer key"}),
        ("wide_skipped.csv", "wide_key.csv", {"wide": "P*", "blanks": "unanswered"}),
        ("missing_code.sav", None, {"inconclusive": "Inconclusive"}),
    ],
)
def test_each_question_is_settled_on_the_page_as_by_its_option(client, routes, shared, name, key, answers):
    file, key = shared / "mistakes" / name, key and shared / "mistakes" / key
    path = upload(client, file.read_bytes(), name)
    if key:
        client.post(f"{path}/key", params={"name": key.name}, content=key.read_bytes())
    for option, value in answers.items():
        assert errors(client.get(path))
        reply = send(client, path, **{option: value})
    assert errors(reply) == {}
    loaded = peritus.load(file, key=key, **answers)
    assert_same(study_at(routes, path), loaded)
    assert reply.text.count('class="settled note"') == len(loaded.reading.doubts)


def test_counts_in_several_columns_are_chosen_one_by_one(client, routes, shared):
    path = upload(client, (file := shared / "mistakes" / "total_rows.csv").read_bytes())
    for count in ("Exclusion", "Inconclusive,Exclusion", "Identification,Inconclusive,Exclusion"):
        send(client, path, count=count)
    assert_same(study_at(routes, path), peritus.load(file, count=count))


def test_factors_and_covariates_are_chosen_one_by_one(client, routes, shared):
    path = upload(client, (file := shared / "data" / "simulated_factorial.csv").read_bytes())
    for factors in ("group", "group,orientation", "group,orientation,item_type"):
        send(client, path, factors=factors)
    options = {"scale": "1..6", "covariates": "years"}
    assert ">Covariates</span>years<" in send(client, path, **options).text
    study = study_at(routes, path)
    assert study.design.names == peritus.load(file, factors=factors, **options).design.names
    assert len(study.design.names) == 8 and list(study.covariates) == ["years"]


def test_the_plans_page_spells_no_option_as_a_flag_or_a_keyword(client):
    assert SPELT.findall(client.get("/plans").text) == []


def test_a_wrong_encoding_can_be_mended(client, routes):
    text = "examiner,truth,response\nŁukasz,same,match\nŁukasz,different,non-match\n"
    path = upload(client, text.encode("cp1250"))
    assert list(errors(send(client, path, encoding="utf-8"))) == ["encoding"]
    assert "<td>Łukasz</td>" in send(client, path, encoding="cp1250").text
    assert study_at(routes, path).examiner.labels == ("Łukasz",)


def listed_at(client, path):
    values = Form(client.get(path)).values
    return list(zip(values.get("listed", []), values.get("meaning", []), strict=True))


def test_no_stray_word_starts_as_an_end_of_the_scale(client, shared):
    content = (shared / "mistakes" / "stray_word.csv").read_bytes()
    content = content.replace(b"Exclusion", b"Surely different", 1).replace(b"truth", b"fact")
    path = upload(client, content)
    assert listed_at(client, path) == []
    assert "may be another way to write" in errors(send(client, path, truth="fact"))["order"]
    assert listed_at(client, path) == [
        ("Exclusion", "different"),
        ("Inconclusive", "inconclusive"),
        ("Definitely same", ""),
        ("Surely different", ""),
        ("Identification", "same"),
    ]


def test_a_typed_scale_that_is_asked_about_gives_the_list_its_order_alone(client, shared):
    path = upload(client, (shared / "mistakes" / "inconclusive_letters.csv").read_bytes())
    steps = ["Elimination", "C", "B", "A", "Identification"]
    assert "would count as decisions" in errors(send(client, path, scale=f"'{','.join(steps)}'"))["order"]
    assert listed_at(client, path) == [(step, "") for step in steps]
