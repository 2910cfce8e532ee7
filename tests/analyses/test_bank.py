from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats
from scipy.special import expit

import peritus
from peritus.analyses.bank.tables import bank_tables
from peritus.analyses.bank.view import SCORE, bank_blocks
from peritus.analyses.bank.wording import bank_cautions
from peritus.analyses.track.losses import Losses
from peritus.inference.rounds.items import Votes, difficulty_interval
from peritus.inference.rounds.record import Difficulties, Record
from peritus.render.style import drawn
from tests.banks import bank_frame, with_truth
from tests.drawn import forest_rows, row_names


def bank_of(frame, **options):
    study = peritus.load(frame, **options)
    losses = Losses.of(study, None)
    return bank_tables(losses, Difficulties.of(losses.record), 0.95, study), losses.measure


@pytest.mark.parametrize("errors", [0, 3, 19])
def test_the_limits_are_those_of_the_binomial_likelihood(errors):
    loss = 1.0 * (np.arange(20) < errors)
    record = Record(np.arange(20), np.zeros(20, int), np.zeros(20, int), loss)
    scale = Difficulties(np.array([-1.0]), np.ones(1), np.zeros(20), record.examiner, 0.0, 1.0, 1.0)

    def height(d):
        return stats.binom.logpmf(errors, 20, expit(d)) + stats.norm.logpdf(d, -1, 2.5)

    mode = optimize.minimize_scalar(lambda d: -height(d)).x
    floor = height(mode) - stats.chi2.ppf(0.95, 1) / 2
    low, high = (optimize.brentq(lambda d: height(d) - floor, mode, end) for end in (-20, 20))
    found = difficulty_interval(record, scale, 0.95)
    assert [found.lower[0], found.upper[0]] == pytest.approx([min(low, -1), max(high, -1)], abs=1e-4)


def test_the_chance_of_the_votes_is_the_sign_test():
    votes = Votes(np.array([9.0]), np.array([8.0]), np.array([7.0]))
    assert votes.by_chance[0] == pytest.approx(9 / 256)


def test_the_bank_has_each_item_and_who_saw_it_when():
    frame = bank_frame(rounds=3)
    again = frame.filter(item="i000", examiner="E01").with_columns(round=pl.lit(3, pl.Int64))
    tables, _ = bank_of(pl.concat([frame, again]), round="round")
    items = tables["items"]
    assert np.corrcoef(items["difficulty"], np.arange(60))[0, 1] > 0.8
    assert ((items["lower"] < items["difficulty"]) & (items["difficulty"] < items["upper"])).all()
    assert items["typical_score"].to_numpy() == pytest.approx(expit(-items["difficulty"].to_numpy()))
    use = items.select("item", "truth", "examiners", "rounds", "first_round", "last_round")
    assert use.head(2).rows() == [("i000", "same", 30, 2, "1", "3"), ("i001", "same", 30, 1, "2", "2")]
    assert tables["seen"].filter(item="i000", examiner="E01")["round"].to_list() == ["1", "3"]
    assert not bank_cautions(items)


def test_a_wrong_key_is_flagged_and_the_hardest_items_are_not():
    items = bank_of(with_truth(bank_frame(), "i010", "different"))[0]["items"]
    assert items.filter("flagged")["item"].to_list() == ["i010"]
    against, better = items.select("better_against", "better_examiners").row(10)
    assert 15 <= better < 20  # Half of the 30, with those who tie.
    assert f"i010 ({against:.0f} of the best {better})" in bank_cautions(items)[0].message


def test_a_wrong_frequency_is_flagged():
    frame = bank_frame(estimates=True)
    truth = (frame.filter(item="i010")["truth"][0] + 50) % 100
    assert bank_of(with_truth(frame, "i010", truth))[0]["items"].filter("flagged")["item"].to_list() == [
        "i010"
    ]


def test_the_order_of_rows_changes_nothing():
    frame = with_truth(bank_frame(people=9), "i010", "different")
    first, second = (
        bank_of(each)[0]["items"] for each in (frame, frame.sample(fraction=1, shuffle=True, seed=1))
    )
    assert first["lower"].to_numpy() == pytest.approx(second["lower"].to_numpy(), abs=1e-4)
    assert first["flagged"].equals(second["flagged"])


@pytest.mark.parametrize(
    "frame", [bank_frame, partial(bank_frame, estimates=True), partial(bank_frame, people=1)]
)
def test_the_figure_draws_the_table(frame):
    tables, measure = bank_of(frame(items=20))
    plot, table = bank_blocks(tables["items"], measure, 0.95)
    (axes,) = drawn(plot.draw).axes
    rows = tables["items"].sort("difficulty", descending=True, maintain_order=True)
    assert row_names(axes) == rows["item"].to_list() == table.rows()["Item"].to_list()
    assert forest_rows(axes) == pytest.approx(rows.select(SCORE).to_numpy())
