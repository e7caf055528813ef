"""The chosen panel beside its alternatives on the same folds: other candidates, baselines, single layers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.analyses.discover.shape import Shape
from panelwise.execution.workers import Workers
from panelwise.statistics.intervals import Interval, bootstrap_error, interval
from panelwise.statistics.ratios import divide
from panelwise.study.question import Question
from panelwise.study.study import Study
from panelwise.validation.choice import Choice, HeldOutScores
from panelwise.validation.estimate import CrossValidation, cross_validate
from panelwise.validation.intervals import CROSS_VALIDATION_INFLATION, main_interval
from panelwise.validation.method import Method


def sweep_table(validation: CrossValidation) -> pd.DataFrame:
    """Each candidate's held-out metric. The best cell is optimistic, for having been picked."""
    method = validation.method
    rows: dict[tuple[int, int], dict[str, float]] = {}
    for (size, model, selector), value in zip(method.candidates, validation.choice.values, strict=True):
        if size is not None:
            rows.setdefault((selector, size), {**method.selectors[selector].variant, "n_features": size})[model] = value
    return pd.DataFrame([rows[key] for key in sorted(rows)])


def sizes_table(validation: CrossValidation) -> pd.DataFrame:
    """For each size, with the chosen model: its held-out metric, and its paired gain over the size before it."""
    choice, method = validation.choice, validation.method
    places = [method.candidates.index(validation.chosen._replace(size=size)) for size in method.sizes]
    values, resampled = choice.values[places], np.moveaxis(divide(*choice.in_bag), 2, 0)[places]
    rows = pd.DataFrame([_own_interval(choice.held_out, *each) for each in zip(values, resampled, strict=True)])
    gains = [
        paired_difference(gain, each) for gain, each in zip(np.diff(values), np.diff(resampled, axis=0), strict=True)
    ]
    rows[["difference", "difference_low", "difference_high"]] = [(np.nan,) * 3, *gains]
    return rows.set_axis(pd.Index(method.sizes, name="n_features")).reset_index()


def paired_difference(difference: float, resampled: np.ndarray) -> Interval:
    """Between two candidates that were scored on the same folds, from their differences on the same resamples."""
    return interval(difference, np.sqrt(CROSS_VALIDATION_INFLATION) * bootstrap_error(resampled), "real")


def _own_interval(held_out: HeldOutScores, value: float, resampled: np.ndarray) -> Interval:
    error = np.sqrt(CROSS_VALIDATION_INFLATION) * bootstrap_error(resampled)
    return main_interval(held_out.design, value, error, CROSS_VALIDATION_INFLATION)


def _over_chance(choice: Choice) -> Interval:
    return Interval(*np.subtract(choice.estimate(), choice.held_out.design.task.metric.chance))


def _beside(choice: Choice, other: Interval, resampled: np.ndarray) -> dict[str, float]:
    """An alternative's metric, and the panel's gain over it, from the same resamples of patients."""
    chance = choice.held_out.design.task.metric.chance
    # An alternative below chance was only unlucky: guessing would have done better.
    gain = choice.gain_over(other.value, resampled) if other.value >= chance else _over_chance(choice)
    return other._asdict() | {"difference": gain.value, "difference_low": gain.low, "difference_high": gain.high}


def baselines_table(validation: CrossValidation, names: list[str]) -> pd.DataFrame:
    choice, held_out = validation.choice, validation.baselines
    assert held_out is not None
    task = held_out.design.task
    gains = zip(("difference", "difference_low", "difference_high"), _over_chance(choice), strict=True)
    rows = [{"baseline": "no information"} | dict.fromkeys(Interval._fields, task.metric.chance) | dict(gains)]
    resampled = np.moveaxis(divide(*held_out.ratios(choice.bootstraps)), 2, 0)
    for name, value, each in zip(names, held_out.values()[0], resampled, strict=True):
        rows.append({"baseline": name} | _beside(choice, _own_interval(held_out, value, each), each))
    return pd.DataFrame(rows)


def layers_table(
    question: Question,
    joint: CrossValidation,
    panel: np.ndarray,
    shape: Shape,
    method_for: Callable[[Study, Shape], Method],
    workers: Workers,
) -> pd.DataFrame:
    """The whole method on each layer alone."""
    study, rows = question.study, []
    for layer in study.layers:
        name, size = question.data.features["layer"].iloc[layer.start], layer.stop - layer.start
        own = shape.of_layer(layer.start, layer.stop)
        if not own.choosable(size):
            continue
        alone = replace(study, X=study.X[:, layer.start : layer.stop], layers=(replace(layer, start=0, stop=size),))
        choice = cross_validate(alone, method_for(alone, own), joint.folds, workers, f"{name} alone").choice
        counts = {"layer": name, "n_features": size, "in_panel": ((panel >= layer.start) & (panel < layer.stop)).sum()}
        rows.append(counts | _beside(joint.choice, choice.estimate(), choice.resampled))
    return pd.DataFrame(rows)
