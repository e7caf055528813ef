"""What a step of the preprocessing is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from panelwise.preprocessing.plan import Plan
from panelwise.preprocessing.settings import Layer, Outcomes, Preparation


@dataclass(frozen=True)
class Samples:
    """Some rows of a table as it was read, with their annotations."""

    table: np.ndarray  # (samples, features); NaN is a gap, and -inf and inf lie beyond a limit
    rows: np.ndarray | None = None  # None is all of them
    all_covariates: np.ndarray | None = None  # a row for each row of the table

    def values(self, features: np.ndarray) -> np.ndarray:
        """A copy, with a row for each feature."""
        return self.table.T[features] if self.rows is None else self.table.T[np.ix_(features, self.rows)]

    @property
    def covariates(self) -> np.ndarray | None:
        """Shape (samples, terms): the annotations that a panel asks of every sample."""
        if self.all_covariates is None or self.rows is None:
            return self.all_covariates
        return self.all_covariates[self.rows]


@dataclass
class Block:
    """Neighbouring features of one layer in the training samples, few enough to stay in the processor's cache."""

    values: np.ndarray  # (features, samples), as the steps so far have left them; NaN unless measured
    sides: np.ndarray | None  # -1 below a limit, 1 above it, else 0; None if the layer has no such values
    features: slice  # their places in the table
    layer_number: int
    layer: Layer
    plans: Sequence[Plan]  # of all layers
    samples: Samples
    asked: Preparation
    outcomes: Outcomes | None
    learned: dict[str, Any] = field(default_factory=dict)  # the earlier steps, by name
    # Shape (2, features): the bounds that all samples' values were held within, or -inf and inf.
    common_limits: np.ndarray | None = None

    @property
    def plan(self) -> Plan:
        return self.plans[self.layer_number]


class Step(ABC):
    """Subclass it as a frozen dataclass, whose fields are what was learned and are saved with the panel.

    A field that is an array has one entry for each feature. Any other field is the same for all blocks.
    """

    @classmethod
    @abstractmethod
    def learn(cls, block: Block) -> Self:
        """Learn from `block.values`, and transform them in place."""

    @abstractmethod
    def apply(self, values: np.ndarray, features: np.ndarray, samples: Samples) -> np.ndarray:
        """Transform `values`, which has a row for each of `features` and may be overwritten."""

    @abstractmethod
    def term(self, inner: str, feature: int) -> str:
        """The step in the panel's printed formula. `inner` is the feature as the earlier steps wrote it."""

    def of_features(self, features: np.ndarray) -> Self:
        return type(self)(
            **{name: value[features] if _is_array(value) else value for name, value in vars(self).items()}
        )

    @classmethod
    def joined(cls, blocks: Sequence[Self]) -> Self:
        return cls(
            **{
                name: np.concatenate([getattr(each, name) for each in blocks]) if _is_array(value) else value
                for name, value in vars(blocks[0]).items()
            }
        )


def _is_array(value: object) -> bool:
    return isinstance(value, np.ndarray)
