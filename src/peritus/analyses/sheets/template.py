"""What both kinds of sheet are filled in from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from peritus.analyses.verdicts.wording import CANNOT_TELL
from peritus.render.page import templates
from peritus.render.preface import SIMULATED, is_simulated
from peritus.result import Result


def sheet_template(name: str, result: Result, **common: Any) -> Callable[..., str]:
    """Makes one person's page from their own values. `common` must tell of nobody."""
    assert result.reading is not None
    template = templates().from_string(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    return partial(
        template.render,
        source=result.reading.source,
        simulated=SIMULATED if is_simulated(result) else "",
        version=result.settings["version"],
        study_in_doubt=any(doubt.urgent and doubt.examiners == () for doubt in result.reading.doubts),
        cannot_tell=CANNOT_TELL,
        **common,
    )
