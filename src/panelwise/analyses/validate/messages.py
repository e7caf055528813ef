"""What `predict` says in words."""

import numpy as np

from panelwise.analyses.validate.headline import calibration_and_calls
from panelwise.analyses.validate.summary import PredictSummary
from panelwise.dataset import Dataset, as_levels
from panelwise.errors import listing
from panelwise.notices import Notice, note, warning
from panelwise.panel.guards import Scored
from panelwise.panel.panel import Panel, Reading
from panelwise.study.cohorts import home_scale_rule
from panelwise.wording import counted, with_interval


def scoring_warnings(data: Dataset, panels: list[Panel], scored: Scored) -> list[Notice]:
    warnings = list(scored.warnings)
    if any(panel.supported is False for panel in panels):
        text = "This panel is unsupported: in the cohort where it was found, it did not clearly beat chance."
        warnings.insert(0, warning("panel_unsupported", text))
    if uncalled := list(data.samples.index[~scored.is_ranked]):
        text = (
            f"No call for {counted(len(uncalled), 'sample')}, each with its reason in the predictions. "
            f"For {uncalled[0]!r}: {scored.reasons[np.argmin(scored.is_ranked)]}."
        )
        warnings.append(warning("no_call", text, samples=uncalled))
    return warnings + _home_scale(data, panels[0].reading)


def _home_scale(data: Dataset, reading: Reading) -> list[Notice]:
    """The estimate was for cohorts that had been adapted, and a small shift between them passes the other checks."""
    if (home := reading.home_cohort) is None:
        return []
    levels = as_levels(data.samples[reading.cohort_column])[0] if reading.cohort_column in data.samples else None
    others = [] if levels is None else sorted(set(levels.dropna()) - {home, *home.split(" + ")})
    if not others:
        return [note("home_cohort", home_scale_rule(home), cohort=home)]
    text = f"Calls may be off in the samples of {listing(others)}. {home_scale_rule(home)}"
    return [warning("other_cohort", text, cohort=home, others=others)]


def verdict(summary: PredictSummary) -> str:
    panel, samples = counted(len(summary.panel), "marker"), counted(summary.n_samples, "sample")
    text = f"A panel of {panel} scored {samples}"
    if summary.n_called < summary.n_samples:
        text = f"A panel of {panel} gave a call for {summary.n_called or 'none'} of {samples}"
    if (estimate := summary.estimate) is None:
        return f"{text}."
    if estimate.value is None or not np.isfinite(estimate.value):
        return f"{text}. Their outcomes do not vary, so there is no {estimate.metric}."
    figure = f"{estimate.metric} {with_interval(estimate)}"
    if not summary.n_called:
        text += ", since they are on another scale than in training."
        text += f" The order of its scores gives {figure}. For calls, use `adapt`."
    elif summary.n_validated < summary.n_samples:
        text += f". In the {summary.n_validated:,} that are new and have an outcome, without refitting: {figure}."
    else:
        text += f", without refitting: {figure}."
    if (earlier := summary.training_estimate) and earlier.metric == estimate.metric:
        text += f" The estimate from the training cohort was {with_interval(earlier)}."
    return text + (calibration_and_calls(summary) if len(summary.metrics) > 1 else "")
