"""What it would cost to swap a marker for each of its stand-ins."""

from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.analyses.common.markers import StandIn, feature_names, labels
from panelwise.analyses.discover.comparisons import paired_difference
from panelwise.execution.workers import Arrays, Workers
from panelwise.models.frozen import Model
from panelwise.selection.base import Swaps, swapped
from panelwise.statistics.ratios import divide
from panelwise.study.question import Question
from panelwise.study.splits import as_splits, gather
from panelwise.study.study import Study
from panelwise.validation.estimate import CrossValidation
from panelwise.validation.fold import Fitted, Predictor, Training, run_fold
from panelwise.validation.method import markers_in
from panelwise.validation.models import Markers, fit_model

_MOST_PRICED = 40  # swaps, each of which takes a fit in every fold


def stand_ins_table(
    question: Question, stand_ins: list[StandIn], validation: CrossValidation, workers: Workers
) -> pd.DataFrame:
    """A row for each stand-in, with the change in the estimate that swapping it in would bring."""
    # Every marker's closest stand-in is priced before any marker's second.
    closeness = pd.Series([each.marker for each in stand_ins]).groupby([each.marker for each in stand_ins]).cumcount()
    priced = [stand_ins[place] for place in sorted(np.argsort(closeness.to_numpy(), kind="stable")[:_MOST_PRICED])]
    swaps = tuple((each.marker, each.feature) for each in priced)
    old, new = (feature_names(question.data, columns) for columns in np.transpose(swaps))
    table = pd.DataFrame(
        {
            "marker": labels(old),
            "stand_in": labels(new),
            "correlation": [each.correlation for each in priced],
        }
    )
    table[["difference", "difference_low", "difference_high"]] = _changes(question.study, swaps, validation, workers)
    return table.assign(swap=old["feature"] + "=" + new["feature"])


def _changes(study: Study, swaps: Swaps, validation: CrossValidation, workers: Workers) -> list[tuple[float, ...]]:
    choice, chosen = validation.choice, validation.chosen
    units = [
        (*split, chosen.model, markers_in(details, chosen), markers_in(details, chosen._replace(size=10**6)), swaps)
        for split, details in zip(as_splits(validation.folds), validation.details, strict=True)
    ]
    results = workers.map(_score_swaps, study, units, "Trying stand-ins")
    held_out = replace(choice.held_out, scores=gather(validation.folds, [result["scores"] for result in results]))
    resampled = np.moveaxis(divide(*held_out.ratios(choice.bootstraps)), 2, 0)
    return [
        paired_difference(value - choice.values[choice.best], each - choice.resampled)
        for value, each in zip(held_out.values()[0], resampled, strict=True)
    ]


def _score_swaps(study: Study, unit: tuple[np.ndarray, np.ndarray, str, Markers, Markers, Swaps]) -> Arrays:
    """The fold's own panel with each swap in turn. If it has both markers, the next of the `largest` panel moves up."""
    train, test, model, panel, largest, swaps = unit

    def fit(training: Training) -> Fitted:
        earlier_fits: dict[tuple, Model] = {}
        predictors = []
        for swap in swaps:
            places, features = swapped(largest.features, (swap,))
            markers = Markers(features, largest.penalty_weights[places]).first(len(panel.features))
            predictors.append(Predictor(markers.features, fit_model(training, model, markers, earlier=earlier_fits)))
        return Fitted(predictors)

    return {"scores": run_fold(study, train, test, fit).scores}
