"""Which figures a record has, and each as a matplotlib figure, an SVG and a PDF."""

import io
import re
from collections.abc import Callable
from typing import NamedTuple, cast

from panelwise.analyses.common.record import Record
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.analyses.validate.summary import PredictSummary
from panelwise.lazy import Axes, Figure, rc_context
from panelwise.report.figures import (
    canvas,
    cohorts,
    context,
    evidence,
    flow,
    heat_maps,
    markers,
    overlap,
    planning,
    predictions,
    quality,
    strata,
    validation,
)
from panelwise.report.figures.fonts import add_fallbacks
from panelwise.report.figures.style import HALF, house_style, usual_families

Draw = Callable[[Record], Axes]

# Inside a tag only: in text, "<" is escaped.
_FONTS = re.compile(r"(<text [^>]*?font-family: )[^;\">]+")
_UNUSED_IDS = re.compile(r'<g id="[^"]*"')


def available(record: Record) -> dict[str, Draw]:
    summary = record.summary
    tables = record.tables
    task = getattr(record.summary, "task", None)

    def has(table: str, column: str | None = None) -> bool:
        return table in tables and len(tables[table]) > 0 and (column is None or column in tables[table])

    stratified = summary.command == "stratify"
    values = has("values") and tables["values"].shape[1] > 1
    curves = has("predictions", "observed") and bool(predictions.each_class(record))
    called = not isinstance(summary, PredictSummary) or summary.n_called > 0
    lists = len(tables.get("lists", ()))
    applies: dict[Draw, bool] = {
        predictions.roc: curves,
        predictions.precision_recall: curves,
        predictions.calibration: curves and called,
        predictions.decision_curve: curves and task == "binary" and called,
        predictions.probabilities: curves and task == "binary" and called,
        predictions.predicted_observed: task == "regression" and has("predictions", "observed") and called,
        predictions.kaplan_meier: has("kaplan_meier"),
        cohorts.cohorts: has("cohorts"),
        cohorts.cohort_effects: has("cohort_effects"),
        evidence.audit: has("audit"),
        evidence.permutations: has("permutations") and not stratified,
        strata.difference_test: has("permutations") and stratified,
        strata.four_way: has("performance"),
        strata.effects: has("effects"),
        evidence.baselines: has("baselines") and not isinstance(summary, PredictSummary),
        validation.marker_effects: has("marker_effects") and tables["marker_effects"]["effect"].notna().any(),
        evidence.layers: has("layers"),
        evidence.panel_size: has("sweep") and tables["sweep"]["n_features"].nunique() > 1,
        evidence.subgroups: has("subgroups") and tables["subgroups"]["value"].notna().any(),
        heat_maps.clustergram: values,
        markers.distributions: values,
        markers.class_means: values and task == "binary" and not stratified,
        heat_maps.correlations: values and tables["values"].shape[1] > 2,
        markers.frequencies: isinstance(summary, DiscoverSummary) and not summary.shape.is_fixed,
        markers.contributions: has("contributions"),
        context.enrichment: has("enrichment") and tables["enrichment"]["found"].any(),
        context.network: "network" in tables,
        flow.sample_flow: bool(tables) and len(getattr(summary, "flow", ())) > 1,
        planning.study_size: has("margins"),
        planning.learning_curve: has("learning_curve"),
        overlap.venn: 2 <= lists <= 3,
        overlap.upset: lists >= 3,
    }
    applies |= quality.applying(record)
    return {draw.__name__: draw for draw, applying in applies.items() if applying}


def figure(draw: Draw, record: Record, ax: Axes | None = None) -> Figure:
    with house_style(), canvas.drawing_on(ax):
        return _drawn(draw, record)


def _drawn(draw: Draw, record: Record) -> Figure:
    axes = draw(record)
    drawn = cast(Figure, axes.figure)
    # Of a figure that the user made, only these axes are ours.
    add_fallbacks(drawn if len(drawn.axes) == 1 else axes, usual_families())
    return drawn


class Drawing(NamedTuple):
    svg: str
    pdf: bytes
    wide: bool

    @property
    def inline(self) -> str:
        """For a page, where all the figures' ids must differ."""
        return _UNUSED_IDS.sub("<g", self.svg[self.svg.index("<svg") :])


def drawing(draw: Draw, record: Record, with_pdf: bool) -> Drawing:
    """Without dates or random ids, so that the same run gives the same files."""
    svg = io.StringIO()
    pdf = io.BytesIO()
    with house_style(), rc_context({"svg.hashsalt": draw.__name__}):
        drawn = _drawn(draw, record)
        drawn.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        if with_pdf:
            drawn.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    portable = _FONTS.sub(r"\1Arial, Helvetica, 'Liberation Sans', sans-serif", svg.getvalue())
    return Drawing(portable, pdf.getvalue(), drawn.get_figwidth() > HALF)
