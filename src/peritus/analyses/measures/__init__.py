"""Performance by examiner, item and group, and the contrasts."""

from typing import Literal

from peritus.analyses import Analysis, InReport
from peritus.analyses.shared_options import (
    Inconclusives,
    Level,
    Marked,
)
from peritus.options import Share, described


class MeasuresOptions(Inconclusives, Level, Marked):
    correction: Literal["guarded", "macmillan-kaplan", "log-linear", "none"] = described(
        "guarded", "How d′ and the criterion treat a rate of 0 or 1.", label="Correction of d′"
    )
    prevalence: Share | None = described(
        None, "Also give predictive values where this share of pairs is same source."
    )


ANALYSIS = Analysis(
    MeasuresOptions,
    tables={
        "examiners": "Each examiner's scores and intervals, in each cell of the design.",
        "groups": "Each cell's score on each measure.",
        "contrasts": "The differences between cells.",
        "effects": "Each main effect and interaction.",
        "simple_effects": "Each of those at each level of another factor.",
        "outcomes": "Counts and rates of each decision on each truth.",
        "predictive_values": "PPV and NPV at several prevalences.",
        "inconclusives": "The scores under each treatment of inconclusives.",
        "corrections": "d′ and the criterion under each correction.",
        "confidence": "Accuracy at each step from the middle of the scale.",
        "accuracy_by_confidence": "Accuracy with its interval, on the confidence's own scale.",
        "overconfidence": "Where confidence is a probability, its mean less accuracy.",
        "response_times": "Each cell's response times, by truth and outcome.",
        "items": "Each item's difficulty and discrimination.",
        "reliability": "How well the test tells examiners apart.",
        "retest": "How well examiners' scores agree between two occasions.",
        "roc": "Each cell's ROC curve.",
        "examiner_roc": "Each examiner's ROC curve.",
        "constant_guess": "For estimates, each cell against one answer to everything.",
        "bands": "For estimates, the error by the size of the truth.",
        "algorithms": "Each algorithm's AUC on all its items, and the cost of its likelihood ratios.",
        "algorithm_differences": "Each cell's AUC less each algorithm's, on the same trials.",
        "algorithm_errors": "What each algorithm misses at each cell's false-positive rate.",
        "algorithm_roc": "Each algorithm's ROC curve.",
        "algorithm_points": "Each examiner's rates on the items that an algorithm scored.",
        "tippett": "The share of an algorithm's likelihood ratios that reach each value.",
        "cross_entropy": "Their empirical cross-entropy at each prior.",
        "verdicts": "With a pass mark, whether each person meets it.",
    },
    figures=(
        "raincloud",
        "interaction",
        "algorithm_roc",
        "tippett",
        "cross_entropy",
        "roc",
        "confidence",
        "response_times",
        "examiners",
        "items",
        "estimates",
        "bands",
        "inconclusives",
    ),
    in_report=InReport(),
)
