"""What every output says before its results."""

import re

from peritus.phrases import counted
from peritus.result import Result
from peritus.study import Reading

SIMULATED = "These data are simulated. They describe no real examiner."


def is_simulated(result: Result) -> bool:
    return result.reading is not None and result.reading.simulated


def left_out(reading: Reading) -> str:
    """The rows that are not in the study, with counts."""
    reasons = [f"{_reworded(reason)} ({rows:,})" for reason, rows in reading.left_out.items() if rows]
    repeats = f", apart from {counted(reading.repeats, 'repeat')}" if reading.repeats else ""
    return f"Rows left out: {'; '.join(reasons)}." if reasons else f"No rows were left out{repeats}."


def _reworded(reason: str) -> str:
    """A filter's key names the rows that it keeps: "where Type=Observed". A file's name may come first."""
    return re.sub(r"(^|, )where (?=[^,]*[=<>])", r"\1those that fail the rule ", reason, count=1)


def how_read(reading: Reading | None) -> list[str]:
    """Sentences on how the file was read; none where there was no file."""
    return [*reading.notes, left_out(reading)] if reading else []
