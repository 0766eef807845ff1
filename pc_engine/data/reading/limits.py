"""The largest file that is read."""

from ...errors import InputError

MAX_BYTES = 2**29
MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 2_000_000, 5000, 60_000_000


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"A table may have at most {MAX_BYTES // 2**20} MB, once unpacked.")


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"A table may have at most {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells, not {rows:,} rows of {columns:,} columns."
        )
