"""Whether the probabilities and the threshold hold in a validation, beside the ranking."""

import numpy as np
from scipy.special import expit, logit

from panelwise.analyses.validate.summary import PredictSummary
from panelwise.notices import Notice, warning
from panelwise.spelling import option
from panelwise.study.study import Design
from panelwise.tasks import Predictions
from panelwise.wording import number

_SURE = 3.0  # standard errors
_LARGE = 0.5  # standard deviations of the scores among alike patients
_LEAST_SPREAD = 0.1  # of probabilities; where all are nearly 0 or 1, a tiny shift is sure and harmless
_MOST_MIX_UPS = 0.15  # share of the patients
_FEW = 3


def moved_level(design: Design, predictions: Predictions) -> list[Notice]:
    """A warning if the scores of all outcomes moved together, which another mix of cases cannot explain."""
    outputs, y = predictions.outputs[:, 0], design.y
    if design.task.name == "regression":
        errors = outputs - y
        shift, spread, size = errors.mean(), errors.std(), float(design.n_patients)
    elif design.task.positive is not None and not design.shortfall(_FEW):
        # Restated for an even mix of the classes, probabilities that hold have a mean of a half in such a mix.
        prevalences = predictions.thresholds if predictions.prevalences is None else predictions.prevalences
        evidence = expit(logit(outputs.clip(1e-12, 1 - 1e-12)) - logit(prevalences)) - 0.5
        classes = [evidence[y == code] for code in (0, 1)]
        shift, spread = np.mean([own.mean() for own in classes]), np.sqrt(np.mean([own.var() for own in classes]))
        spread = max(spread, _LEAST_SPREAD)
        size = 4 * design.n_patients * y.mean() * (1 - y.mean())
    else:
        return []
    if not abs(shift) > spread * max(_LARGE, _SURE / np.sqrt(size)):
        return []
    spoiled = "The threshold and the probabilities" if design.task.has_classes else "The predicted values"
    text = (
        f"{spoiled} do not hold here: the scores are too {'high' if shift > 0 else 'low'} on average, as when a "
        f"laboratory measures at another level. `adapt` with {option('target')} corrects that."
    )
    return [warning("level_moved", text, shift=float(shift))]


def too_many_suspects(design: Design, is_suspect: np.ndarray) -> list[Notice]:
    if len(np.unique(design.patients[is_suspect])) <= max(_FEW, _MOST_MIX_UPS * design.n_patients):
        return []
    text = (
        f"The panel is confidently wrong about {is_suspect.sum():,} of {len(is_suspect):,} samples. That is too many "
        "to be mix-ups, so none is listed as one. Check how the outcome is coded, and see `adapt`."
    )
    return [warning("often_wrong", text)]


def calibration_and_calls(summary: PredictSummary) -> str:
    """For the verdict, with a space before it."""
    found = {name: each.value for name, each in summary.metrics.items()}
    calls, total = summary.calls, sum(summary.calls.values())
    counts = ", ".join(f"{count:,} {name}" for name, count in calls.items())
    called = f"All {total:,} are called {next(iter(calls))}" if len(calls) == 1 else f"Calls: {counts}"
    if summary.task == "regression":
        error, bias = number(found.get("MAE")), summary.mean_error or 0.0
        side = "high" if bias > 0 else "low"
        return f" Predictions are off by {error} on average, and their mean is {number(abs(bias))} too {side}."
    if summary.task == "survival":
        ratio = number(found.get("hazard ratio, high against low risk"))
        return f" {called}." + f" The hazard ratio between them is {ratio}." * (len(calls) > 1)
    if summary.task == "multiclass":
        return f" {called}. The Brier score of the probabilities is {number(found.get('Brier score'))}."
    bias, slope = -(found.get("observed less predicted rate") or 0.0), found.get("calibration slope")
    level = f"{abs(bias) * 100:.0f} points too {'high' if bias > 0 else 'low'}" if abs(bias) >= 0.015 else "right"
    text = f" Probabilities are {level} on average"
    text += f", with a calibration slope of {number(slope)}." if slope is not None and np.isfinite(slope) else "."
    point = summary.operating_point
    if point and (point.requirement or point.prevalence):  # the operating point has a sentence of its own
        return text + f" {called}." * (len(calls) == 1)
    rates = f"sensitivity {number(found.get('sensitivity'))}, specificity {number(found.get('specificity'))}"
    return f"{text} {called}: {rates}." if len(calls) == 1 else f"{text} At the panel's threshold: {rates}."
