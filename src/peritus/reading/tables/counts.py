"""A table with a column of counts for each response, or for each truth and response, to a row for each."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from peritus.arrays import Floats
from peritus.mentions import Placeholder, add, option
from peritus.problems import InputError
from peritus.reading.options import NONE, FileOptions, join_values, split_values
from peritus.reading.spelling import BLANKS, fold, letters, number, parse_range, quoted, quoted_list, word
from peritus.reading.tables.filters import parse_filter
from peritus.reading.tables.numbers import plain_numbers
from peritus.reading.tables.table import Table
from peritus.reading.tables.wide import matching_columns, unpivoted
from peritus.reading.words import NO_VALUE_WORDS, PAIRS, paired, source_side, strength

Meanings = Mapping[str, tuple[str, str]]
"""For each column, its truth and its response."""

_OUTCOMES = {
    r"h|hits?|tp|truepos(itives?)?|correctid(entification)?s?": ("same", "same"),
    r"m|miss(es|ed)?|fn|falseneg(atives?)?|false(exclusion|elimination)s?": ("same", "different"),
    r"fas?|falsealarms?|fp|falsepos(itives?)?|falseid(entification)?s?": ("different", "same"),
    r"crs?|correct(rej(ect(ion)?)?|exclusion|elimination)s?|tn|trueneg(atives?)?": ("different", "different"),
}
_OF_A_COUNT = re.compile(
    r"(?i)^(n|num|number|no\.?|counts?)( of)?[ _.]+|[ _.]+\(?(n|counts?)\)?$|^n(?=(?-i:[A-Z][a-z]))"
)
_BREAK = re.compile(r"[\s_:.,/|=>()]+|(?<=[^\W_])-+(?=[^\W_])|(?<=[a-z])(?=[A-Z\d])")
_CONCLUSION = re.compile(r"id$|.*(ident|individuali|exc|elim)|(not)?written")
_PAIRED = {letters(each) for pair in PAIRS[5:] for each in pair} - {"n"}
"""Truths that mean so beside each other, but for yes and no and their like, which are answers."""
_TOTAL = re.compile(r"n|all|sum|totals?|trials")
_DERIVED = re.compile(r"rate|pct|percent(age)?|mean|median|rt|ms|time|conf(idence)?")
_UNANSWERED = re.compile(r"timeouts?|timedout|skip(s|ped)|unanswered|no(answer|response)s?")


def lengthen_counts(table: Table, options: FileOptions, *, has_key: bool) -> Table:
    """The table as it is, unless the option `count` or the headers show several columns of counts."""
    count = options.count
    if count and (table.lookup(count) or fold(count) == NONE):
        return table
    has_truth = options.truth or has_key or table.candidates("truth")
    if not count:
        return (
            table if options.response or has_truth or table.candidates("response") else _found(table, options)
        )
    if "*" in count:
        headers = list(matching_columns(table, count, "count", {table.guess("examiner") or ""}))
    elif len(headers := split_values(count)) < 2:
        return table
    headers = [table.find(name, "count") for name in headers]
    if not has_truth and (meanings := _meanings(headers, options.same, declared=True)):
        return _by_truth(table, meanings)
    table.check_complete(headers)
    made = {"response": "response", "count": "count"}
    long = unpivoted(table, [pl.Series("response", headers)], {"count": headers}, made)
    return long.noted(f"The columns {quoted_list(headers)} count the responses of those names.")


def _found(table: Table, options: FileOptions) -> Table:
    """Columns such as `same_1` may as well be items, which hold one rating each."""
    names = [name for name in table.cells.columns[:500] if name not in table.stacked_by and "%" not in name]
    if not (meanings := _meanings(names, options.same, declared=False)):
        return table
    cells = {cell for name in meanings for cell in table.column(name).values if fold(cell) not in BLANKS}
    if any(number(cell) is None for cell in cells):
        return table
    steps = [number(response) for _, response in meanings.values()]
    ends = sorted(parse_range(options.scale or "") or ())
    worded = all(_is_conclusion(response) or paired([response], "") for _, response in meanings.values())
    on_scale = [
        bool(ends) and n is not None and ends[0] <= n <= ends[1] for n in [*steps, *map(number, cells)]
    ]
    if (worded and None in steps) or (all(on_scale[: len(steps)]) and not all(on_scale)):
        if not (others := _left_over(table, names, meanings, options)):
            return _by_truth(table, meanings)
        raise InputError(
            f"{table.reading.source}: column {quoted(others[0])} does not say which truth and response it "
            f"counts. Give each truth a column with a name such as {quoted(_model_name(meanings))}; or to "
            f"leave out {quoted_list(others)}, {add('count', join_values(meanings))}",
            option="count",
        )
    raise InputError(
        f"{table.reading.source}: the columns {quoted_list(meanings, 4)} seem to name a truth each. If they "
        f"count how often each response was given, {add('count', join_values(meanings))}; if each is an "
        f"item, {add('wide', Placeholder('PATTERN'))} and {option('key')}",
        option="count",
    )


def _left_over(table: Table, names: list[str], meanings: Meanings, options: FileOptions) -> list[str]:
    """The other columns of whole numbers that may be counts too, as an age or a total may not.

    Such a one is named like a count, stands among the counts, may fill a gap in their grid, or is what each
    row lacks of a total.
    """

    def values(name: str) -> Floats:
        column = table.column(name)
        blanks = column.blanks(table.missing)
        texts = ["0" if each in blanks else each.replace(",", "") for each in column.values]
        return plain_numbers(texts)[column.codes]

    def parts(name: str) -> list[str]:
        return [fold(part) for part in _BREAK.split(name) if part]

    named = [*options.columns(), *(parse_filter(rule).column for rule in options.where)]
    taken = {*meanings, *table.guess_roles().values(), *map(table.lookup, named)}
    filled = (name for name in names if name not in taken and table.cells[name].null_count() < len(table))
    whole = {
        name: np.nan_to_num(n) for name in filled if np.mean(((n := values(name)) >= 0) & (n % 1 == 0)) > 0.8
    }
    truths = {fold(truth) for truth, _ in meanings.values()}

    def sums(side: int) -> list[Floats]:
        """Under each truth, or each response."""
        found: dict[str, Floats] = {}
        for name, meaning in meanings.items():
            found[fold(meaning[side])] = found.get(fold(meaning[side]), 0) + values(name)
        return list(found.values())

    total = np.sum(sums(0), axis=0)
    margins, places, found = [total, *sums(0), *sums(1)], list(map(names.index, meanings)), []
    for name, own in whole.items():
        bare = re.sub(r"(column)?\d+$", "", letters(_OF_A_COUNT.sub("", name)))
        words = {
            form for each in (bare, letters(name), *parts(name)) for form in (each, each.removesuffix("s"))
        }
        undecided = any(_is_conclusion(each) and not source_side(each) for each in words)
        unanswered = any(map(_UNANSWERED.fullmatch, words))
        # A small count may equal a sum by chance, so its name is heard first.
        is_new = unanswered or (undecided and all(source_side(said) for _, said in meanings.values()))
        if any(map(_DERIVED.fullmatch, words)) or (not is_new and any((own == n).all() for n in margins)):
            continue
        if not undecided and any(map(_TOTAL.fullmatch, (words - {"n"}) or words)):
            continue
        completes = np.ptp(total) > 0 and len(table) > 2 and np.ptp(total + own) == 0
        if (
            any(each in truths or _is_conclusion(each) for each in words - {"id", "ids"})
            or any(re.fullmatch(fits, bare) for fits in _OUTCOMES)
            or unanswered
            or min(places) < names.index(name) < max(places)
            or (_gap(meanings) and names.index(name) in (min(places) - 1, max(places) + 1))
            or completes
            or (own.any() and any((total + own == each).all() for each in whole.values()) and total.any())
        ):
            found.append(name)
    return found


def _gap(meanings: Meanings) -> str | None:
    """A column whose response has none under the other truth."""
    uses = Counter(fold(response) for _, response in meanings.values())
    return next((name for name, (_, response) in meanings.items() if uses[fold(response)] == 1), None)


def _model_name(meanings: Meanings) -> str:
    """A header that would be understood beside these: the one that they lack, if there is one."""
    name = _gap(meanings) or next(iter(meanings))
    truth, response = meanings[name]
    if truth not in name or response not in name:
        return "same inconclusive"
    if not _gap(meanings):
        return name.replace(response, "inconclusive")
    return name.replace(truth, next(each for each, _ in meanings.values() if fold(each) != fold(truth)), 1)


def _is_conclusion(text: str) -> bool:
    return strength(text) is not None or word(text) in NO_VALUE_WORDS


def _by_truth(table: Table, meanings: Meanings) -> Table:
    table.check_complete(meanings)
    truths, responses = zip(*meanings.values(), strict=True)
    labels = [pl.Series("truth", truths), pl.Series("response", responses)]
    long = unpivoted(table, labels, {"count": list(meanings)}, {r: r for r in ("truth", "response", "count")})
    name, (truth, response) = next(iter(meanings.items()))
    return long.noted(
        f"The columns {quoted_list(meanings)} are counts: {quoted(name)} is how often the truth was "
        f"{quoted(truth)} and the response {quoted(response)}."
    )


def _meanings(headers: Sequence[str], same: str | None, *, declared: bool) -> Meanings:
    """Those that were `declared` must all have a meaning, but for totals."""
    bare = {header: _OF_A_COUNT.sub("", header) for header in headers}
    outcomes = {
        h: said for h in headers for fits, said in _OUTCOMES.items() if re.fullmatch(fits, letters(bare[h]))
    }
    readings = [_split(bare, same, last=last) for last in (False, True)]
    if len(outcomes) == len(set(outcomes.values())) == 4:
        # Inconclusives have no such name, and stand beside them as `same inconclusive`.
        more = {
            header: ("same" if source_side(truth) > 0 else "different", response)
            for reading in readings
            for header, (truth, response) in reading.items()
            if header not in outcomes
            and source_side(truth)
            and _is_conclusion(response)
            and not source_side(response)
        }
        readings = [outcomes | more]
    totals = {h for h in headers if any(_TOTAL.fullmatch(fold(part)) for part in _BREAK.split(h))}
    readings = [
        each for each in readings if _is_grid(each) and (not declared or {*each, *totals} == set(headers))
    ]
    if same and "*" in same and readings:
        return _by_pattern(readings, same)
    if len(readings) == 2 and readings[0].keys() == readings[1].keys():
        name = next((name for name in readings[0] if readings[0][name] != readings[1][name]), headers[0])
        truth = next(
            t for t, _ in readings[0].values() if source_side(t) > 0 or (paired([t], "") or [t])[0] == fold(t)
        )
        raise InputError(
            f"Column {quoted(name)} may name the truth first or the response first. If the truth is first, "
            f"{add('same', f'{truth}*')}; if it is last, {option('same', f'*{truth}')}",
            option="same",
        )
    return max(readings, key=len, default={})


def _split(bare: Mapping[str, str], same: str | None, *, last: bool) -> Meanings:
    """Each name that starts with a truth, or ends in one, parted after the longest such."""
    found = {}
    # A word of the study's own is a truth if it is declared, and the other truth stands in its place.
    own_word = fold(same) if same and "*" not in same and not _is_truth(same) else None
    for header, name in bare.items():
        cuts = [(name[: cut.start()], name[cut.end() :].rstrip(")")) for cut in _BREAK.finditer(name)]
        cuts = [cut[::-1] if last else cut for cut in cuts if all(cut)]
        if known := [cut for cut in cuts if _is_truth(cut[0])]:
            found[header] = max(known, key=lambda cut: len(cut[0]))
        elif cuts and own_word is not None:
            found[header] = min(cuts, key=lambda cut: len(cut[0]))
    if own_word is not None and own_word not in (fold(truth) for truth, _ in found.values()):
        return {}
    return {header: cut for header, cut in found.items() if not _TOTAL.fullmatch(fold(cut[1]))}


def _is_truth(text: str) -> bool:
    return letters(text) in _PAIRED or bool(source_side(text) and not _CONCLUSION.match(letters(text)))


def _is_grid(meanings: Meanings) -> bool:
    """Two truths, with two responses or more in common."""
    responses: dict[object, set[str]] = {}
    for truth, response in meanings.values():
        responses.setdefault(source_side(truth) or fold(truth), set()).add(fold(response))
    return len(responses) == 2 and len(set.intersection(*responses.values())) > 1


def _by_pattern(readings: Sequence[Meanings], same: str) -> Meanings:
    """The reading in which the pattern fits the columns of just one truth, which is then called by it."""
    for reading in readings[:: -1 if same.startswith("*") else 1]:
        fitting = {truth for name, (truth, _) in reading.items() if fnmatchcase(fold(name), fold(same))}
        if same.startswith("*") != same.endswith("*"):
            # `*match` fits non-match too, and means the truth that it spells out.
            fitting = {truth for truth in fitting if letters(truth) == letters(same)} or fitting
        if len(set(map(fold, fitting))) == 1:
            return {name: (same if t in fitting else t, response) for name, (t, response) in reading.items()}
    raise InputError(f"{option('same', same)} does not fit the columns of just one truth.", option="same")
