"""The options of `plan`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from panelwise.errors import InputError
from panelwise.options.base import Options, Tables, setting
from panelwise.spelling import option


@dataclass(frozen=True, kw_only=True)
class PlanOptions(Options):
    precision: Annotated[float, Meta(ge=0.001, le=0.3)] | None = setting(
        None, "How far the study's 95% interval may reach to each side; by default 0.05."
    )
    beat: Annotated[float, Meta(ge=0, le=0.999)] | None = setting(
        None, "A figure that the study's whole interval should lie above, such as an AUC of 0.75."
    )
    power: Annotated[float, Meta(ge=0.5, le=0.999)] = setting(0.8, "The chance that the study does `beat` it.")
    prevalence: Annotated[float, Meta(ge=0.0001, le=0.9999)] | None = setting(
        None, "The share of the study's patients who will be positive, or have the event. By default, the run's."
    )
    measure: Literal["auto", "sensitivity", "specificity"] = setting(
        "auto", "What the study is sized for. 'auto' is the run's main metric, such as the AUC."
    )
    expected: Annotated[float, Meta(ge=0.001, le=0.999)] | None = setting(
        None, "The true value to plan for. By default, the low end of the run's 95% interval."
    )
    learning_curve: bool = setting(True, "Repeat the run's search with fewer patients, to see whether more would help.")
    samples: Tables = setting((), "The run's clinical table, if it has moved.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.power != 0.8 and self.beat is None:
            raise InputError(f"{option('power')} is the chance of beating a figure. Name that with {option('beat')}.")
