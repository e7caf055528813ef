"""Gene sets, and the protein network."""

import numpy as np
import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.lazy import Axes, leaves_list, linkage
from panelwise.report.figures import canvas
from panelwise.report.figures.canvas import SQUARE, Key, Scale
from panelwise.report.figures.shown import MOST_MARKERS
from panelwise.report.figures.style import BLUE, FULL, GREY, HALF, MUTED, SMALL, fitted, text_width

_MOST_SETS = 12
_CONFIDENCE = {"Medium confidence": (0.0, 0.7, 0.7), "High": (0.7, 0.9, 1.5), "Highest": (0.9, np.inf, 2.6)}


def best_sets(record: Record) -> pd.DataFrame:
    return record.tables["enrichment"].query("found > 0").nsmallest(_MOST_SETS, "p_value")


def enrichment(record: Record) -> Axes:
    table = best_sets(record)
    names = table["gene_set"] + " (" + table["tested"] + ")"
    lengths = -np.log10(table["p_value"].clip(1e-300).to_numpy())
    passed = (table["p_adjusted"] <= 0.05).to_numpy()
    keys = [Key("q ≤ 0.05", BLUE, SQUARE), Key("Could be chance", GREY, SQUARE)]
    axes = canvas.rows(names, Scale("−log10 p", (0, max(1.05 * lengths.max(), 2))), keys, FULL)
    for key, own in zip(keys, (passed, ~passed), strict=True):
        canvas.bars(axes, np.flatnonzero(own), lengths[own], key.colour)
    return axes


def network(record: Record) -> Axes:
    """On a circle, where no label can meet another; linked proteins sit together."""
    genes = pd.Index(record.summary.context.network.genes[:MOST_MARKERS])
    links = record.tables["network"]
    links = links[links["first"].isin(genes) & links["second"].isin(genes)]
    first = genes.get_indexer(links["first"])
    second = genes.get_indexer(links["second"])
    score = links["score"]
    near = np.eye(len(genes))
    near[first, second] = near[second, first] = score
    angles = 2 * np.pi * np.argsort(leaves_list(linkage(near, "average", "cosine"))) / len(genes)
    width = HALF if len(genes) <= 30 else FULL
    names = [fitted(gene, 0.75, SMALL) for gene in genes]
    margin = max(text_width(name, SMALL) for name in names) + 0.15
    radius = min(width / 2 - margin, 0.8 + 0.02 * len(genes))
    keys = [Key(name, MUTED, {"linewidth": thick}) for name, (_, _, thick) in _CONFIDENCE.items()]
    axes = canvas.sheet(width, 2 * (radius + margin), keys)

    def at(distance: float) -> tuple[np.ndarray, np.ndarray]:
        return width / 2 + distance * np.cos(angles), radius + margin - distance * np.sin(angles)

    x, y = at(radius)
    t = np.linspace(0, 1, 13)
    for low, high, thick in _CONFIDENCE.values():
        a, b = (end[(score >= low) & (score < high)] for end in (first, second))
        # Bowed towards the centre, so that a link between neighbours does not hide behind a third protein.
        xs, ys = (
            [(1 - s) * z[a] + s * z[b] + s * (1 - s) * (centre - (z[a] + z[b]) / 2) for s in t]
            for z, centre in ((x, width / 2), (y, radius + margin))
        )
        canvas.segments(axes, xs, ys, MUTED, linewidth=thick, alpha=0.7)
    linked = near.sum(axis=1) > 1
    for own, colour in ((linked, BLUE), (~linked, GREY)):
        canvas.dots(axes, x[own], y[own], colour, 7)
    for name, angle, across, down in zip(names, np.degrees(angles), *at(radius + 0.09), strict=True):
        turn, side = (angle + 180, "right") if 90 < angle < 270 else (angle, "left")
        axes.text(across, down, name, size=SMALL, rotation=turn, rotation_mode="anchor", ha=side, va="center")
    return axes
