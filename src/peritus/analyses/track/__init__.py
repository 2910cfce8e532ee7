"""Each examiner's standing and changes over a laboratory's rounds."""

from peritus.analyses import Analysis, InReport
from peritus.analyses.shared_options import Inconclusives, Level, Marked
from peritus.mentions import option
from peritus.options import Named, Names, Options, described


class Trained(Options):
    trained: Names | Named | None = described(
        None,
        f"Who was trained, as E04,E11, with {option('trained_after')}; or each with the last round before "
        "their training, as E04=2023,E11=2024.",
    )
    trained_after: str | int | None = described(None, "The last round before the training.")


class TrackOptions(Trained, Level, Marked, Inconclusives):
    pass


ANALYSIS = Analysis(
    TrackOptions,
    tables={
        "examiners": "Each examiner's standing now, any change, and a statement that names nobody else.",
        "history": "Each examiner's score in each round, as it was and allowing for the round's difficulty.",
        "errors": "Each error, with how colleagues did on that item.",
        "rounds": "Each round's size, mean score and difficulty.",
        "laboratory": "Everybody's change: on all items, and on those that were reused.",
        "training": "What those who were trained gained.",
        "items": "The bank: each item's difficulty on one scale, and any doubt about its truth.",
        "seen": "Who has seen each item, and when.",
    },
    figures=("history", "standings", "rounds", "bank"),
    reads="rounds",
    in_report=InReport(),
)
