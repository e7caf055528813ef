"""How well a saved panel's predictions match the outcomes of new samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.analyses.common import confounding, operating_point, performance
from panelwise.analyses.common.cohort_checks import cohort_table
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.roc_band import roc_band
from panelwise.analyses.common.summary import Estimate
from panelwise.analyses.validate import comparisons, headline
from panelwise.analyses.validate.options import PredictOptions
from panelwise.analyses.validate.summary import PredictSummary
from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.notices import Notice, note, warning
from panelwise.panel.guards import OTHER_SCALE, Scored
from panelwise.panel.panel import Panel
from panelwise.spelling import option
from panelwise.study.batches import within
from panelwise.study.coded_columns import as_sample_columns, coded_columns
from panelwise.study.flow import Flow
from panelwise.study.outcome.coded import Outcome
from panelwise.study.role import roles_table
from panelwise.study.roles import Roles, guess_roles
from panelwise.study.study import Design
from panelwise.tasks import Predictions, Task
from panelwise.wording import counted


def validated[AnySummary: PredictSummary](
    record: Record[AnySummary],
    panels: Sequence[Panel],
    data: Dataset,
    outcome: Outcome,
    scored: Scored,
    is_new: np.ndarray,
    asked: PredictOptions,
    seed: int,
) -> Record[AnySummary]:
    """The record of the predictions, with their performance added."""
    flow = Flow(data, "Scored")
    is_used = _usable_samples(data, outcome, scored, is_new, flow)
    data, predictions = data.take_samples(is_used), scored.predictions.of(is_used)
    data = as_sample_columns(data, [role.subject for role in coded_columns(data, record.summary.panel)])
    roles = guess_roles(data, outcome.target, outcome.y[is_used], asked, seed, outcome.columns)
    design, doubts = _allowing_for_confounders(roles, predictions)

    task = design.task
    metrics = performance.metric_intervals(design, predictions, 1.0)
    observed = performance.predictions_table(data, task, predictions, design)
    task_tables = task.tables(design.y, predictions)
    point = operating_point.measured(record.summary.operating_point, design, predictions, 1.0, "validation")
    is_shifted = (scored.reasons == OTHER_SCALE).any()
    if is_shifted:  # only the order of the scores means anything
        point = record.summary.operating_point
        metrics = comparisons.ranking_metric(design, predictions)
        task_tables = {}
    main_name, main = next(iter(metrics.items()))
    failures = [] if is_shifted else headline.moved_level(design, predictions)
    failures = failures or ([] if is_shifted else headline.too_many_suspects(design, observed["suspect"].to_numpy()))
    # Only a panel that works here can point to a wrong label.
    if is_shifted or failures or main.low <= task.metric.chance:
        observed["suspect"] = False
    doubts += failures
    doubts += operating_point.shortfalls(point)
    subgroups = performance.subgroup_columns(data, asked.subgroups, outcome.columns[0])
    tables = {
        "predictions": _with_outcomes(record.tables["predictions"], observed),
        "metrics": performance.metrics_table(metrics),
        "subgroups": performance.subgroups_table(subgroups, design, predictions, 1.0),
        "roles": roles_table([*outcome.roles, *roles.guesses]),
        "cohort": cohort_table(data, design, outcome.columns[0], roles.patient_column),
    }
    tables |= comparisons.effects_table(panels, record.tables.get("panel"), data, design)
    if main_name == task.metric.name:
        tables |= comparisons.baselines_table(panels, data, design, predictions)
    summary = replace(
        record.summary,
        estimate=Estimate(main_name, *main),
        calls={} if is_shifted else _calls(observed, task),
        mean_error=float((predictions.outputs[:, 0] - design.y).mean()) if "MAE" in metrics else None,
        metrics=performance.metric_fields(metrics),
        operating_point=point,
        n_validated=data.n_samples,
        n_patients=design.n_patients,
        groups=roles.patient_column,
        batch=roles.batch_columns,
        suspects=list(observed.query("suspect")["sample_id"]),
        flow=flow.steps,
        notices=[*record.summary.notices, *outcome.notices, *flow.notices, *doubts, *roles.notices()],
    )
    return replace(
        record, summary=summary, tables=record.tables | tables | task_tables | roc_band(design, predictions, 1.0)
    )


def _usable_samples(data: Dataset, outcome: Outcome, scored: Scored, is_new: np.ndarray, flow: Flow) -> np.ndarray:
    target = option("target")
    is_used = np.ones(data.n_samples, bool)
    for passes, step, cause, remedy in (
        (outcome.known, "With a known outcome", "they lack an outcome", f"Drop {target} to only predict."),
        (is_new, "Not seen in training", "they trained the panel", f"Validate on other patients, or drop {target}."),
        (scored.is_ranked, "With a score", "they get no call", f"Drop {target} to see each one's reason."),
    ):
        lost = list(data.samples.index[is_used & ~passes])
        is_used &= passes
        if is_used.sum() < 2:
            raise InputError(f"Fewer than two samples are left to validate on, since {cause}. {remedy}")
        if lost:
            text = f"Left out of the validation, since {cause}: {counted(len(lost), 'sample')} ({listing(lost, 3)})."
            flow.notices.append(note("samples_left_out", text, samples=lost))
        if lost or len(flow.steps) == 1:
            flow.add(step, samples=is_used.sum())
    return is_used


def _allowing_for_confounders(roles: Roles, predictions: Predictions) -> tuple[Design, list[Notice]]:
    """A success that a column of unknown kind explains is measured within that column, where that can be done."""
    design = roles.design
    if not roles.tied or not performance.main_metric_interval(design, predictions, 1.0).low > design.task.metric.chance:
        return design, []
    doubtful = confounding.doubtful_columns(design, roles.tied, predictions)
    if not doubtful:
        return design, []
    names = [column.name for column in doubtful]
    text = f"The panel's success is in doubt: {confounding.unresolved(names)}."
    notices = [warning("signal_unexplained", text, "clinical", columns=names)]
    if batch := confounding.likely_batch(design, doubtful):
        design = within(design, batch.codes)
        notices.append(note("batch_found", f"Samples are compared only within {batch.name!r}.", "clinical"))
    return design, notices


def _calls(observed: pd.DataFrame, task: Task) -> dict[str, int]:
    if "risk_group" in observed:
        return {f"{group} risk": count for group, count in observed["risk_group"].value_counts().items()}
    return observed["prediction"].value_counts().to_dict() if task.has_classes else {}


def _with_outcomes(predictions: pd.DataFrame, observed: pd.DataFrame) -> pd.DataFrame:
    return predictions.merge(
        observed.drop(columns=predictions.columns[1:], errors="ignore"), how="left", on="sample_id"
    )
