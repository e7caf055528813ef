"""The steps of `plan`, from a finished run's estimate to a number of patients."""

from dataclasses import replace
from math import ceil, isfinite

import numpy as np
import pandas as pd

from panelwise.analyses.adapt.summary import AdaptSummary
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import Estimate, Summary
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.analyses.plan.adapted import with_figure_from_home
from panelwise.analyses.plan.options import PlanOptions
from panelwise.analyses.plan.sizes import FEWEST, Measure, calibration_table, formulas_table, measure_named
from panelwise.analyses.plan.summary import PlanSummary
from panelwise.analyses.validate.summary import PredictSummary
from panelwise.errors import InputError
from panelwise.notices import Notice, note, warning
from panelwise.spelling import option
from panelwise.statistics.intervals import Z
from panelwise.wording import number

_USUAL_PRECISION = 0.05
_CALLS = ("sensitivity", "specificity")

Measured = DiscoverSummary | PredictSummary


def plan(run: Summary, asked: PlanOptions) -> Record[PlanSummary]:
    run, cautions = with_figure_from_home(run) if isinstance(run, AdaptSummary) else (run, [])
    if not isinstance(run, Measured) or run.estimate is None:
        raise InputError(
            "A study is planned from a panel's measured performance. Name the folder of a run of discover or adapt, or "
            f"of predict with {option('target')}."
        )
    estimate = _estimate(run, run.estimate.metric if asked.measure == "auto" else asked.measure)
    assert estimate.low is not None and estimate.value is not None
    prevalence = _prevalence(run, asked)
    measure = measure_named(estimate.metric, prevalence or 1, run.target.counts or {})
    precision = asked.precision or (_USUAL_PRECISION if asked.beat is None else None)
    expected = asked.expected or estimate.low

    def patients(value: float, up_to: float | None = None) -> int | None:
        """Enough for every goal, or None if one cannot be met."""
        needed = measure.for_precision(value, precision, up_to) if precision else 0
        to_beat = 0 if asked.beat is None else measure.to_beat(value, asked.beat, asked.power)
        return None if to_beat is None else max(needed, to_beat)

    n_patients = patients(expected, None if asked.expected else estimate.value)
    truths = {"as you expect": asked.expected, "the low end of the estimate": estimate.low}
    truths["the estimate itself"] = estimate.value
    if asked.measure == "auto" and (elsewhere := getattr(run, "next_cohort", None)):
        truths["the low end for another centre"] = elsewhere.low
    scenarios = pd.DataFrame(
        [(name, value, patients(value) or np.nan) for name, value in truths.items() if value is not None],
        columns=["scenario", "assumed", "n_patients"],
    )
    summary = PlanSummary(
        command="plan",
        notices=cautions + _notices(run, asked, measure, n_patients),
        task=run.task,
        target=run.target.name,
        chance=run.chance,
        estimate=estimate,
        expected=expected,
        prevalence=prevalence,
        precision=precision,
        beat=asked.beat,
        power=None if asked.beat is None else asked.power,
        n_patients=n_patients,
        n_cases=ceil(n_patients * prevalence - 1e-9) if n_patients and prevalence else None,
        formula=" or ".join(measure.formulas),
        curve_metric=run.estimate.metric,
    )
    tables = {
        "scenarios": scenarios,
        "criteria": _criteria(run, summary, measure),
        "margins": _margins(measure, expected, n_patients or measure.for_precision(expected, _USUAL_PRECISION)),
    }
    return Record(replace(summary, verdict=_verdict(summary, asked, patients(estimate.value))), tables)


def _estimate(run: Measured, name: str) -> Estimate:
    if name in _CALLS and run.task != "binary":
        raise InputError(f"{option('measure', name)} is for two classes, and this run's task is {run.task}. Drop it.")
    found = run.estimate if name not in _CALLS else run.metrics.get(name)
    if found is None or not all(end is not None and isfinite(end) for end in (found.value, found.low)):
        raise InputError(
            f"This run has no interval for the {name}. Plan from one that measured it, in enough patients of each "
            "outcome."
        )
    return Estimate(name, found.value, found.low, found.high)


def _prevalence(run: Measured, asked: PlanOptions) -> float | None:
    """As asked, or else as stated for the run, or else as in its samples."""
    if run.task not in ("binary", "survival"):
        if asked.prevalence:
            raise InputError(f"{option('prevalence')} is for two classes or survival, and not for {run.task}. Drop it.")
        return None
    counts = run.target.counts or {}
    stated = run.operating_point.prevalence if run.operating_point else None
    if not (asked.prevalence or stated or counts):
        raise InputError(f"This run does not show what share of patients are cases. Pass {option('prevalence')}.")
    return asked.prevalence or stated or counts[run.target.positive or "event"] / sum(counts.values())


def _criteria(run: Measured, plan: PlanSummary, measure: Measure) -> pd.DataFrame:
    """What each formula asks for, and for two classes the other things that a reviewer will want measured."""
    margin = plan.precision or _USUAL_PRECISION
    tables = [formulas_table(measure, plan.expected, margin)]
    if run.task == "binary" and plan.prevalence:
        lows = {name: run.metrics[name].low for name in ("AUC", *_CALLS) if name in run.metrics}
        lows[measure.name] = plan.expected
        for name, low in lows.items():
            if name != measure.name and low is not None:
                tables.append(formulas_table(measure_named(name, plan.prevalence, {}), low, margin))
        tables.append(calibration_table(lows["AUC"] or 0.5, plan.prevalence))
    return pd.concat(tables, ignore_index=True)


def _margins(measure: Measure, expected: float, around: int) -> pd.DataFrame:
    """The precision that studies of other sizes would reach."""
    sizes = np.unique(np.linspace(around / 4, around * 3, 45).round().astype(int))
    return pd.DataFrame({"n_patients": sizes, "precision": [Z * measure.variance(expected, n) ** 0.5 for n in sizes]})


def _notices(run: Measured, asked: PlanOptions, measure: Measure, n_patients: int | None) -> list[Notice]:
    notices = []
    if getattr(run, "signal", None) is False:
        text = "The run did not show that its panel beats chance, so a validation study will probably find nothing."
        notices.append(warning("unsupported_panel", text))
    is_stated = asked.prevalence or (run.operating_point and run.operating_point.prevalence)
    if run.task in ("binary", "survival") and not is_stated:
        text = f"The share of cases is the run's own. If the study's will differ, pass {option('prevalence')}."
        notices.append(note("prevalence_of_the_run", text, "prevalence"))
    if n_patients and (n_patients - 1) * measure.smallest_share < FEWEST:
        text = f"The size was raised to give {FEWEST} patients in the smallest group, since the formulas need as many."
        notices.append(note("size_raised", text))
    return notices


def _verdict(plan: PlanSummary, asked: PlanOptions, at_estimate: int | None) -> str:
    name = plan.estimate.metric
    source = (
        "as you expect" if asked.expected else f"the low end of the run's estimate of {number(plan.estimate.value)}"
    )
    truth = f"the true {name} is {number(plan.expected)}, {source}"
    if plan.n_patients is None:
        text = f"No study can be counted on to beat {plan.beat:g} if {truth}."
        if at_estimate and not asked.expected:
            text += f" If the estimate itself holds, {at_estimate:,} patients would do, but that is a gamble."
        return f"{text} Choose a lower figure, or improve the panel."
    goals = [f"to measure the {name} to within ±{plan.precision:g}"] if plan.precision else []
    if plan.beat is not None:
        goals.append(f"to show that the {name} is above {plan.beat:g}, with a power of {plan.power:.0%}")
    cases = ""
    if plan.prevalence:
        cases = f"{plan.n_cases:,} {'cases' if plan.task == 'binary' else 'events'}"
        cases = f" ({cases}, at {100 * plan.prevalence:.3g}%)"
    return f"The validation study needs {plan.n_patients:,} patients{cases} {' and '.join(goals)}, if {truth}."
