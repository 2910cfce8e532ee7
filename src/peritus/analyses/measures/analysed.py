"""What each kind of study gives `measures`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import polars as pl

from peritus.analyses.measures.differences.pairing import Pairing
from peritus.analyses.measures.findings import Teller
from peritus.analyses.measures.methods import Statement
from peritus.analyses.measures.retest import Scorer
from peritus.analyses.measures.times import Kinds
from peritus.result import Caution


@dataclass(frozen=True, eq=False)
class Analysed:
    pairing: Pairing
    tables: dict[str, pl.DataFrame]
    teller: type[Teller]
    cautions: tuple[Caution, ...]
    methods: list[Statement]
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of this kind, as they were settled."""
    one_trial_each: bool = False
    _: KW_ONLY
    scorer: Scorer
    retested: tuple[str, ...]
    """The measures whose test–retest reliability is given."""
    outcomes: Kinds = field(default_factory=dict)
    """Those whose response times are given apart."""
