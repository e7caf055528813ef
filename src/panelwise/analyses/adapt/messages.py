"""What `adapt` says in words."""

import numpy as np

from panelwise.analyses.adapt.anchors import WHO
from panelwise.analyses.adapt.summary import AdaptSummary, Refit
from panelwise.analyses.common.operating_point import sentence
from panelwise.analyses.validate.headline import calibration_and_calls
from panelwise.errors import InputError, listing
from panelwise.notices import Notice, note, warning
from panelwise.panel.panel import Panel
from panelwise.spelling import option
from panelwise.wording import counted, number, with_interval

_POOR_AGREEMENT = 0.5


def verdict(summary: AdaptSummary) -> str:
    text = (
        f"A panel of {counted(len(summary.panel), 'marker')} was adapted with {summary.n_used:,} {WHO[summary.source]}"
    )
    if summary.source == "prevalence":
        name, share = list(summary.shares.items())[-1]
        text += f", of which {share:.0%} were stated to be {name}"
    elif summary.source == "controls":
        text += f", taken to be {max(summary.shares, key=summary.shares.__getitem__)}"
    if summary.estimate is None:
        return f"{text}. How well it does here is not known until it is validated on samples with an outcome."
    figure = f"{summary.estimate.metric} {with_interval(summary.estimate)}"
    return (
        f"{text}. Cross-validated in them: {figure}.{calibration_and_calls(summary)}{sentence(summary.operating_point)}"
    )


def few_samples(source: str, n_used: int, n_advised: int) -> list[Notice]:
    enough = f"{n_advised:,} or more are advised"
    if n_used >= n_advised:
        return [note("samples_advised", f"There are enough {WHO[source]}: {enough}.", advised=n_advised)]
    exact = " The error is smaller if the prevalence was counted in these very samples." * (source == "prevalence")
    text = f"With {n_used:,} {WHO[source]} the threshold is uncertain: {enough}.{exact}"
    return [warning("few_samples", text, advised=n_advised)]


def transfer_warnings(summary: AdaptSummary) -> list[Notice]:
    """From the cross-validation. A panel that works the wrong way round is not saved."""
    estimate = summary.estimate
    if estimate is None or estimate.low is None or estimate.high is None or estimate.low > summary.chance:
        return []
    figure = f"{estimate.metric} {with_interval(estimate)}"
    if estimate.high < summary.chance and summary.task != "regression":
        raise InputError(
            f"The panel works the wrong way round in these samples: {figure}. If the values are qPCR cycles, pass "
            f"{option('scale', 'ct')}; if the outcome is coded the other way, use {option('positive')}. Otherwise "
            "the panel does not transfer."
        )
    text = f"Even adapted, the panel did not clearly beat chance in these samples: {figure}. Do not rely on its calls."
    return [warning("does_not_transfer", text)]


def refit_warnings(refit: Refit | None) -> list[Notice]:
    if refit is None:
        return []
    text = (
        f"Absent, or constant in these samples: {listing(refit.absent, 20)}. The other markers' weights were fitted "
        f"again to stand in, and keep {refit.separation_kept:.0%} of the separation between outcomes."
    )
    if refit.metric:
        text += (
            f" In the samples that found the panel, the markers' {refit.metric} goes from {number(refit.with_all)} to "
            f"{number(refit.without)}. Both are optimistic; the difference is the cost."
        )
    return [warning("markers_absent", text, markers=refit.absent)]


def reference_notices(old: Panel, new: Panel) -> list[Notice]:
    if old.references and not new.references:
        text = (
            "At home each sample's loading was removed, and here it is not, so a fuller sample may pass for a change "
            f"in the markers. If it varies, add the references: {listing(old.references, 20)}."
        )
        return [warning("references_absent", text, references=list(old.references))]
    if added := [name for name in new.references if name not in old.references + old.markers]:
        text = f"Each sample's loading is measured by new references, which new samples need too: {listing(added, 20)}."
        return [note("new_references", text, "normalize", references=added)]
    return []


def bridge_warnings(panel: Panel, correlations: np.ndarray | None) -> list[Notice]:
    if correlations is None or not (poor := list(np.array(panel.markers, object)[~(correlations >= _POOR_AGREEMENT)])):
        return []
    text = (
        f"The two measurements of {listing(poor, 20)} correlate by under {_POOR_AGREEMENT}. The assays may not measure "
        "the same thing, or the bridge samples may be too alike."
    )
    return [warning("bridge_disagrees", text, markers=poor)]


def assumptions(source: str) -> Notice:
    known = "the stated prevalence is right" if source == "prevalence" else "these controls are like those at home"
    text = (
        f"The calls hold if {known}, and the probabilities if the markers separate the outcomes as well as at home. "
        f"Higher values are taken to mean more, unless they were read as cycles ({option('scale', 'ct')})."
    )
    return note("assumptions", text, source)
