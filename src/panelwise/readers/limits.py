"""Sizes beyond which an input is refused at once, and not after the machine has run out of memory."""

from panelwise.errors import InputError

MAX_BYTES = 16 * 2**30
MAX_CELLS = 2_000_000_000
MAX_LINES = 50_000_000
MAX_COLUMNS = 5_000_000
# Sparse tables shrink about 100-fold; deflate reaches 1,000-fold only on endless repeats.
MAX_EXPANSION = 250
ALWAYS_UNPACKED_BYTES = 32 * 2**20
ALWAYS_UNPACKED_LINES = 1_000_000


def check_bytes(size: int, packed_size: int | None = None) -> None:
    if size > MAX_BYTES:
        raise InputError(f"It holds more than the limit of {MAX_BYTES / 2**30:g} GiB. Pass a part of it.")
    if packed_size is not None and size > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed_size):
        raise InputError(
            f"It expands to more than the limit of {MAX_EXPANSION} times its size. "
            "If you trust it, unpack it or save it without compression."
        )


def check_unpacked_lines(n_lines: int, packed_size: int) -> None:
    """Real data needs at least a byte for each line, even compressed. Millions of empty lines take minutes."""
    if n_lines > max(ALWAYS_UNPACKED_LINES, packed_size):
        raise InputError(
            f"It expands from {packed_size:,} bytes to more lines than that, which no table of measurements does. "
            "If you trust it, unpack it."
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"{n_rows:,} × {n_columns:,} cells are more than the limit of {MAX_CELLS:,}. Pass a part of it."
        )


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"It has more than the limit of {limit:,} {what}. Pass a part of it.")
