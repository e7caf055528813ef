"""The figures of `plan`."""

from panelwise.analyses.common.record import Record
from panelwise.lazy import Axes
from panelwise.report.figures import canvas
from panelwise.report.figures.canvas import DASHED, Key, Scale, padded
from panelwise.report.figures.style import BLUE, GREY, MUTED, RED


def study_size(record: Record) -> Axes:
    summary, table = record.summary, record.tables["margins"]
    axes = canvas.plot(
        Scale("Patients in the validation study", (0, 1.02 * table["n_patients"].max())),
        Scale(f"Margin of the {summary.estimate.metric} (±)", (0, 1.05 * table["precision"].max())),
        [Key("The planned size", RED, DASHED)] if summary.n_patients else (),
    )
    axes.plot(table["n_patients"], table["precision"], color=BLUE)
    if summary.n_patients:
        canvas.vertical_line(axes, summary.n_patients, RED)
    return axes


def learning_curve(record: Record) -> Axes:
    summary, table = record.summary, record.tables["learning_curve"]
    axes = canvas.plot(
        Scale("Patients in each training set", (0, 1.08 * table["n_training"].max())),
        Scale(f"Held-out {summary.curve_metric}", padded(table[["low", "high"]].clip(-1), summary.chance)),
        [Key("No information", MUTED, DASHED)],
    )
    axes.fill_between(table["n_training"], table["low"], table["high"], color=GREY, alpha=0.25, linewidth=0)
    axes.plot(table["n_training"], table["value"], color=BLUE, marker="o", markersize=4.5)
    canvas.horizontal_line(axes, summary.chance)
    return axes
