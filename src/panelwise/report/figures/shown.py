"""What the figures of markers draw from. Large runs are cut down, so that drawing time is bounded."""

import numpy as np
import pandas as pd

from panelwise.analyses.common.markers import labels
from panelwise.analyses.common.record import Record
from panelwise.report.figures.canvas import SQUARE, Key
from panelwise.report.figures.style import colours

MOST_MARKERS = 100
MOST_SAMPLES = 1000


def panel(record: Record) -> pd.DataFrame:
    table = record.tables["panel"].drop_duplicates("feature")
    return table[table["feature"].isin(record.tables["values"].columns[1:])].head(MOST_MARKERS)


def names(record: Record) -> list[str]:
    return labels(panel(record))


def numbered_names(record: Record) -> list[str]:
    return [f"{place}. {name}" for place, name in enumerate(names(record), 1)]


def by_marker(record: Record, table: str = "values") -> np.ndarray:
    """Shape (samples, markers)."""
    return record.tables[table].iloc[:, 1:][list(panel(record)["feature"])].to_numpy(float)


def standardised(values: np.ndarray) -> np.ndarray:
    frame = pd.DataFrame(values)
    return ((frame - frame.mean()) / frame.std().where(lambda spread: spread > 0, 1)).to_numpy()


def thinned(count: int, most: int) -> np.ndarray:
    """Up to `most` places, drawn at random but the same each time."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def classes(record: Record) -> tuple[np.ndarray, list[Key]]:
    """Each sample's class, or whether it had the event, with the legend. A continuous target has one class."""
    outcomes = record.tables["outcomes"]
    levels = record.summary.target.levels
    if "event" in outcomes:
        codes = outcomes["event"].to_numpy(int)
        levels = ["censored", "event"]
    elif levels:
        codes = pd.Index(levels).get_indexer(outcomes["observed"])
    else:
        codes = np.zeros(len(outcomes), int)
    if strata := list(getattr(record.summary, "strata", ())):
        codes = codes + len(levels) * pd.Index(strata).get_indexer(outcomes["stratum"])
        levels = [f"{stratum}, {level}" for stratum in strata for level in levels]
    return codes, class_keys(levels)


def class_keys(levels: list[str]) -> list[Key]:
    return [Key(level, colour, SQUARE) for level, colour in zip(levels, colours(len(levels)), strict=True)]


def continuous_outcome(record: Record) -> np.ndarray | None:
    if record.summary.target.levels:
        return None
    outcomes = record.tables["outcomes"]
    return outcomes["time" if "time" in outcomes else "observed"].to_numpy(float)


def outcome_name(record: Record) -> str:
    target = record.summary.target
    if target.event:
        return "Time" if "," in target.name else target.name
    return f"log2 {target.name}" if target.logged else target.name
