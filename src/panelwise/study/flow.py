"""How many samples and features are left after each step, as a paper's flow diagram shows."""

from dataclasses import dataclass

from panelwise.dataset import Dataset
from panelwise.fields import Fields
from panelwise.notices import Notice


@dataclass(frozen=True, eq=False)
class FlowStep(Fields):
    step: str
    samples: int
    features: int


class Flow:
    """Collects the steps, and the notices that say what they left out."""

    def __init__(self, data: Dataset, start: str = "As read") -> None:
        self.steps = [FlowStep(start, data.n_samples, data.n_features)]
        self.notices: list[Notice] = []

    def add(self, step: str, samples: int | None = None, features: int | None = None) -> None:
        """A count that is not given stays as it was."""
        last = self.steps[-1]
        samples = last.samples if samples is None else int(samples)
        self.steps.append(FlowStep(step, samples, last.features if features is None else int(features)))
