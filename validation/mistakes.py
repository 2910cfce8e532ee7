"""Ordinary mistakes, one to a clean file: each must give the clean result or a question.

A mistake takes clean trials and gives the spoilt ones, with the options that should then settle it; None
where only mending the file can.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from benchmarks.record import record, table
from peritus import InputError
from peritus.mentions import as_flag, spelled
from peritus.reading.options import CONFIRMABLE
from validation.clean_files import DESIGNS, FORMATS, KINDS, LAYOUTS, WORDS, numbers_of, read, simulated, suits

E, I, T, R = map(pl.col, ("examiner", "item", "truth", "response"))  # noqa: E741
ROW = pl.int_range(pl.len())
COMPARISONS, TRIALS = KINDS[:2], LAYOUTS[:4]


@dataclass(frozen=True)
class Mistake:
    spoil: object
    kinds: tuple
    designs: tuple
    layouts: tuple


CATALOGUE = {}


def mistake(kinds=KINDS, designs=("plain", "groups"), layouts=TRIALS):
    def register(spoil):
        CATALOGUE[spoil.__name__.replace("_", " ")] = Mistake(spoil, kinds, designs, layouts)

    return register


def where(trials, rows, **values):
    changes = {
        name: pl.when(rows).then(value if isinstance(value, pl.Expr) else pl.lit(str(value))).otherwise(name)
        for name, value in values.items()
    }
    return trials.changed(trials.frame.with_columns(**changes))


def one_of(trials, rng, rows=True):
    return int(rng.choice(trials.frame.with_row_index().filter(rows)["index"])) == ROW


def with_rows(trials, rows, first=False):
    parts = [trials.frame, rows.select(trials.frame.columns)]
    return trials.changed(pl.concat(parts[::-1] if first else parts))


def somebody(trials, rng):
    return str(rng.choice(trials.frame["examiner"]))


FLIPPED = T.replace({"same": "different", "different": "same"})


@mistake(["conclusions"], layouts=LAYOUTS)
def one_surer_word(trials, rng):
    word = rng.choice(["Definitely same", "Certain match", "Sure ID"])
    return where(trials, one_of(trials, rng, WORDS[2] == R), response=word), {
        "scale": f"{','.join(WORDS)}|{word}"
    }


@mistake(["conclusions"], layouts=LAYOUTS)
def surer_words_from_one_laboratory(trials, rng):
    theirs = R.replace({WORDS[0]: "Definitely different", WORDS[2]: "Definitely same"})
    scale = "Exclusion|Definitely different,Inconclusive,Identification|Definitely same"
    return where(trials, E.is_in(["E1", "E2", "E3"]), response=theirs), {"scale": scale}


@mistake(["conclusions"], layouts=LAYOUTS)
def synonyms(trials, rng):
    return where(trials, ROW % 5 == 0, response=R.replace({WORDS[0]: "elimination", WORDS[2]: "ID "})), {}


@mistake(["conclusions"])
def synonyms_declared_as_steps(trials, rng):
    spoilt = where(trials, ROW % 5 == 0, response=R.replace({WORDS[2]: "Match"}))
    return spoilt.changed(scale=[*WORDS, "Match"]), {"scale": ",".join(WORDS) + "|Match"}


@mistake(["conclusions"])
def kinds_of_inconclusive_as_steps(trials, rng):
    kinds = [["C", "B", "A"], ["Insufficient", "Inconclusive", "Some agreement"]][rng.integers(2)]
    spoilt = where(trials, WORDS[1] == R, response=(ROW % 3).replace_strict(dict(enumerate(kinds))))
    return spoilt.changed(scale=[WORDS[0], *kinds, WORDS[2]]), {"inconclusive": kinds}


@mistake(["ratings"], layouts=LAYOUTS)
def a_code_among_ratings_with_no_scale(trials, rng):
    spoilt = where(trials, one_of(trials, rng), response=rng.choice([99, 77, 0.5]))
    return spoilt.changed(
        spoilt.frame.with_columns(T.replace({"same": "1", "different": "0"})), scale=None
    ), None


@mistake(["ratings"])
def a_longer_scale_declared(trials, rng):
    return trials.changed(scale=f"1..{rng.choice([10, 12])}"), {"scale": "1..7"}


@mistake(COMPARISONS, layouts=["long"])
def one_truth_mistyped(trials, rng):
    return where(trials, one_of(trials, rng), truth=FLIPPED), None


@mistake(COMPARISONS, layouts=["long"])
def some_examiners_truths_inverted(trials, rng):
    return where(trials, E.is_in([f"E{each + 1}" for each in range(rng.integers(1, 5))]), truth=FLIPPED), None


@mistake(COMPARISONS, layouts=["long"])
def truths_sorted_alone(trials, rng):
    return trials.changed(trials.frame.with_columns(T.shuffle(int(rng.integers(99))))), None


@mistake(COMPARISONS, layouts=["counts"])
def total_rows(trials, rng):
    name = str(rng.choice(["Total", "All examiners", "Gesamt"]))
    return with_rows(trials, trials.frame.with_columns(examiner=pl.lit(name))), {"where": f"examiner!={name}"}


def _key_row(trials, name):
    ends = {"conclusions": WORDS[::2], "ratings": ("1", "7"), "estimates": ("", "")}[trials.kind]
    rows = trials.frame.filter(E == "E1").with_columns(
        examiner=pl.lit(name), response=T.replace({"different": ends[0], "same": ends[1]})
    )
    return with_rows(trials, rows, first=True), {"key_row": name}


@mistake()
def the_key_as_an_examiner(trials, rng):
    return _key_row(trials, str(rng.choice(["KEY", "Correct_answers", "Truths", "Facit", "Loesung"])))


@mistake(["estimates"], layouts=["long", "keyed"])
def a_row_of_means(trials, rng):
    name = str(rng.choice(["Mean", "Average", "Gemiddelde"]))
    means = trials.frame.with_columns(R.cast(float).mean().over("item").round(1).cast(str)).filter(E == "E1")
    return with_rows(trials, means.with_columns(examiner=pl.lit(name))), {"where": f"examiner!={name}"}


@mistake(layouts=["long", "keyed"])
def practice_trials(trials, rng):
    practice = trials.frame.filter(I.is_in(["P1", "P2"])).with_columns(I + "00", block=pl.lit("Practice"))
    frame = pl.concat([practice, trials.frame.with_columns(block=pl.lit("main"))])
    return trials.changed(frame), {"where": "block=main"}


@mistake(layouts=["long", "keyed"])
def a_row_for_each_screen(trials, rng):
    screens = trials.frame.filter(ROW % rng.integers(1, 3) == 0).with_columns(response=pl.lit(None, str))
    frame = pl.concat(
        [screens.with_columns(zone=pl.lit("fixation")), trials.frame.with_columns(zone=pl.lit("keys"))]
    )
    return trials.changed(frame.drop("zone") if rng.random() < 0.5 else frame), {"blanks": "unshown"}


@mistake(layouts=["long", "keyed"])
def everything_pasted_twice(trials, rng):
    return with_rows(trials, trials.frame), {"duplicates": "drop"}


@mistake(layouts=["long", "keyed"])
def one_examiner_pasted_twice(trials, rng):
    return with_rows(trials, trials.frame.filter(somebody(trials, rng) == E)), {"duplicates": "drop"}


@mistake(layouts=LAYOUTS)
def a_spreadsheet_error(trials, rng):
    return where(trials, one_of(trials, rng), response=rng.choice(["#REF!", "#N/A", "#DIV/0!"])), None


@mistake(["estimates"])
def proportions_among_percentages(trials, rng):
    rows = [somebody(trials, rng) == E, ROW % 3 == 0, E.is_in(["E2", "E4", "E6"])][rng.integers(3)]
    return where(trials, rows, response=(R.cast(float) / 100).round(2).cast(str)), None


@mistake(["estimates"])
def one_examiner_out_of_ten(trials, rng):
    return where(trials, somebody(trials, rng) == E, response=(R.cast(float) / 10).round(1).cast(str)), None


@mistake(["estimates"])
def some_truths_as_proportions(trials, rng):
    rows = I.str.slice(1).cast(int) % 3 == 0
    return where(trials, rows, truth=(T.cast(float) / 100).round(4).cast(str)), None


@mistake(["estimates"])
def per_cent_signs_here_and_there(trials, rng):
    return where(trials, ROW % 3 == 0, response=R + "%"), {}


@mistake(["conclusions"], layouts=LAYOUTS)
def buttons_numbered_from_same(trials, rng):
    coded = R.replace({WORDS[2]: "0", WORDS[1]: "1", WORDS[0]: "1"})
    return trials.changed(trials.frame.with_columns(coded)), None


@mistake(designs=["plain"], layouts=TRIALS[:3])
def numbered_within_laboratories(trials, rng):
    number, name = E.str.slice(1).cast(int) - 1, str(rng.choice(["lab", "source_file", "Labor"]))
    frame = trials.frame.with_columns((number // 2).cast(str), ("L" + (number % 2).cast(str)).alias(name))
    return trials.changed(frame), {"examiner": [name, "examiner"]}


@mistake(designs=["groups"], layouts=TRIALS[:3])
def numbered_within_groups(trials, rng):
    frame = trials.frame.with_columns(examiner="S" + ((E.str.slice(1).cast(int) + 1) // 2).cast(str))
    return trials.changed(frame), {"examiner": "group,examiner"}


@mistake(COMPARISONS, layouts=["long"])
def items_numbered_within_tests(trials, rng):
    number, name = I.str.slice(1).cast(int) - 1, str(rng.choice(["booklet", "round"]))
    half = trials.frame["item"].n_unique() // 2
    second = number >= half
    # In the second test the first six are in another order, so some names change their truth.
    place = pl.when(second & (number % half < 6)).then(5 - number % half).otherwise(number % half)
    frame = trials.frame.with_columns(item="Q" + place.cast(str), **{name: (second + 1).cast(str)})
    return trials.changed(frame), {"item": [name, "item"]}


@mistake(designs=["repeats"], layouts=["long", "keyed"])
def repeats_before_their_firsts(trials, rng):
    name, labels = [
        ("presentation", ["1", "2"]),
        ("stage", ["test", "retest"]),
        ("saved", ["28/02/2024 09:15", "03/03/2024 14:00"]),
    ][rng.integers(3)]
    when = ROW.over("examiner", "item").replace_strict(dict(enumerate(labels)))
    return trials.changed(trials.frame.with_columns(when.alias(name)).reverse()), {"sequence": name}


@mistake(layouts=["long", "keyed"])
def a_name_spelt_twice(trials, rng):
    role = str(rng.choice(["examiner", "item"]))
    name = pl.col(role)
    spelt = [name.str.to_lowercase(), name.str.replace(r"(\d)", " $1"), name.str.replace(r"(\d)", "0$1")]
    rows = (name == name.first()) & (ROW.over(role) % 3 == 1)
    return where(trials, rows, **{role: spelt[rng.integers(3)]}), {"spellings": "merge"}


@mistake(designs=["groups"], layouts=TRIALS[:3])
def a_group_misspelt(trials, rng):
    return where(trials, E == "E1", group=rng.choice(["Expert", "expret", "experts"])), {"spellings": "merge"}


@mistake(layouts=["long"])
def items_as_floats(trials, rng):
    return trials.changed(
        trials.frame.with_columns(I.str.slice(1) + pl.when(E < "E3").then(pl.lit(".0")).otherwise(pl.lit("")))
    ), {}


@mistake(COMPARISONS, layouts=["row per person"])
def hard_items_skipped_by_everybody(trials, rng):
    return where(trials, (T == "different") & (ROW.shuffle(1) % 4 > 0), response=pl.lit(None, str)), None


@mistake(["ratings"], layouts=LAYOUTS)
def the_scale_backwards(trials, rng):
    rows = [pl.lit(True), E.str.slice(1).cast(int) % 2 == 0, somebody(trials, rng) == E][rng.integers(3)]
    return where(trials, rows, response=(8 - R.cast(int)).cast(str)), None


def cases(name):
    """The kinds, designs and layouts that a mistake can be made in. None is no mistake."""
    each = CATALOGUE[name] if name else Mistake(None, KINDS, DESIGNS, LAYOUTS)
    rng = np.random.default_rng(0)
    made = {pair: simulated(rng, *pair) for pair in product(each.kinds, each.designs)}
    return [
        (*pair, layout)
        for pair, trials in made.items()
        for layout in each.layouts
        if trials and suits(trials, layout)
    ]


def outcome(name, kind, design, layout, format, seed):
    """What comes of one file: `clean`, `asked`, `doubted`, or a fault, `silent` or `unsettled`."""
    rng = np.random.default_rng(seed)
    trials = simulated(rng, kind, design)
    clean = numbers_of(read(trials, "counts" if layout == "counts" else "long", confirm=CONFIRMABLE))
    spoilt, settling = CATALOGUE[name].spoil(trials, rng) if name else (trials, None)
    assert name is None or not spoilt.frame.equals(trials.frame) or spoilt.options != trials.options
    try:
        study = read(spoilt, layout, format)
    except InputError as error:
        if not (error.option and "--" in spelled(error.message, as_flag)):
            return "unsettled"
        try:
            return (
                "asked"
                if settling is None or numbers_of(read(spoilt, layout, format, **settling)) == clean
                else "unsettled"
            )
        except InputError:
            return "unsettled"
    return "doubted" if study.reading.doubts else "clean" if numbers_of(study) == clean else "silent"


def main(files=150):
    rng, rows = np.random.default_rng(0), []
    for name in (None, *CATALOGUE):
        possible, total = cases(name), files if name else 10 * files
        drawn = (
            (*possible[rng.integers(len(possible))], rng.choice(list(FORMATS)), rng.integers(2**32))
            for _ in range(total)
        )
        counts = Counter(outcome(name, *each) for each in drawn)
        results = ("clean", "asked", "doubted", "unsettled", "silent")
        rows.append(
            {"Mistake": name or "none", "Files": total}
            | {each.capitalize(): counts[each] for each in results}
        )
    record(
        __file__,
        "Ordinary mistakes",
        "Simulated studies of 8 to 20 examiners and 20 to 40 items, each in a random layout and format, "
        "with one mistake. *Clean*: read as the file without it. *Asked*: stopped by a question, whose "
        "answer then gives the clean result, where an option can. *Doubted*: analysed with a doubt, which "
        "withholds the verdicts that it touches. *Unsettled*: stopped, with no option that gives the clean "
        "result. *Silent*: another result, and no word of it. The files with no mistake include a perfect "
        "examiner, a step that one person used, honest repeats, and sparse, within-examiner and "
        "counterbalanced designs.",
        table(rows),
    )


if __name__ == "__main__":
    main()
