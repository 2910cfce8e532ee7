"""How a design choice distorts each measure: the simulations of Robson et al. (2024), and others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from peritus.analyses.pilots import ComparisonPilot
from peritus.analyses.simulate import sources, wording
from peritus.analyses.simulate.scenarios import SCENARIOS, check_setting, default_steps, with_value
from peritus.analyses.simulate.tables import simulated_tables
from peritus.planning.checks import (
    MOST_EXPERIMENTS,
    Named,
    Numbers,
    check_count,
    for_groups,
    numbers,
    one_number,
    refusal,
)
from peritus.planning.workers import Workers
from peritus.problems import check_choice, check_share
from peritus.references import cited
from peritus.result import Caution, Result
from peritus.study import Study


def simulate(
    scenario: str = "baseline",
    *,
    steps: Numbers | None = None,
    sweep: str | None = None,
    experiments: int = 100,
    examiners: Named | int = sources.PAPER_EXAMINERS,
    trials: int | None = None,
    pilot: Study | None = None,
    same_mean: Named | float | None = None,
    same_sd: Named | float | None = None,
    different_mean: Named | float | None = None,
    different_sd: Named | float | None = None,
    points: int | None = None,
    focus: str | None = None,
    prevalence: float | None = None,
    bias: float | None = None,
    ease: float | None = None,
    band: int | None = None,
    easy: int | None = None,
    generator: Literal["beta", "varied"] = "beta",
    examiner_sd: float | None = None,
    bias_sd: float | None = None,
    item_sd: float | None = None,
    interaction_sd: float | None = None,
    level: float = 0.95,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Result:
    """Run an experiment many times at each step of a scenario, and see what becomes of each measure.

    Args:
        scenario: `baseline`, `response-bias`, `prevalence`, `inconclusive-dropped`, `inconclusive-half`,
            `difficulty`, `easy-trials` or `trial-count`.
        steps: The values that the swept parameter takes. By default, the scenario's.
        sweep: The keyword to vary instead of the scenario's own, such as `trials` or `same_sd`.
        experiments: At each step.
        examiners: In every group, or by group as `{"expert": 10}`.
        trials: For each examiner; 24 by default.
        pilot: A study from `peritus.load` to take the groups, scale and ratings from. Without one they come
            from a preset that reconstructs the paper's fingerprint study.
        same_mean, same_sd, different_mean, different_sd: Your own ratings, for every group or by group.
        points: The steps of the scale that your own ratings are on; 12 by default.
        focus: The group that bias, inconclusives and swept ratings fall on, by default the best; or the one
            that is tested twice, by default the weakest.
        prevalence: The share of trials that are same source.
        bias: Steps of the scale to add to both mean ratings.
        ease: How many times each mean moves a quarter of the way to its own end; if negative, to the middle.
        band: How many steps on each side of the middle become inconclusive.
        easy: How many different-source trials get the lowest rating from everyone.
        generator: `beta` is the paper's, in which examiners are alike and items are alike. In `varied` they
            differ, by as much as the ability model finds in the pilot if there is one.
        examiner_sd, bias_sd, item_sd, interaction_sd: How much they differ without a pilot, in units of one
            trial's noise.
        level: One minus the threshold of the t test.
        seed: The same options and seed give the same result, whatever `jobs` and `cluster` are.
        jobs: How many cores a long run may use; by default all.
        cluster: The address of a Dask scheduler to run on.
    """
    check_choice(scenario, list(SCENARIOS), "scenario")
    check_choice(generator, ("beta", "varied"), "generator")
    check_count(experiments, "experiments", most=MOST_EXPERIMENTS)
    check_count(seed, "seed", least=0)
    check_share(level, "level")
    workers, preset = Workers(jobs, cluster), SCENARIOS[scenario]
    own = _given(
        same_mean=same_mean, same_sd=same_sd, different_mean=different_mean, different_sd=different_sd
    )
    fixed = _given(trials=trials, prevalence=prevalence, bias=bias, ease=ease, band=band, easy=easy)
    fixed |= _given(examiner_sd=examiner_sd, bias_sd=bias_sd, item_sd=item_sd, interaction_sd=interaction_sd)
    sweep = sweep.replace("-", "_") if sweep else preset.sweep
    _check_sweep(sweep, preset.sweep, steps, fixed)

    fitted = None if pilot is None else ComparisonPilot.of(pilot, "simulate")
    of_fit: Sequence[Caution] = ()
    if fitted is None:
        base = sources.from_numbers(own, points, generator == "varied")
    elif clash := [*own, *_given(points=points)]:
        raise refusal(clash[0], "cannot go with --pilot, which sets the ratings and the scale itself.")
    else:
        base, of_fit = sources.from_pilot(fitted, generator == "varied", seed, jobs)
    source = base = sources.with_focus(sources.with_examiners(base, examiners), focus, preset.paired)
    base = replace(
        base.as_sessions() if preset.paired else base, treatment=preset.treatment, easy=preset.easy
    )
    for name, value in fixed.items():
        base = with_value(base, name, one_number(value, name), name)
    values = default_steps(preset, base) if steps is None else numbers(steps, "steps")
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
            **_given(points=points and int(points)),
            "focus": source.groups[source.focus],
            **{name: one_number(value, name) for name, value in fixed.items()},
            "generator": generator,
            "level": level,
            "seed": int(seed),
        },
        reading=None if pilot is None else pilot.reading,
    )


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _check_sweep(sweep: str | None, usual: str | None, steps: Numbers | None, fixed: dict[str, Any]) -> None:
    if sweep is None and steps is not None:
        raise refusal("sweep", "must say what --steps are steps of, since the baseline varies nothing.")
    if sweep != usual and steps is None:
        raise refusal("steps", f"must give the values of {sweep} to try, as in --steps 1,2,3")
    if sweep in fixed:
        raise refusal(sweep, "is what this run varies. Give its values with --steps.")
