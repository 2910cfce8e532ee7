"""One round, and its file: trials that describe themselves, with what they were called when they came."""

import re
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np
import polars as pl

from peritus.output import csv_bytes
from peritus.problems import InputError
from peritus.reading.described import HARMLESS, PREFIX, SIDES, UNSETTLED, WHEN, describe
from peritus.reading.doubts.rounds import numbered_in
from peritus.reading.options import NONE, ROLES, join_values, split_values
from peritus.reading.spelling import fold, quoted, spell
from peritus.reading.tables.earlier import EARLIER
from peritus.reading.trial_frames import answers_of
from peritus.render.spreadsheets import as_plain_text
from peritus.study import EstimationStudy, Study

GIVEN = ("examiner", "item", "truth")
"""The columns that the history may write otherwise than the round had them."""
SHOWN, LINK = PREFIX + "shown", PREFIX + "link"
"""A digest of an item's images and description; and what tells a numbered link from others."""
FIRST_READ = PREFIX + "given_earlier"
"""How its file or test was read, with the examiners' names as they came."""
CHECK = PREFIX + "check"
"""Two digests: of all the other cells, and of those from which the history can write the rest again."""
_REWRITTEN = (*GIVEN, "round", "date", "order")
LONGEST_NAME = 100
_READING = (
    dict.fromkeys((role for role in ROLES if role != "sufficient"), NONE)
    | {role: role for role in (*GIVEN, "response", "round")}
    | HARMLESS
    | {"sequence": "order", "spellings": "keep", "response_time": NONE}
)
_ASKED_HERE = ("rounds", "reused", "numbered")


@dataclass(frozen=True, eq=False)
class Round:
    id: str
    name: str
    date: str
    """A day, or as much of one as is known: 2024-03-15, 2024-03 or 2024."""
    source: str
    """The name of its test's folder, or of its file."""
    batch: str
    """Shared by rounds that were read together, among which one name is one item."""
    trials: pl.DataFrame
    """As they came, with the options that give the answers their meaning."""
    place: int = 0
    """Rounds are numbered as they are added, and that orders those of one date."""

    @property
    def when(self) -> str:
        return f"{self.date} #{self.place:05}"

    @property
    def kind(self) -> str:
        return str(self.trials[PREFIX + "kind"][0])

    @property
    def is_test(self) -> bool:
        return SHOWN in self.trials

    def names(self, role: str) -> list[str]:
        return self.trials[role].unique(maintain_order=True).to_list()

    @property
    def unfinished(self) -> int:
        return self.trials.filter(pl.col("response").is_null())["examiner"].n_unique()

    @property
    def scale(self) -> list[str]:
        names = (PREFIX + "scale", PREFIX + "inconclusive", SIDES)
        return [self.trials[name][0] for name in names if name in self.trials]

    def answers(self) -> dict[str, list[tuple[str, ...]]]:
        """Each examiner's, under the last word of each item's name, since a round's may come before it."""
        item = pl.col("item").str.split(" ").list.last()
        given = self.trials.drop_nulls("response").select(
            "examiner", item, pl.col("truth").fill_null(""), "response"
        )
        return {name: sorted(rows) for name, rows in given.rows_by_key("examiner").items()}

    def file(self, label: str, settled: pl.DataFrame, confirmed: list[str], question: str | None) -> bytes:
        """`settled` has the columns GIVEN and EARLIER as the whole history has them."""
        own = self.trials.rename({name: f"{PREFIX}given_{name}" for name in GIVEN})
        about = {PREFIX + name: getattr(self, name) for name in _ABOUT} | {
            WHEN: self.when,
            UNSETTLED: question,
        }
        constants = {"round": label, "date": self.date} | about
        trials = settled.hstack(own).with_columns(
            *(pl.lit(plain_text(value)).alias(name) for name, value in constants.items() if value),
            order=pl.int_range(1, pl.len() + 1),
        )
        trials = trials.select(sorted(trials.columns, key=lambda name: name.startswith(PREFIX)))
        trials = describe(trials, **_READING, confirm=[*_ASKED_HERE, *confirmed])
        return csv_bytes(trials.with_columns(pl.lit(" ".join(_checks(trials))).alias(CHECK)))


_ABOUT = [each.name for each in fields(Round) if each.name not in ("date", "place", "trials")]


def _checks(cells: pl.DataFrame) -> tuple[str, str]:
    """A spreadsheet that only saves the file may write `simulated` in capitals."""
    kept = cells.drop(_REWRITTEN, strict=False).with_columns(pl.col("^simulated$").str.to_lowercase())
    return digest(cells.write_csv()), digest(kept.write_csv())


def read_round(path: Path) -> tuple[Round | None, bool]:
    """The round as it was written, if the file still holds that; and whether the file was changed since."""
    content = path.read_bytes()
    with suppress(pl.exceptions.PolarsError, ValueError, TypeError, IndexError):
        cells = pl.read_csv(content, infer_schema=False)
        (whole, kept), cells = cells[CHECK].drop_nulls()[0].split(), cells.drop(CHECK)
        if (now := _checks(cells))[1] == kept:
            about = {name: cells[PREFIX + name][0] for name in _ABOUT}
            about["source"] = re.sub(r"^'(?=[=+@-])", "", about["source"])
            day, place = cells[WHEN][0].split(" #")
            options = (PREFIX + name for name in (*_ABOUT, *_READING, "confirm"))
            trials = cells.drop(*_REWRITTEN, WHEN, UNSETTLED, EARLIER, *options, strict=False)
            trials = trials.rename({f"{PREFIX}given_{name}": name for name in GIVEN})
            return Round(**about, date=day, place=int(place), trials=trials), now[0] != whole
    return None, CHECK.encode() in content


def trials_of(study: Study) -> pl.DataFrame:
    """A row for each trial, first presentations first. Groups are kept as a column, and are no factor."""
    study.check_single_answers("A round needs")
    assert study.examiner is not None and study.item is not None
    if isinstance(study, EstimationStudy):
        # Out of 100, and with the sign without which 0 and 1 would be events.
        columns = {"truth": _per_cent(study, "truth") + "%", "response": _per_cent(study, "response")}
        options = {"scale": "0..100"}
    else:
        columns, options = answers_of(Study.require(study, "A history"))
        options["sufficient"] = "sufficient" if "sufficient" in columns else NONE
        options |= {
            n: _plain_values(options[n])
            for n in ("scale", "inconclusive")
            if ".." not in options.get(n, "..")
        }
    named = {"examiner": study.examiner, "item": study.item, "group": study.group}
    trials = pl.DataFrame(
        {role: pl.Series(each.labels).gather(each.codes) for role, each in named.items()} | columns
    )
    numbered = numbered_in(study.columns.columns if study.columns is not None else (), study.examiner.labels)
    if numbered and "numbered" not in split_values(study.reading.options.get("confirm")):
        trials = trials.with_columns(pl.when(pl.col("examiner").is_in(numbered)).then("examiner").alias(LINK))
    trials = trials.select(*GIVEN, "response", pl.exclude(*GIVEN, "response")).with_columns(
        simulated=pl.lit(str(study.reading.simulated).lower())
    )
    trials = trials.with_columns(as_plain_text(pl.exclude(SIDES)))
    return describe(trials, kind=study.kind, **options).with_columns(presentation=study.presentation)


def new_round(trials: pl.DataFrame, **about: str) -> Round | None:
    """Of some rows of `trials_of`, without those who gave no answer. None if no answer has a truth."""
    answered = pl.col("response").is_not_null()
    trials = trials.filter(answered.any().over("examiner")).sort("presentation", maintain_order=True)
    if trials.filter(answered, pl.col("truth").is_not_null()).is_empty():
        return None
    made = Round(trials=trials.drop("presentation"), place=0, **about)
    return replace(made, name=named(made.name))


def named(text: str) -> str:
    return plain_text(text[:LONGEST_NAME]) or "Round"


def _per_cent(study: EstimationStudy, name: str) -> pl.Series:
    values = getattr(study, name) * (100 / study.top)
    return pl.Series(
        [None if np.isnan(each) else spell(float(f"{each:.12g}")) for each in values], dtype=pl.String
    )


def _plain_values(listed: str) -> str:
    return join_values(map(plain_text, split_values(listed)))


@lru_cache(10_000)
def plain_text(text: str) -> str:
    """On one line, and nothing that a spreadsheet would run."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return str(pl.DataFrame({"line": [line]}).select(as_plain_text(pl.col("line"))).item())


def digest(*parts: object) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "h" + sha256(repr(parts).encode()).hexdigest()[:20]


def checked_date(text: str, name: str, field: str) -> str:
    text = text.strip()
    with suppress(ValueError):
        if re.fullmatch(r"(19|20)[0-9]{2}(-[0-9]{2}){0,2}", text):
            date.fromisoformat((text + "-01-01")[:10])
            return text
    raise InputError(
        f"Write the date of {quoted(name)} as 2024-03-15, or as much as you know: 2024-03 or 2024.",
        option=field,
    )


def labels_of(rounds: list[Round]) -> dict[str, str]:
    """For each id, a name that no other round has, and that shows its date where a chart cuts it short."""
    labels: dict[str, str] = {}
    for each in sorted(rounds, key=lambda each: each.place):
        says_when = each.date[:4] in each.name and len(each.name) <= 14
        labels[each.id] = unused(
            each.name if says_when else f"{each.date} {each.name}", set(map(fold, labels.values()))
        )
    return labels


def unused(name: str, taken: set[str]) -> str:
    """`taken` are folded."""
    return next(
        each
        for n in range(1, len(taken) + 2)
        if fold(each := f"{name} ({n})" if n > 1 else name) not in taken
    )
