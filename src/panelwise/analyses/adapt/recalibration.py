"""With labels, the score's slope and level are learned too. The order of the patients stays as it is."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from panelwise.lazy import brentq
from panelwise.models.calibration import Calibration, fit_sigmoid
from panelwise.panel.operating import at_prevalence, meeting
from panelwise.panel.panel import Panel

_WORTH_OF_HOME = 20  # the slope at home counts for as much as this many new samples


def for_cohort(panel: Panel, prevalence: float) -> Panel:
    """Probabilities that hold in a cohort like this, unless the user has said where they should. No call changes."""
    point = panel.operating_point
    if panel.prevalence is None or point.is_prevalence_stated or "threshold" in point.requirement:
        return panel
    if not 0 < prevalence < 1:
        return panel
    moved = at_prevalence(panel, prevalence)
    return replace(moved, operating_point=replace(moved.operating_point, is_prevalence_stated=False))


def recalibrated(panel: Panel, scores: np.ndarray, y: np.ndarray) -> Panel:
    """A risk has no level of its own, so a survival panel is left as it is."""
    task, trust = panel.target.task, len(y) / (len(y) + _WORTH_OF_HOME)
    if task.name == "survival" or not np.ptp(scores):
        return panel
    measured = fit_sigmoid(scores, y)[0] if task.has_classes else max(np.polyfit(scores[:, 0], y, 1)[0], 0)
    slope = float(trust * measured + (1 - trust) * panel.calibration.slope)
    if task.positive is None:
        offset = 0.0 if task.has_classes else float(y.mean() - slope * scores.mean())
        return replace(panel, calibration=Calibration(slope, offset))
    reach = 50 + slope * abs(scores).max()
    offset = brentq(lambda offset: expit(slope * scores + offset).mean() - y.mean(), -reach, reach)
    return _with_its_operating_point(panel, Calibration(slope, offset), scores[:, 0], y)


def _with_its_operating_point(panel: Panel, calibration: Calibration, scores: np.ndarray, y: np.ndarray) -> Panel:
    """Each class keeps the shape that its scores had at home, around its new mean."""
    quantiles = panel.operating_point.class_quantiles
    if quantiles is not None:
        means = np.array([scores[y == code].mean() for code in (0, 1)])
        quantiles = quantiles + (means - quantiles.mean(axis=1))[:, None]
    point = replace(panel.operating_point, threshold=float(y.mean()), class_quantiles=quantiles)
    new = replace(panel, calibration=calibration, prevalence=float(y.mean()), operating_point=point)
    if panel.stated_prevalence is not None:
        new = at_prevalence(new, panel.stated_prevalence)
    return meeting(new, point.requirement) if point.requirement else new
