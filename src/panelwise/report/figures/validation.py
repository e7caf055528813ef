"""Figures that set a validation beside its training."""

import numpy as np

from panelwise.analyses.common.markers import labels
from panelwise.analyses.common.record import Record
from panelwise.lazy import Axes
from panelwise.report.figures import canvas
from panelwise.report.figures.canvas import DOT, Key, Scale, padded
from panelwise.report.figures.shown import MOST_MARKERS
from panelwise.report.figures.style import BLUE, MUTED
from panelwise.report.formats import sentence_case
from panelwise.tasks import TASKS


def marker_effects(record: Record) -> Axes:
    table = record.tables["marker_effects"].head(MOST_MARKERS)
    here = table[["effect", "low", "high"]].astype(float)
    trained = table["effect_in_training"].astype(float)
    no_effect = 1 if record.summary.task == "survival" else 0
    scale = Scale(sentence_case(TASKS[record.summary.task].effect_name), padded(here, trained, no_effect))
    keys = [Key("Here", BLUE, DOT), *[Key("In training", MUTED, DOT)] * bool(trained.notna().any())]
    axes = canvas.rows(labels(table), scale, keys, step=0.24)
    canvas.vertical_line(axes, no_effect)
    canvas.dots(axes, trained, np.arange(len(table)) - 0.18, MUTED)
    canvas.whiskers(axes, np.arange(len(table)) + 0.12, here, BLUE)
    return axes
