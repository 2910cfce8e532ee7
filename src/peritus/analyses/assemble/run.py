"""The function `assemble`."""

import numpy as np
import polars as pl

from peritus.analyses.assemble import ANALYSIS, AssembleOptions
from peritus.analyses.assemble.columns import own_columns
from peritus.analyses.assemble.supply import CHOSEN, Avoided, at_hand, strata_of, with_status
from peritus.analyses.assemble.wording import Wording
from peritus.analyses.bank.tables import bank_tables
from peritus.analyses.track.losses import Losses
from peritus.analyses.track.tables import Tracked
from peritus.analyses.verdicts.marks import PassMark, options_of
from peritus.arrays import Ints
from peritus.comparison.inconclusives import Treatment
from peritus.inference.rounds.choosing import Aim
from peritus.inference.rounds.curves import Curves
from peritus.inference.rounds.record import Difficulties
from peritus.mentions import option
from peritus.options import with_options
from peritus.problems import refusal
from peritus.reading.rounds.undeclared import with_rounds
from peritus.result import Result
from peritus.study import ComparisonStudy, Study

ABOVE_CHANCE = 0.4
"""The greatest loss that the new mark may allow, so that guessing or always hedging falls short of it."""


@with_options(AssembleOptions, ANALYSIS.returns)
def assemble(study: Study, options: AssembleOptions) -> Result:
    """The next test: the items that best tell who meets the pass mark, and the equivalent mark on them.

    The study is the bank: a laboratory's rounds, or one study whose items new examiners are to sit. The
    table `items` is what `design` and `serve` take.
    """
    study = with_rounds(Study.require(study, "assemble", needs_truths=False))
    keyed = _with_truths(study)
    mark = PassMark.of(keyed, options.pass_mark, options.pass_measure)
    losses = _losses(keyed, mark, options.inconclusives)
    scale = Tracked(losses, mark, np.zeros(losses.record.shape, bool), options.level).standings.scale
    tables = bank_tables(losses, scale, options.level, study)
    avoided = Avoided.of(study, tables["seen"], options.candidates or (), options.recent)
    bank = with_status(tables["items"], at_hand(study, options.among), avoided.items(tables["seen"]))
    unscored = len(study.item or ()) - len(bank)
    strata, quotas = strata_of(study, bank, options.trials, unscored)
    aim = _aim(losses, scale, bank, mark)
    chosen = aim.choose(strata, quotas, max(ABOVE_CHANCE, aim.on_bank))
    bank = bank.with_columns(
        status=bank["status"].scatter(np.sort(chosen), CHOSEN),
        score_at_mark=losses.score(aim.loss),
        telling=aim.telling,
    )
    test = bank[np.random.default_rng(options.seed).permutation(np.sort(chosen))].select("item", "truth")
    marks = _mark_table(losses, aim, chosen, mark, options.level)
    words = Wording(losses, mark, bank, marks.row(0, named=True), avoided, unscored, options.level)
    return Result(
        analysis="assemble",
        tables={
            "items": test.hstack(own_columns(study, test["item"].to_list())),
            "mark": marks,
            "bank": bank,
        },
        findings=tuple(words.findings()),
        cautions=tuple(words.cautions()),
        methods=words.methods(),
        options=options.model_dump(include={"trials", "level", "seed", "inconclusives"})
        | options_of(mark)
        | {"candidates": avoided.examiners, "recent": len(avoided.rounds)},
        reading=study.reading,
        design=study.design,
        scale=study.scale,
    )


def _with_truths(study: Study) -> Study:
    if isinstance(study, ComparisonStudy) and study.has_truth.any():
        return study.with_truths()
    return Study.require(study, "assemble")


def _losses(study: Study, mark: PassMark | None, inconclusives: Treatment | None) -> Losses:
    usual = Losses.of(study, None, inconclusives)
    if mark is None or mark.measure.key == usual.measure.key:
        return usual
    if isinstance(study, ComparisonStudy):
        raise refusal(
            "pass_measure",
            f"cannot be {mark.measure.key} here. A test that is balanced in truth is chosen on "
            f"{usual.measure.key}, which scores every item.",
        )
    return Losses.of(study, mark.measure)


def _aim(losses: Losses, scale: Difficulties, bank: pl.DataFrame, mark: PassMark | None) -> Aim:
    same = bank["truth"].cast(pl.String).eq_missing("same").to_numpy().astype(np.intp)
    curves = Curves.of(losses.record, scale, same)
    if (
        aim := Aim.at(curves, losses.record.usual_test, losses.loss(mark.limits[0]) if mark else None)
    ) is None:
        overall = losses.measure.form(float(losses.score(losses.record.loss).mean()))
        raise refusal(
            "pass_mark",
            f"is too far from the examiners' mean score, {overall}, for the bank to say which items suit it. "
            f"Give a nearer mark, or leave out {option('pass_mark')} to aim at a typical examiner.",
        )
    return aim


def _mark_table(losses: Losses, aim: Aim, chosen: Ints, mark: PassMark | None, level: float) -> pl.DataFrame:
    equivalent, record = losses.scores(aim.equivalent(chosen, level)), losses.record
    met = np.isin(record.item, chosen)
    row = {
        "measure": losses.measure.key,
        "trials": len(chosen),
        "pass_mark": mark.limits[0] if mark else float(losses.score(np.array(aim.on_bank))),
        "equivalent_mark": float(equivalent.estimate),
        "lower": float(equivalent.lower),
        "upper": float(equivalent.upper),
        "typical_score": float(losses.score(np.array(aim.typical(chosen)))),
        "answers_per_item": float(met.sum() / len(chosen)),
        "beyond_examiners": not aim.curves.bins[0] <= aim.weakness <= aim.curves.bins[-1]
        and mark is not None,
    }
    return pl.DataFrame([row])
