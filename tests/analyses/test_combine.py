import json

import numpy as np
import polars as pl
import pytest

import peritus
from peritus.cli.main import run
from tests import drawn
from tests.published import load_published
from tests.refusals import refused, with_flags

WORDS = ("Exclusion", "Inconclusive", "Identification")
GRADED = ("Exclusion", "Probably different", "Inconclusive", "Probably same", "Identification")
HEADLINE = {"strength": "any", "inconclusives": "dropped"}
FP = HEADLINE | {"error": "false_positive"}
LIMITS = ["estimate", "lower", "upper", "prediction_lower", "prediction_upper"]


def trials(seed, words=WORDS, spread=0.4):
    """A simulated study. Each has the same labels for its own examiners and items."""
    rng = np.random.default_rng(seed)
    examiner, item = np.indices((12, 30)).reshape(2, -1)
    same = rng.permutation(30)[item] % 2
    evidence = 3 * (same - 0.5) + rng.normal(0, spread, 30)[item] + rng.normal(size=len(item))
    return pl.DataFrame(
        {
            "examiner": np.char.add("E", examiner.astype(str)),
            "item": np.char.add("Q", item.astype(str)),
            "truth": np.where(same, "same", "different"),
            "response": np.take(words, np.digitize(evidence, np.linspace(-0.6, 0.6, len(words) - 1))),
            "kit": np.where(examiner % 2, "new", "old"),
        }
    )


def stacked(studies=3, **options):
    return pl.concat(
        trials(seed, **options).with_columns(Study=pl.lit(f"S{seed}")) for seed in range(studies)
    )


def counts(*studies):
    """Each study's different-source counts, in the order of WORDS. Its same-source ones are made up."""
    rows = [
        (f"S{at}", truth, word, count)
        for at, different in enumerate(studies)
        for truth, given in (("different", different), ("same", (at, 5, 200)))
        for word, count in zip(WORDS, given, strict=False)
    ]
    return pl.DataFrame(rows, ["Study", "truth", "response", "count"], orient="row")


def row(result, table="combined", **which):
    return result.tables[table].filter(**FP | which).row(0, named=True)


def limits(result):
    return result.tables["combined"].select(LIMITS).to_numpy()


def codes(result):
    return {each.code for each in result.cautions}


@pytest.fixture(scope="module")
def firearms(shared):
    path = shared / "data" / "firearms_counts.csv"
    return peritus.combine(peritus.load(path, where="Type=Observed", group="Study"))


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"S{seed}.csv" for seed in range(3)]
    for seed, path in enumerate(paths):
        trials(seed).write_csv(path)
    return paths


@pytest.mark.parametrize(
    ("error", "studies", "estimate", "sd", "metafor"),
    [
        ("false_positive", 8, 0.01451, 1.786, (0.0037, 0.055)),
        ("false_negative", 10, 0.00119, 3.566, (7e-5, 0.02)),
    ],
)
def test_the_firearms_studies_give_metafors_estimates(firearms, error, studies, estimate, sd, metafor):
    found = row(firearms, error=error)
    assert (found["studies"], found["estimate"], found["sd"]) == pytest.approx(
        (studies, estimate, sd), rel=0.005
    )
    assert found["lower"] < metafor[0] < metafor[1] < found["upper"]


def test_unlike_studies_lead_with_their_range_and_name_those_left_out(firearms):
    first = firearms.findings[0]
    assert first.index("15 of 134 (11.2%)") < first.index("new study") < first.index("1.5%")
    assert "Left out: Hamby (2019) with 0 errors and Lyons (2009) with 3 errors" in first
    assert row(firearms, "studies", group="Lyons (2009)")["estimate"] is None
    assert "middle one" in firearms.findings[2] and "0.69% for false negatives" in firearms.findings[2]


def test_like_studies_lead_with_the_typical_rate():
    result = peritus.combine(counts((490, 9, 10), (980, 3, 20), (735, 5, 15)), group="Study")
    assert (row(result)["estimate"], row(result)["sd"]) == pytest.approx((0.02, 0))
    assert "over 3 studies, the typical study's rate is 2.0%" in result.findings[0]


def test_each_row_without_a_study_is_the_result_of_the_others():
    frame = counts((490, 9, 1), (980, 3, 20), (70, 5, 15), (300, 2, 0))
    result, rest = (peritus.combine(frame, group="Study", where=each) for each in (None, "Study!=S2"))
    without = result.tables["without"].filter(group="S2")
    assert without.select(LIMITS).to_numpy() == pytest.approx(limits(rest), rel=0.02)


def test_each_study_has_the_counts_and_the_bound_that_errors_gives():
    study = peritus.load(stacked(words=GRADED), group="Study", scale=GRADED)
    keys = ["group", "error", "strength", "inconclusives"]
    ours, theirs = (
        peritus.combine(study).tables["studies"],
        peritus.errors(study, level=0.975).tables["rates"],
    )
    ours, theirs = (
        each.sort(keys).select("k", "n", "estimate", "upper").to_numpy() for each in (ours, theirs)
    )
    assert ours == pytest.approx(theirs)


def test_clustered_trials_say_less_than_their_counts():
    frame = stacked(5, spread=1.2)
    tallied = frame.group_by("Study", "truth", "response").len("count")
    known, plain = (peritus.combine(each, group="Study") for each in (frame, tallied))
    assert known.tables["studies"]["design_effect"].min() > 1.5
    assert plain.tables["studies"]["design_effect"].max() == 1
    # The studies are alike but for their items, whose luck the counts take for a difference.
    assert known.tables["combined"]["sd"].sum() < plain.tables["combined"]["sd"].sum() / 2
    assert row(known, "studies")["upper"] > row(plain, "studies")["upper"]
    assert "counts_only" in codes(plain) - codes(known)


def test_every_way_of_bringing_the_same_studies_agrees(files, capsys):
    expected = limits(peritus.combine(stacked().sample(fraction=1, shuffle=True, seed=0), group="Study"))
    loaded = [peritus.load(path) for path in files]
    for result in (
        peritus.combine(loaded[::-1]),
        peritus.combine(dict(zip("zyx", loaded, strict=True))),
        peritus.combine(dict(zip("zyx", files, strict=True))),
        peritus.combine(files[0].parent),
        peritus.combine(peritus.load(files, group="file")),
        peritus.combine([peritus.load(stacked(2), group="Study"), loaded[2]]),
    ):
        assert limits(result) == pytest.approx(expected, rel=1e-6)
    assert run(["combine", *map(str, files), "--group", "file", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)["tables"]
    assert pl.DataFrame(printed["combined"]).select(LIMITS).to_numpy() == pytest.approx(expected)
    assert {each["group"] for each in printed["studies"]} == {"S0", "S1", "S2"}


def test_files_that_describe_themselves_keep_their_own_scales(files):
    graded = trials(7, GRADED).rename({"response": "said", "examiner": "who"})
    study = peritus.load(graded, response="said", examiner="who", scale=GRADED, group="kit")
    study.to_frame().write_csv(files[2])
    result = peritus.combine(files, group="file")
    wrong = graded.filter(truth="different")["said"]
    for strength, steps in (("definitive", GRADED[4:]), ("any", GRADED[3:])):
        assert row(result, "studies", group="S2", strength=strength)["k"] == wrong.is_in(steps).sum()
    assert {"scales_differ", "levels_merged"} <= codes(result)
    assert "only definitive errors" in result.findings[0]
    with refused("is an input"):
        result.save(files[1])


def test_published_trials_and_counts_go_together(shared):
    studies = {name: load_published(shared, f"{name}.csv") for name in ("ulery2011", "vandyke")}
    path = shared / "data" / "firearms_counts.csv"
    result = peritus.combine([*studies.values(), peritus.load(path, where="Type=Observed", group="Study")])
    assert row(result)["studies"] == 10
    assert [row(result, "studies", group="ulery2011")[name] for name in "kn"] == [6, 3953]


def test_a_second_factor_is_combined_level_by_level(files):
    result = peritus.combine(files, group="file", condition="kit")
    alone = peritus.combine(files, group="file", where="kit=old")
    assert result.tables["combined"].filter(condition="old").select(LIMITS).to_numpy() == pytest.approx(
        limits(alone)
    )
    assert "kit: new" in result.findings[0]
    assert len(result.plot().axes) == 4


def test_a_study_without_one_truth_is_left_out_of_that_rate(files):
    trials(2).filter(truth="same").write_csv(files[2])
    for result in (
        peritus.combine(files),
        peritus.combine(counts((90, 1, 2), (80, 0, 1), ()), group="Study"),
    ):
        assert (row(result)["studies"], row(result, error="false_negative")["studies"]) == (2, 3)
        assert "Left out: study S2, where no pair of this truth was answered" in result.findings[0]
        assert "only 2 studies" in "".join(each.message for each in result.cautions)


def test_a_rate_known_in_one_study_is_not_combined():
    result = peritus.combine(counts((90, 1, 2), (None, 4, 1), (50, None, 1)), group="Study")
    assert [row(result, inconclusives=each)["studies"] for each in ("dropped", "correct")] == [2, 1]
    assert row(result, inconclusives="correct")["upper"] is None
    assert "studies_vary" in codes(result)
    result = peritus.combine(counts((90, 1, 2), (None, 4, 1)), group="Study")
    assert "only study S0 has a known rate, 2 of 92" in result.findings[0]
    assert "Each study" in result._repr_html_()


def test_no_errors_at_all_still_have_a_bound():
    result = peritus.combine(counts((900, 1, 0), (300, 0, 0), (50, 9, 0)), group="Study")
    assert row(result)["estimate"] == row(result)["lower"] == 0
    assert 3.68 / 1250 < row(result)["upper"] < row(result)["prediction_upper"] < 1
    assert "none was seen in 1,250 trials of 3 studies" in result.findings[0]


def test_a_doubt_about_one_study_is_carried_under_its_name():
    doubted = peritus.load(trials(0))
    doubt = peritus.study.Doubt("order", "It may be backwards.")
    object.__setattr__(doubted.reading, "doubts", (doubt,))
    result = peritus.combine({"first": doubted, "second": peritus.load(trials(1))})
    assert result.cautions[0].message == "first: It may be backwards."


def test_a_group_that_is_not_the_column_of_studies_is_pointed_out():
    frame = stacked().with_columns(pl.col("item", "examiner") + pl.col("Study"))
    caution = peritus.combine(frame, group="kit").cautions[0]
    assert caution.urgent and "add --group Study" in with_flags(caution.message)


def test_a_group_that_was_only_guessed_is_pointed_out():
    frame = stacked().rename({"Study": "group"}).with_columns(pl.col("item", "examiner") + pl.col("group"))
    for result in (peritus.combine(frame), peritus.combine(peritus.load(frame))):
        assert result.cautions[0].urgent and "only a guess" in result.cautions[0].message
    assert "which_studies" not in codes(peritus.combine(peritus.load(frame, group="group")))


def test_groups_that_share_items_or_people_are_pointed_out_but_not_those_that_share_numbers(shared):
    def sharing(frame, **options):
        cautions = peritus.combine(frame, **{"group": "Study"} | options).cautions
        return "".join(each.message for each in cautions if each.urgent and "shared" in each.code)

    vandyke = {"examiner": "reader", "item": "case", "response": "rating", "scale": "1..5"}
    assert "items. If so" in sharing(shared / "data" / "vandyke.csv", group="treatment", **vandyke)
    named = pl.col("examiner").replace({"E0": "Ada", "E1": "Ben"})
    assert "the same examiners. If so" in sharing(stacked().with_columns(named))
    # Even where each study lists its same-source items first.
    in_order = pl.struct("truth", "item").rank("dense").over("Study")
    assert not sharing(stacked(6)) and not sharing(stacked(6, spread=1.2).with_columns(item=in_order))


def test_studies_given_one_by_one_are_asked_for_as_a_list(files):
    with refused("as one list"):
        peritus.combine(*files)


def test_what_cannot_be_combined_is_refused(files):
    one, table = peritus.load(files[0]), counts((90, 1, 2), (80, 0, 1))
    estimates = pl.DataFrame(
        {"examiner": [*"aabb"], "item": [*"xyxy"], "truth": [20, 70] * 2, "response": [25, 60, 35, 80]}
    )
    for given, options, message in [
        (table, {}, 'If each value of "Study" is a study, add --group Study'),
        ([one, peritus.load(table)], {}, "add --group Study"),
        (one, {}, "two or more studies.*peritus errors"),
        ({"only": one}, {}, "two or more studies"),
        ([], {}, "given none"),
        ([one, one], {}, "count twice"),
        ([one, files[1]], {}, "takes a study"),
        (one, {"group": "kit"}, "give it to peritus.load"),
        (files, {"level": 0.05}, "at least 0.5"),
        (peritus.load(estimates, scale=(0, 100)), {}, "is for comparison studies"),
        (
            table.with_columns(kit="Study"),
            {"group": "Study", "condition": "kit"},
            "known in two studies.*--condition none",
        ),
    ]:
        with refused(message):
            peritus.combine(given, **options)
    trials(0).filter(examiner="E1").write_csv(files[0])
    with refused("holds one examiner.*--group file"):
        peritus.combine(files)


def test_added_counts_point_here():
    result = peritus.errors(peritus.load(counts((90, 1, 2), (80, 0, 1))))
    assert any("peritus combine" in with_flags(each.message) for each in result.cautions)


def test_the_figures_draw_the_tables():
    result = peritus.combine(counts((490, 9, 1), (980, 3, 20), (70, 5, 15), (300, 2, 0)), group="Study")
    total = result.tables["combined"].filter(**FP)
    for name, table in (("forest", "studies"), ("without", "without")):
        axes, rows = result.plot(name).axes[0], result.tables[table].filter(**FP)
        assert drawn.row_names(axes) == [*rows["group"], "All together"]
        assert drawn.forest_rows(axes) == pytest.approx(
            np.vstack([each[LIMITS[:3]] for each in (rows, total)])
        )
        assert axes.collections[0].get_segments()[-1][:, 0] == pytest.approx(total.select(LIMITS[3:]).row(0))
    rows = result.tables["combined"].filter(error="false_negative", strength="any")
    assert drawn.same_points(drawn.forest_rows(result.plot("treatments").axes[1]), rows[LIMITS[:3]])
