"""What a researcher is told: the effect that matters, who is missing, and why two analyses differ."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

import peritus
from peritus.analyses.report.answers.researcher import explained
from peritus.analyses.report.reconciling import reconciled
from peritus.phrases import number, p_is
from peritus.render.outline import outline_of
from tests.trials import comparison_trials, factorial_trials, the_row, varied_trials

TIMES = ("pre", "post")


def training_trials(leavers=0):
    """Twelve people in each arm, of whom only the trained improve. The leavers are weak trainees."""
    rng = np.random.default_rng(0)
    examiner, time, item = np.indices((24, 2, 60)).reshape(3, -1)
    skill = np.where(examiner < leavers, 0, 1.1) + 1.2 * time * (examiner < 12)
    evidence = skill * (item % 2 - 0.5) + rng.normal(size=len(item))
    frame = pl.DataFrame(
        {
            "examiner": examiner,
            "arm": np.where(examiner < 12, "trained", "control"),
            "time": np.take(TIMES, time),
            "item": item,
            "truth": np.where(item % 2, "same", "different"),
            "response": 1 + np.digitize(evidence, [-1, 0, 1]),
        }
    )
    return frame.filter((examiner >= leavers) | (time == 0))


@cache
def training(leavers=0):
    study = peritus.load(training_trials(leavers), scale="1..4", group="arm", condition="time")
    return peritus.report(study, only="measures,bayes_factor" if leavers else "measures")


@cache
def with_a_model():
    """Skill rises with years, which are recorded only for experts."""
    expert = pl.col("years") >= 15
    frame = (
        varied_trials(24)
        .drop("estimate")
        .with_columns(
            group=pl.when(expert).then(pl.lit("expert")).otherwise(pl.lit("novice")),
            years=pl.col("years") * expert,
        )
    )
    study = peritus.load(frame, scale="1..4", factors="group,view")
    return peritus.report(study, only="measures,explain", terms="group + view + years")


def of_groups(names, skill):
    frame = comparison_trials(skill=skill, items=40).with_columns(
        pl.col("group").replace(list("ABCD")[: len(names)], names)
    )
    return peritus.report(peritus.load(frame, scale="1..12"), only="measures")


def answers(result):
    return {each.question: each.text for each in result.answers}


def body(result):
    outline = outline_of(result, with_appendix=False)
    findings = " ".join(each for section in outline.body for each in section.findings)
    return findings, {block.title: block for _, block in outline.exhibits}


def scores_of(result, arm):
    """Each examiner's AUC before and after."""
    people = result.tables["examiners"].filter(group=arm)
    return people.pivot("condition", index="examiner", values="auc")[TIMES]


def with_tests(part, table, term, **values):
    """The part, with other values in one term's rows."""
    changed = {name: pl.when(term=term).then(value).otherwise(name) for name, value in values.items()}
    return replace(part, tables={**part.tables, table: part.tables[table].with_columns(**changed)})


def test_an_interaction_leads_and_the_main_effect_that_it_qualifies_has_no_size():
    result = training()
    trained, control = (np.diff(scores_of(result, arm).to_numpy()).mean() for arm in ("trained", "control"))
    said = answers(result)["What made a difference?"]
    assert said.startswith("From pre to post, trained gained")
    assert re.findall(r"(?:by|of) ([\d.]+)", said) == [
        number(abs(each)) for each in (trained, control, trained - control)
    ]
    assert "Who is missing?" not in answers(result)
    assert "Chance could explain the other" not in said


def test_an_interaction_of_many_levels_is_told_by_its_surest_contrast():
    frame = training_trials().with_columns(
        arm=pl.when(pl.col("examiner") > 17).then(pl.lit("waiting")).otherwise("arm")
    )
    result = peritus.report(peritus.load(frame, scale="1..4", group="arm", condition="time"), only="measures")
    assert re.match(
        "Most clearly, from pre to post, .*trained gained", answers(result)["What made a difference?"]
    )


def test_drop_outs_are_named_with_the_two_figures_that_they_set_apart():
    result = training(4)
    everyone = scores_of(result, "trained")
    gap, change = (each["post"].mean() - each["pre"].mean() for each in (everyone, everyone.drop_nulls()))
    said = answers(result)["Who is missing?"]
    assert said.startswith("4 in trained dropped out before post.")
    assert said.endswith(f"moves by {number(gap)} but those with both scores changed by {number(change)}.")
    assert any(
        each.text.endswith("0, 1, 2 and 3.") for each in outline_of(result, with_appendix=False).cautions
    )


@pytest.mark.parametrize(
    ("times", "who"),
    [
        ({"pre": "pre", "post": "post"}, "4 examiners dropped out before post. They had scored"),
        ({"pre": "post", "post": "pre"}, "4 examiners had a score for only one of pre and post. They had"),
    ],
)
def test_those_who_join_are_not_said_to_have_dropped_out(times, who):
    frame = training_trials(4).filter(arm="trained").drop("arm").with_columns(pl.col("time").replace(times))
    result = peritus.measures(peritus.load(frame, scale="1..4", condition="time"))
    assert any(each.message.startswith(who) for each in result.cautions)


def test_the_lines_of_the_figure_show_the_change_of_those_who_stayed():
    (axes,) = training(4).plot("interaction").axes
    (line,) = (each for each in axes.lines if each.get_label() == "trained")
    assert line.get_ydata() == pytest.approx(scores_of(training(4), "trained").drop_nulls().mean().row(0))
    assert "may miss the points" in body(training(4))[1]["AUC by arm × time"].caption


def test_the_table_of_effects_says_which_of_its_figures_allow_for_the_start():
    table = body(training(4))[1]["Effects on AUC"]
    row = the_row(training(4).tables["effects"], term="arm", measure="auc")
    assert table.rows()["Same start"][0] == number(row["same_start_estimate"])
    assert "the interval spans both" in table.caption
    assert "Same start" not in body(training())[1]["Effects on AUC"].caption


def test_the_methods_say_that_effects_are_adjusted():
    assert any("adjusted over the effects on one measure (Holm" in each for each in training().methods)


def test_the_body_has_each_terms_bayes_factor_and_each_cells_d_prime_and_the_simple_effects():
    assert "arm:time" in body(training(4))[1]["Terms"].rows()["Term"]
    blocks = body(
        peritus.report(
            peritus.load(factorial_trials(), scale="1..12", factors="group,view,material"), only="measures"
        )
    )[1]
    assert blocks["Further measures by group"].rows().columns == ["Group", "d′", "Criterion"]
    assert len(blocks["Simple effects on AUC"].rows()) == 18


def test_the_model_adds_only_what_the_tests_did_not_find():
    measures, model = with_a_model().parts
    model = with_tests(with_tests(model, "tests", "years", p=0.002), "tests", "group", p=0.6)
    (draft,) = explained({"measures": measures, "explain": model})
    assert draft.wordings[0] == (
        "In d′, with p not adjusted, it also finds years (p = 0.002). It shows no effect of group, but has "
        "to extrapolate."
    )


def test_a_model_that_disagrees_has_its_reason_beside_it_in_the_body():
    result = with_a_model()
    seen = the_row(result.tables["effects"], term="group", measure="auc")
    fitted = the_row(result.tables["explain_effects"], term="group", on="discrimination")
    assert seen["p"] < 0.05 < fitted["p"]
    (said,) = (each for each in result.findings if each.startswith("The two analyses disagree"))
    assert f"{p_is(seen['p'])} in examiners' AUC and {p_is(fitted['p'])} in the model's d′" in said
    assert f"gave {number(seen['estimate'])} and the model gives {number(fitted['estimate'], 2)}" in said
    assert "expert has only 15 to 29" in said
    assert said in body(result)[0]
    measures, model = result.parts
    _, other = reconciled({"measures": with_tests(measures, "effects", "view", p=0.3), "explain": model})[
        "explain"
    ]
    assert re.search("view has p = 0.300 in examiners' AUC.*ceiling of AUC.*holds years fixed", other)


@pytest.mark.parametrize(
    ("p", "bayes_factor", "conflict"),
    [(0.001, 1.7, True), (0.07, 0.23, True), (0.3, 20, True), (0.001, 20, False), (0.5, 0.2, False)],
)
def test_a_bayes_factor_that_disagrees_names_its_measure(p, bayes_factor, conflict):
    measures, weighed = training(4).parts
    parts = {
        "measures": with_tests(measures, "effects", "time", p=p, p_adjusted=p),
        "bayes_factor": with_tests(weighed, "terms", "time", log_bayes_factor=np.log(bayes_factor)),
    }
    said = " ".join(reconciled(parts)["bayes_factor"])
    assert (
        bool(re.search(rf"\btime has {p_is(p)} and a Bayes factor.*only as right or wrong", said)) == conflict
    )


def test_the_groups_that_differ_are_named_and_experts_are_set_against_novices():
    result = of_groups(["Lab experts", "Court experts", "Novices"], (2.5, 2.5, 0.3))
    said = answers(result)["What made a difference?"]
    assert set(re.findall(r"for (\w+ experts) than for Novices", said)) == {"Lab experts", "Court experts"}
    experts = result.tables["examiners"].remove(group="Novices")["auc"].mean()
    assert f"{number(experts)} for the 16 experts" in body(result)[0]
    unlike = of_groups(["Experts", "Non-experts", "Novices"], (2.5, 2.5, 0.3))
    assert not any("groups joined" in each for each in unlike.findings)


def test_a_difference_in_specificity_alone_is_in_the_body():
    frame = comparison_trials(skill=(1.5, 1.5), items=40)
    wary = frame.with_columns((pl.col("response") - 2 * (pl.col("group") == "A")).clip(1))
    findings = body(peritus.report(peritus.load(wary, scale="1..12"), only="measures"))[0]
    assert re.search(
        r"specificity was higher for group A than for group B, by [\d.]+ percentage points "
        r"\(95% interval [\d.]+ to [\d.]+\)",
        findings,
    )
