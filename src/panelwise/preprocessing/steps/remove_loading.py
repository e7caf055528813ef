"""Remove each sample's sequencing depth or loading."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelwise.kernels.scaling import extremes
from panelwise.preprocessing.loading import Normaliser
from panelwise.preprocessing.step import Block, Samples, Step


@dataclass(frozen=True)
class RemoveLoading(Step):
    layers: np.ndarray  # each feature's layer
    normalisers: tuple[Normaliser | None, ...]  # one for each layer
    is_exempt: np.ndarray  # a flag or a constant, which would only take the loading on

    @classmethod
    def learn(cls, block: Block) -> Self:
        plan, values = block.plan, block.values
        is_exempt = np.zeros(len(values), bool)
        if plan.normaliser and plan.log_sizes is not None:
            if not plan.shallow_read:
                lowest, highest = extremes(values)
                is_exempt = ((values == lowest[:, None]) | (values == highest[:, None])).all(axis=1)
            np.copyto(values, plan.normaliser.remove(values, plan.log_sizes), where=~is_exempt[:, None])
        return cls(np.full(len(values), block.layer_number), tuple(each.normaliser for each in block.plans), is_exempt)

    def apply(self, values: np.ndarray, features: np.ndarray, samples: Samples) -> np.ndarray:
        for layer, normaliser in enumerate(self.normalisers):
            in_layer = (self.layers[features] == layer) & np.logical_not(self.is_exempt[features])
            if normaliser is not None and in_layer.any():
                log_sizes = normaliser.log_sizes(samples.values(normaliser.features))
                values[in_layer] = normaliser.remove(values[in_layer], log_sizes)
        return values

    def term(self, inner: str, feature: int) -> str:
        if (normaliser := self.normaliser_of(feature)) is None:
            return inner
        if normaliser.base:
            inner = f"({normaliser.base:.10g}^{inner} - 1)"
        return f"({inner} {'-' if normaliser.logged else '/'} {self.loading_name(self.layers[feature])})"

    def normaliser_of(self, feature: int) -> Normaliser | None:
        return None if self.is_exempt[feature] else self.normalisers[self.layers[feature]]

    def loading_name(self, layer: int) -> str:
        return "loading" if len(self.normalisers) == 1 else f"loading {layer + 1}"
