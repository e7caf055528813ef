"""How each stratum's patients are classified with each stratum's markers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from panelwise.analyses.common.markers import sample_tables
from panelwise.analyses.common.performance import resampling
from panelwise.analyses.common.seen_before import new_samples
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.notices import Notice, warning, without_repeats
from panelwise.options.guards import GuardOptions
from panelwise.options.question import GroupingOptions
from panelwise.panel.guards import score
from panelwise.panel.matching import named_as_in_training
from panelwise.panel.panel import Panel, PanelSet
from panelwise.statistics.classes import call_metrics, confusion_counts
from panelwise.statistics.intervals import summarise
from panelwise.study.columns import level_codes
from panelwise.study.outcome.as_trained import known_outcome
from panelwise.study.question import Question
from panelwise.study.roles import guess_roles
from panelwise.study.study import Design
from panelwise.wording import counted

METRICS = {"ACC": "accuracy", "SEN": "sensitivity", "SPC": "specificity", "PPV": "PPV", "NPV": "NPV"}


@dataclass(frozen=True)
class Calls:
    ids: np.ndarray
    design: Design
    strata: np.ndarray
    positive: np.ndarray  # (samples, marker lists)
    warnings: tuple[Notice, ...] = ()


def validation_calls(
    question: Question,
    data: Dataset,
    by: str,
    levels: tuple[str, ...],
    panels: Sequence[Sequence[Panel]],
    asked: GuardOptions,
) -> Calls:
    """Score a separate cohort. `panels` holds, for each stratum's patients, a panel for each list of markers."""
    try:
        return _validation_calls(question, data, by, levels, panels, asked)
    except InputError as error:
        raise InputError(f"In the validation set: {error}") from None


def _validation_calls(
    question: Question,
    data: Dataset,
    by: str,
    levels: tuple[str, ...],
    panels: Sequence[Sequence[Panel]],
    asked: GuardOptions,
) -> Calls:
    every = PanelSet({str(place): panel for place, panel in enumerate(chain(*panels))})
    data = named_as_in_training(every, data)
    outcome = known_outcome(data, question.target, question.target.name, None, None)
    strata = level_codes(data.column(by), levels)
    if not (usable := outcome.known & (strata >= 0)).any():
        raise InputError(f"No sample has both {question.target.name!r} and {by!r}.")
    groups = question.roles.patient_column if question.roles.patient_column in data.samples else None
    markers = [marker for panel in every.panels.values() for marker in panel.markers]
    is_new, warnings = new_samples(every, sample_tables(question, markers), data, groups)
    if not (usable := usable & is_new).any():
        raise InputError("Every sample is a training sample. Validate on other patients.")

    positive, reasons = np.zeros((data.n_samples, len(panels[0])), bool), np.full(data.n_samples, "", object)
    for stratum in np.unique(strata[usable]):
        rows = usable & (strata == stratum)
        for place, panel in enumerate(panels[stratum]):
            scored = score(panel, data.take_samples(rows), asked)
            positive[rows, place] = scored.predictions.outputs[:, 0] > scored.predictions.thresholds
            reasons[rows] = np.where(reasons[rows] == "", scored.reasons, reasons[rows])
            warnings += scored.warnings
    if (lost := reasons != "").any():
        example = f"For {data.samples.index[lost][0]!r}: {reasons[lost][0]}."
        text = f"Left out of the validation, as they get no call: {counted(lost.sum(), 'sample')}. {example}"
        warnings.append(warning("no_call", text, samples=list(data.samples.index[lost])))
        if not (usable := usable & ~lost).any():
            raise InputError(f"No sample gets a call. {example}")
    data, taken = data.take_samples(usable), [*outcome.columns, by]
    roles = guess_roles(
        data, question.target, outcome.y[usable], GroupingOptions(groups=groups), question.study.seed, taken
    )
    ids = data.samples.index.to_numpy()
    return Calls(ids, roles.design, strata[usable], positive[usable], tuple(without_repeats(warnings)))


def four_way_tables(
    calls: Calls, levels: tuple[str, ...], lists: Sequence[str], inflation: float
) -> dict[str, pd.DataFrame]:
    """Performance with intervals and confusion counts, and each sample's predictions."""
    task = calls.design.task
    rows = []
    for stratum in np.unique(calls.strata):
        own = calls.strata == stratum
        design = calls.design.of(own)
        weights = resampling(design) * design.balancing_weights()
        for name, called in zip(lists, calls.positive[own].T.astype(int), strict=True):
            metrics = summarise(call_metrics(design.y, called, task.levels, weights), inflation)
            row = {"patients": levels[stratum], "markers": name, "n": own.sum()}
            row |= {short: metrics[long].value for short, long in METRICS.items()}
            row |= {
                f"{short}_{end}": getattr(metrics[long], end)
                for short, long in METRICS.items()
                for end in ("low", "high")
            }
            counts = confusion_counts(design.y, called, 2, np.ones((1, len(called)))).astype(int).ravel()
            rows.append(row | dict(zip(("TN", "FP", "FN", "TP"), counts, strict=True)))
    classes = np.array(task.levels)[calls.positive.astype(int)]
    predictions = {
        "sample_id": calls.ids,
        "prediction": classes[np.arange(len(classes)), calls.strata],
        "stratum": np.array(levels)[calls.strata],
    } | task.observed_columns(calls.design.y)
    predictions |= {f"with {name} markers": column for name, column in zip(lists, classes.T, strict=True)}
    return {"performance": pd.DataFrame(rows), "predictions": pd.DataFrame(predictions)}
