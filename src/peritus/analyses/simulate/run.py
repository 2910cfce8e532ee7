"""The function `simulate`."""

from dataclasses import replace

from peritus.analyses.pilots import ComparisonPilot
from peritus.analyses.simulate import ANALYSIS, SimulateOptions
from peritus.analyses.simulate.parameters import PARAMETERS, check_setting, default_steps, with_value
from peritus.analyses.simulate.scenarios import SCENARIOS
from peritus.analyses.simulate.sources import own_ratings, starting_point
from peritus.analyses.simulate.tables import simulated_tables
from peritus.analyses.simulate.wording import Wording
from peritus.mentions import option
from peritus.options import with_options
from peritus.planning.checks import for_groups, numbers
from peritus.planning.workers import Workers
from peritus.problems import check_choice, refusal
from peritus.references import cited
from peritus.result import Result

_RECORDED = ("experiments", "points", "generator", "level", "seed")


@with_options(SimulateOptions, ANALYSIS.returns)
def simulate(options: SimulateOptions) -> Result:
    """Run an experiment many times at each step of a scenario, and see what becomes of each measure.

    The groups, scale and ratings come from a `pilot`, from your own means and SDs, or from a preset that
    reconstructs the fingerprint study of Robson et al. (2024). Where an option's text is a list, a sequence
    or a mapping will do: `examiners={"expert": 10}`.
    """
    workers, scenario = Workers(options.jobs, options.cluster), SCENARIOS[options.scenario]
    given, own = options.given(), own_ratings(options)
    fixed = {name: given[name] for name in PARAMETERS if name in given.keys() - {"examiners", *own}}
    if (sweep := _sweep(options)) in fixed:
        raise refusal(sweep, f"is what this run varies. Give its values with {option('steps')}.")

    pilot = None if options.pilot is None else ComparisonPilot.of(options.pilot, "simulate")
    source, of_fit = starting_point(options, pilot)
    base = replace(
        source.as_sessions() if scenario.paired else source, dropped=scenario.dropped, easy=scenario.easy
    )
    for name, value in fixed.items():
        base = with_value(base, name, value, name)
    values = default_steps(scenario, base) if options.steps is None else numbers(options.steps, "steps")
    settings = {float(step): with_value(base, sweep, step, "steps") if sweep else base for step in values}
    for setting in settings.values():
        check_setting(setting, sweep)

    with workers:
        tables = simulated_tables(settings, options.experiments, options.level, options.seed, workers)
    told = Wording(options, sweep, source, settings, tables, pilot)
    return Result(
        analysis="simulate",
        tables=tables,
        findings=told.findings(),
        cautions=(*of_fit, *told.cautions()),
        methods=told.methods(),
        references=cited("robson2024"),
        options={
            "scenario": options.scenario,
            **({"sweep": sweep, "steps": list(settings)} if sweep else {}),
            "examiners": dict(zip(source.groups, source.examiners, strict=True)),
            **{name: for_groups(value, source.groups, name) for name, value in own.items()},
            "focus": source.groups[source.focus],
            **fixed,
            **{name: value for name, value in options if name in _RECORDED and value is not None},
        },
        reading=pilot.study.reading if pilot else None,
        design=pilot.study.design if pilot else None,
    )


def _sweep(options: SimulateOptions) -> str:
    """The parameter that varies, or nothing."""
    usual = SCENARIOS[options.scenario].sweep
    if sweep := (options.sweep or usual).replace("-", "_"):
        check_choice(sweep, PARAMETERS, "sweep")
    elif options.steps is not None:
        raise refusal(
            "sweep", f"must say what {option('steps')} are steps of, since the baseline varies nothing."
        )
    if sweep != usual and options.steps is None:
        raise refusal("steps", f"must give the values of {sweep} to try, as in {option('steps', '1,2,3')}")
    return sweep
