"""A random-effects meta-analysis of error rates over studies."""

from peritus.analyses import Analysis
from peritus.analyses.shared_options import Level
from peritus.reading.options import FileOptions


class CombineOptions(Level, FileOptions):
    """It reads its own files, since each may be a study with its own columns and scale."""


ANALYSIS = Analysis(
    CombineOptions,
    tables={
        "combined": "The typical study's rate and the range for a new study, under each way of counting.",
        "studies": "Each study's own rate, or why it was left out.",
        "without": "The result without each study in turn.",
    },
    figures=("forest", "without", "treatments"),
    reads="table",
)
