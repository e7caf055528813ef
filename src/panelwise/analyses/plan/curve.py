"""The learning curve as a table, and what it says about collecting more samples."""

from dataclasses import replace

import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import MetricInterval
from panelwise.analyses.plan.summary import PlanSummary
from panelwise.execution.workers import Workers
from panelwise.notices import note
from panelwise.statistics.intervals import Z
from panelwise.study.study import Study
from panelwise.validation.estimate import outer_folds
from panelwise.validation.learning_curve import learning_curve
from panelwise.validation.method import Method
from panelwise.wording import with_interval

_WORTH_HAVING = 0.03  # a gain in the main metric


def with_learning_curve(
    record: Record[PlanSummary], study: Study, method: Method, repeats: int | None, workers: Workers
) -> Record[PlanSummary]:
    curve = learning_curve(study, method, outer_folds(study, method, repeats), workers)
    if len(curve) < 3:
        return without_learning_curve(record, "half of the patients are too few to train on. More would surely help")
    choices = [validation.choice for validation in curve.values()]
    table = pd.DataFrame([choice.estimate() for choice in choices])
    table.insert(0, "n_training", [round(size) for size in curve])
    half, whole = choices[-3], choices[-1]
    gain = whole.gain_over(half.value, half.resampled)
    found = f"Doubling the training patients changed the {record.summary.curve_metric} by "
    found += with_interval(gain._asdict())
    if whole.estimate().low <= record.summary.chance:
        helps, text = None, "The learning curve stays near chance, so it cannot say whether more samples would help."
    elif gain.value >= _WORTH_HAVING and gain.value > (gain.value - gain.low) / Z:
        helps, text = True, f"{found}, so more discovery samples would likely help."
    elif gain.high < _WORTH_HAVING:
        helps, text = False, f"{found}, so more discovery samples would add little."
    else:
        helps, text = None, f"{found}, which leaves open whether more discovery samples would help."
    verdict = f"{record.summary.verdict} {text}"
    summary = replace(record.summary, verdict=verdict, doubling_gain=MetricInterval(*gain), more_would_help=helps)
    return Record(summary, record.tables | {"learning_curve": table})


def without_learning_curve(record: Record[PlanSummary], reason: str) -> Record[PlanSummary]:
    notice = note("no_learning_curve", f"There is no learning curve, since {reason}.")
    return replace(record, summary=replace(record.summary, notices=[*record.summary.notices, notice]))
