"""Figures of the predictions for samples that the model did not see."""

from collections.abc import Callable
from itertools import cycle
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from panelwise.analyses.common.operating_point import OperatingSummary
from panelwise.analyses.common.record import Record
from panelwise.lazy import (
    Affine2D,
    Axes,
    ScaledTranslation,
    blended_transform_factory,
    precision_recall_curve,
    roc_curve,
)
from panelwise.report.figures import canvas, shown
from panelwise.report.figures.canvas import DASHED, LINE, RING, Key, Scale, padded, segments, ticks
from panelwise.report.figures.style import BLUE, GREY, INK, MUTED, RED, SMALL, colours
from panelwise.statistics.intervals import interval
from panelwise.statistics.thresholds import weights_at_prevalence

_DASHES = ("-", "--", "-.", ":")  # so that a curve shows through one on top of it


class ClassScores(NamedTuple):
    """One class against the rest: which samples are in it, and every sample's predicted probability of it."""

    key: Key
    in_class: np.ndarray
    predicted: np.ndarray
    weights: np.ndarray

    @property
    def share(self) -> float:
        return float(np.average(self.in_class, weights=self.weights))


def _with_outcomes(record: Record) -> pd.DataFrame:
    """The predictions that have an outcome."""
    table = record.tables["predictions"]
    return table[table["observed"].notna()] if "observed" in table else table[:0]


def _operating_point(record: Record) -> OperatingSummary | None:
    return getattr(record.summary, "operating_point", None)


def each_class(record: Record) -> list[ClassScores]:
    """The positive class, or each of several against the rest: who is in it, and their probabilities."""
    table = _with_outcomes(record)
    levels = record.summary.target.levels
    columns = {levels[1]: "probability"} if len(levels) == 2 else {each: f"probability: {each}" for each in levels}
    table = table[table["weight"] > 0] if "weight" in table else table.assign(weight=1.0)
    cases = [
        ClassScores(
            Key(level, colour, {"linestyle": dashes}),
            (table["observed"] == level).to_numpy(),
            table[column].to_numpy(float),
            table["weight"].to_numpy(float),
        )
        for (level, column), colour, dashes in zip(columns.items(), colours(len(columns)), cycle(_DASHES))
        if len(table) and column in table
    ]
    point = _operating_point(record)
    return [
        case._replace(weights=weights_at_prevalence(case.in_class, case.weights, point.prevalence if point else None))
        for case in cases
        if 0 < case.in_class.mean() < 1
    ]


def _curves(record: Record, x: str, y: str, draw: Callable[[Axes, ClassScores], None]) -> Axes:
    cases = each_class(record)
    axes = canvas.plot(Scale(x), Scale(y), [case.key for case in cases] * (record.summary.task != "binary"))
    for case in cases:
        draw(axes, case)
    return axes


def roc(record: Record) -> Axes:
    def draw(axes: Axes, case: ClassScores) -> None:
        false_alarms, found, _ = roc_curve(case.in_class, case.predicted, sample_weight=case.weights)
        axes.plot(false_alarms, found, color=case.key.colour, **case.key.look)
        if "roc" in record.tables:
            band = record.tables["roc"][record.tables["roc"]["class"] == case.key.label]
            axes.fill_between(
                1 - band["specificity"], band["low"], band["high"], color=case.key.colour, alpha=0.15, linewidth=0
            )

    axes = _curves(record, "1 − specificity", "Sensitivity", draw)
    point = _operating_point(record)
    for calls in (point, point.rule_out) if point else ():
        if calls and calls.specificity is not None and calls.sensitivity is not None:
            axes.plot(1 - calls.specificity, calls.sensitivity, color=INK, **RING)
    canvas.diagonal(axes)
    return axes


def precision_recall(record: Record) -> Axes:
    def draw(axes: Axes, case: ClassScores) -> None:
        precision, recall, _ = precision_recall_curve(
            case.in_class, case.predicted, sample_weight=case.weights, drop_intermediate=True
        )
        axes.plot(recall, precision, color=case.key.colour, drawstyle="steps-post", **case.key.look)
        if record.summary.task == "binary":
            canvas.horizontal_line(axes, case.share, GREY)

    return _curves(record, "Sensitivity (recall)", "PPV (precision)", draw)


def calibration_groups(in_class: np.ndarray, predicted: np.ndarray, weights: np.ndarray | float = 1.0) -> pd.DataFrame:
    """Groups of about equal size by probability, with Wilson's interval on each one's observed share."""
    edges = np.quantile(predicted, np.linspace(0, 1, int(np.clip(len(predicted) // 20, 3, 10)) + 1)[1:-1])
    if edges[-1] < 0.25:  # a rare class's confident predictions would drown in the top group
        edges = np.append(edges, 0.5)
    weighted = pd.DataFrame({"predicted": predicted * weights, "observed": in_class * weights, "weight": weights})
    groups = weighted.groupby(np.searchsorted(edges, predicted))
    table = groups.sum()
    table = table.div(table.pop("weight"), axis=0).clip(0, 1)
    ends = [
        interval(share, 0.0, "share", size)[1:] for share, size in zip(table["observed"], groups.size(), strict=True)
    ]
    return table.join(pd.DataFrame(ends, table.index, ["low", "high"]))


def calibration(record: Record) -> Axes:
    def draw(axes: Axes, case: ClassScores) -> None:
        x, y, low, high = calibration_groups(*case[1:]).to_numpy(float).T
        segments(axes, [x, x], [low, high], case.key.colour, linewidth=0.8, alpha=0.6)
        axes.plot(x, y, color=case.key.colour, marker="o", markersize=4.5, linewidth=0.9, **case.key.look)

    axes = _curves(record, "Predicted probability", "Observed proportion", draw)
    canvas.diagonal(axes)
    return axes


def net_benefit(
    in_class: np.ndarray, predicted: np.ndarray, thresholds: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    flagged = predicted >= thresholds[:, None]
    found, false_alarms = (np.average(flagged & each, axis=1, weights=weights) for each in (in_class, ~in_class))
    return found - false_alarms * thresholds / (1 - thresholds)


def decision_curve(record: Record) -> Axes:
    ((_, in_class, predicted, weights),) = each_class(record)
    top = np.average(in_class, weights=weights)
    # For a rare outcome, all that matters happens at low probabilities.
    widest = min(10 * top, 1.0)
    thresholds = widest * np.linspace(0.01, 0.95, 95)
    keys = [Key("The panel", BLUE), Key("Act on all", RED, DASHED), Key("Act on none", MUTED, DASHED)]
    axes = canvas.plot(
        Scale("Probability at which to act", padded(0, widest, share=0.03)),
        Scale("Net benefit", (-0.25 * top, 1.08 * top)),
        keys,
    )
    axes.plot(thresholds, net_benefit(in_class, predicted, thresholds, weights), color=BLUE, zorder=3)
    axes.plot(thresholds, net_benefit(in_class, np.ones(len(in_class)), thresholds, weights), color=RED, **DASHED)
    canvas.horizontal_line(axes, 0)
    return axes


def probabilities(record: Record) -> Axes:
    """Each sample's probability, in a row for its observed class."""
    table = _with_outcomes(record)
    levels = record.summary.target.levels
    table = table.iloc[np.union1d(shown.thinned(len(table), shown.MOST_SAMPLES), np.flatnonzero(table["suspect"]))]
    x = table["probability"].to_numpy(float)
    codes = pd.Index(levels).get_indexer(table["observed"])
    y = codes + np.random.default_rng(0).uniform(-0.3, 0.3, len(x))
    suspect = table["suspect"].to_numpy(bool)
    one_threshold = "stratum" not in table
    keys = [Key("Threshold", MUTED, DASHED)] * one_threshold + [Key("Suspect", INK, RING)] * bool(suspect.any())
    axes = canvas.rows(levels, Scale(f"Predicted probability of {levels[1]}"), keys, step=0.87)
    for code, colour in enumerate(colours(2)):
        canvas.dots(axes, x[codes == code], y[codes == code], colour, 3.5, alpha=0.65)
    axes.plot(x[suspect], y[suspect], color=INK, **RING)
    if one_threshold:
        canvas.vertical_line(axes, record.summary.threshold)
        if (point := _operating_point(record)) and point.rule_out:
            axes.axvspan(point.rule_out.threshold or 0, record.summary.threshold, color=GREY, alpha=0.25, linewidth=0)
    return axes


def predicted_observed(record: Record) -> Axes:
    table = _with_outcomes(record)
    name = shown.outcome_name(record)
    x = table["observed"].to_numpy(float)
    y = table["prediction"].to_numpy(float)
    suspect = table["suspect"].to_numpy(bool)
    drawn = shown.thinned(len(x), 2 * shown.MOST_SAMPLES)
    keys = [Key("Suspect", INK, RING)] * bool(suspect.any())
    axes = canvas.plot(Scale(f"Observed {name}", padded(x, y)), Scale(f"Predicted {name}", padded(x, y)), keys, 2.6)
    canvas.diagonal(axes)
    canvas.dots(axes, x[drawn], y[drawn], BLUE, 3.5, alpha=0.6)
    axes.plot(x[suspect], y[suspect], color=INK, **RING)
    return axes


def kaplan_meier(record: Record) -> Axes:
    table = record.tables["kaplan_meier"]
    groups = {name: colour for name, colour in (("low", BLUE), ("high", RED)) if (table["risk_group"] == name).any()}
    limits = padded(0, table["time"], share=0.03)
    time = Scale(shown.outcome_name(record), limits, ticks(limits))
    keys = [Key(f"{name.capitalize()} risk", colour) for name, colour in groups.items()]
    axes = canvas.plot(time, Scale("Share without the event"), keys, below=3.3 * LINE, left=0.62)
    # The table's corner is below and left of the axes' own.
    inches = Affine2D().translate(-0.62, -0.42 - 3.3 * LINE) + axes.figure.dpi_scale_trans
    inches += ScaledTranslation(0, 0, cast(Affine2D, axes.transAxes))
    under = blended_transform_factory(axes.transData, inches)
    axes.text(0.05, 2.5 * LINE, "Number at risk", size=SMALL, color=MUTED, transform=inches)
    for row, (name, colour) in enumerate(groups.items()):
        own = table[table["risk_group"] == name]
        y = (1.5 - row) * LINE
        axes.plot([0, *own["time"]], [1, *own["survival"]], color=colour, drawstyle="steps-post")
        censored = own[own["censored"] > 0]
        axes.plot(censored["time"], censored["survival"], "|", color=colour, markersize=4, markeredgewidth=0.7)
        axes.text(0.05, y, name.capitalize(), size=SMALL, color=colour, transform=inches)
        for at in time.marked():
            count = np.append(own["at_risk"], 0)[np.searchsorted(own["time"], at)]
            axes.text(at, y, f"{count:,}", size=SMALL, ha="center", transform=under)
    return axes
