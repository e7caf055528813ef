"""What the samples that found a panel can still tell, where the folder of its run is at hand."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from panelwise.analyses.adapt.summary import Refit
from panelwise.analyses.common.performance import main_metric
from panelwise.analyses.common.record import Record
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.errors import InputError, listing
from panelwise.models.fitting import linear
from panelwise.models.frozen import Model
from panelwise.panel.adapting import Adapted
from panelwise.panel.panel import Panel
from panelwise.preprocessing import Samples
from panelwise.spelling import option
from panelwise.study.splits import Stream, as_splits, generator
from panelwise.study.study import Design
from panelwise.tasks import Predictions
from panelwise.validation.home import Home

_LEAST_KEPT = 1 / 3


def with_home(panel: Panel, run: Record) -> Panel:
    """A panel of format 1 has no summaries of its own."""
    if panel.home is not None:
        return panel
    if (found := _samples(panel, run)) is None:
        raise InputError(
            "This panel is from an earlier release, and does not say how its markers differ between outcomes. Name "
            "the folder of its `discover` run, or find the panel again."
        )
    inputs, design = found
    return replace(panel, home=Home.of(inputs, design.task.strata(design.y)))


def evaluated_refit(panel: Panel, run: Record, new: Adapted) -> Refit | None:
    """None if no marker is absent."""
    if new.is_present.all():
        return None
    absent = list(np.array(panel.markers, object)[~new.is_present])
    refit = Refit(absent, _separation_kept(panel, new.refitted))
    if refit.separation_kept < _LEAST_KEPT:
        raise InputError(
            f"The data lack {listing(absent, 20)}, and the other markers keep only {refit.separation_kept:.0%} of the "
            "panel's separation. Measure those too, or find a panel among the features that both platforms have, "
            f"with `discover` and {option('candidates')}."
        )
    if (found := _samples(panel, run)) is None:
        return refit
    inputs, design = found
    padded = np.hstack([inputs, np.zeros((len(inputs), panel.covariate_preprocessor.n_features))])
    whole = panel.model.scores(padded)
    reduced, strata = np.empty_like(whole), design.task.strata(design.y)
    for train, test in as_splits(design.folds(5, 1, generator(design.seed, Stream.CALIBRATION))):
        home = Home.of(inputs[train], strata[train])
        reduced[test] = home.refitted(panel.model, new.is_present, design.task).scores(padded[test])
    with_all, without = (_metric(panel, design, scores) for scores in (whole, reduced))
    return replace(refit, metric=design.task.metric.name, with_all=with_all, without=without)


def _separation_kept(panel: Panel, refitted: Model) -> float:
    """Each pair of several classes counts alike, so that two that lie far apart do not hide two that have merged."""
    assert panel.home is not None
    home, models = panel.home, (panel.model, refitted)
    if len(panel.target.task.levels) <= 2:
        pairs = [[_separation(home, model) for model in models]]
    else:
        pairs = [
            [_separation(replace(home, means=home.means[[a, b]]), _contrast(model, a, b)) for model in models]
            for a, b in combinations(range(len(home.means)), 2)
        ]
    return float(np.mean([min(after / max(before, 1e-300), 1) for before, after in pairs]))


def _contrast(model: Model, first: int, second: int) -> Model:
    weights = model.arrays["coef"]
    return linear(weights[[first]] - weights[[second]], np.zeros(1))


def _separation(home: Home, model: Model) -> float:
    between, within = home.score_variances(model)
    # Where all had the event there is one stratum, and the spread of the risks is all there is to go by.
    return float(np.sqrt(between / max(within, 1e-3 * between, 1e-300) if len(home.means) > 1 else within))


def _metric(panel: Panel, design: Design, scores: np.ndarray) -> float:
    predictions = Predictions(design.task.link.outputs(scores, panel.calibration), np.zeros(len(scores)))
    return float(main_metric(design, predictions, np.ones((1, len(scores))))[0])


def _samples(panel: Panel, run: Record) -> tuple[np.ndarray, Design] | None:
    """The markers as the model took them, and their design."""
    if not isinstance(run.summary, DiscoverSummary):
        return None
    task, outcomes = panel.target.task, run.tables["outcomes"]
    values = run.tables["values"].iloc[:, 1:].to_numpy(float, copy=True)
    inputs = panel.preprocessor.scaling.apply(values.T, np.arange(len(panel.markers)), Samples(values)).T
    if task.has_classes:
        y = outcomes["observed"].map(task.levels.index).to_numpy(int)
    else:
        y = (outcomes["observed"] if "observed" in outcomes else outcomes[["time", "event"]]).to_numpy(float)
    patients = outcomes.get("patient", outcomes["sample_id"]).factorize()[0]
    return inputs, Design(y, task, patients, np.zeros(len(y), int), seed=0)
