"""Robson et al.'s Tables 1 to 3, reconstructed: whole counts that round to the rates in the text."""

from itertools import product

import polars as pl

import peritus
from peritus.comparison.measures import MEASURES
from validation.replication import reported
from validation.replication.exhibit import Claim, Exhibit, number, table_of

TOTAL = reported.EXAMINERS * reported.TRIALS
CHANGES = {"ppv": "rises", "npv": "rises", "sensitivity": "falls", "specificity": "falls"}
OUTCOMES = "Decisions against the truth"


def _rounds_to(printed, value):
    return number("", printed, value).holds


def _rates(hits, misses, false_alarms, rejections):
    """Written apart from the product's formulas, which the counts found with these then check."""
    same, different = hits + misses, false_alarms + rejections
    return {
        "sensitivity": hits / same,
        "specificity": rejections / different,
        "ppv": hits / (hits + false_alarms),
        "npv": rejections / (rejections + misses),
        "proportion_correct": (hits + rejections) / TOTAL,
        "diagnosticity": hits / same * different / false_alarms,
    }


def two_way_tables(group, same):
    """Every (hits, misses, false alarms, correct rejections) that fits, with this many same-source trials."""
    printed, different = reported.RATES[group], TOTAL - same
    hits = [n for n in range(same) if _rounds_to(printed["sensitivity"], n / same)]
    rejections = [n for n in range(different) if _rounds_to(printed["specificity"], n / different)]
    tables = [(h, same - h, different - r, r) for h, r in product(hits, rejections)]
    return [t for t in tables if all(_rounds_to(text, _rates(*t)[name]) for name, text in printed.items())]


def _splits(truth, right, wrong):
    """Every (right, inconclusive, wrong) that fits, once some of a truth's decisions become inconclusive."""
    return [
        (right + wrong - kept - inconclusive, inconclusive, kept)
        for kept in range(1, wrong + 1)
        for inconclusive in range(wrong - kept, right + wrong - kept)
        if _rounds_to(reported.ERRORS_AMONG_NOT_CORRECT[truth], kept / (kept + inconclusive))
    ]


def three_way_tables(hits, misses, false_alarms, rejections):
    """Every table that fits, from the fewest inconclusives to the most."""
    pairs = product(_splits("same", hits, misses), _splits("different", rejections, false_alarms))
    tables = [
        (*same, *reversed(different))
        for same, different in pairs
        if _rounds_to(reported.INCONCLUSIVE_PPV, same[1] / (same[1] + different[1]))
    ]
    # The text says that both predictive values rise.
    tables = [t for t in tables if t[0] / t[3] > hits / false_alarms and t[5] / t[2] > rejections / misses]
    return sorted(tables, key=_inconclusives)


def _inconclusives(table):
    return table[1] + table[4]


def _measured(group, counts):
    responses = ["same", "different"] if len(counts) == 4 else ["same", "inconclusive", "different"]
    cells = product(["same", "different"], responses)
    rows = [(group, *cell, count) for cell, count in zip(cells, counts, strict=True)]
    frame = pl.DataFrame(rows, ["group", "truth", "response", "count"], orient="row")
    return peritus.measures(peritus.load(frame, count="count"))


def _estimate(result, measure):
    return result.tables["groups"].filter(measure=measure)["estimate"].item()


def _two_way(label, group, result, note):
    claims = [
        number(
            f"{group.capitalize()}s' {MEASURES[name].in_text}", printed, _estimate(result, name), fitted=True
        )
        for name, printed in reported.RATES[group].items()
    ]
    return Exhibit(
        label, f"The {group}s' decisions (reconstruction)", note, table_of(result, OUTCOMES), claims
    )


def _three_way(forced, tables):
    result = _measured("expert", tables[len(tables) // 2])
    outcomes, values = result.tables["outcomes"], result.tables["predictive_values"]
    inconclusive_ppv = values.filter(observed=True, measure="inconclusive_ppv")["estimate"].item()
    claims = [
        number("Inconclusives that are same source", reported.INCONCLUSIVE_PPV, inconclusive_ppv, fitted=True)
    ]
    for truth, decision in (("same", "exclusion"), ("different", "identification")):
        share = outcomes.filter(truth=truth, decision=decision)["share_of_not_correct"].item()
        what = f"Errors among {truth}-source trials not decided rightly"
        claims.append(number(what, reported.ERRORS_AMONG_NOT_CORRECT[truth], share, fitted=True))
    for name, change in CHANGES.items():
        before, after = _estimate(forced, name), _estimate(result, name)
        ours, holds = f"{before:.1%} to {after:.1%}", (after > before) == (change == "rises")
        claims.append(Claim(f"From Table 1, {MEASURES[name].in_text}", change, ours, holds, fitted=True))
    note = (
        f"The text fixes the shares, but not how many ratings were 6 or 7: {len(tables):,} tables fit, with "
        f"{_inconclusives(tables[0])} to {_inconclusives(tables[-1])} inconclusives. This is the middle one, "
        "so only the direction of each change from Table 1 is known."
    )
    title = "The experts' decisions, with inconclusives (reconstruction)"
    return Exhibit("Table 3", title, note, table_of(result, OUTCOMES), claims)


def exhibits():
    # By the paper's footnote, several examiners had one same-source trial fewer.
    sizes = range(TOTAL // 2 - 1, TOTAL // 2 - reported.EXAMINERS, -1)
    experts = [table for same in sizes for table in two_way_tables("expert", same)]
    same = sum(experts[0][:2])
    novices = two_way_tables("novice", same)
    forced = _measured("expert", experts[0])
    return [
        _two_way(
            "Table 1",
            "expert",
            forced,
            f"Of the tables of {TOTAL:,} trials with slightly fewer same-source ones, {len(experts)} round "
            "to all six published rates. This is the one nearest an even split. Its intervals rest on counts "
            "alone, and so are too narrow.",
        ),
        _two_way(
            "Table 2",
            "novice",
            _measured("novice", novices[len(novices) // 2]),
            f"The novices were yoked to the experts, so they are given the same {same} same-source trials. "
            f"Then {len(novices)} tables round to the four published rates, and this is the middle one.",
        ),
        _three_way(forced, three_way_tables(*experts[0])),
    ]
