"""The function `track`."""

import numpy as np
import polars as pl

from peritus.analyses import verdicts
from peritus.analyses.bank.tables import bank_tables
from peritus.analyses.bank.wording import bank_cautions
from peritus.analyses.track import ANALYSIS, TrackOptions
from peritus.analyses.track.losses import Losses
from peritus.analyses.track.tables import Tracked
from peritus.analyses.track.trained import since_training, trained_in
from peritus.analyses.track.wording import Wording, unlinked
from peritus.analyses.verdicts.marks import PassMark, measure_named, options_of
from peritus.comparison.inconclusives import usual_treatment
from peritus.mentions import option
from peritus.options import with_options
from peritus.reading.rounds.undeclared import with_rounds
from peritus.result import Caution, Result
from peritus.study import ComparisonStudy, Study


@with_options(TrackOptions, ANALYSIS.returns)
def track(study: Study, options: TrackOptions) -> Result:
    """Each examiner's standing now, from all their rounds, and whether they have declined or improved.

    Load the study with `round`, as in `load("tests.xlsx", round="sheet")`. Scores allow for each round's
    difficulty. `pass_measure` may be given without a mark, to follow another measure.
    """
    study = with_rounds(Study.require(study, "track"))
    mark = None if options.pass_mark is None else PassMark.of(study, options.pass_mark, options.pass_measure)
    losses = Losses.of(study, measure_named(study, options.pass_measure), options.inconclusives)
    assert losses.study.examiner is not None
    trained = trained_in(options)
    since = since_training(trained, losses.study.examiner.labels, losses.rounds.labels)
    tracked, words = Tracked(losses, mark, since, options.level), Wording(losses.measure, mark, options.level)
    examiners = tracked.examiners()
    statements = pl.Series(map(words.statement, examiners.iter_rows(named=True)))
    tables = {
        "examiners": examiners.with_columns(statement=statements),
        "history": tracked.history(),
        "errors": tracked.errors(),
        "rounds": tracked.rounds(),
        "laboratory": tracked.laboratory(),
        "training": tracked.training(),
    } | bank_tables(losses, tracked.standings.scale, options.level, study)
    cautions = [*verdicts.wording.cautions(mark)] if mark else []
    if left_out := verdicts.wording.left_out(study):
        cautions.append(Caution("not_scored", f"{left_out} Passing over hard items can raise a score."))
    if study.round is None:
        message = (
            "All trials were taken as one round. If there are several, name their column with "
            f"{option('round')}."
        )
        cautions.append(Caution("one_round", message, urgent=bool(study.presentation.any())))
    if len(np.unique(losses.record.circle)) > 1:
        apart = [
            name
            for name, is_apart in zip(losses.study.examiner.labels, tracked.apart, strict=True)
            if is_apart
        ]
        cautions.append(unlinked(apart))
    if trained and tables["training"].is_empty():
        cautions.append(
            Caution("not_yet", "Nobody has sat a round since their training, so it cannot be judged.")
        )
    usual = usual_treatment(study) if isinstance(study, ComparisonStudy) else None
    return Result(
        analysis="track",
        tables=tables,
        findings=tuple(words.findings(tables)),
        cautions=(*cautions, *bank_cautions(tables["items"]), *words.cautions(tables, tracked.lone_mover())),
        methods=tuple(words.methods(tables)),
        options={"level": options.level, "inconclusives": options.inconclusives or usual}
        | options_of(mark)
        | {"pass_measure": losses.measure.key, "trained": trained or None},
        reading=study.reading,
        design=study.design,
        scale=study.scale,
    )
