"""Give a panel the prevalence and the thresholds that were asked for. No new sample has a say in them."""

from dataclasses import replace

from panelwise.errors import InputError
from panelwise.options.operating import OperatingOptions, Requirement
from panelwise.panel.panel import Panel, PanelSet
from panelwise.spelling import option
from panelwise.statistics.thresholds import prevalence_shift, shifted, thresholds_for


def as_asked(panel: Panel, asked: OperatingOptions) -> Panel:
    """What is not asked for stays as it is."""
    asked.refuse_unless_two_classes(panel.target.task.name)
    if asked.prevalence is not None:
        panel = at_prevalence(panel, asked.prevalence)
    return meeting(panel, asked.requirement) if asked.requirement else panel


def all_as_asked(panels: PanelSet, asked: OperatingOptions) -> PanelSet:
    return replace(panels, panels={name: as_asked(panel, asked) for name, panel in panels.panels.items()})


def at_prevalence(panel: Panel, prevalence: float) -> Panel:
    """The thresholds move with the probabilities, so no call changes, unless the user chose the probability."""
    if panel.prevalence is None:
        raise InputError(
            f"This panel does not say at which prevalence it was trained, which {option('prevalence')} needs. "
            "Drop that, or find the panel again with this release."
        )
    shift = float(prevalence_shift(panel.prevalence, prevalence))
    point = replace(panel.operating_point, is_prevalence_stated=True)
    if "threshold" not in point.requirement:
        rule_out = None if point.rule_out is None else float(shifted(point.rule_out, shift))
        point = replace(point, threshold=float(shifted(point.threshold, shift)), rule_out=rule_out)
    calibration = replace(panel.calibration, offset=panel.calibration.offset + shift)
    return replace(panel, calibration=calibration, prevalence=prevalence, operating_point=point)


def meeting(panel: Panel, requirement: Requirement) -> Panel:
    point = replace(panel.operating_point, requirement=requirement, rule_out=None)
    if "threshold" in requirement:
        return replace(panel, operating_point=replace(point, threshold=requirement["threshold"]))
    if point.class_quantiles is None:
        raise InputError(
            f"{option(next(iter(requirement)))} needs the scores of the training classes, which only a panel from "
            f"this release's `discover` holds. Find the panel again, or give a {option('threshold')}."
        )
    log_odds = panel.calibration.slope * point.class_quantiles + panel.calibration.offset
    threshold, rule_out = thresholds_for(requirement, log_odds)
    point = replace(point, threshold=float(threshold), rule_out=None if rule_out is None else float(rule_out))
    return replace(panel, operating_point=point)
