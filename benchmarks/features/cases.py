"""What is timed: each feature's jobs, and the interfaces and peers that can do them."""

import shlex
import sys
from dataclasses import dataclass

from benchmarks.features import servers
from benchmarks.features.servers import (
    STUDY,
    after_sitting,
    analysing,
    in_app,
    opening,
    planning,
    reporting,
    start,
)
from benchmarks.features.timers import command, proc, python, script
from benchmarks.measures import PEER
from benchmarks.process import PERITUS

COMPARISON, ESTIMATION = (40, 24), (40, 60)
"""Examiners, as in the demo, and trials for each, as in the two papers."""
LABORATORY, STUDIES = 14, 10
"""The examiners who sit the rounds, and the studies that are combined."""
PYTHON, COMMAND, BROWSER, HTTP = "Python", "Command line", "Browser", "HTTP"


@dataclass(frozen=True)
class Case:
    feature: str
    job: str
    timers: dict
    """By the name of the interface or the peer."""
    grows: bool = True


def analysis(feature, kind, peers=None):
    file = f"{kind}.csv"
    call = python(f"{feature.replace('-', '_')}(study)", study=file)
    return Case(feature, kind, {PYTHON: call, COMMAND: command(f"{feature} {file}")} | (peers or {}))


def loading(name, file, reader):
    peer = python(f"pandas.{reader}({file!r})", setup="import pandas")
    timers = {PYTHON: python(f"load({file!r})"), BROWSER: in_app(opening(file))}
    return Case("load", name, timers | {f"Peer: pandas.{reader}, unchecked cells": peer})


def report(kind):
    file = f"{kind}.csv"
    timers = {
        PYTHON: python("report(study).save('report.html')", study=file),
        COMMAND: command(f"report {file} -o report.html"),
        BROWSER: in_app(reporting(file)),
    }
    return Case("report", kind, timers)


def both(feature, job, call, line, *, others=None, grows=True, study=None, usual=1):
    timers = {PYTHON: python(call, study=study, usual=usual), COMMAND: command(line, usual=usual)}
    return Case(feature, job, timers | (others or {}), grows)


def everywhere(feature, job, file, *, options=None, reading=None):
    """One call through all three interfaces."""
    options, reading = options or {}, reading or {}
    flags = shlex.join(f"--{name.replace('_', '-')}={value}" for name, value in (options | reading).items())
    setup = f"from peritus import {feature}, load; study = load({file!r}, **{reading!r})"
    timers = {
        PYTHON: python(f"{feature}(study, **{options!r})", setup=setup),
        COMMAND: command(f"{feature} {file} {flags}"),
        BROWSER: in_app(analysing(file, feature, options | reading)),
    }
    return Case(feature, job, timers)


def starting(call, *words):
    return {
        PYTHON: start(sys.executable, "-c", f"import peritus; peritus.{call}"),
        COMMAND: start(PERITUS, *words),
    }


def with_answers(timers):
    return {name: after_sitting(timer) for name, timer in timers.items()}


CASES = [
    loading("CSV", "comparison.csv", "read_csv"),
    loading("Excel", "comparison.xlsx", "read_excel"),
    analysis("measures", "comparison", {"Peer: scikit-learn, AUCs alone": script(PEER, "comparison.csv")}),
    analysis("measures", "estimation"),
    analysis("errors", "comparison"),
    analysis("ability", "comparison"),
    analysis("calibrate", "estimation"),
    analysis("pool", "estimation"),
    analysis("bayes-factor", "estimation"),
    everywhere("pool", "comparison", "comparison.csv"),
    everywhere("explain", "comparison, by group", "comparison.csv", options={"terms": "group"}),
    everywhere("explain", "estimation, by group", "estimation.csv", options={"terms": "group"}),
    everywhere("teams", "comparison", "comparison.csv"),
    everywhere(
        "measures",
        "comparison, with an algorithm",
        "comparison.csv",
        reading={"algorithm": "scores.csv", "algorithm_scale": "log10"},
    ),
    everywhere("combine", f"counts of {STUDIES} studies", "counts.csv", reading={"count": "count"}),
    *(
        everywhere(
            feature,
            f"{LABORATORY} examiners, 10 rounds",
            "rounds.csv",
            options={"pass_mark": 0.7},
            reading={"round": "round"},
        )
        for feature in ("track", "assemble", "record")
    ),
    report("comparison"),
    report("estimation"),
    both("sheets", "comparison", "sheets(study, 'mine')", "sheets comparison.csv", study="comparison.csv"),
    both(
        "simulate",
        "100 experiments of 88 examiners",
        "simulate(experiments={n})",
        "simulate baseline --experiments {n}",
        usual=100,
        others={"Peer: pROC, AUCs alone, scaled from 3,000 calls": proc(100 * 88)},
    ),
    both(
        "power",
        "1,000 experiments a size",
        "power(experiments={n})",
        "power --experiments {n}",
        usual=1000,
        others={BROWSER: in_app(planning(1000))},
    ),
    both(
        "design",
        "44 + 44 lists of 24",
        "design('items.csv', groups='A={n},B={n}', trials=24)",
        "design --items items.csv --groups A={n},B={n} --trials 24 --lists lists.csv",
        usual=44,
    ),
    both("starter", "comparison", "starter('mine-too')", "starter", grows=False),
    Case("serve", f"{servers.EXAMINERS} examiners answer {servers.TRIALS} trials", {HTTP: servers.sitting}),
    Case(
        "serve",
        "start on that test",
        with_answers(starting(f"serve({STUDY!r}, port=0)", "serve", STUDY, "--port=0")),
    ),
    Case("serve", f"one more answers {servers.TRIALS}", with_answers({BROWSER: servers.answering})),
    Case(
        "export",
        "that test",
        with_answers(
            {
                PYTHON: python(f"export({STUDY!r}, 'mine.csv')"),
                COMMAND: command(f"export {STUDY} -o answers.csv"),
                HTTP: servers.download,
            }
        ),
    ),
    Case("app", "start", starting("app()", "app"), grows=False),
    both("demo", "both studies", "demo()", "demo", grows=False),
]
