"""Values and tables as JSON and CSV."""

import json
import math
import re
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from panelwise.errors import InputError

FORMAT = 2
# A signed number is harmless; anything else that starts so is run by spreadsheets.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")


def plain(value: Any) -> Any:
    """Only what strict JSON can hold: a number that is not finite becomes null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, PurePath) else value


def to_json(content: dict[str, Any], indent: int | None = None) -> bytes:
    return json.dumps({"format": FORMAT} | content, indent=indent, ensure_ascii=False, allow_nan=False).encode()


def from_json(content: bytes, name: str) -> dict[str, Any]:
    parsed = json.loads(content)
    if parsed["format"] > FORMAT:
        raise InputError(f"{name} was written by a later panelwise (format {parsed['format']}). Upgrade panelwise.")
    return parsed


def encode_table(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Column by column, with the type, so that ids stay text and numbers keep every digit."""
    columns = []
    for name, column in table.items():
        kind = {"f": "float", "i": "int", "u": "int", "b": "bool"}.get(column.dtype.kind, "object")
        cells = column.astype(object).where(column.notna(), None).tolist()
        if kind == "float":
            cells = [str(cell) if cell in (math.inf, -math.inf) else cell for cell in cells]
        elif kind == "object":
            cells = [cell if isinstance(cell, str) else plain(cell) for cell in cells]
        columns.append({"name": name, "type": kind, "values": cells})
    return columns


def decode_table(columns: list[dict[str, Any]]) -> pd.DataFrame:
    types = {"float": float, "int": int, "bool": bool, "object": object}
    table = pd.DataFrame({place: np.array(each["values"], types[each["type"]]) for place, each in enumerate(columns)})
    return table.set_axis([each["name"] for each in columns], axis=1)


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def to_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = {
        place: each if each.dtype.kind in "fiub" else each.map(_inert) for place, (_, each) in enumerate(table.items())
    }
    return pd.DataFrame(safe).to_csv(index=False, header=list(map(_inert, table.columns)), lineterminator="\n").encode()
