"""What the pooled conclusions say, in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.pool.comparison.cases import Cases
from peritus.analyses.pool.comparison.tables import EXAMINERS, MIXED, SAID, UNANSWERED
from peritus.comparison.pooling.ratios import bounds
from peritus.mentions import option
from peritus.phrases import UNDEFINED, counted, listed, named, number
from peritus.result import Caution
from peritus.study import NO_VALUE, ComparisonStudy

Tables = Mapping[str, pl.DataFrame]

_FEW_OF_A_TRUTH = 20
_FEW_FOR_A_COST = 100
_MISLEADING = 2
"""A smaller ratio says next to nothing either way."""
_EVEN = np.log10(1.05)
"""A smaller ratio is written as 1.0."""
_MOST_TOLD = 3
_MEASURED = 0.9
"""The share of the unknown items whose panels must have a cost, for one to be quoted."""
_USELESS = 0.98
"""A Cllr this near to 1."""
_UNKNOWN = pl.col("truth").is_null()


def as_ratio(ratio: float | None) -> str:
    """To two figures, never rounded up past a bound, and below 1 as a fraction."""
    if ratio is None:
        return UNDEFINED
    size = max(ratio, 1 / ratio) + 1e-9
    unit = 10 ** (np.floor(np.log10(size)) - 1)
    text = f"{size:.1f}" if size < 9.95 else f"{max(size // unit * unit, 10):,.0f}"
    return text if ratio >= 1 or text == "1.0" else f"1/{text}"


def misleading(ratios: pl.DataFrame) -> str:
    """Of the known cases in a table with their `item`, `truth` and ratios."""
    known = ratios.drop_nulls(["truth", "log10_ratio"])
    towards_truth = pl.col("log10_ratio") * pl.when(truth="same").then(1).otherwise(-1)
    wrong = known.filter(towards_truth <= -np.log10(_MISLEADING))
    told = (
        f"With its own truth hidden, an item's pooled likelihood ratio points the wrong way, by a factor of "
        f"{_MISLEADING} or more, for {len(wrong):,} of {counted(len(known), 'item')}."
    )
    if wrong.is_empty():
        return told
    worst = wrong.sort(-pl.col("log10_ratio").abs(), "item").row(0, named=True)
    return (
        f"{told} The most misleading is {named(worst['item'], 'item')}, a {worst['truth']}-source item "
        f"whose ratio favours the opposite by a factor of {as_ratio(10 ** abs(worst['log10_ratio']))}."
    )


def findings(cases: Cases, tables: Tables, level: float) -> Iterator[str]:
    headline, cllr = tables["headline"], tables["accuracy"]["cllr"][0]
    assert cases.study.examiner is not None
    who = f"the conclusions of {counted(len(cases.study.examiner), 'examiner')}"
    who += f" together with the scores of {listed(list(cases.scores))}" * bool(cases.scores)
    asked = headline.filter(_UNKNOWN).drop_nulls("log10_ratio")
    which = "those" if cases.compared.sum() == cases.known.sum() else f"{cases.compared.sum():,} of them"
    cost = f"On {which}, each with its own truth hidden, the ratios have {_cost(cllr)}"
    yield (
        f"Each item's likelihood ratio pools {who}, and is learnt from {cases.known.sum():,} items of known "
        f"truth. {_cost_in_question(tables['same_panels'], cllr) if len(asked) else cost}"
    )
    if len(asked):
        yield _about_the_unknown(asked)
    if cases.scores:
        yield _about_the_gain(cases, tables, level)
    yield misleading(headline)
    if len(sizes := tables["panels"]) > 1:
        own = tables["blend"]["share"][-1]
        each = [f"{number(cllr)} with {size}" for size, cllr, _ in sizes.rows()[:-1][:_MOST_TOLD]]
        yield (
            f"On the known items, with so many of their examiners drawn at random"
            f"{' and no algorithm' * bool(cases.scores)}, the "
            f"cost is {listed([*each, f'{number(sizes[-1, 1])} with all who answered'])}."
            + " Examiners are weighted by their own records, since that foretold the truths better."
            * bool(own > 0.9)
        )


def _cost(cllr: float) -> str:
    return (
        f"a cost (Cllr) of {number(cllr)}, where 0 is perfect and 1 is what saying nothing costs."
        + " So they say little or nothing." * (cllr >= _USELESS)
    )


def _cost_in_question(panels: pl.DataFrame, of_known: float) -> str:
    """The known items' own cost is not quoted, since other or more examiners may have answered them."""
    measured = panels.drop_nulls("cllr")
    if measured["share"].sum() < _MEASURED:
        return (
            "Too few of those were answered by the same examiners together as answered the items of unknown "
            "truth, so the cost (Cllr) of these items' ratios cannot be measured."
            + " On the known items, the ratios say little or nothing."
            * (of_known >= _USELESS)
        )
    known = measured["known_items"]
    counts = " to ".join(f"{each:,}" for each in sorted({min(known), max(known)}))
    return (
        f"The examiners who answered an item of unknown truth also answered {counts} of those together. "
        f"There, with each truth hidden, their ratios have{' on average' * (len(measured) > 1)} "
        + _cost(float(np.average(measured["cllr"], weights=measured["share"])))
        + " From so few items, that figure is rough." * (max(known) < _FEW_FOR_A_COST)
    )


def _about_the_unknown(asked: pl.DataFrame) -> str:
    if len(asked) > _MOST_TOLD:
        log10, least = asked["log10_ratio"], np.log10(_MISLEADING)
        same, different = (log10 >= least).sum(), (log10 <= -least).sum()
        return (
            f"Of the {len(asked):,} items of unknown truth, {same:,} favour the same source and "
            f"{different:,} different sources, by a factor of {_MISLEADING} or more. A ratio is the weight "
            "of the evidence, and not the odds that the sources are the same."
        )
    return " ".join(map(_about_one, asked.rows(named=True)))


def _about_one(row: Mapping[str, Any]) -> str:
    log10, words = row["log10_ratio"], ("different sources", "inconclusive", "same source")
    tally = listed(
        [f"{row[side]:,} {word}" for side, word in zip(SAID, words, strict=True) if row[side]][::-1]
    )
    way = "the same as if they differ" if log10 >= 0 else "different as if they are the same"
    weight = (
        "about as likely whether the sources are the same or different"
        if abs(log10) < _EVEN
        else f"{as_ratio(10 ** abs(log10))} times as likely if the sources are {way}"
    )
    return (
        f"The evidence on {named(row['item'], 'item')} (answers: {tally}) is {weight}"
        f"{', which is the most that the known items can support' * row['at_bound']}."
    )


def _about_the_gain(cases: Cases, tables: Tables, level: float) -> str:
    alone = tables["accuracy"].filter(uses="algorithm").select("method", "cllr").rows()
    costs = [f"{number(tables['accuracy'].filter(method=EXAMINERS)['cllr'][0])} for the examiners alone"]
    costs += [f"{number(cllr)} for {name} alone" for name, cllr in alone]
    estimate, lower, upper = tables["gain"].select("estimate", "lower", "upper").row(0)
    change = f"{'saves' if estimate > 0 else 'costs a further'} {number(abs(estimate))}"
    verdict = "a clear gain" if lower > 0 else "a clear loss" if upper < 0 else "so no gain is shown"
    return (
        f"On the known items, with all who answered, the cost is {listed(costs)}. "
        f"Adding {listed(list(cases.scores))} to the "
        f"examiners {change if abs(estimate) >= 0.0005 else 'changes it by less than 0.001'} "
        f"({100 * level:g}% interval for the saving, {number(lower)} to {number(upper)}), {verdict}."
    )


def about_the_bound(cases: Cases, ratios: pl.DataFrame) -> Iterator[Caution]:
    if bounded := ratios["at_bound"].sum():
        same = cases.same[cases.known]
        lowest, highest = bounds(same)
        yield Caution(
            "ratio_bounded",
            f"With {(~same).sum():,} different-source and {same.sum():,} same-source items of known truth, "
            f"no item's likelihood ratio may be above {10**highest:,.0f} or below 1/{10**-lowest:,.0f}, and "
            "a known item's is learnt from slightly fewer. The ratio was cut back for "
            f"{counted(bounded, 'item')}. The evidence there may be stronger, but this study cannot show it.",
        )


def cautions(whole: ComparisonStudy, cases: Cases, headline: pl.DataFrame) -> Iterator[Caution]:
    def names(*rule: pl.Expr) -> list[str]:
        return headline.filter(*rule)["item"].unique(maintain_order=True).to_list()

    if mixed := names(pl.col("reason") == MIXED):
        yield Caution(
            "counterbalanced",
            "Most known items were shown under both truths, so an item's name does not say which pair was "
            f"compared, and there is no ratio for {listed(mixed, 5)}, whose truth is blank. Name the columns "
            f"that tell the pairs apart in {option('item')}.",
            urgent=True,
        )
    yield from about_the_bound(cases, headline)
    same = cases.same[cases.known]
    if (fewest := min(same.sum(), (~same).sum())) < _FEW_OF_A_TRUTH:
        yield Caution(
            "few_anchors",
            f"With only {fewest} known items of one truth, the ratios and their measured cost are rough.",
        )
    yield from _about_algorithms(whole, cases)
    asked = _UNKNOWN & pl.col("reason").is_null()
    log10 = pl.col("log10_ratio")
    favoured = pl.when(log10 > 0).then(SAID[2]).otherwise(SAID[0])
    if undecided := names(asked, log10.abs() >= _EVEN, favoured == 0, pl.col(SAID[1]) > 0):
        yield Caution(
            "rests_on_inconclusives",
            f"For {listed(undecided, 5)}, no examiner reached the conclusion that the ratio favours. "
            f"{'Apart from the algorithms, such' if cases.scores else 'Such'} a "
            "ratio comes from inconclusives being commoner under one truth than the other, among this "
            "study's known items. That depends on how those items were chosen, and may not hold in casework.",
            urgent=True,
        )
    if strangers := names(asked, pl.col("new_examiners") > 0):
        yield Caution(
            "new_examiners",
            f"Some who answered {listed(strangers, 5)} answered no item of known truth"
            f"{' in that group and condition' * bool(cases.panels.cell.any())}. They are taken to be like "
            "the examiners who did. If they are less able, those ratios are too strong.",
        )
    largest = cases.panels.sizes[-1]
    if larger := names(asked, pl.col("examiners") > 1.5 * largest):
        how = (
            "so nothing shows what a second adds, and a panel counts for no more than one examiner"
            if largest == 1
            else "so what the others add is inferred from how alike two examiners are, and not measured"
        )
        yield Caution(
            "larger_panels",
            f"Many more examiners answered {listed(larger, 5)} than any known item. Those had at most "
            f"{largest}, {how}.",
        )
    if lost := names(pl.col("reason") == UNANSWERED):
        yield Caution(
            "unanswered_items",
            f"There is no conclusion on the scale, and so no ratio, for {listed(lost, 5)}.",
        )
    first = whole.response[whole.presentation == 0]
    skipped = {
        "judged of no value": (first == NO_VALUE).sum(),
        "unanswered": (first < NO_VALUE).sum(),
        "repeated": len(whole) - len(first),
    }
    if parts := [f"{counted(count, 'trial')} {why}" for why, count in skipped.items() if count]:
        yield Caution("not_compared", f"The pool leaves out {listed(parts)}.")


def _about_algorithms(whole: ComparisonStudy, cases: Cases) -> Iterator[Caution]:
    if absent := [name for name in whole.algorithms if name not in cases.scores]:
        yield Caution(
            "algorithm_left_out",
            f"The pool leaves out {listed(absent)}: too few known items of each truth were scored"
            f"{' by all the algorithms' * (len(absent) > 1 and not cases.scores)}.",
        )
    for name, scores in cases.scores.items():
        if unscored := cases.names.filter(np.isnan(scores))["item"].unique(maintain_order=True).to_list():
            yield Caution(
                "unscored_items",
                f"{name} gave no score for {counted(len(unscored), 'item')}: {listed(unscored)}. Their "
                "ratios are the examiners' alone, and they are left out where the methods are compared.",
            )


def methods(cases: Cases, level: float) -> Iterator[str]:
    yield (
        "Each item's first-presentation conclusions were pooled into a likelihood ratio, allowing for each "
        "examiner's lean towards one answer on the known items. The mean rating, "
        "the mean log ratio of the conclusions, and the mean of each examiner's own log ratios (shrunk by "
        "empirical Bayes) were each calibrated by logistic regression with the truths weighted equally "
        "(Brümmer and du Preez, 2006), on known items thinned to about the item's number of examiners, and "
        "were averaged by how well they predicted those items."
    )
    if cases.scores:
        yield (
            f"The scores of {listed(list(cases.scores))} entered each regression beside the examiners'. The "
            f"{100 * level:g}% interval on the gain in Cllr takes the items as a sample, and the examiners "
            "and algorithms as fixed."
        )
    yield (
        f"All of this was repeated under {len(cases.panels.folds)}-fold cross-validation for the ratios of "
        "the known items. No ratio was allowed to exceed one more than the number of known items of the "
        "truth that it speaks against."
    )
