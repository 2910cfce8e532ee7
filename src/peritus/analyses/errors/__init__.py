"""Error rates, upper bounds, likelihood ratios and agreement."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import SkipValidation

from peritus.analyses import Analysis, InReport
from peritus.analyses.shared_options import Level
from peritus.mentions import option
from peritus.options import Share, described

Counts = SkipValidation[str | Mapping[str, float | None] | Iterable[float | None]]


class ErrorsOptions(Level):
    same_source: Counts | None = described(
        None,
        "With no study, the conclusions on same-source pairs: Elimination=4,Inconclusive=11,"
        f"Identification=1075, or 4,11,1075 in the order of {option('scale')}. NA is unknown.",
    )
    different_source: Counts | None = described(None, "The same, for different-source pairs.")
    scale: SkipValidation[str | Sequence[object] | None] = described(
        None, "For those counts, the conclusions from surest different source to surest same source."
    )
    inconclusive: SkipValidation[str | Sequence[object] | None] = described(
        None, "For those counts, the conclusions that decide nothing, where their words do not say."
    )
    threshold: Share | None = described(
        None,
        "Say how many unanswered trials would have to be errors to put a rate above this, such as 0.05. "
        "By default, above its own upper bound.",
    )


ANALYSIS = Analysis(
    ErrorsOptions,
    tables={
        "rates": "Each error rate and its upper bound, under each way of counting.",
        "counts": "Truth by conclusion.",
        "forced_rates": "The rates of the forced choices.",
        "non_response": "How far unanswered trials could move each rate.",
        "examiners": "Each examiner's errors.",
        "items": "Each item's errors.",
        "added_rows": "The errors of each study whose counts were added together.",
        "concentration": "How far the errors come from a few examiners or items.",
        "conclusions": "Each conclusion's likelihood ratio.",
        "predictive_values": "The probability of same source after each conclusion.",
        "cllr": "How good those ratios are.",
        "agreement": "Repeatability and reproducibility.",
    },
    figures=("forest", "sources", "ratios", "rates"),
    reads="study or options",
    in_report=InReport("comparison"),
)
