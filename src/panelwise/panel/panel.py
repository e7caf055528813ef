"""A panel that is ready to apply: how to read the data, frozen preprocessing, model, calibration and threshold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from panelwise.dataset import Dataset
from panelwise.models.calibration import Calibration
from panelwise.models.frozen import Model
from panelwise.panel.ranges import Ranges, columns_of
from panelwise.preprocessing import Preprocessor
from panelwise.study.columns import Covariate, encode_all
from panelwise.study.outcomes import Target
from panelwise.tasks import Held


@dataclass(frozen=True)
class Reading:
    """How the training data were read, and what else it takes to find the panel's features in new data."""

    recipe: Mapping[str, Any] = field(default_factory=dict)  # see readers/recipe.py
    assay: str | None = None
    layers: tuple[str, ...] = ()  # in the order given
    width: int | None = None  # of an array, whose columns have only their positions for names
    # For each feature whose name the file repeats, the features before and after it.
    neighbours: Mapping[str, list[str]] = field(default_factory=dict)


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
    threshold: float  # the operating point
    ranges: Ranges
    supported: bool | None = None  # whether its run found signal

    def values(self, data: Dataset) -> np.ndarray:
        return columns_of(data, self.markers + self.references)

    def on_model_scale(self, data: Dataset) -> np.ndarray:
        """The markers normalised and logged, one column each."""
        return self.preprocessor.on_model_scale(self.values(data), np.arange(len(self.markers))).T

    def inputs(self, data: Dataset) -> np.ndarray:
        markers = self.preprocessor.apply(self.values(data), np.arange(len(self.markers)))
        covariates = encode_all(self.covariates, data)
        return np.hstack([markers, self.covariate_preprocessor.apply(covariates, np.arange(covariates.shape[1]))])

    def predict(self, data: Dataset) -> Held:
        outputs = self.target.task.outputs(self.model.scores(self.inputs(data)), self.calibration)
        return Held(outputs, np.full(data.n_samples, self.threshold))

    def contributions(self, data: Dataset) -> np.ndarray:
        """Shape (samples, markers): how far the top score falls when a marker is put at its training mean."""
        inputs = self.inputs(data)
        scores = self.model.scores(inputs)
        rows, leading = np.arange(len(inputs)), scores.argmax(axis=1)
        without = (self.model.scores(inputs * (np.arange(inputs.shape[1]) != j)) for j in range(len(self.markers)))
        return self.calibration.slope * np.column_stack([(scores - each)[rows, leading] for each in without])

    def weights(self) -> np.ndarray:
        return input_weights(self.model, len(self.markers) + len(self.covariate_preprocessor.means))


def input_weights(model: Model, count: int) -> np.ndarray:
    """The share of the score that rests on each input. A model that is no formula is taken to use all alike."""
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
