"""A report opens with its reader's answers, on one page, and its body prints on at most ten."""

import json
import re
from dataclasses import replace
from functools import cache
from html import unescape

import numpy as np
import polars as pl
import pytest

import peritus
from peritus.analyses.demo import simulated_estimation
from peritus.analyses.report.answers.fitting import Draft, fitted, sentences, shortenings, words
from peritus.cli.main import run
from peritus.render.outline import Section, outline_of
from peritus.render.page import page_html
from peritus.render.view import Table, view_of
from peritus.study import Doubt
from tests.banks import bank_frame
from tests.printed import printer
from tests.refusals import refused
from tests.trials import comparison_trials, factorial_trials

AUDIENCES = ("researcher", "laboratory", "court")
QUICK = "ability,calibrate,pool,bayes_factor"
LONG = "Whorls and Loops Compared Under Magnification "
SCALE = ["Exclusion", "Inconclusive", "Identification"]


def conclusions(examiners=6, skill=(2.0,)):
    frame = comparison_trials(examiners, skill=skill)
    return frame.with_columns(((pl.col("response") - 1) // 4).replace_strict(range(3), SCALE))


def in_doubt(study, count):
    said = "may not mean what it was read to mean, for a reason that takes a good many words to give. "
    doubts = tuple(Doubt(f"d{n}", f"Column{n} {said}" + "It goes on. " * 12, ()) for n in range(count))
    return replace(study, reading=replace(study.reading, doubts=doubts, simulated=True))


def crowded():
    """Many groups with long names, people left out, unanswered trials and three grave doubts."""
    frame = conclusions(36).with_columns(
        group=LONG + (pl.col("examiner").rank("dense") % 12).cast(pl.String),
        examiner=LONG + pl.col("examiner"),
        response=pl.when(pl.int_range(pl.len()) % 29 > 0).then("response"),
    )
    return in_doubt(peritus.load(frame, exclude="proportion_correct<0.7"), 3)


STUDIES = {
    "conclusions": (lambda: peritus.load(conclusions()), {}),
    "crowded": (crowded, {"pass_mark": 0.7}),
    "doubts": (lambda: in_doubt(peritus.load(conclusions(20)), 12), {"pass_mark": 0.7}),
    "factors": (lambda: peritus.load(factorial_trials(3), scale="1..12", factors="group,view,material"), {}),
    "rounds": (lambda: peritus.load(bank_frame(8, 36, rounds=3), round="round"), {"pass_mark": 0.7}),
    "estimates": (lambda: peritus.load(simulated_estimation().filter(pl.col("item") < "feature-09")), {}),
    "casework": (lambda: peritus.load(conclusions().drop("truth"), truth="none"), {}),
}


@cache
def report_of(name, audience=None):
    study, options = STUDIES[name]
    return peritus.report(study(), audience=audience, skip=QUICK, **options)


def told(result):
    return " ".join(f"{each.question} {each.text}" for each in result.answers)


@pytest.mark.parametrize(
    ("name", "audience"),
    [
        ("conclusions", "laboratory"),
        ("factors", "researcher"),
        ("rounds", "laboratory"),
        ("estimates", "researcher"),
        ("casework", "laboratory"),
    ],
)
def test_the_default_suits_the_study_and_is_stated(name, audience):
    result = report_of(name)
    assert result.options["audience"] == audience
    assert f"Answers for a {audience}" in repr(result)


def test_a_black_box_study_is_for_a_court():
    assert peritus.report(peritus.load(conclusions(31)), only="errors").options["audience"] == "court"


def test_the_first_page_is_one_page_of_250_words_and_the_body_at_most_ten(tmp_path, monkeypatch):
    def with_a_short_appendix(result):
        outline = outline_of(result, with_appendix=False)
        return replace(outline, appendix=[Section("more", "More", ["A finding."], [])])

    monkeypatch.setattr("peritus.render.page.outline_of", with_a_short_appendix)
    cases = [("crowded", each) for each in AUDIENCES] + [
        ("doubts", None),
        ("factors", None),
        ("rounds", None),
    ]
    with printer() as pages:
        for case in cases:
            page = page_html(report_of(*case))
            opening = page[page.index("<header>") : page.index('<div id="body">')]
            text = unescape(re.sub(r"(?s)<(style|metadata)\b.*?</\1>|<[^>]*>", " ", opening))
            assert len(text.split()) <= 250, case
            assert opening.count("<figure") == 1, case
            (path := tmp_path / "report.html").write_text(page, encoding="utf-8")
            assert pages(path, hidden="#body, #print-appendix ~ #on-request#on-request") == [1, 1], case
            assert max(body := pages(path)) <= 10, case
        path.write_text(page.replace('type="checkbox"', 'type="checkbox" checked'), encoding="utf-8")
        assert min(pages(path)) > max(body)


def test_a_court_is_told_both_rates_their_bounds_and_what_inconclusives_do():
    counts = pl.DataFrame(
        {
            "truth": ["same"] * 3 + ["different"] * 3,
            "response": SCALE * 2,
            "count": [611, 3875, 3703, 3947, 1032, 6],
        }
    )
    result = peritus.report(peritus.load(counts, count="count"))
    positives, negatives, reach, inconclusives = (each.text for each in result.answers[:4])
    assert re.match(
        r"6 false positives in 3,953 .* \(0.15%\).* at most 1 in 334 \(0.30%\), if trials", positives
    )
    assert re.match(r"611 false negatives in 4,314 .* \(14.2%\).* at most 15.1%, if trials", negatives)
    assert re.findall(r"[\d.]+%", inconclusives) == ["0.12%", "7.5%", "20.8%", "54.8%"]
    assert "611 of 8,189 (7.5%)" in inconclusives
    assert re.search("items like these.* not casework rates.* one case.$", reach)
    assert not re.search(r"1 in 1?\d\b(?!,)", page_html(result))


def test_a_manager_is_told_who_meets_the_mark_and_what_errors_were_made():
    result = report_of("rounds")
    answers = {each.question: each.text for each in result.answers}
    for name, verdict in result.tables["verdicts"]["examiner", "verdict"].rows():
        lead = {"meets": "Meeting it", "falls short": "Falling short", "cannot tell": "Cannot tell"}[verdict]
        assert re.search(rf"{lead}[^.]*\b{name}\b", answers["Who meets the mark now?"])
    errors = result.tables["track_errors"]["error"].to_list()
    positives, negatives = errors.count("false positive"), errors.count("false negative")
    assert answers["What errors were made?"].startswith(f"{positives} false positives and {negatives} false")
    for shown in (result, report_of("conclusions")):
        assert not re.search("AUC|d′|novices", repr(shown))
        assert "no_control_group" not in [each.code for each in shown.cautions]


def test_a_researcher_is_told_which_way_a_difference_runs():
    result = peritus.report(peritus.load(comparison_trials(skill=(0.5, 2.5)), scale="1..12"), only="measures")
    (size,) = re.findall(r"AUC was higher for group B than for group A by ([\d.]+ \(.*?\))", told(result))
    assert any(size in each for each in result.findings)
    assert "That is beyond chance" in told(result)


@pytest.mark.parametrize("audience", AUDIENCES)
def test_no_grave_doubt_and_nobody_left_out_is_hidden_below(audience):
    result = report_of("crowded", audience)
    excluded = len(result.reading.excluded)
    assert excluded
    assert re.search(f"Examiners left out: {LONG}|Left out: {excluded} examiner", told(result))
    grave = [each.message for each in result.cautions if each.urgent]
    first = [each.text for each in result.answers if each.urgent]
    assert [each.split()[:8] for each in first] == [each.split()[:8] for each in grave]
    assert set(grave) <= {*first, *(each.text for each in outline_of(result).cautions)}


def test_a_model_that_has_not_settled_casts_no_doubt_on_the_answers():
    result = peritus.report(peritus.load(conclusions()), only="measures,ability", draws=10, jobs=1)
    assert [each.question for each in result.answers if each.urgent] == ["Ability, not the answers below"]


def test_doubts_are_given_room_before_answers():
    doubt, answer = Draft("", *shortenings("One two three. " * 5)), Draft("Q?", "A long answer.", "Short.")
    scope = [Draft("", "Everybody.")]
    assert [each.text for each in fitted(18, [doubt], [answer], [], scope)][:2] == [
        doubt.wordings[0],
        "Short.",
    ]
    assert [each.text for each in fitted(5, [doubt], [answer], [], scope)] == [
        "One two three. …",
        "Everybody.",
    ]
    assert words("鑑定" * 60) > 1


@pytest.mark.parametrize(("name", "audience"), [("crowded", "court"), ("factors", None), ("rounds", None)])
def test_the_body_and_appendix_lose_no_finding_caution_or_table(name, audience):
    result = report_of(name, audience)
    outline = outline_of(result)
    sections = [*outline.body, *outline.appendix]
    assert {each for section in sections for each in section.findings} == set(result.findings)
    cautions = {each.text for each in (*outline.cautions, *outline.opening.urgent)}
    cautions |= {each for section in sections for each in section.cautions}
    assert cautions >= {each.message for each in result.cautions}

    def sizes(blocks):
        return {
            (each.title, len(each.rows())) for each in blocks if isinstance(each, Table) and len(each.rows())
        }

    assert sizes(block for _, block in outline.exhibits) >= sizes(view_of(result).blocks)


def test_the_figure_draws_the_standings_and_none_repeats_it():
    result = report_of("rounds")
    (axes,) = result.plot().axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    dots = (line.get_xydata() for line in axes.lines if line.get_linestyle() == "None")
    drawn = {names[int(row)]: score for score, row in np.concatenate(list(dots))}
    assert drawn == dict(result.tables["verdicts"]["examiner", "estimate"].rows())
    assert "track_standings" not in [block.name for _, block in outline_of(result).exhibits]
    assert result.plot("track_standings").axes


def test_every_output_leads_with_the_same_answers(tmp_path, capsys):
    conclusions().write_csv(path := tmp_path / "trials.csv")
    command = ["report", str(path), "--for", "court", "--only", "errors"]
    result = peritus.report(peritus.load(path), audience="court", only="errors")
    assert run([*command, "--json"]) == 0
    name, answers = next(iter(json.loads(capsys.readouterr().out).items()))
    assert (name, [each["text"] for each in answers]) == ("answers", [each.text for each in result.answers])
    assert run([*command, "-o", str(tmp_path / "report.html")]) == 0
    for text in (capsys.readouterr().out, result._repr_html_(), page_html(result)):
        flat = " ".join(text.split())
        places = [flat.index(each.text) for each in result.answers] + [flat.index("Columns:")]
        assert places == sorted(places)


def test_training_is_passed_to_track():
    study = STUDIES["rounds"][0]()
    trained = {"trained": study.examiner.labels[:3], "trained_after": study.round.labels[1]}
    result = peritus.report(study, only="track", **trained)
    assert result.tables["track_training"].equals(peritus.track(study, **trained).tables["training"])
    assert "Did training help?" in told(result)
    with refused("--trained is for track, which was not run"):
        peritus.report(peritus.load(conclusions()), only="errors", **trained)


def test_a_stop_in_a_name_ends_no_sentence():
    first = "Dr. Lee and J. Smith answered quickly (No. 4 took 0.2 s. P7 took less)."
    assert sentences(f"{first} 2 others did not.") == [first, "2 others did not."]
