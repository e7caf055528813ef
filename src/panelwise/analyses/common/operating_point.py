"""What a two-class panel's calls achieve at its thresholds, in samples that had no part in setting them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from panelwise.analyses.common import performance
from panelwise.analyses.common.summary import MetricInterval
from panelwise.fields import Fields
from panelwise.notices import Notice, warning
from panelwise.options.operating import Requirement
from panelwise.panel.operating import meeting
from panelwise.panel.panel import Panel
from panelwise.statistics.intervals import Interval, Resampled, summarise
from panelwise.statistics.thresholds import predictive_values, weights_at_prevalence
from panelwise.study.study import Design
from panelwise.tasks import Predictions
from panelwise.validation.operating import at_operating_point
from panelwise.wording import percentage, proportion, with_interval

_MEASURES = {"sensitivity": "sensitivity", "specificity": "specificity", "ppv": "PPV", "npv": "NPV"}
_OFFERED = [{name: share} for name in ("sensitivity", "specificity") for share in (0.8, 0.9, 0.95)]
# For each option: the measure that it asks for, and the class that this is measured in.
_REQUIRED = {
    "specificity": ("specificity", 0),
    "sensitivity": ("sensitivity", 1),
    "rule_in": ("specificity", 0),
    "rule_out": ("sensitivity", 1),
}


@dataclass(frozen=True, eq=False)
class Calls(Fields):
    """A threshold, and how calls from it up have done. `intervals` has the 95% interval of each measure."""

    threshold: float | None
    sensitivity: float | None = None
    specificity: float | None = None
    ppv: float | None = None
    npv: float | None = None
    intervals: dict[str, MetricInterval] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class OperatingSummary(Calls):
    """The threshold for a positive call. With a grey zone it is the upper one, and `rule_out` is the lower one."""

    requirement: dict[str, float] = field(default_factory=dict)
    prevalence: float | None = None  # if one was stated. Otherwise the PPV and NPV are those of the measured cohort
    measured_in: str | None = None  # "cross-validation" or "validation"
    rule_out: Calls | None = None
    grey_zone: MetricInterval | None = None  # the share of samples in it


def unmeasured(panels: Sequence[Panel]) -> OperatingSummary | None:
    """None unless there are two classes. The panels of several strata may have no one threshold."""
    panel, point = panels[0], panels[0].operating_point
    if panel.target.task.positive is None:
        return None
    return OperatingSummary(
        point.threshold if all(each.operating_point.threshold == point.threshold for each in panels) else None,
        requirement=point.requirement,
        prevalence=panel.stated_prevalence,
        rule_out=None if point.rule_out is None else Calls(point.rule_out),
    )


def measured(
    point: OperatingSummary | None, design: Design, predictions: Predictions, inflation: float, measured_in: str
) -> OperatingSummary | None:
    if point is None:
        return None
    weights = performance.resampling(design) * design.balancing_weights()
    point = _with(point, performance.call_intervals(design, predictions, weights, inflation))
    rule_out = grey_zone = None
    if point.rule_out and predictions.rule_outs is not None:
        lower = replace(predictions, thresholds=predictions.rule_outs)
        rule_out = _with(point.rule_out, performance.call_intervals(design, lower, weights, inflation))
        weights = weights_at_prevalence(design.y, weights, point.prevalence)
        shares = Resampled(weights @ predictions.in_grey_zone / weights.sum(axis=1), "share", len(design.y))
        grey_zone = MetricInterval(*summarise({"": shares}, inflation)[""])
    return replace(point, measured_in=measured_in, rule_out=rule_out, grey_zone=grey_zone)


def as_in_training(point: OperatingSummary | None, trained: OperatingSummary | None) -> OperatingSummary | None:
    """For samples without outcomes: the run's own figures, if the calls are still made by the rule that it measured."""
    if point is None or trained is None or point.requirement != trained.requirement:
        return point
    if point.prevalence == trained.prevalence:
        return replace(trained, threshold=point.threshold)
    if "threshold" in point.requirement or point.prevalence is None:
        return point
    rule_out = point.rule_out and trained.rule_out and _moved(point.rule_out, trained.rule_out, point.prevalence)
    return replace(_moved(point, trained, point.prevalence), measured_in=trained.measured_in, rule_out=rule_out)


def _moved[AnyCalls: Calls](calls: AnyCalls, trained: Calls, prevalence: float) -> AnyCalls:
    found = {
        name: Interval(*np.array(list(trained.intervals[name].values()), float))
        for name in ("sensitivity", "specificity")
    }
    found["PPV"], found["NPV"] = predictive_values(found["sensitivity"], found["specificity"], prevalence)
    return _with(calls, found)


def _with[AnyCalls: Calls](calls: AnyCalls, metrics: Mapping[str, Interval]) -> AnyCalls:
    found = {key: MetricInterval(*metrics[name]) for key, name in _MEASURES.items()}
    return replace(
        calls,
        sensitivity=found["sensitivity"].value,
        specificity=found["specificity"].value,
        ppv=found["ppv"].value,
        npv=found["npv"].value,
        intervals=found,
    )


def other_points(panel: Panel, design: Design, held_out: Predictions, inflation: float) -> dict[str, pd.DataFrame]:
    """What other common requirements would give, each set and measured as the panel's own was."""
    if held_out.class_quantiles is None:
        return {}
    weights, rows = performance.resampling(design) * design.balancing_weights(), []
    for requirement in _OFFERED:
        ((required, share),) = requirement.items()
        row = {"required": required, "share": share, "threshold": meeting(panel, requirement).operating_point.threshold}
        found = performance.call_intervals(design, at_operating_point(held_out, requirement), weights, inflation)
        for key, name in _MEASURES.items():
            row |= dict(zip((key, f"{key}_low", f"{key}_high"), found[name], strict=True))
        rows.append(row)
    return {"thresholds": pd.DataFrame(rows)}


def too_few_to_set(requirement: Requirement, design: Design) -> list[Notice]:
    """The highest of n scores has a specificity of n / (n + 1). Beyond that, a threshold is an extrapolation."""
    notices = []
    for name in filter(_REQUIRED.__contains__, requirement):
        (measure, code), share = _REQUIRED[name], requirement[name]
        count, needed = len(np.unique(design.patients[design.y == code])), int(np.ceil(share / (1 - share) - 1e-9))
        if count < needed:
            text = (
                f"A {measure} of {percentage(share)} takes at least {needed:,} patients who are "
                f"{design.task.levels[code]}, and there are {count:,}. The threshold is extrapolated: trust only the "
                f"measured {measure} and its interval."
            )
            notices.append(warning("threshold_extrapolated", text, name, needed=needed))
    return notices


def shortfalls(point: OperatingSummary | None) -> list[Notice]:
    """A warning for each requirement that the whole interval falls short of."""
    notices = []
    for name in filter(_REQUIRED.__contains__, point.requirement if point else ()):
        assert point is not None
        measure, calls = _REQUIRED[name][0], point.rule_out if name == "rule_out" else point
        found = calls.intervals.get(measure) if calls else None
        if found and found.high is not None and found.high < point.requirement[name]:
            text = (
                f"The threshold was set for a {measure} of {percentage(point.requirement[name])}, but unseen samples "
                f"gave {with_interval(found)}."
            )
            notices.append(warning("requirement_missed", text, name))
    return notices


def sentence(point: OperatingSummary | None, is_from_training: bool = False) -> str:
    """For the verdict, with a space before it. Empty unless the user chose a threshold or a prevalence."""
    if point is None or point.threshold is None or not point.intervals or not (point.requirement or point.prevalence):
        return ""
    found = point.intervals
    where = " in the training cohort" if is_from_training else ""
    if point.rule_out:
        lower, grey = point.rule_out, point.grey_zone
        text = (
            f" A probability of {point.threshold:.3g} or more rules in, with a specificity of "
            f"{with_interval(found['specificity'])}{where}; one below {lower.threshold:.3g} rules out, with a "
            f"sensitivity of {with_interval(lower.intervals['sensitivity'])}."
        )
        text += f" The grey zone holds {grey.value:.0%} of samples." if grey else ""
        npv = lower.intervals["npv"]
    else:
        text = (
            f" At a threshold of {point.threshold:.3g}, the sensitivity{where} is "
            f"{with_interval(found['sensitivity'])} and the specificity {with_interval(found['specificity'])}."
        )
        npv = found["npv"]
    if point.prevalence:
        text += (
            f" At a prevalence of {percentage(point.prevalence)}, the PPV is {proportion(found['ppv'].value)} "
            f"and the NPV {proportion(npv.value)}."
        )
    return text
