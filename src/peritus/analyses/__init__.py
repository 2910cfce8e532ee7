"""One package for each analysis: its declaration in `__init__`, its function in `run`, and its `view`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from peritus.commands import module_of
from peritus.options import Options, documented


@dataclass(frozen=True)
class InReport:
    """When and how the report runs an analysis. Each function is given a study of that kind."""

    kind: str | None = None
    """The kind of study that it is for; None for either."""
    too_slow: Callable[[Any], bool] = lambda study: False
    quick_options: Callable[[Any], Mapping[str, Any]] = lambda study: {}
    """Keywords that keep it quick on this study."""
    needs: str | None = None
    """An option without which it is not run."""
    other_kind: str | None = None
    """Why a report on the other kind leaves it out, where that is not for want of fitting it."""


@dataclass(frozen=True)
class Analysis:
    """What the interfaces know of an analysis before they import it."""

    options: type[Options]
    tables: Mapping[str, str]
    """What each holds. The first is the main one."""
    figures: tuple[str, ...]
    reads: Literal["study", "study or options", "table", "pilot", "rounds"] = "study"
    """What a file is to it. A `table` is one that it reads itself; `rounds` are a study over time."""
    samples: bool = False
    in_report: InReport | None = None
    usual_output: str | None = None
    """What its command writes, if it is not to print."""

    @property
    def returns(self) -> str:
        entries = [f"{name}: {holds}" for name, holds in self.tables.items()]
        figures = f"Its figures, for `plot`, are {', '.join(self.figures)}."
        return f"{documented('The tables of the result', entries)}\n\n{figures}"


def declared(name: str) -> Analysis:
    analysis: Analysis = module_of(name).ANALYSIS
    return analysis
