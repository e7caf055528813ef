"""What `discover` says in words: its verdict and its notes."""

from panelwise.analyses.common.confounding import unresolved
from panelwise.analyses.discover.summary import Baseline, DiscoverSummary
from panelwise.errors import listing
from panelwise.notices import Notice, note
from panelwise.panel.panel import Panel
from panelwise.spelling import option
from panelwise.study.study import Study
from panelwise.validation.baselines import COVARIATES_ALONE
from panelwise.wording import counted, with_interval

_MOST_LISTED = 40  # references
_LEAST_GAIN = 0.005  # a smaller one is printed as 0.00


def verdict(summary: DiscoverSummary, presumed_batches: list[str]) -> str:
    sentences = [_finding(summary, presumed_batches), *_transfer(summary)]
    if not summary.unexplained:
        sentences += [*_beside_covariates(summary), *_beside_signatures(summary), *_proviso(summary)]
    return " ".join(sentences)


def _transfer(summary: DiscoverSummary) -> list[str]:
    if not (cohorts := summary.cohorts) or not cohorts.failed:
        return []
    where = "any of the cohorts" if len(cohorts.failed) == cohorts.count else listing(cohorts.failed)
    return [f"The panel does not transfer to {where}: there it did little or no better than chance."]


def _gain(summary: DiscoverSummary, row: Baseline) -> str:
    gain = {"value": row.difference, "low": row.difference_low, "high": row.difference_high}
    return f"its gain in {summary.estimate.metric} is {with_interval(gain)}"


def _beside_covariates(summary: DiscoverSummary) -> list[str]:
    """Markers can hold some signal beyond the covariates, and still predict no better than those do alone."""
    sentences = []
    for row in (row for row in summary.baselines if row.baseline == COVARIATES_ALONE):
        covariates = " and ".join(summary.covariates)
        if summary.signal is not False and (row.difference_low or 0) > 0:
            finding = f"The panel adds to {covariates}"
        elif not summary.signal or (row.difference or 0) < _LEAST_GAIN:
            finding = f"The panel adds nothing to {covariates} that these data can show"
        else:
            finding = f"Yet the panel does not clearly predict better than {covariates} alone"
        sentences.append(f"{finding}: {_gain(summary, row)}.")
    return sentences


def _beside_signatures(summary: DiscoverSummary) -> list[str]:
    sentences = []
    for row in (row for row in summary.baselines if row.baseline in summary.shape.signatures):
        is_better, is_worse = (row.difference_low or 0) > 0, (row.difference_high or 0) < 0
        finding = "does better than" if is_better else "does worse than" if is_worse else "does not clearly differ from"
        sentences.append(f"The panel {finding} {row.baseline}: {_gain(summary, row)}.")
    return sentences


def _proviso(summary: DiscoverSummary) -> list[str]:
    if not summary.shape.forced:
        return []
    named = "the markers were" if summary.shape.is_fixed else "each forced marker was"
    return [f"The figure holds only if {named} chosen without these samples."]


def _finding(summary: DiscoverSummary, presumed_batches: list[str]) -> str:
    is_across = bool(summary.cohorts and summary.cohorts.gives_estimate)
    if summary.unexplained:
        return f"No signal is claimed, since {unresolved(summary.unexplained)}. The panel is unsupported."
    outcome = "the time to the event" if summary.target.event else summary.target.name
    covariates = " and ".join(summary.covariates)
    batches = f" (comparing samples within each {' and '.join(summary.batch)})" if summary.batch else ""
    across = " that carries over between cohorts" if is_across else ""
    doubt = f" There seemed to be a signal, but {unresolved(presumed_batches)}." if presumed_batches else ""
    p_value = "" if summary.p_value is None else f"(p = {summary.p_value:.2g})"
    if summary.signal is False:
        beyond = f" beyond {covariates}" if covariates else ""
        return (
            f"No signal was found{beyond}{across}{batches}: the markers do not predict {outcome} clearly better than "
            f"on shuffled labels {p_value}. The panel is unsupported.{doubt}"
        )

    panel = f"A panel of {counted(len(summary.panel), 'marker')}" + (f", with {covariates}," if covariates else "")
    figure = f"{summary.estimate.metric} {with_interval(summary.estimate)}"
    if summary.estimate.low is None or not summary.estimate.low > summary.chance:
        text = f"{panel} was not shown to predict {outcome}{batches}: {figure}, which does not rule out chance."
        if summary.signal:
            more = "cohorts" if is_across else "patients"
            return f"{text} The data do hold some signal {p_value}; more {more} could settle it."
        return f"{text} The panel is unsupported.{doubt}"

    claim = f"{panel} predicts {outcome} in {'held-out cohorts' if is_across else 'unseen samples'}{batches}: {figure}."
    if summary.signal is None:
        return f"{claim} It was not tested against chance, which takes at least 19 permutations."
    finding = f"The markers hold signal beyond {covariates}" if covariates else "That beats chance"
    return f"{claim} {finding} {p_value}."


def design_notes(study: Study) -> list[Notice]:
    if study.is_compared_within_patients:
        text = "The outcome varies within patients, so the tests compare each patient's own samples."
        return [note("compared_within_patients", text)]
    if (count := len(study.exchangeable_samples())) < len(study.y):
        text = f"To compare patients fairly, the tests use as many samples from each: {count:,} in all."
        return [note("equal_samples_per_patient", text, count=count)]
    return []


def panel_notes(panel: Panel, min_features: int) -> list[Notice]:
    notes = []
    if len(panel.markers) < min_features:
        text = (
            f"The panel has {counted(len(panel.markers), 'marker')}, despite {option('min_features', min_features)}: "
            "no other feature was left to choose. Constant features and near copies of a marker are never chosen."
        )
        notes.append(note("fewer_markers_than_asked", text, "min_features"))
    if panel.model.holds_samples:
        text = (
            f"The saved panel ({panel.model_name}) holds training samples' marker values, without their ids. "
            f"For a plain formula, use {option('models', panel.target.task.default_models[0])}."
        )
        notes.append(note("panel_holds_values", text, "models"))
    if len(panel.references) > _MOST_LISTED:
        text = "Depth is measured by each sample's total, so new data need the whole table, not only the markers."
        notes.append(note("whole_table_needed", text))
    elif panel.references:
        text = f"The assay must also measure the references for loading: {listing(panel.references, _MOST_LISTED)}."
        notes.append(note("references_needed", text, references=list(panel.references)))
    return notes
