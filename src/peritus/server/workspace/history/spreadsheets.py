"""The rounds of a file that the app's form has read, and adding them to the history."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from peritus.analyses.record.dates import Dates
from peritus.problems import InputError
from peritus.reading.rounds.labels import name_of
from peritus.reading.spelling import fold, quoted
from peritus.server.workspace.history.folder import History
from peritus.server.workspace.history.items import correction_key
from peritus.server.workspace.history.omissions import with_reading
from peritus.server.workspace.history.rounds import Round, checked_date, digest, named, new_round, trials_of
from peritus.study import Study

ADD, LEAVE_OUT = "add", "leave"
MOST_AT_ONCE = 200


@dataclass(frozen=True)
class Offer:
    """A round of the file, and the history's rounds from spreadsheets that have its name."""

    round: Round
    namesakes: list[Round]

    @cached_property
    def twin(self) -> Round | None:
        own = self.round.scale, self.round.answers()
        return next((each for each in self.namesakes if (each.scale, each.answers()) == own), None)

    @property
    def usual(self) -> str:
        """What is done with it unless another choice is made. Nothing, where it differs from a namesake."""
        return twin.id if (twin := self.twin) else "" if self.namesakes else ADD

    @property
    def date(self) -> str:
        return (self.twin or next(iter(self.namesakes), self.round)).date


def rounds_in(study: Study) -> list[Round]:
    """From the earliest, each with as much of its date as the file shows. Those with no answer are none."""
    trials, source = trials_of(study), study.reading.source
    labels = study.round.labels if study.round else (_name_of_file(study),)
    if len(labels) > MOST_AT_ONCE:
        raise InputError(f"{source} has {len(labels):,} rounds. Add up to {MOST_AT_ONCE} at a time.")
    codes = study.round.codes if study.round else np.zeros(len(study), int)
    batch, dates = digest(trials.rows(), labels, codes.tolist()), Dates.of(study, labels, None).of_rounds
    found = [
        new_round(
            trials.filter(codes == at),
            id=digest(batch, at),
            batch=batch,
            name=label,
            date=_date_in(dates.get(label, ""), label),
            source=source,
        )
        for at, label in enumerate(labels)
    ]
    if not any(found):
        raise InputError(f"{source} has no answer to an item of known truth, so it gives no round.")
    return [with_reading(each, study.reading, source) for each in found if each]


def _name_of_file(study: Study) -> str:
    """That of its only sheet, if it says when: the workbook may come again with a second."""
    stem = study.reading.source.rpartition(".")[0] or study.reading.source
    sheets = None if study.columns is None else study.columns.get_column("sheet", default=None)
    sheet = sheets[0] if sheets is not None and sheets.n_unique() == 1 else ""
    return sheet if sheet and (name_of(sheet).of("year") or not name_of(stem).of("year")) else stem


def _date_in(day: str, label: str) -> str:
    if found := re.match(r"\d{4}-\d\d-\d\d", day):
        return found[0]
    if found := re.search(r"(?<!\d)(19|20)\d\d-(0[1-9]|1[0-2])(?![\d-])", label):
        # 2011-12 may be a year that spans two.
        return found[0] if int(found[2]) != (int(found[0][:4]) + 1) % 100 else found[0][:4]
    name = name_of(label)
    years, months = name.of("year"), name.of("month")
    return "-".join(f"{each:02}" for each in (years + months[:1] if len(years) == 1 else ()))


def offers(rounds: list[Round], history: History) -> list[Offer]:
    held = [each for each in history.all.values() if not each.is_test]
    return [
        Offer(new, [old for old in held if old.id == new.id or fold(old.name) == fold(new.name)])
        for new in rounds
    ]


def add_rounds(offered: list[Offer], said: Mapping[str, str], history: History) -> None:
    """`said` has each round's `name`, `date` and what to `do` with it, followed by its number."""
    added: dict[str, Round] = {}
    for number, offer in enumerate(offered, 1):
        new, choice = offer.round, said.get(f"do{number}", "")
        if choice == LEAVE_OUT:
            continue
        if choice not in (ADD, *(each.id for each in offer.namesakes)) or choice in added:
            raise InputError(f"Say what to do with {quoted(new.name)}.", option=f"do{number}")
        day = said.get(f"date{number}", "").strip()
        if choice != ADD and (known := history.all[choice].date).startswith(day):
            day = known
        day = checked_date(day, new.name, f"date{number}")
        new = replace(new, name=named(said.get(f"name{number}") or new.name), date=day)
        added[new.id if choice == ADD else choice] = new
    # They keep the file's order among themselves, wherever a new sheet was put in.
    held = sorted(history.all[name].place for name in added if name in history.all)
    first = history.next_place()
    for (name, new), place in zip(added.items(), [*held, *range(first, first + len(added))], strict=False):
        if name in history.all:
            _keep_corrections(history, history.all[name], new.names("item"))
        history.put(replace(new, id=name, place=place))


def _keep_corrections(history: History, old: Round, names: list[str]) -> None:
    """Q1 becomes 2022 Q1 when its workbook comes again with a second sheet."""
    for was in set(old.names("item")) - set(names):
        if (truth := history.said.answers.get(correction_key(old, was))) is not None:
            for now in (each for each in names if each.endswith(f" {was}") or was.endswith(f" {each}")):
                history.said.answers[correction_key(old, now)] = truth
