"""Remove each sample's sequencing depth or loading."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelwise.preprocessing.loading import Normaliser
from panelwise.preprocessing.step import Block, Samples, Step


@dataclass(frozen=True)
class RemoveLoading(Step):
    layers: np.ndarray  # each feature's layer
    normalisers: tuple[Normaliser | None, ...]  # one for each layer

    @classmethod
    def learn(cls, block: Block) -> Self:
        plan = block.plan
        if plan.normaliser and plan.log_sizes is not None:
            block.values[:] = plan.normaliser.remove(block.values, plan.log_sizes)
        return cls(np.full(len(block.values), block.layer_number), tuple(each.normaliser for each in block.plans))

    def apply(self, values: np.ndarray, features: np.ndarray, samples: Samples) -> np.ndarray:
        for layer, normaliser in enumerate(self.normalisers):
            in_layer = self.layers[features] == layer
            if normaliser is not None and in_layer.any():
                log_sizes = normaliser.log_sizes(samples.values(normaliser.features))
                values[in_layer] = normaliser.remove(values[in_layer], log_sizes)
        return values

    def term(self, inner: str, feature: int) -> str:
        if (normaliser := self.normaliser_of(feature)) is None:
            return inner
        return f"({inner} {'-' if normaliser.logged else '/'} {self.loading_name(self.layers[feature])})"

    def normaliser_of(self, feature: int) -> Normaliser | None:
        return self.normalisers[self.layers[feature]]

    def loading_name(self, layer: int) -> str:
        return "loading" if len(self.normalisers) == 1 else f"loading {layer + 1}"
