"""Simulated studies with nothing wrong in them, in each layout and format that people save."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import rdata

import peritus

KINDS = ("conclusions", "ratings", "estimates")
DESIGNS = ("plain", "groups", "within", "sparse", "repeats", "counterbalanced", "perfect", "lone step")
"""From `within` on, each looks like one of the mistakes."""
LAYOUTS = ("long", "keyed", "row per person", "row per item", "counts")
WORDS = ("Exclusion", "Inconclusive", "Identification")


@dataclass(frozen=True)
class Trials:
    """A row for each trial, all in text, and the options that describe them."""

    frame: pl.DataFrame
    options: dict
    kind: str
    design: str

    def changed(self, frame=None, **options):
        return replace(self, frame=self.frame if frame is None else frame, options=self.options | options)


def simulated(rng, kind, design):
    """Skilled examiners who differ, on items that differ. None if the design does not suit the kind."""
    if kind == "estimates" and design in ("counterbalanced", "lone step"):
        return None
    people, items = 2 * int(rng.integers(4, 11)), 2 * int(rng.integers(10, 21))
    times = 2 if design in ("within", "repeats") else 1
    time, who, item = (each.ravel() for each in np.indices((times, people, items)))
    kept = np.ones(len(who), bool)
    if design == "sparse":
        kept = (rng.random((people, items)).argsort() < 0.7 * items).ravel()
    elif design == "repeats":
        kept = (time == 0) | (item < rng.choice([4, items]))
    same = (item + who * (design == "counterbalanced")) % 2 == 1
    noise = 0.6 * rng.normal(size=(people, items))[who, item] + 0.8 * rng.normal(size=len(who))
    noise += rng.normal(0, 0.5, items)[item] + rng.normal(0, 0.3, people)[who]
    evidence = (same - 0.5) * rng.normal(2.4, 0.3, people)[who] + noise
    perfect = (who == rng.integers(people)) & (design == "perfect")
    evidence = np.where(perfect, 20 * (same - 0.5), evidence)
    truth, options = np.where(same, "same", "different"), {}
    if kind == "conclusions":
        response = np.array(WORDS)[np.digitize(evidence, [-0.6, 0.6])]
        if design == "lone step":
            response = response.astype("U20")
            response[np.flatnonzero(response == WORDS[2])[0]] = "Definitely same"
            options = {"scale": [*WORDS, "Definitely same"]}
    elif kind == "ratings":
        response, options = np.clip(4 + 1.3 * evidence, 1, 7).round().astype(int), {"scale": "1..7"}
        if design == "lone step":
            response = np.where((response == 7) & (who > 0), 6, response)
    else:
        truth = rng.uniform(3, 97, items).round(1)[item]
        response = np.where(perfect, truth, np.clip(truth + 10 * noise, 0, 100).round())
    columns = {"examiner": [f"E{each + 1}" for each in who], "item": [f"P{each + 1}" for each in item]}
    if design in ("groups", "within"):
        labels, level = (["expert", "novice"], who % 2) if design == "groups" else (["before", "after"], time)
        columns["group"] = np.array(labels)[level]
    frame = pl.DataFrame(columns | {"truth": truth, "response": response}).filter(kept)
    return Trials(frame.select(pl.all().cast(pl.String).str.strip_suffix(".0")), options, kind, design)


def suits(trials, layout):
    if layout == "counts":
        return trials.kind != "estimates" and trials.design in ("plain", "groups", "lone step")
    if layout == "row per item":
        return trials.design in ("plain", "perfect", "lone step")
    one_truth = layout == "long" or trials.design != "counterbalanced"
    return one_truth and (layout != "row per person" or trials.design != "repeats")


def laid_out(trials, layout):
    """The table and its options, with the key among them as a frame."""
    frame, options = trials.frame, dict(trials.options)
    if layout == "counts":
        by = [name for name in frame.columns if name != "item"]
        return frame.group_by(by, maintain_order=True).len("count").cast(pl.String), options
    if layout in ("keyed", "row per person"):
        options["key"] = frame.select("item", "truth").unique("item", keep="first", maintain_order=True)
        frame = frame.drop("truth")
    if layout in ("row per person", "row per item"):
        spread = "item" if layout == "row per person" else "examiner"
        options["wide"] = frame[spread].unique(maintain_order=True).to_list()
        frame = frame.pivot(spread, values="response")
    return frame, options


def _pandas(frame):
    """With numbers as numbers, as a statistics package holds them."""
    columns = {}
    for values in frame:
        numbers = values.cast(pl.Float64, strict=False)
        numeric = numbers.null_count() == values.null_count() and values.name not in ("examiner", "item")
        columns[values.name] = (
            numbers.to_numpy() if numeric else np.array(values.fill_null("").to_list(), object)
        )
    return pd.DataFrame(columns).astype({name: values.dtype for name, values in columns.items()})


def _workbook(frame, path):
    _pandas(frame).to_excel(path, index=False, engine="xlsxwriter", startrow=2)


def _european(frame, path):
    commas = frame.with_columns(pl.col("^(truth|response)$").str.replace(".", ",", literal=True))
    path.write_bytes(
        ("Results, final\r\n" + commas.write_csv(separator=";", line_terminator="\r\n")).encode("utf-16")
    )


FORMATS = {
    "a.csv": lambda frame, path: frame.write_csv(path),
    "european.csv": _european,
    "a.xlsx": _workbook,
    "a.sav": lambda frame, path: pyreadstat.write_sav(_pandas(frame).rename(columns=_variable), path),
    "a.dta": lambda frame, path: pyreadstat.write_dta(_pandas(frame).rename(columns=_variable), path),
    "a.rds": lambda frame, path: rdata.write_rds(path, _pandas(frame)),
    "a.parquet": lambda frame, path: frame.write_parquet(path),
    "a.json": lambda frame, path: frame.write_json(path),
    "frame": None,
}


def _variable(name):
    return "".join(each if each.isalnum() else "_" for each in name)


def read(trials, layout="long", format="frame", **options):
    frame, own = laid_out(trials, layout)
    if format == "frame":
        return peritus.load(frame, **own | options)
    with tempfile.TemporaryDirectory() as folder:
        FORMATS[format](frame, path := Path(folder, format))
        return peritus.load(path, **own | options)


def numbers_of(study):
    """All that any result is made from, without the names: each examiner's trials."""
    if study.kind == "comparison":
        sides = np.array([*study.scale.sides, 8, 9])[study.response]
        truth, response = study.same, sides * (1 + np.isin(study.response, (0, len(study.scale) - 1)))
    else:
        truth, response = (
            np.nan_to_num(each / study.top, nan=-1).round(9) for each in (study.truth, study.response)
        )
    people = np.zeros(len(study), int) if study.examiner is None else study.examiner.codes
    rows = np.c_[people, study.presentation, truth, response]
    rows = rows if study.count is None else rows.repeat(study.count.astype(int), axis=0)
    own = sorted(sorted(rows[rows[:, 0] == each, 1:].tolist()) for each in np.unique(people))
    return study.kind, own, len(study.group), study.item and len(study.item)
