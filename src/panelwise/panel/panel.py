"""A panel that is ready to apply: how to read the data, frozen preprocessing, model, calibration and threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from panelwise.dataset import Dataset
from panelwise.models.calibration import Calibration
from panelwise.models.frozen import Model
from panelwise.panel.ranges import Ranges, columns_of
from panelwise.preprocessing import Preprocessor, Samples
from panelwise.study.columns import Covariate, encode_all
from panelwise.study.outcome.coded import Target
from panelwise.tasks import Predictions
from panelwise.validation.home import Home


@dataclass(frozen=True)
class Reading:
    """How the training data were read, and what else it takes to find the panel's features in new data."""

    recipe: Mapping[str, Any] = field(default_factory=dict)  # see readers/recipe.py
    assay: str | None = None
    layers: tuple[str, ...] = ()  # in the order given
    width: int | None = None  # of an array, whose columns have only their positions for names
    # For each feature whose name the file repeats, the features before and after it.
    neighbours: Mapping[str, list[str]] = field(default_factory=dict)
    # If there were several cohorts: their column, and the one on whose scale values are read.
    cohort_column: str | None = None
    home_cohort: str | None = None


@dataclass(frozen=True)
class OperatingPoint:
    threshold: float  # an output from here up is a positive call
    rule_out: float | None = None  # from here up to the threshold lies the grey zone
    requirement: dict[str, float] = field(default_factory=dict)  # what the thresholds were set for
    is_prevalence_stated: bool = False  # or else the panel's is that of its training samples
    # (2, levels): the model's scores in unseen negatives and positives, from which any threshold can be set.
    class_quantiles: np.ndarray | None = None


@dataclass(frozen=True)
class Panel:
    target: Target
    reading: Reading
    markers: tuple[str, ...]
    references: tuple[str, ...]  # other features, against which each sample is normalised
    preprocessor: Preprocessor  # for a table of the markers, then the references
    covariates: tuple[Covariate, ...]
    covariate_preprocessor: Preprocessor
    model_name: str
    model: Model
    calibration: Calibration
    prevalence: float | None  # of the positive class, at which the probabilities hold
    operating_point: OperatingPoint
    ranges: Ranges
    supported: bool | None = None  # whether its run found signal
    home: Home | None = None  # format 1 has none
    covariates_alone: Model | None = None  # what the markers must improve on

    @property
    def stated_prevalence(self) -> float | None:
        return self.prevalence if self.operating_point.is_prevalence_stated else None

    def values(self, data: Dataset) -> np.ndarray:
        return columns_of(data, self.markers + self.references)

    def samples(self, data: Dataset, columns: Sequence[str] | None = None) -> Samples:
        """For a preprocessor: the markers and references, or else these columns."""
        table = self.values(data) if columns is None else columns_of(data, columns)
        return Samples(table, all_covariates=encode_all(self.covariates, data))

    def on_model_scale(self, data: Dataset) -> np.ndarray:
        """The markers normalised and logged, one column each."""
        return self.preprocessor.on_model_scale(self.samples(data)).T

    def inputs(self, data: Dataset) -> np.ndarray:
        covariates = Samples(encode_all(self.covariates, data))
        return np.hstack([self.preprocessor.apply(self.samples(data)), self.covariate_preprocessor.apply(covariates)])

    def predict(self, data: Dataset) -> Predictions:
        outputs = self.target.task.link.outputs(self.model.scores(self.inputs(data)), self.calibration)
        point, ones = self.operating_point, np.ones(data.n_samples)
        return Predictions(
            outputs,
            thresholds=point.threshold * ones,
            rule_outs=None if point.rule_out is None else point.rule_out * ones,
            prevalences=None if self.prevalence is None else self.prevalence * ones,
            stated_prevalence=self.stated_prevalence,
        )

    def contributions(self, data: Dataset) -> np.ndarray:
        """Shape (samples, markers): how far the top score falls when a marker is put at its training mean."""
        inputs = self.inputs(data)
        scores = self.model.scores(inputs)
        rows, leading = np.arange(len(inputs)), scores.argmax(axis=1)
        without = (self.model.scores(inputs * (np.arange(inputs.shape[1]) != j)) for j in range(len(self.markers)))
        return self.calibration.slope * np.column_stack([(scores - each)[rows, leading] for each in without])

    def weights(self) -> np.ndarray:
        return score_shares(self.model, len(self.markers) + self.covariate_preprocessor.n_features)


def score_shares(model: Model, count: int) -> np.ndarray:
    """The share of the score that rests on each input. A nonlinear model is taken to use all equally."""
    sizes = np.linalg.norm(model.arrays["coef"], axis=0) if model.kind == "linear" else np.ones(count)
    return sizes / max(sizes.sum(), 1e-300)


@dataclass(frozen=True)
class PanelSet:
    """One panel under the empty name, or one for each level of the column `by`."""

    panels: dict[str, Panel]
    by: str | None = None
    groups: str | None = None

    @property
    def reading(self) -> Reading:
        return next(iter(self.panels.values())).reading

    @property
    def features(self) -> list[str]:
        """All that new data must have."""
        return list(dict.fromkeys(name for panel in self.panels.values() for name in panel.markers + panel.references))
