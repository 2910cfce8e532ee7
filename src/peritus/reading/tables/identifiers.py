"""The names of examiners, items and groups: made of several columns, or spelt in several ways."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import combinations

import numpy as np
import polars as pl

from peritus.reading.described import describes_itself
from peritus.reading.options import FACTORS, split_values
from peritus.reading.rounds.order import MOST_ROUNDS, round_column
from peritus.reading.spelling import fold, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import combine
from peritus.reading.tables.table import Table

NAMED = (*FACTORS, "examiner", "item")
"""The roles whose values are names."""
_MOST_COMPARED = 300
_AGAIN = r"[ _.(-]+(repeat|rep|retest|again|dup|duplicate|copy)\)?"
_ENDINGS = {
    **dict.fromkeys(FACTORS, r"\Bs"),
    "examiner": r"\.",
    "item": rf"\.(png|jpe?g|tiff?|bmp|gif|wav|mp3|pdf)|{_AGAIN}",
}
"""What a name may end in and still be the same name."""


def with_joint_name(table: Table, role: str) -> Table:
    """With a column for the examiner `lab,examiner`, which holds `North / 3`."""
    name = table.reading.options.get(role) or ""
    name = name.partition("=")[0] if role == "round" else name
    if "," not in name or name in table.cells.columns or fold(name) in map(fold, table.cells.columns):
        return table
    parts = [table.find(part, role) for part in split_values(name)]
    joined = table.cells[list(dict.fromkeys(parts))].select(pl.concat_str(pl.all(), separator=" / "))
    return table.with_column(joined.to_series().alias(name))


def is_float_of(a: str, b: str) -> bool:
    """Whether one is a whole number, and the other that number as a program writes a float: 7 and 7.0."""
    short, long = sorted((a, b), key=len)
    return short.lstrip("-").isdecimal() and bool(re.fullmatch(rf"{short}[.,]0+", long))


def respelt(table: Table, name: str, spellings: Mapping[str, str]) -> Table:
    if not spellings:
        return table
    column = table.column(name)
    values = pl.Series(name, [spellings.get(value, value) or None for value in column.values], pl.String)
    old, new = next(iter(spellings.items()))
    more = f", and likewise for {len(spellings) - 1:,} more" if len(spellings) > 1 else ""
    note = f"In column {quoted(name)}, {quoted(old)} is taken as {quoted(new)}{more}."
    return table.with_column(values.gather(column.codes)).noted(note)


def with_one_spelling(table: Table, roles: Mapping[str, str]) -> Table:
    """7.0 is 7. Other names that look alike are merged only if the options say so."""
    for role in (role for role in NAMED if role in roles):
        values = table.column(roles[role]).values
        wholes = {value: value.rstrip("0")[:-1] for value in values if value.endswith((".0", ",0", ".00"))}
        present = set(values) if wholes and not describes_itself(table.cells) else set()
        floats = {a: b for a, b in wholes.items() if b in present and is_float_of(a, b)}
        table = respelt(table, roles[role], floats)
        if table.reading.options.get("spellings") == "merge":
            table = respelt(table, roles[role], look_alikes(table, roles, role))
    return table


def look_alikes(table: Table, roles: Mapping[str, str], role: str) -> dict[str, str]:
    """Each name that may be a slip, with the commoner name that it may stand for."""
    column = table.column(roles[role])
    written = _written_alike(column, table.encoding, _ENDINGS[role])
    renamed = _renamed(table, column, written) if role == "examiner" else {}
    pairs = _mistyped(column, role) | written | renamed
    if role in FACTORS and "examiner" in roles:
        # Trainer and trainee are two groups if several people are in each.
        people = table.column(roles["examiner"]).codes
        pairs = {a: b for a, b in pairs.items() if a in written or np.ptp(people[column.codes == a]) == 0}
    if not pairs or role in FACTORS:
        return {column.values[rare]: column.values[usual] for rare, usual in pairs.items()}
    others = {other: table.column(roles[other]).codes for other in NAMED if other in roles and other != role}
    crossed = {"examiner", "item"} <= roles.keys()
    trial = combine(list(others.values())) if crossed else np.arange(len(table))
    met = others["item" if role == "examiner" else "examiner"] if crossed else trial
    truth = table.column(roles["truth"]) if role == "item" and "truth" in roles else None
    order, ends = np.argsort(column.codes, kind="stable"), np.r_[0, column.sizes.cumsum()]
    found, usual_size = {}, np.median(column.sizes)
    complete = np.mean(column.sizes == usual_size) >= 0.5
    for rare, usual in pairs.items():
        a, b = (order[ends[code] : ends[code + 1]] for code in (rare, usual))
        if truth is not None and np.isin(truth.codes[a], truth.codes[b]).sum() == 0:
            continue
        names = column.values[rare], column.values[usual]
        # Two names that met the same trials are two people, or two items.
        if rare in written and any(re.search(f"(?i){_AGAIN}$", name) for name in names):
            apart = False
        elif _digits(names[0]) == _digits(names[1]) and rare in written:
            apart = bool(np.isin(trial[a], trial[b]).mean() > 0.5 and len(a) >= usual_size / 2)
        else:
            # 007 and 7, or Smith and Smyth, are one only if together they make one whole.
            whole = bool(complete and len(a) + len(b) == usual_size >= 4)
            if crossed and rare in written:
                whole |= len(written) > 2 or 4 <= len(a) + len(b) <= int(column.sizes.max())
            whole |= crossed and len(a) <= 2 and len(b) >= 10 and not _digits(names[0] + names[1])
            apart = bool(np.isin(met[a], met[b]).any()) or not whole
        if not apart or rare in renamed:
            found[names[0]] = names[1]
    return found


def _renamed(table: Table, people: Column, written: dict[int, int]) -> dict[int, int]:
    """Names that are close and never in one round, as one person's in two years may be."""
    name = round_column(table)
    if name is None or len((rounds := table.column(name)).values) > MOST_ROUNDS:
        return {}
    sat = np.zeros((len(people.values), len(rounds.values)), bool)
    sat[people.codes, rounds.codes] = True
    found = {a: b for a, b in written.items() if not (sat[a] & sat[b]).any()}
    names = [re.findall(r"[^\W\d_]+", fold(each)) for each in people.values]
    worded = [at for at, each in enumerate(people.values) if not _digits(each) and not sat[at].all()]
    by_size = sorted(worded, key=lambda at: people.sizes[at]) if len(worded) <= _MOST_COMPARED else []
    for rare, usual in combinations(by_size, 2):
        if not (sat[rare] & sat[usual]).any() and _may_be_one(names[rare], names[usual]):
            found[rare] = usual
    # A name may have three spellings.
    for rare in found:
        for _ in found:
            found[rare] = found.get(found[rare], found[rare])
    return {rare: usual for rare, usual in found.items() if rare != usual}


def close_names(rounds_sat: Mapping[str, set[str]]) -> Iterator[tuple[str, str]]:
    """Every pair of names that may be one person's, and are never in one round."""
    names = list(rounds_sat)
    alike: dict[str, list[str]] = {}
    for name, key in zip(names, _bare_names(names, None, _ENDINGS["examiner"]), strict=True):
        alike.setdefault(key, []).append(name)
    written = {pair: None for each in alike.values() for pair in combinations(each, 2)}
    words = {name: re.findall(r"[^\W\d_]+", fold(name)) for name in names if not _digits(name)}
    for a, b in {**written, **dict.fromkeys(combinations(words, 2) if len(words) <= _MOST_COMPARED else ())}:
        if rounds_sat[a].isdisjoint(rounds_sat[b]) and ((a, b) in written or _may_be_one(words[a], words[b])):
            yield a, b


def _may_be_one(a: list[str], b: list[str]) -> bool:
    """Jo Smith may be Smith, Jo; J. Smith; Smith; or Jo Smyth. Examiner A is not Examiner B."""
    only = [" ".join(word for word in own if word not in other) for own, other in ((a, b), (b, a))]
    if not all(only):
        return bool(a and b)
    is_initial = _abbreviates(*(f"{each} x" for each in only)) and not set(a).isdisjoint(b)
    return is_initial or (min(map(len, only)) > 2 and SequenceMatcher(a=only[0], b=only[1]).ratio() >= 0.8)


def _digits(name: str) -> str:
    """A name's digits, leading zeros and all."""
    return re.sub(r"\D+", " ", name).strip()


def _written_alike(column: Column, encoding: str | None, ending: str) -> dict[int, int]:
    """Names that differ only in case, accents, spacing, leading zeros, their ending or encoding."""
    prefix = re.escape(column.values[0].rstrip("0123456789"))
    if all(map(re.compile(rf"{prefix}(0|[1-9][0-9]*)").fullmatch, column.values)):
        return {}
    keys = _bare_names(column.values, encoding, ending)
    usual: dict[str, int] = {}
    shared = sorted(keys.is_duplicated().arg_true(), key=lambda at: -column.sizes[at])
    return {at: first for at in shared if (first := usual.setdefault(keys[at], at)) != at}


def _bare_names(values: Sequence[str], encoding: str | None, ending: str) -> pl.Series:
    names = pl.Series(
        [each if each.isascii() else _decoded(each, encoding) for each in values], dtype=pl.String
    )
    return (
        names.str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_all(rf"[\u0300-\u036f]|({ending}|[.*?]+)$", "")
        .str.replace_all(r"([a-z])[ _.\-'’]+([0-9])|[ _.\-'’]+([a-z])", "$1$2$3")
        .str.replace_all(r"(^|[^0-9.,])0+([0-9])", "$1$2")
        .str.replace_all(r"  +", " ")
    )


def _decoded(name: str, encoding: str | None) -> str:
    """José for JosÃ©, which is its UTF-8 read in another encoding."""
    for each in filter(None, (encoding, "cp1252", "mac_roman")):
        with suppress(UnicodeError):
            if (decoded := name.encode(each).decode()) != name:
                return decoded
    return name


def _mistyped(column: Column, role: str) -> dict[int, int]:
    """Rarer names that are close to a commoner one. E10 is no slip for E11, nor Lab A for Lab B."""
    sizes, usual = column.sizes, np.median(column.sizes)
    rare = np.flatnonzero(sizes <= (sizes.max() / 3 if role in FACTORS else usual / 2))
    if not 0 < len(rare) * len(sizes) <= 200_000:
        return {}
    names = [" ".join(sorted(re.findall(r"[^\W_]+", fold(name)))) for name in column.values]
    shapes = [re.sub(r"\d+|\b[^\W\d]{1,2}(?![^\W\d])", "#", name) for name in names]
    found: dict[int, int] = {}
    for at in rare:
        matcher = SequenceMatcher(b=names[at])
        for other in np.flatnonzero(sizes >= sizes[at]):
            if (
                (shapes[at] != shapes[other] or (names[at] == names[other] and "#" not in shapes[at]))
                and other != at
                and found.get(int(other)) != at
            ):
                matcher.set_seq1(names[other])
                # In a short code such as EO3, one slip is much; but then the two make exactly one whole.
                least = 0.6 if len(names[at]) < 5 and sizes[at] + sizes[other] == usual else 0.8
                close = (
                    abs(len(names[at]) - len(names[other])) < 2
                    and matcher.quick_ratio() >= least
                    and matcher.ratio() >= least
                )
                close |= (
                    role == "group"
                    and len(names[at]) > 2
                    and re.fullmatch(rf"{names[at]}[a-z]+", names[other]) is not None
                )
                if close or (role == "examiner" and _abbreviates(names[at], names[other])):
                    found[int(at)] = int(other)
    return found


def _abbreviates(a: str, b: str) -> bool:
    """Whether two names have the same words in any order, with some of them as initials."""
    words = a.split(), b.split()
    return len(words[0]) == len(words[1]) > 1 and all(
        x in (y, y[0]) or y == x[0] for x, y in zip(*words, strict=True)
    )
