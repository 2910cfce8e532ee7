"""`explain` beside R's clmm and GPBoost, and the time and memory that a million trials take."""

import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import peritus
from benchmarks.bayes_factor import ONE_CORE
from benchmarks.process import PERITUS, cost_of
from benchmarks.record import record, table
from tests.published import load_published

SHARED = Path(__file__).resolve().parents[2] / "shared"
STUDIES = {
    "Handwriting": ("hicklin2022_handwriting.csv", "Baseline Dataset=Yes", "SD"),
    "Ulery": ("ulery2011.csv", None, "none"),
    "Lago": ("lago2022_answers.csv", "ds!=Control", "none"),
}


def quickest(work, repeats=5):
    """Processor seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start, found = time.process_time(), work()
        times.append(time.process_time() - start)
    return min(times), found


def ours(study, terms):
    seconds, result = quickest(lambda: peritus.explain(study, terms=terms, variance="equal", random="simple"))
    return seconds, result.tables["fit"]["log_likelihood"].item()


def trials_of(study, terms):
    study = study.scored()
    columns = {
        "examiner": study.examiner.codes,
        "item": study.item.codes,
        "s": study.same - 0.5,
        "y": study.response,
    }
    return pl.DataFrame(columns | ({} if terms == "none" else {terms: study.columns[terms][study.row]}))


def row(name, peer, target, own, other):
    return {
        "Study": name,
        "Peer": peer,
        "Its time": f"{other[0]:.3g} s",
        "Ours": f"{own[0]:.3g} s",
        "Ratio": f"{other[0] / own[0]:.3g}",
        "Target": target,
        "Our log likelihood less its": f"{own[1] - other[1]:.4f}",
    }


def beside_clmm(folder):
    for name, (file, where, terms) in STUDIES.items():
        study = load_published(SHARED, file, where=where)
        trials_of(study, terms).write_csv(path := folder / "trials.csv")
        command = [
            "Rscript",
            Path(__file__).with_suffix(".R"),
            path,
            "s" if terms == "none" else f"s * {terms}",
        ]
        printed = subprocess.run(command, env=ONE_CORE, capture_output=True, text=True, check=True).stdout
        yield row(name, "clmm", 100, ours(study, terms), tuple(map(float, printed.split())))


def beside_gpboost():
    """GPBoost has no correlated effects, so its model has one parameter fewer."""
    import gpboost

    file, where, terms = STUDIES["Handwriting"]
    trials = trials_of(load_published(SHARED, file, where=where), terms).with_columns(pl.col("y") > 2)
    said = {
        name: pl.when(pl.col(column) > 0).then(pl.lit("same")).otherwise(pl.lit("different"))
        for name, column in (("truth", "s"), ("response", "y"))
    }
    study = peritus.load(trials.select("examiner", "item", terms, **said))
    s, x = trials["s"].to_numpy(), 1.0 * (trials[terms] == "S").to_numpy()

    def theirs():
        model = gpboost.GPModel(
            group_data=trials.select("examiner", "item").to_numpy(),
            group_rand_coef_data=s[:, None],
            ind_effect_group_rand_coef=[1],
            likelihood="bernoulli_probit",
            matrix_inversion_method="cholesky",  # Its quickest here.
            num_parallel_threads=1,
        )
        model.fit(y=1.0 * trials["y"].to_numpy(), X=np.column_stack([1 + 0 * s, s, x, s * x]))
        model.get_coef(std_err=True)
        return -model.get_current_neg_log_likelihood()

    return row("Handwriting, two steps", "GPBoost", 2, ours(study, terms), quickest(theirs))


def large(folder, examiners):
    """Each examiner rates 100 of 500 items."""
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(examiners), 100)
    item = rng.permuted(np.tile(np.arange(500), (examiners, 1)), axis=1)[:, :100].ravel()
    years = rng.gamma(2, 5, examiners).round(1)[who]
    skill = 1.5 + 0.4 * (who % 2) + 0.02 * years + rng.normal(0, 0.4, examiners)[who]
    evidence = (item % 2 - 0.5) * skill + rng.normal(0, 0.3, examiners)[who] + rng.normal(0, 0.6, 500)[item]
    evidence += who % 2 * rng.normal(0, 0.2, 500)[item] + rng.normal(size=len(who))
    trials = {"examiner": who, "item": item, "group": who % 2, "years": years, "truth": item % 2}
    pl.DataFrame(trials | {"response": 1 + np.digitize(evidence, [-1.5, -0.7, 0, 0.7, 1.5])}).write_csv(
        path := folder / "large.csv"
    )
    return cost_of(PERITUS, "explain", path, "--scale=1..6", "--same=1", "--terms=group+years", env=ONE_CORE)


def main():
    with TemporaryDirectory() as name:
        rows = [*beside_clmm(Path(name)), beside_gpboost()]
        small, big = (large(Path(name), examiners) for examiners in (1_000, 10_000))
    record(
        __file__,
        "Explain",
        "Processor time on one core, standard errors included. Ours is the quickest of five calls of "
        '`peritus.explain(variance="equal", random="simple")` on a loaded study, with all its tables; '
        f"clmm ran once. {beside_gpboost.__doc__}",
        table(rows),
        f"## Large studies\n\nSimulated. {large.__doc__} The whole command, with `--terms group+years` and "
        "every default, so each item has three effects. The targets are 2 GB, and twelve times the time "
        f"for ten times the examiners; it took {big.seconds / small.seconds:.1f} times.",
        table(
            [
                {
                    "Examiners": f"{n:,}",
                    "Trials": f"{100 * n:,}",
                    "Time": f"{cost.seconds:.1f} s",
                    "Peak memory": f"{cost.megabytes:,.0f} MB",
                }
                for n, cost in ((1_000, small), (10_000, big))
            ]
        ),
    )


if __name__ == "__main__":
    main()
