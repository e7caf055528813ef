"""How a panel does from cohort to cohort: each one held out, their differences, and the range for the next."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from panelwise.analyses.common import performance
from panelwise.analyses.common.markers import feature_names, labels
from panelwise.analyses.discover.summary import HeldOutCohortsSummary, NextCohort
from panelwise.errors import InputError
from panelwise.execution.workers import Workers
from panelwise.preprocessing import Preprocessor
from panelwise.statistics.intervals import Interval, bootstrap_error, interval
from panelwise.statistics.main_metrics import MainMetric
from panelwise.statistics.meta_analysis import pool
from panelwise.study.cohorts import cohort_names, with_sites_as_cohorts
from panelwise.study.question import Question
from panelwise.study.study import Design, Study
from panelwise.tasks import Predictions
from panelwise.validation import next_cohort
from panelwise.validation.cohort_scores import cohort_weights
from panelwise.validation.estimate import cross_validate, held_out_predictions, outer_folds
from panelwise.validation.fold import preprocess_everyone
from panelwise.validation.intervals import main_interval
from panelwise.validation.method import Method

ALL_COHORTS = "all cohorts"
_WEAK, _USEFUL = 0.3, 0.4  # a metric's strength; AUCs of 0.65 and 0.7
_CALLS = ("balanced accuracy", "sensitivity", "specificity", "RMSE", "MAE")
_UNKNOWN = Interval(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Transfer:
    estimate: Interval  # the run's own, with any differences between its cohorts allowed for
    next_cohort: NextCohort
    summary: HeldOutCohortsSummary | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def judge_transfer(
    question: Question,
    method: Method,
    estimate: Interval,
    predictions: Predictions,
    preprocessor: Preprocessor,
    markers: np.ndarray,
    workers: Workers,
) -> Transfer:
    """The other arguments are the run's own. If it has sites and no cohorts, each site is held out here."""
    metric, gives_estimate = question.study.task.metric, question.study.holds_out_cohorts
    alone = Transfer(estimate, NextCohort(*next_cohort.from_one_cohort(metric, estimate), next_cohort.SOURCE))
    mean = estimate
    if not gives_estimate:
        if question.study.cohorts is not None or (across := with_sites_as_cohorts(question)) is None:
            return alone
        question, study = across, across.study
        try:
            preprocessor = preprocess_everyone(study)
        except InputError:  # no feature varies within the largest site
            return alone
        validation = cross_validate(study, method, outer_folds(study, method), workers, "Holding out each site")
        predictions, mean = held_out_predictions(study, validation, workers), validation.choice.estimate()

    table = cohorts_table(question, predictions)
    judged = table.dropna(subset=["value", "low", "high"])
    results = [Interval(*row) for row in judged[list(Interval._fields)].to_numpy()]
    if not results:
        return alone
    mean, pooled = next_cohort.widened(metric, mean, results), next_cohort.heterogeneity(metric, results)
    table["transfers"] = [_transfers(metric, table, place, mean) for place in table.index]
    summary = HeldOutCohortsSummary(
        column=str(question.data.cohort),
        count=len(table),
        gives_estimate=gives_estimate,
        **mean._asdict(),
        i_squared=pooled.i_squared,
        p_value=pooled.p_value,
        failed=list(table["cohort"][table["transfers"] == "no"]),
    )
    source = f"these {len(results)} cohorts, and from {next_cohort.SOURCE}"
    expected = NextCohort(*next_cohort.from_several_cohorts(metric, results), source)
    tables = {"cohorts": table, "cohort_effects": effects_table(question, preprocessor, markers)}
    return Transfer(mean if gives_estimate else estimate, expected, summary, tables)


def cohorts_table(question: Question, predictions: Predictions) -> pd.DataFrame:
    """A row for each cohort, as it did when held out. One with a single class has only that class's measure."""
    study, task = question.study, question.study.task
    assert study.cohorts is not None
    resamples, shares, rows = performance.resampling(study), cohort_weights(study, study.cohorts), []
    for code, name in enumerate(cohort_names(question)):
        own = study.cohorts == code
        part, result = study.of(own), _UNKNOWN
        if shares[code]:
            values = performance.main_metric(study, predictions, resamples * own)
            result = main_interval(part, float(values[0]), bootstrap_error(values[1:]), inflation=1)
        counts = {f"n {level}": count for level, count in task.describe(part.y).get("counts", {}).items()}
        rows.append(
            {"cohort": name, "n": own.sum(), **counts, "metric": task.metric.name, **result._asdict()}
            | _calls(part, predictions.of(own))
            | {"weight": shares[code]}
        )
    return pd.DataFrame(rows)


def _calls(design: Design, predictions: Predictions) -> dict[str, float]:
    with np.errstate(all="ignore"):
        found = design.task.other_metrics(design.y, predictions, np.ones((1, len(design.y))))
    values = {name: float(found[name].values[0]) for name in _CALLS if name in found}
    if "balanced accuracy" in values and not np.ptp(design.y):
        values["balanced accuracy"] = np.nan
    return {name.replace(" ", "_"): value for name, value in values.items() if name != design.task.metric.name}


def _transfers(metric: MainMetric, table: pd.DataFrame, place: int, mean: Interval) -> str:
    """A small cohort may do poorly by luck. So "no" also takes a poor mean, or a low upper limit."""
    value, low, high = table.loc[place, list(Interval._fields)]
    if not np.isfinite(low):
        return "cannot be judged"
    if low > metric.chance:
        return "yes"
    is_clear = metric.strength(high) < _USEFUL or high < table["value"].drop(place).mean()
    return "no" if metric.strength(value) < _WEAK and (is_clear or mean.low <= metric.chance) else "unclear"


def effects_table(question: Question, preprocessor: Preprocessor, markers: np.ndarray) -> pd.DataFrame:
    """Each marker's standardised effect in each cohort, then pooled. Effects are those of amounts, also for Ct."""
    study, task, names = question.study, question.study.task, cohort_names(question)
    amounts = preprocessor.on_model_scale(study.samples(), markers)
    amounts *= np.where(question.data.is_ct()[markers], -1, 1)[:, None]
    responses = task.responses(study.y)
    responses = responses if task.has_classes else responses / study.within_batches(responses).std(axis=0)
    features, rows = feature_names(question.data, markers), []
    for feature, label, values in zip(features["feature"], labels(features), amounts, strict=True):
        # Of several classes, the one that the marker best tells from the rest.
        by_response = np.array([_effects(study, values, response) for response in responses.T])
        best = abs(np.nansum(by_response[:, 0] / by_response[:, 1], axis=1)).argmax()
        effects, variances = by_response[best]
        about = {"feature": feature, "label": label} | ({"class": task.levels[best]} if len(by_response) > 1 else {})
        for name, effect, variance in zip(names, effects, variances, strict=True):
            rows.append(about | {"cohort": name} | interval(effect, np.sqrt(variance), "real")._asdict())
        if (is_known := np.isfinite(effects)).any():
            pooled = pool(effects[is_known], variances[is_known])
            together = interval(pooled.mean, np.sqrt(pooled.variance), "real")._asdict()
            differences = {"i_squared": pooled.i_squared, "p_heterogeneity": pooled.p_value}
            rows.append(about | {"cohort": ALL_COHORTS} | together | differences)
    return pd.DataFrame(rows).rename(columns={"value": "effect"})


def _effects(study: Study, values: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Shape (2, cohorts): the slope on the response over the spread around it, and its variance.

    For two classes this is Cohen's d.
    """
    assert study.cohorts is not None
    found = np.full((2, study.cohorts.max() + 1), np.nan)
    for code in np.unique(study.cohorts[np.isfinite(values)]):
        rows = (study.cohorts == code) & np.isfinite(values)
        part, pairs = study.of(rows), np.column_stack([values[rows], response[rows]])
        marker, outcome = (part.within_batches(pairs) - pairs.mean(axis=0)).T
        freedom, squares = len(marker) - len(np.unique(part.batches)) - 1, outcome @ outcome
        if freedom < 1 or squares < 1e-9:
            continue
        slope = marker @ outcome / squares
        if (spread := np.sqrt(((marker - slope * outcome) ** 2).sum() / freedom)) > 1e-9:
            variance = 1 / squares + (slope / spread) ** 2 / (2 * len(marker))
            found[:, code] = slope / spread, variance * len(marker) / part.n_patients
    return found
