"""Measure how good forensic examiners and other experts are, and how sure that measurement is.

Each name is imported when it is first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from peritus.commands import COMMANDS, function_of
from peritus.problems import InputError as InputError
from peritus.version import __version__ as __version__

if TYPE_CHECKING:
    from peritus.analyses.ability.run import ability as ability
    from peritus.analyses.assemble.run import assemble as assemble
    from peritus.analyses.bayes_factor.run import bayes_factor as bayes_factor
    from peritus.analyses.calibrate.run import calibrate as calibrate
    from peritus.analyses.combine.run import combine as combine
    from peritus.analyses.demo import demo as demo
    from peritus.analyses.design.run import design as design
    from peritus.analyses.errors.run import errors as errors
    from peritus.analyses.explain.run import explain as explain
    from peritus.analyses.measures.run import measures as measures
    from peritus.analyses.pool.run import pool as pool
    from peritus.analyses.power.run import power as power
    from peritus.analyses.record.run import record as record
    from peritus.analyses.report.run import report as report
    from peritus.analyses.sheets.run import sheets as sheets
    from peritus.analyses.simulate.run import simulate as simulate
    from peritus.analyses.teams.run import teams as teams
    from peritus.analyses.track.run import track as track
    from peritus.reading.loading import load as load
    from peritus.result import Caution as Caution
    from peritus.result import Result as Result
    from peritus.server.app.serving import app as app
    from peritus.server.serve.exporting import export as export
    from peritus.server.serve.serving import serve as serve
    from peritus.server.starter import starter as starter
    from peritus.study import ComparisonStudy as ComparisonStudy
    from peritus.study import Design as Design
    from peritus.study import EstimationStudy as EstimationStudy
    from peritus.study import Reading as Reading
    from peritus.study import Scale as Scale
    from peritus.study import Study as Study

_HOMES = {"load": "reading.loading"} | dict.fromkeys(("Result", "Caution"), "result")
_HOMES |= dict.fromkeys(
    ("Study", "ComparisonStudy", "EstimationStudy", "Design", "Scale", "Reading"), "study"
)

__all__ = ["InputError", *_HOMES, *COMMANDS]


def __getattr__(name: str) -> Any:
    if name in COMMANDS:
        return function_of(name)
    if name not in _HOMES:
        raise AttributeError(f"module 'peritus' has no attribute {name!r}")
    return getattr(import_module(f"peritus.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
