"""The score beside what it should be compared with: chance, simpler models, other sizes, subgroups."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.analyses.published.summary import PublishedSummary
from panelwise.lazy import Axes
from panelwise.report.figures import canvas
from panelwise.report.figures.canvas import DASHED, DOT, RING, SQUARE, Key, Scale, padded, ticks
from panelwise.report.figures.style import BLUE, GREY, INK, MUTED, RED, colours, fitted
from panelwise.report.formats import sentence_case
from panelwise.report.sweep import chosen_cell, model_columns

_SYMBOLS = ("o", "s", "^", "D", "v", "P", "X")


def _forest_plot(record: Record, first: str, names: Iterable[str], table: pd.DataFrame) -> Axes:
    """The run's own estimate, then the table's rows."""
    estimate = record.summary.estimate
    chance = record.summary.chance
    own = np.array([estimate[key] for key in ("value", "low", "high")], float)
    others = table[["value", "low", "high"]].to_numpy(float)
    # R² has no lower bound, and one very wide interval must not squash the rest.
    limits = padded(own, others[:, 0], others.clip(-1), chance)
    keys = [Key("No information", MUTED, DASHED)]
    axes = canvas.rows(
        [first, *names], Scale(f"{sentence_case(estimate.metric)}, 95% interval", limits), keys, step=0.26
    )
    canvas.vertical_line(axes, chance)
    canvas.whiskers(axes, [0], [own], BLUE)
    canvas.whiskers(axes, 1 + np.arange(len(others)), others, INK)
    return axes


def baselines(record: Record) -> Axes:
    table = record.tables["baselines"].query("baseline != 'no information'")
    signatures = record.summary.shape.signatures
    names = (name if name in signatures else sentence_case(name) for name in table["baseline"])
    return _forest_plot(record, "The panel", names, table)


def layers(record: Record) -> Axes:
    table = record.tables["layers"]
    return _forest_plot(record, "The joint panel", (f"{name} alone" for name in table["layer"]), table)


def subgroups(record: Record) -> Axes:
    table = record.tables["subgroups"].dropna(subset="value")
    names = (f"{fitted(row['column'], 0.7)}: {row['level']}" for _, row in table.iterrows())
    return _forest_plot(record, "All samples", names, table)


def panel_size(record: Record) -> Axes:
    """The sweep, at the chosen weights."""
    summary = record.summary
    sweep = record.tables["sweep"]
    row, chosen = chosen_cell(record)
    models = model_columns(sweep)
    best = sweep.iloc[row]
    variant = list(sweep.columns.intersection(["lasso_weight", "mrmr_weight"]))
    own = sweep[(sweep[variant] == best[variant]).all(axis=1)].drop_duplicates("n_features").sort_values("n_features")
    x = np.log(own["n_features"].to_numpy(float))
    marks: dict[float, str] = {}
    for place, size in zip(x, own["n_features"], strict=True):
        if not marks or place - max(marks) > 0.07 * np.ptp(x):
            marks[place] = str(size)
    if isinstance(summary, PublishedSummary):
        label = f"{sentence_case(summary.published.metric)}, optimistic"
        chance = []
    else:
        label = f"Held-out {summary.estimate.metric}"
        chance = [summary.chance]
    keys = [
        Key(model, colour, {"marker": marker, "markersize": 3.8, "linewidth": 1})
        for model, colour, marker in zip(models, colours(len(models)), _SYMBOLS, strict=False)
    ]
    bounds = record.tables["sizes"][["low", "high"]] if "sizes" in record.tables else own[[]]
    axes = canvas.plot(
        Scale("Markers in the panel", padded(x, share=0.06), marks),
        Scale(label, padded(own[models], bounds, chance, share=0.08)),
        [*keys, Key("Chosen", INK, RING)],
    )
    if bounds.size:
        colour = keys[models.index(chosen)].colour
        axes.fill_between(x, bounds["low"], bounds["high"], color=colour, alpha=0.12, linewidth=0)
    for key in keys:
        axes.plot(x, own[key.label], color=key.colour, **key.look)
    axes.plot(np.log(best["n_features"]), best[chosen], color=INK, **RING)[0].set_markersize(10)
    for value in chance:
        canvas.horizontal_line(axes, value, GREY)
    return axes


def null_histogram(null: np.ndarray, observed: float, label: str, names: tuple[str, str]) -> Axes:
    limits = padded(null, observed, share=0.07)
    counts, edges = np.histogram(null[np.isfinite(null)], 30, limits)
    top = (0, 1.1 * counts.max(initial=1))
    keys = [Key(names[0], GREY, SQUARE), Key(names[1], RED)]
    axes = canvas.plot(Scale(label, limits), Scale("Count", top, ticks(top, whole=True)), keys)
    axes.stairs(counts, edges, fill=True, color=GREY)
    canvas.vertical_line(axes, observed, RED, linewidth=1.6)
    return axes


def permutations(record: Record) -> Axes:
    summary = record.summary
    null = record.tables["permutations"]["statistic"].to_numpy(float)
    label = f"Held-out correlation with the outcome{', given the covariates' if summary.covariates else ''}"
    observed = summary.design.permutation_statistic
    return null_histogram(null, observed, label, ("Shuffled outcomes", "Real outcomes"))


def audit(record: Record) -> Axes:
    own = record.summary.published
    found = record.summary.audit
    table = record.tables["audit"]
    checks = {"Reported (optimistic)": ("", own.value), "On unseen samples": ("unseen samples", found.nested)}
    if found.shuffled_median is not None:
        checks["On shuffled labels"] = ("shuffled labels", found.shuffled_median)
    ends = np.array([found.nested_low, found.nested_high], float)
    limits = padded(table["score"], own.value, found.majority, ends, share=0.08)
    guess = "Guessing the mean" if own.lower_is_better else "Guessing the majority"
    keys = [Key("One fold or shuffle", GREY, DOT), Key(guess, MUTED, DASHED)]
    axes = canvas.rows(checks, Scale(sentence_case(own.metric), limits), keys, step=0.5)
    canvas.vertical_line(axes, found.majority)
    axes.plot(ends, [1, 1], color=BLUE, linewidth=1.2)
    for place, ((check, value), colour) in enumerate(zip(checks.values(), (RED, BLUE, INK), strict=False)):
        scores = table["score"][table["check"] == check]
        canvas.dots(axes, scores, place + np.linspace(-0.22, 0.22, len(scores)), GREY, 3.5)
        axes.plot(value, place, color=colour, marker="D", markersize=6)
    return axes
