"""Figures of `stratify`."""

import numpy as np

from panelwise.analyses.common.markers import labels
from panelwise.analyses.common.record import Record
from panelwise.lazy import Axes
from panelwise.report.figures import canvas
from panelwise.report.figures.canvas import DOT, Key, Scale, padded
from panelwise.report.figures.evidence import null_histogram
from panelwise.report.figures.shown import MOST_MARKERS
from panelwise.report.figures.style import BLUE, FULL, MUTED, colours, fitted


def four_way(record: Record) -> Axes:
    table = record.tables["performance"]
    names = [f"{fitted(row.patients, 0.5)}, with {fitted(row.markers, 0.5)} markers" for row in table.itertuples()]
    keys = [Key("Their own markers", BLUE, DOT), Key("Others", MUTED, DOT)]
    axes = canvas.rows(names, Scale("Accuracy, 95% interval"), keys, step=0.3)
    own = table["patients"] == table["markers"]
    for key, rows in zip(keys, (own, ~own), strict=True):
        canvas.whiskers(axes, np.flatnonzero(rows), table.loc[rows, ["ACC", "ACC_low", "ACC_high"]], key.colour)
    return axes


def effects(record: Record) -> Axes:
    table = record.tables["effects"]
    strata = list(record.summary.strata)
    features = table.drop_duplicates("feature").head(MOST_MARKERS)
    keys = [Key(name, colour, DOT) for name, colour in zip(strata, colours(len(strata)), strict=True)]
    first, second = record.summary.target.levels
    scale = Scale(
        f"Mean in {second} minus mean in {first}, in SDs, with 95% interval", padded(table[["low", "high"]], 0)
    )
    axes = canvas.rows(labels(features), scale, keys, FULL, step=0.05 + 0.065 * len(strata))
    canvas.vertical_line(axes, 0)
    for key, shift in zip(keys, 0.65 * (np.arange(len(keys)) - (len(keys) - 1) / 2) / len(keys), strict=True):
        own = table[table["stratum"] == key.label].head(MOST_MARKERS)
        canvas.whiskers(axes, np.arange(len(own)) + shift, own[["effect", "low", "high"]], key.colour)
    return axes


def difference_test(record: Record) -> Axes:
    null = record.tables["permutations"]["statistic"]
    observed = record.summary.design.permutation_statistic
    label = "Strength of the largest differences (Cochran's Q)"
    return null_histogram(null.to_numpy(float), observed, label, ("If markers act alike", "Observed"))
