"""Forest plots across cohorts: of the panel, and of each marker."""

import numpy as np

from panelwise.analyses.common.record import Record
from panelwise.analyses.discover.transfer import ALL_COHORTS
from panelwise.lazy import Axes
from panelwise.report.figures import canvas
from panelwise.report.figures.canvas import DASHED, DOT, Key, Scale, padded
from panelwise.report.figures.style import BLUE, FULL, GREY, INK, MUTED, RED, colours
from panelwise.report.formats import sentence_case

_MOST_MARKERS = 20
_MOST_COLOURS = 8


def cohorts(record: Record) -> Axes:
    summary, table = record.summary, record.tables["cohorts"].dropna(subset="value")
    own = table[["value", "low", "high"]].to_numpy(float)
    mean = np.array([summary.cohorts[key] for key in ("value", "low", "high")], float)
    expected = np.array([summary.next_cohort.low, summary.next_cohort.high], float)
    # R² has no lower bound, and one very wide interval must not squash the rest.
    limits = padded(mean, own[:, 0], own.clip(-1), expected, summary.chance)
    has_failed = (table["transfers"] == "no").to_numpy()
    keys = [Key("No information", MUTED, DASHED), *[Key("Does not transfer", RED, DOT)] * bool(has_failed.any())]
    scale = Scale(f"{sentence_case(summary.estimate.metric)}, 95% interval", limits)
    axes = canvas.rows([*table["cohort"], "Mean", "Next cohort"], scale, keys, step=0.26)
    canvas.vertical_line(axes, summary.chance)
    for rows, colour in ((~has_failed, INK), (has_failed, RED)):
        canvas.whiskers(axes, np.flatnonzero(rows), own[rows], colour)
    canvas.whiskers(axes, [len(own)], [mean], BLUE)
    canvas.segments(axes, list(expected), [len(own) + 1] * 2, BLUE, linewidth=6, alpha=0.4)
    return axes


def cohort_effects(record: Record) -> Axes:
    """A row for each marker, with a line for each cohort and then for all."""
    table, names = record.tables["cohort_effects"], list(record.tables["cohorts"]["cohort"])
    markers = table.drop_duplicates("feature").head(_MOST_MARKERS)
    table = table[table["feature"].isin(markers["feature"])]
    places = table["feature"].map({feature: place for place, feature in enumerate(markers["feature"])})
    has_colours = len(names) <= _MOST_COLOURS
    palette = colours(len(names)) if has_colours else [GREY] * len(names)
    keys = [Key(name, colour, DOT) for name, colour in zip(names, palette, strict=True)]
    keys = [*(keys if has_colours else [Key("One cohort", GREY, DOT)]), Key("All cohorts", INK, DOT)]
    estimates = table[["effect", "low", "high"]].to_numpy(float)
    scale = Scale("Standardised effect, 95% interval", padded(estimates, 0))
    labels = markers["label"] + (" (" + markers["class"] + ")" if "class" in markers else "")
    axes = canvas.rows(labels, scale, keys, FULL, step=0.07 * min(len(names), _MOST_COLOURS) + 0.2)
    canvas.vertical_line(axes, 0)
    offsets = np.linspace(-0.3, 0.3, len(names) + 1)
    for name, colour, offset in zip([*names, ALL_COHORTS], [*palette, INK], offsets, strict=True):
        own = (table["cohort"] == name).to_numpy()
        canvas.whiskers(axes, places[own] + offset, estimates[own], colour)
    return axes
