"""How large an input may be. Each limit is checked before the memory that it guards is taken."""

from peritus.problems import InputError

MAX_BYTES = 2 * 1024**3
"""Of a file, and of what a compressed file or workbook unpacks to."""
MAX_JSON_BYTES = 256 * 1024**2
MAX_CELLS = 200_000_000
MAX_COLUMNS = 50_000
MAX_STEPS = 2_001
"""Of a scale whose steps are listed or counted off. A wider range is continuous, and has no limit."""


def check_bytes(size: int, source: str, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"{source} holds more than {limit // 1024**2:,} MB, the limit for its format. "
            "Save only the columns that are needed, as CSV or Parquet."
        )


def check_shape(rows: int, columns: int, source: str) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{source} spans {rows:,} rows by {columns:,} columns, and the limit is {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Save only the rows and columns that are needed."
        )
