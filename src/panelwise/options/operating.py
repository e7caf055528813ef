"""Where the line between a positive and a negative call is drawn, and where the test will be used."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from panelwise.errors import InputError
from panelwise.options.base import Options, setting
from panelwise.spelling import option

Share = Annotated[float, Meta(ge=0.01, le=0.999)]
Probability = Annotated[float, Meta(ge=0.0001, le=0.9999)]
# What a threshold must achieve, by the name of the option that asked for it. Empty for the default threshold.
Requirement = dict[str, float]


@dataclass(frozen=True, kw_only=True)
class OperatingOptions(Options):
    specificity: Share | None = setting(
        None, "Set the threshold, within the training samples, for this specificity, such as 0.9."
    )
    sensitivity: Share | None = setting(
        None, "Set the threshold, within the training samples, for this sensitivity, such as 0.9."
    )
    threshold: Probability | None = setting(None, "Call a sample positive from this probability up.")
    rule_in: Share | None = setting(
        None, "With `rule_out`, two thresholds with a grey zone between them: the specificity of the upper one."
    )
    rule_out: Share | None = setting(None, "With `rule_in`: the sensitivity of the lower threshold.")
    prevalence: Probability | None = setting(
        None, "The share of positives where the test will be used, such as 0.05. Probabilities, PPV and NPV hold there."
    )

    @property
    def requirement(self) -> Requirement:
        names = ("specificity", "sensitivity", "threshold", "rule_in", "rule_out")
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def __post_init__(self) -> None:
        super().__post_init__()
        given = list(self.requirement)
        if given in (["rule_in"], ["rule_out"]):
            alone = "specificity" if self.rule_in else "sensitivity"
            raise InputError(
                f"A grey zone needs both {option('rule_in')} and {option('rule_out')}. For one threshold, use "
                f"{option(alone)}."
            )
        if len(given) > 1 and given != ["rule_in", "rule_out"]:
            raise InputError(
                f"{option(given[0])} and {option(given[1])} each set the threshold. Keep one, or ask for two "
                f"thresholds with a grey zone: {option('rule_in', self.rule_in or self.specificity or 0.9)} and "
                f"{option('rule_out', self.rule_out or self.sensitivity or 0.9)}."
            )

    def refuse_unless_two_classes(self, task_name: str) -> None:
        given = [*self.requirement, *["prevalence"] * (self.prevalence is not None)]
        if given and task_name != "binary":
            ways = {"multiclass": f"merge classes with {option('merge')}"}
            raise InputError(
                f"{option(given[0])} needs an outcome with two classes, and this is a {task_name} task. Drop it, or "
                f"find a panel for two classes: {ways.get(task_name, f'make them with {option("cut")}')}."
            )
