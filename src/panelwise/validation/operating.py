"""Held-out predictions at an operating point. Each sample meets the thresholds of the fold that did not see it."""

from dataclasses import replace

import numpy as np

from panelwise.options.operating import Requirement
from panelwise.statistics.thresholds import prevalence_shift, thresholds_for
from panelwise.tasks import Predictions


def at_operating_point(held_out: Predictions, requirement: Requirement, prevalence: float | None = None) -> Predictions:
    """`held_out` are as cross-validation gave them, unless only the requirement is to change."""
    if prevalence is not None:
        assert held_out.prevalences is not None
        stated = np.full(len(held_out.thresholds), prevalence)
        held_out = held_out.with_log_odds_added(prevalence_shift(held_out.prevalences, prevalence))
        held_out = replace(held_out, thresholds=stated, prevalences=stated, stated_prevalence=prevalence)
    if "threshold" in requirement:
        return replace(held_out, thresholds=np.full(len(held_out.thresholds), requirement["threshold"]), rule_outs=None)
    if requirement:
        assert held_out.class_quantiles is not None
        thresholds, rule_outs = thresholds_for(requirement, held_out.class_quantiles)
        return replace(held_out, thresholds=thresholds, rule_outs=rule_outs)
    return held_out
