"""The function `simulate`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from peritus.analyses.pilots import ComparisonPilot
from peritus.analyses.simulate import ANALYSIS, SimulateOptions, sources, wording
from peritus.analyses.simulate.scenarios import (
    RATING_PARAMETERS,
    SCENARIOS,
    VARIATION_PARAMETERS,
    check_setting,
    default_steps,
    with_value,
)
from peritus.analyses.simulate.tables import simulated_tables
from peritus.mentions import option
from peritus.options import Numbers, with_options
from peritus.planning.checks import MOST_EXPERIMENTS, check_count, for_groups, numbers, one_number
from peritus.planning.workers import Workers
from peritus.problems import refusal
from peritus.references import cited
from peritus.result import Caution, Result


@with_options(SimulateOptions, ANALYSIS.returns)
def simulate(options: SimulateOptions) -> Result:
    """Run an experiment many times at each step of a scenario, and see what becomes of each measure.

    The groups, scale and ratings come from a `pilot`, from your own means and SDs, or from a preset that
    reconstructs the fingerprint study of Robson et al. (2024). Where an option's text is a list, a sequence
    or a mapping will do: `examiners={"expert": 10}`.
    """
    scenario, experiments, level, seed = options.scenario, options.experiments, options.level, options.seed
    check_count(experiments, "experiments", most=MOST_EXPERIMENTS)
    check_count(seed, "seed", least=0)
    workers, preset = Workers(options.jobs, options.cluster), SCENARIOS[scenario]
    given = options.given()
    own = {name: given[name] for name in RATING_PARAMETERS if name in given}
    settable = ("trials", "prevalence", "bias", "ease", "band", "easy", *VARIATION_PARAMETERS)
    fixed = {name: given[name] for name in settable if name in given}
    sweep = options.sweep.replace("-", "_") if options.sweep else preset.sweep
    _check_sweep(sweep, preset.sweep, options.steps, fixed)

    fitted = None if options.pilot is None else ComparisonPilot.of(options.pilot, "simulate")
    of_fit: Sequence[Caution] = ()
    if fitted is None:
        base = sources.from_numbers(own, options.points, options.generator == "varied")
    elif clash := [*own, *_given(points=options.points)]:
        raise refusal(
            clash[0], f"cannot go with {option('pilot')}, which sets the ratings and the scale itself."
        )
    else:
        base, of_fit = sources.from_pilot(fitted, options.generator == "varied", seed, options.jobs)
    source = base = sources.with_focus(
        sources.with_examiners(base, options.examiners), options.focus, preset.paired
    )
    base = replace(
        base.as_sessions() if preset.paired else base, treatment=preset.treatment, easy=preset.easy
    )
    for name, value in fixed.items():
        base = with_value(base, name, one_number(value, name), name)
    values = default_steps(preset, base) if options.steps is None else numbers(options.steps, "steps")
    settings = {float(step): with_value(base, sweep, step, "steps") if sweep else base for step in values}
    for setting in settings.values():
        check_setting(setting, sweep)

    with workers:
        tables = simulated_tables(settings, experiments, level, seed, workers)
    from_preset = fitted is None and len(own) < 4
    told = wording.Account(scenario, sweep, source, settings, tables, fitted, from_preset, experiments, level)
    return Result(
        analysis="simulate",
        tables=tables,
        findings=told.findings(),
        cautions=(*of_fit, *told.cautions()),
        methods=told.methods(),
        references=cited("robson2024"),
        options={
            "scenario": scenario,
            **({"sweep": sweep, "steps": list(settings)} if sweep else {}),
            "experiments": int(experiments),
            "examiners": dict(zip(source.groups, source.examiners, strict=True)),
            **{name: for_groups(value, source.groups, name) for name, value in own.items()},
            **_given(points=options.points and int(options.points)),
            "focus": source.groups[source.focus],
            **{name: one_number(value, name) for name, value in fixed.items()},
            "generator": options.generator,
            "level": level,
            "seed": int(seed),
        },
        reading=None if options.pilot is None else options.pilot.reading,
    )


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _check_sweep(sweep: str | None, usual: str | None, steps: Numbers | None, fixed: dict[str, Any]) -> None:
    if sweep is None and steps is not None:
        raise refusal(
            "sweep", f"must say what {option('steps')} are steps of, since the baseline varies nothing."
        )
    if sweep != usual and steps is None:
        raise refusal("steps", f"must give the values of {sweep} to try, as in {option('steps', '1,2,3')}")
    if sweep in fixed:
        raise refusal(sweep, f"is what this run varies. Give its values with {option('steps')}.")
