"""From a study, a list or mapping of studies, or files, to tallies whose groups are the studies."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from peritus.analyses.cells import MOST_CELLS
from peritus.analyses.combine import CombineOptions
from peritus.analyses.combine.groups import not_studies
from peritus.analyses.errors.tally import Tally
from peritus.mentions import COLUMN, add, command, option, tokens
from peritus.phrases import counted, listed
from peritus.problems import InputError, refusal
from peritus.reading.loading import load
from peritus.reading.names import is_study
from peritus.reading.opening import is_path
from peritus.reading.options import JOINED, FileOptions
from peritus.reading.paths import find_files, is_several, short_names
from peritus.reading.spelling import fold, quoted
from peritus.reading.tables.filters import parse_filter
from peritus.result import Caution
from peritus.study import ComparisonStudy, Factor, Reading, Study


@dataclass(frozen=True, eq=False)
class Sources:
    tallies: list[Tally]
    """Each has its own scale. Its first factor is the study, and all have the same others."""
    reading: Reading
    cautions: tuple[Caution, ...]


def sources_of(given: Any, options: CombineOptions) -> Sources:
    keywords = options.given(FileOptions)
    members = list(given.values()) if isinstance(given, Mapping) else given
    members = list(members) if isinstance(members, list | tuple | Iterator) else [members]
    if not members:
        raise InputError("combine takes two or more studies, and was given none.")
    if any(isinstance(each, Study) for each in members):
        if keywords:
            raise refusal(next(iter(keywords)), "is not an option here: give it to peritus.load.")
        studies = [ComparisonStudy.require(each, "combine") for each in members]
        if isinstance(given, Mapping):
            return _apart(list(map(str, given)), studies)
        return _grouped(studies[0]) if len(studies) == 1 else _apart(_names(studies), studies)
    if all(map(is_path, members)):
        if isinstance(given, Mapping):
            return _apart(list(map(str, given)), [_loaded(each, keywords) for each in members])
        if found := _file_by_file([Path(each).expanduser() for each in members], keywords):
            return found
    return _grouped(_loaded(members if isinstance(given, Iterator) else given, keywords))


def _loaded(source: Any, keywords: Mapping[str, Any]) -> ComparisonStudy:
    return ComparisonStudy.require(load(source, **keywords), "combine")


def _file_by_file(paths: Sequence[Path], keywords: Mapping[str, Any]) -> Sources | None:
    """Where each file is a study, its labels and scale are its own. None if the files are to be stacked."""
    given = FileOptions.of(keywords)
    options = given.resolved()
    if not (len(paths) > 1 or is_several(paths[0])) or fold(options.group or "file") != "file":
        return None
    others = options.model_copy(update={"group": None}).columns()
    if "file" in map(fold, [*others, *(parse_filter(rule).column for rule in options.where)]):
        return None
    seconds = [given.config, *(getattr(options, name) for name in JOINED)]
    files, unread = find_files(paths, [each.expanduser() for each in seconds if isinstance(each, Path)])
    if len(files) == 1:
        return None
    each_a_study, studies = options.group is not None, []
    own = {name: value for name, value in options if name != "group"}
    for file in files:
        studies.append(study := _loaded(file, own))
        if not each_a_study and study.examiner is not None and len(study.examiner) == 1:
            raise InputError(
                f"{study.reading.source} holds one examiner, so the files may not be studies. If each is "
                f"one, {add('group', 'file')}; otherwise name the column of studies with "
                f"{option('group', COLUMN)}.",
                option="group",
            )
        _check_number(len(files))
    found = _apart([stem for _, stem in short_names(files)], studies, settled=each_a_study)
    notes = [f"Not read, being {why}: {listed(names)}." for why, names in unread.items()]
    return replace(found, reading=replace(found.reading, notes=(*found.reading.notes, *notes)))


def _grouped(study: ComparisonStudy) -> Sources:
    """One table, in which each group is a study."""
    source, column, group = study.reading.source, _study_column(study), study.group
    if len(group) == 1:
        if column is None and len(study.reading.sources) > 1:
            assert study.columns is not None
            stacked_by = (name for name in ("file", "sheet") if name in study.columns.columns)
            column = next((name for name in stacked_by if study.columns[name].n_unique() > 1), None)
        advice = (
            f"If each value of {quoted(column)} is a study, {add('group', column)}"
            if column
            else f"Name the column that tells its studies apart with {option('group', COLUMN)}, or give a "
            f"file for each. For the error rates of one study, use {command('errors')}."
        )
        raise InputError(
            f"combine needs two or more studies, and {source} was read as one. {advice}", option="group"
        )
    note = f"Each of the {len(group):,} values of {quoted(group.name)} is taken as a study."
    reading = replace(study.reading, notes=(*study.reading.notes, note))
    return Sources([Tally.of(study)], reading, tuple(not_studies(study, column)))


def _study_values(study: Study) -> dict[str, set[str]]:
    """The values of each column whose name suggests that it tells studies apart."""
    if study.columns is None or study.row is None:
        return {}
    names = filter(is_study, study.columns.columns)
    return {name: set(study.columns[name].gather(study.row).drop_nulls().unique()) for name in names}


def _study_column(study: Study) -> str | None:
    return next((name for name, values in _study_values(study).items() if len(values) > 1), None)


def _names(studies: Sequence[Study]) -> list[str]:
    """Each one's own, if a column gives it; or that of its file; or its place."""
    names = []
    for study in studies:
        own = [name for values in _study_values(study).values() if len(values) == 1 for name in values]
        names.append(own[0] if own else Path(study.reading.source).stem * bool(study.reading.paths))
    uses = Counter(names)
    return [
        name if name and uses[name] == 1 else f"{name or 'study'} {at}" for at, name in enumerate(names, 1)
    ]


def _apart(names: Sequence[str], studies: Sequence[ComparisonStudy], *, settled: bool = False) -> Sources:
    """Studies that were read apart. A factor is kept if all have it, with a level in common.

    A group such as "Study" parts one into several, unless it is `settled` that each is one.
    """
    _check_number(len(studies))
    _check_distinct(names, studies, settled=settled)
    parted = [not settled and is_study(study.group.name) for study in studies]
    others = [
        {fold(each.name): each for each in study.factors[is_parted:] if each.name}
        for study, is_parted in zip(studies, parted, strict=True)
    ]
    replaced = {fold(study.group.name) for study in studies if settled}
    kept = [
        key
        for key in others[0]
        if key not in replaced
        and all(key in each for each in others)
        and max(Counter(label for each in others for label in each[key].labels).values()) > 1
    ]
    tallies, merged = [], []
    for name, study, own, is_parted in zip(names, studies, others, parted, strict=True):
        first = study.group if is_parted else Factor(np.zeros(len(study), np.int32), (name,), "study")
        tallies.append(Tally.of(replace(study, factors=(first, *(own[key] for key in kept)))))
        merged += [
            f"{quoted(each.name)} in {name}" for key, each in own.items() if key not in kept and len(each) > 1
        ]
    labels = Counter(label for each in tallies for label in each.study.group.labels)
    if twice := [label for label, uses in labels.items() if uses > 1]:
        raise InputError(f"Two of the studies are called {quoted(twice[0])}. Leave one out, or rename it.")
    if len(labels) == 1:
        raise InputError(f"combine needs two or more studies. For one, use {command('errors')}.")
    _check_number(sum(len(each.cells.keys) for each in tallies))
    message = (
        f"The levels of {listed(merged, 4)} were counted together. If only some are of "
        f"interest, keep those with {option('where')}."
    )
    cautions = (Caution("levels_merged", message, urgent=True),) if merged else ()
    return Sources(tallies, _one_reading(names, [each.reading for each in studies]), cautions)


def _check_number(studies: int) -> None:
    if studies > MOST_CELLS:
        raise InputError(f"There are {studies:,} studies and conditions, and the limit is {MOST_CELLS}.")


def _check_distinct(names: Sequence[str], studies: Sequence[ComparisonStudy], *, settled: bool) -> None:
    """No study is given twice, none is in two parts, and no part is several studies under one name."""
    contents: dict[object, str] = {}
    homes: dict[str, str] = {}
    for name, study in zip(names, studies, strict=True):
        rows = b"" if study.row is None else study.row.tobytes()
        content = (study.reading.sha256, study.response.tobytes(), rows, *sorted(study.reading.left_out))
        if content in contents and study.reading.options.get("duplicates") != "keep":
            raise InputError(
                f"{name} holds the same rows as {contents[content]}, so one study would count twice. Leave "
                f"one out; if both are real, {add('duplicates', 'keep')}",
                option="duplicates",
            )
        contents[content] = name
        for column, values in () if settled or is_study(study.group.name) else _study_values(study).items():
            earlier = next((homes[value] for value in sorted(values) if value in homes), None)
            if len(values) > 1 or earlier:
                found = (
                    f"the same {quoted(column)} as {earlier}" if earlier else f"several of {quoted(column)}"
                )
                raise InputError(
                    f"{name} has {found}. If that column names the studies, {add('group', column)}; if each "
                    f"file is one study, give the files with {option('group', 'file')}.",
                    option="group",
                )
            homes |= dict.fromkeys(values, name)


def _one_reading(names: Sequence[str], readings: Sequence[Reading]) -> Reading:
    """A note that holds for several is given once. Each doubt stays, under its study's name."""
    named = list(zip(names, readings, strict=True))
    whose: dict[str, list[str]] = {}
    for name, reading in named:
        for note in reading.notes:
            whose.setdefault(tokens(note), []).append(name)
    notes = [
        note if len(each) == len(names) else f"{listed(each, 4)}: {note}" for note, each in whose.items()
    ]
    digests = sorted(f"{each.sha256}  {each.source}\n" for each in readings)
    source = counted(len(names), "file" if all(each.paths for each in readings) else "table")
    return Reading(
        source,
        notes=(
            f"The {source} were read apart, so no examiner or item of one is taken for another's.",
            *notes,
        ),
        left_out={f"{name}, {why}": rows for name, each in named for why, rows in each.left_out.items()},
        options={name: dict(each.options) for name, each in named},
        sha256=sha256("".join(digests).encode(errors="replace")).hexdigest(),
        paths=tuple(path for each in readings for path in each.paths),
        simulated=any(each.simulated for each in readings),
        sources=tuple(names),
        repeats=sum(each.repeats for each in readings),
        doubts=tuple(
            replace(doubt, message=f"{name}: {tokens(doubt.message)}")
            for name, each in named
            for doubt in each.doubts
        ),
    )
