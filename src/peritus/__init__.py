"""Measure how good forensic examiners and other experts are, and how sure that measurement is.

Each name is imported when it is first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from peritus.problems import InputError as InputError
from peritus.version import __version__ as __version__

if TYPE_CHECKING:
    from peritus.analyses.ability import ability as ability
    from peritus.analyses.bayes_factor import bayes_factor as bayes_factor
    from peritus.analyses.calibrate import calibrate as calibrate
    from peritus.analyses.demo import demo as demo
    from peritus.analyses.design import design as design
    from peritus.analyses.errors import errors as errors
    from peritus.analyses.measures import measures as measures
    from peritus.analyses.pool import pool as pool
    from peritus.analyses.power import power as power
    from peritus.analyses.report import report as report
    from peritus.analyses.simulate import simulate as simulate
    from peritus.reading.loading import load as load
    from peritus.render.sheets import sheets as sheets
    from peritus.result import Result as Result
    from peritus.server.app.serving import app as app
    from peritus.server.serve.exporting import export as export
    from peritus.server.serve.serving import serve as serve
    from peritus.server.starter import starter as starter
    from peritus.study import Study as Study

_HOMES = {
    "Result": "peritus.result",
    "Study": "peritus.study",
    "load": "peritus.reading.loading",
    "measures": "peritus.analyses.measures",
    "errors": "peritus.analyses.errors",
    "ability": "peritus.analyses.ability",
    "report": "peritus.analyses.report",
    "demo": "peritus.analyses.demo",
    "sheets": "peritus.render.sheets",
    "bayes_factor": "peritus.analyses.bayes_factor",
    "design": "peritus.analyses.design",
    "calibrate": "peritus.analyses.calibrate",
    "pool": "peritus.analyses.pool",
    "simulate": "peritus.analyses.simulate",
    "power": "peritus.analyses.power",
    "starter": "peritus.server.starter",
    "serve": "peritus.server.serve.serving",
    "export": "peritus.server.serve.exporting",
    "app": "peritus.server.app.serving",
}

__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'peritus' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
