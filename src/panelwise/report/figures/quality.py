"""The samples' quality: principal components, each sample's measures, drift and precision."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.analyses.qc.technical import PRECISE
from panelwise.lazy import Axes
from panelwise.report.figures import canvas
from panelwise.report.figures.canvas import DOT, Key, Scale, padded, ticks
from panelwise.report.figures.shown import MOST_SAMPLES, thinned
from panelwise.report.figures.style import BLUE, GREY, INK, RED, colours, fitted

_MOST_LEVELS = 10
_MOST_LABELS = 8


def samples_table(record: Record) -> pd.DataFrame:
    return record.tables["samples" if record.summary.command == "qc" else "quality"]


def applying(record: Record) -> dict[Callable[[Record], Axes], bool]:
    """Each figure, and whether the record has it. Other analyses than `qc` show only the principal components."""
    quality = getattr(record.summary, "quality", None)
    if quality is None or not record.tables:
        return {}
    is_whole = record.summary.command == "qc"
    return {
        pca: bool(quality.explained),
        pca_by_batch: bool(quality.explained and quality.batch),
        missingness: is_whole and samples_table(record)["missing"].any(),
        total_signal: is_whole and "signal" in quality.checked,
        likeness: is_whole and "likeness" in quality.checked,
        drift: is_whole and quality.drift is not None and bool(quality.explained),
        precision: is_whole and quality.precision is not None,
    }


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    """Of a large cohort, the flagged samples and some of the rest."""
    return table[(table["flags"] != "") | np.isin(np.arange(len(table)), thinned(len(table), MOST_SAMPLES))]


def _label_flagged(axes: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    """Those that stand out here. A name amid the crowd could not be read."""
    place = table[[x, y] if x != "place" else [y]].rank(pct=True)
    stands_out = ((place <= 0.025) | (place > 0.98)).any(axis=1)
    flagged = table[(table["flags"] != "") & stands_out].sort_values("failed", ascending=False, kind="stable")[
        :_MOST_LABELS
    ]
    if len(flagged):
        canvas.label_points(axes, flagged[x], flagged[y], [fitted(name, 1.0) for name in flagged["sample_id"]])


def _groups(column: pd.Series) -> pd.Series:
    """A few ordered levels: a number's thirds, or the commonest texts."""
    if pd.api.types.is_numeric_dtype(column):
        thirds = pd.cut(column.rank(pct=True), [0, 1 / 3, 2 / 3, 1], labels=["low", "middle", "high"])
        return thirds.cat.add_categories("unknown").fillna("unknown").cat.remove_unused_categories()
    if column.nunique() > _MOST_LEVELS:
        column = column.where(column.isin(column.value_counts().index[: _MOST_LEVELS - 1]), "others")
    return column.astype("category")


def _components(record: Record, coloured_by: str) -> Axes:
    table = _shown(samples_table(record)).dropna(subset="pc1")
    groups = _groups(table[coloured_by] if coloured_by in table else pd.Series("", table.index))
    levels = list(groups.cat.categories)
    classes = getattr(getattr(record.summary, "target", None), "levels", []) if coloured_by == "outcome" else []
    # A class keeps the colour that it has in the report's other figures.
    levels = [level for level in classes if level in levels] + [level for level in levels if level not in classes]
    keys = [Key(level, colour, DOT) for level, colour in zip(levels, colours(len(levels)), strict=True)]
    x, y = (
        Scale(f"Component {place} ({share:.0%} of the variance)", padded(table[f"pc{place}"], share=0.08))
        for place, share in enumerate(record.summary.quality.explained, 1)
    )
    axes = canvas.plot(x, y, keys if coloured_by in table else ())
    for key in keys:
        own = table[groups == key.label]
        canvas.dots(axes, own["pc1"], own["pc2"], key.colour, 3.8, 0.8)
    _label_flagged(axes, table, "pc1", "pc2")
    return axes


def pca(record: Record) -> Axes:
    return _components(record, "outcome")


def pca_by_batch(record: Record) -> Axes:
    return _components(record, "batch")


def _by_sample(record: Record, measure: str, label: str, factor: float = 1) -> Axes:
    """In the order of measurement, or else of the file."""
    table, found = samples_table(record), record.summary.quality.drift
    place = table["run_order"].rank() if found else np.arange(1, len(table) + 1)
    table = _shown(table.assign(place=place, value=factor * table[measure])).dropna(subset=["place", "value"])
    is_flagged = table["flags"] != ""
    kinds = {
        "No flag": (GREY, ~is_flagged),
        "Flagged": (BLUE, is_flagged & ~table["failed"]),
        "Failed": (RED, table["failed"]),
    }
    axes = canvas.plot(
        Scale(f"Samples, in the order of {found.column if found else 'the file'}", padded(table["place"])),
        Scale(label, padded(table["value"], share=0.1)),
        [Key(name, colour, DOT) for name, (colour, own) in kinds.items() if own.any()],
        height=1.7,
    )
    for colour, own in kinds.values():
        canvas.dots(axes, table["place"][own], table["value"][own], colour, 3.8)
    _label_flagged(axes, table, "place", "value")
    return axes


def missingness(record: Record) -> Axes:
    return _by_sample(record, "missing", "Missing values (%)", 100)


def total_signal(record: Record) -> Axes:
    return _by_sample(record, "signal", f"Signal ({record.summary.quality.signal_unit})")


def likeness(record: Record) -> Axes:
    return _by_sample(record, "likeness", "Rank correlation")


def drift(record: Record) -> Axes:
    """The principal component that follows the order more closely."""
    table = samples_table(record)
    follows = table[["pc1", "pc2"]].rank().corrwith(table["run_order"].rank()).abs().fillna(0)
    component = str(follows.idxmax())
    return _by_sample(record, component, f"Component {component[-1]}")


def precision(record: Record) -> Axes:
    cvs = 100 * record.tables["precision"]["cv"].dropna().to_numpy(float)
    most = max(np.quantile(cvs, 0.98), 150 * PRECISE)
    counts, edges = np.histogram(cvs.clip(max=most), 30, (0, most))
    top = (0, 1.1 * counts.max())
    axes = canvas.plot(
        Scale("Coefficient of variation (%)", (0, most)), Scale("Features", top, ticks(top, whole=True)), height=1.7
    )
    axes.stairs(counts, edges, fill=True, color=GREY)
    canvas.vertical_line(axes, 100 * PRECISE, INK)
    return axes
