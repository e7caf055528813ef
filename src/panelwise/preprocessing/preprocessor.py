"""All the steps together: learned from training samples, then applied to any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from panelwise.preprocessing.plan import Plan, plan_layer
from panelwise.preprocessing.settings import Layer, Outcomes, Preparation
from panelwise.preprocessing.step import Block, Samples, Step
from panelwise.preprocessing.steps import STEPS, FillGaps, RemoveLoading, Standardise, TakeLogs

_BLOCK = 2**17  # values


@dataclass(frozen=True)
class Preprocessor:
    steps: dict[str, Step]

    @property
    def loading(self) -> RemoveLoading:
        return cast(RemoveLoading, self.steps["loading"])

    @property
    def logs(self) -> TakeLogs:
        return cast(TakeLogs, self.steps["logs"])

    @property
    def gaps(self) -> FillGaps:
        return cast(FillGaps, self.steps["gaps"])

    @property
    def scaling(self) -> Standardise:
        return cast(Standardise, self.steps["scaling"])

    @property
    def n_features(self) -> int:
        return len(self.scaling.means)

    @property
    def usable(self) -> np.ndarray:
        """The features that vary, and have enough values."""
        return np.flatnonzero(self.scaling.spreads)

    def _through(self, samples: Samples, features: np.ndarray | None, until: str | None) -> np.ndarray:
        features = np.arange(self.n_features) if features is None else features
        values = samples.values(features).astype(float, copy=False)
        for name, step in self.steps.items():
            if name == until:
                break
            values = step.apply(values, features, samples)
        return values

    def measured(self, samples: Samples, features: np.ndarray | None = None) -> np.ndarray:
        """Shape (features, samples), normalised and logged. Gaps stay NaN, and values beyond a limit ±inf."""
        return self._through(samples, features, until="gaps")

    def on_model_scale(self, samples: Samples, features: np.ndarray | None = None) -> np.ndarray:
        """As `measured`, with undetected values at their floor or ceiling."""
        return self._through(samples, features, until="scaling")

    def apply(self, samples: Samples, features: np.ndarray | None = None) -> np.ndarray:
        """Shape (samples, features), ready for a model."""
        return self._through(samples, features, until=None).T

    def term(self, name: str, feature: int) -> str:
        """A feature as it stands in the printed formula."""
        for step in self.steps.values():
            name = step.term(name, feature)
        return name

    def narrowed(self, features: np.ndarray) -> tuple[np.ndarray, Preprocessor]:
        """The columns that `features` need (themselves, then references), and a preprocessor for a table of those."""
        layers = self.loading.layers[features]
        normalisers = [each if layer in layers else None for layer, each in enumerate(self.loading.normalisers)]
        with_references = np.concatenate([features, *(each.features for each in normalisers if each)])
        needed = np.concatenate([features, np.setdiff1d(with_references, features)])
        new_places = np.zeros(self.n_features, int)
        new_places[needed] = np.arange(len(needed))
        moved = tuple(each and replace(each, features=new_places[each.features]) for each in normalisers)
        steps = {name: step.of_features(features) for name, step in self.steps.items()}
        return needed, Preprocessor(steps | {"loading": replace(self.loading.of_features(features), normalisers=moved)})


def learn(
    samples: Samples, asked: Preparation, layers: Sequence[Layer] = (), outcomes: Outcomes | None = None
) -> tuple[Preprocessor, np.ndarray]:
    """Learn every step from these samples alone. Also returns them prepared, with dropped features set to zero."""
    columns = samples.table.T
    rows = np.arange(len(samples.table)) if samples.rows is None else samples.rows
    layers = layers or [Layer(0, len(columns))]
    plans = [plan_layer(columns, rows, layer, asked, outcomes) for layer in layers]
    return learn_as_planned(samples, asked, layers, plans, outcomes)


def learn_as_planned(
    samples: Samples,
    asked: Preparation,
    layers: Sequence[Layer],
    plans: Sequence[Plan],
    outcomes: Outcomes | None = None,
) -> tuple[Preprocessor, np.ndarray]:
    """As `learn`, where it is already decided what each layer needs."""
    columns = samples.table.T
    rows = np.arange(len(samples.table)) if samples.rows is None else samples.rows
    prepared = np.empty((len(columns), len(rows)), asked.precision)
    width = max(_BLOCK // len(rows), 1)
    learned = []
    for number, layer in enumerate(layers):
        # A table without columns, as of no covariates, still has one empty block.
        for start in range(layer.start, max(layer.stop, 1), width):
            features = slice(start, min(start + width, layer.stop))
            values = columns[features].take(rows, axis=1)
            sides = None
            if layer.limits is not None:
                sides = np.where(np.isinf(values), np.sign(values), 0)
                values[sides != 0] = np.nan
            block = Block(values, sides, features, number, layer, plans, samples, asked, outcomes)
            for name, step in STEPS.items():
                block.learned[name] = step.learn(block)
            prepared[features] = values
            learned.append(block.learned)
    steps = {name: step.joined([each[name] for each in learned]) for name, step in STEPS.items()}
    return Preprocessor(steps), prepared.T
