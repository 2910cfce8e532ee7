"""Every option, by every way in, reaches its analysis."""

import inspect
import json
import pydoc
import typing
from pathlib import Path

import polars as pl
import pytest

import peritus
from peritus.analyses import declared
from peritus.analyses.report import PARTS
from peritus.cli.main import run
from peritus.commands import ANALYSES, module_of
from peritus.mentions import flag
from peritus.options import with_options
from peritus.reading import loading
from peritus.reading.options import FileOptions
from tests.banks import bank_frame
from tests.trials import comparison_trials

FILE = FileOptions.listed()


class Reached(Exception):
    """Carries the options that a function was given."""


def stop_at(monkeypatch, module, name, options):
    def function(study=None, *, options):
        raise Reached(options)

    monkeypatch.setattr(module, name, with_options(options)(function))


def unusual(option):
    """A value that is not the default, as typed and as it should arrive."""
    if option.choices:
        value = next(each for each in option.choices if each != option.default)
    else:
        value = {bool: True, int: 77, float: 0.77, str: "rows", Path: Path("trials.csv")}[option.typed_as]
    typed = [value] if option.positional else [flag(option.name), value][: 1 if value is True else 2]
    return list(map(str, typed)), (value,) if option.repeatable else value


@pytest.fixture(autouse=True)
def trials(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    comparison_trials().with_columns(pl.col("response").clip(upper_bound=11)).write_csv("trials.csv")


@pytest.mark.parametrize("name", ANALYSES)
def test_every_flag_reaches_its_analysis(name, monkeypatch):
    analysis = declared(name)
    stop_at(monkeypatch, module_of(name, "run"), name, analysis.options)
    opening = {"design": ["trials.csv", "--groups=2"], "errors": []}.get(
        name, ["trials.csv", "--scale=1..11"]
    )
    for option in analysis.options.listed().values():
        typed, value = unusual(option)
        if option.name == "pilot":
            typed = [*typed, "--scale=1..11"]
        if option.name in ("groups", "scale") and len(opening) > 1:
            typed = [opening[0], *typed]
        elif analysis.reads != "pilot":
            typed = [*opening, *typed]
        with pytest.raises(Reached) as caught:
            run([name.replace("_", "-"), *typed])
        arrived = getattr(caught.value.args[0], option.name)
        assert isinstance(arrived, peritus.Study) if option.name == "pilot" else arrived == value, option.name


@pytest.mark.parametrize("command", ["measures", "sheets", "power --pilot"])
def test_every_flag_for_the_file_reaches_the_reader(command, monkeypatch):
    for module in (module_of("sheets", "run"), loading):
        stop_at(monkeypatch, module, "load", FileOptions)
    for option in FILE.values():
        typed, value = unusual(option)
        with pytest.raises(Reached) as caught:
            run([*command.split(), "trials.csv", *typed])
        assert getattr(caught.value.args[0], option.name) == value


@pytest.mark.parametrize("name", PARTS)
def test_the_report_passes_on_every_option_that_a_part_has(name, monkeypatch):
    part, own = PARTS[name], declared("report").options.listed()
    stop_at(monkeypatch, module_of(name, "run"), name, part.options)
    frame = pl.read_csv("trials.csv")
    estimates = frame.with_columns(truth=10 + pl.col("item"), response=5 * pl.col("response"))
    of_estimates = part.in_report.kind == "estimation"
    study = peritus.load(estimates, scale=(0, 100)) if of_estimates else peritus.load(frame, scale=(1, 11))
    if part.reads == "rounds":
        study = peritus.load(bank_frame(8, 20, rounds=2), round="round")
    given = {key: unusual(own[key])[1] for key in own if key not in ("only", "skip")}
    with pytest.raises(Reached) as caught:
        peritus.report(study, only=name, **given)
    passed = {key: given[key] for key in part.options.listed() if key in given}
    assert caught.value.args[0].given() == passed | part.in_report.quick_options(study)


@pytest.mark.parametrize("command", ["measures", "report --only measures"])
@pytest.mark.parametrize(
    "flags",
    [
        "--level 0.8",
        "--inconclusives dropped",
        "--correction log-linear",
        "--prevalence 0.2",
        "--pass-measure auc",
    ],
)
def test_each_option_of_measures_changes_its_tables(command, flags, capsys):
    def tables(more):
        assert (
            run([*command.split(), "trials.csv", "--scale=1..11", "--pass-mark=0.7", "--json", *more.split()])
            == 0
        )
        return json.loads(capsys.readouterr().out)["tables"]

    assert tables(flags) != tables("")


@pytest.mark.parametrize("name", ["load", *ANALYSES])
def test_help_lists_each_keyword_with_its_type_and_each_table(name):
    function = getattr(peritus, name)
    options, tables = (
        (FILE, {}) if name == "load" else (declared(name).options.listed(), declared(name).tables)
    )
    parameters, shown = (
        inspect.signature(function).parameters,
        pydoc.render_doc(function, renderer=pydoc.plaintext),
    )
    assert options.keys() <= parameters.keys() <= typing.get_type_hints(function).keys()
    assert not any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    assert [each for each in (*options, *tables) if f"    {each}: " not in shown] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levl": 0.9}, "Did you mean level"),
        ({"level": "high"}, "`level` takes a number, not 'high'"),
        ({"correction": "loglinear"}, "`correction` must be one of guarded, macmillan-kaplan"),
    ],
)
def test_a_wrong_keyword_is_explained(options, message):
    with pytest.raises(peritus.InputError, match=message):
        peritus.measures(peritus.load("trials.csv", scale=(1, 11)), **options)


@pytest.mark.parametrize(("name", "value"), [("draws", 3), ("seed", -1), ("jobs", 0)])
def test_an_option_out_of_range_is_refused_though_nothing_would_use_it(name, value):
    with pytest.raises(peritus.InputError, match=f"`{name}` must be at least"):
        peritus.report(peritus.load("trials.csv", scale=(1, 11)), only="measures", **{name: value})
