"""From what the user knows of the new samples to those that set the markers' levels, and how many it takes."""

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, spell
from panelwise.errors import InputError, listing, suggestion
from panelwise.panel.adapting import Anchors
from panelwise.panel.guards import unscorable
from panelwise.panel.panel import Panel
from panelwise.spelling import option
from panelwise.study.study import Design

FEWEST = {"target": 10, "controls": 8, "prevalence": 15, "bridge": 5}
WHO = {"target": "labelled samples", "controls": "controls", "prevalence": "samples", "bridge": "bridge samples"}
_FEWEST_IN_CLASS = 4
# With this many samples of one class, the standard error of the score's level is a fifth of its spread within a class.
_ENOUGH = 25
_LEAST_AGREEMENT = 0.2  # the markers' mean correlation between the two places


def of_prevalence(panel: Panel, data: Dataset, prevalence: float) -> Anchors:
    if panel.target.task.name not in ("binary", "survival"):
        controls = f", {option('controls')}" * panel.target.task.has_classes
        raise InputError(
            f"{option('prevalence')} needs two classes or an event, and the panel's task is {panel.target.task.name}. "
            f"Use {option('target')}{controls} or {option('bridge')}."
        )
    if prevalence < 1 and len(_home_shares(panel)) == 1:
        raise InputError(f"Every patient at home had the event. Pass {option('prevalence', 1)}, if these are alike.")
    shares = np.array([1 - prevalence, prevalence])[-len(_home_shares(panel)) :]
    return Anchors(_enough(np.arange(data.n_samples), "prevalence"), shares)


def of_controls(panel: Panel, data: Dataset, rule: str) -> Anchors:
    """They are of the class that their value names, or else of the negative one."""
    task = panel.target.task
    if not task.has_classes:
        raise InputError(
            f"{option('controls')} needs classes, and the panel's task is {task.name}. Use {option('target')} or "
            f"{option('bridge')}."
        )
    name, _, value = (part.strip() for part in rule.partition("="))
    if not name or not value:
        raise InputError(f"Name the controls by a column and its value, such as {option('controls', 'group=healthy')}.")
    cells = as_levels(data.column(name))[0].map(spell)
    if not (is_control := (cells.str.casefold() == value.casefold()).to_numpy()).any():
        levels = [level for level in cells.unique() if level]
        raise InputError(
            f"No sample has {value!r} in {name!r}, which has {listing(levels)}.{suggestion(value, levels)}"
        )
    # The 1 of a column such as `is_control` does not name the class 1.
    names_a_class = any(map(str.isalpha, value)) and value.casefold() not in ("yes", "true", "y", "t")
    names_a_class |= name.casefold() == panel.target.name.casefold() or task.positive is None
    shares = np.array([names_a_class and level.casefold() == value.casefold() for level in task.levels], float)
    if not shares.any() and task.positive is None:
        raise InputError(
            f"It is unclear which of the panel's classes ({listing(task.levels)}) {value!r} is. Rename it with "
            f"{option('merge')}."
        )
    return Anchors(_enough(np.flatnonzero(is_control), "controls"), shares if shares.any() else np.array([1.0, 0.0]))


def of_labels(panel: Panel, design: Design, rows: np.ndarray) -> Anchors:
    """`design` is that of the `rows`. A number's strata are quartiles, so it has the same shares in any cohort."""
    shares = _home_shares(panel)
    if design.task.name != "regression" and len(shares) > 1:
        shares = np.bincount(design.task.strata(design.y), minlength=len(shares)) / len(rows)
    return Anchors(rows, shares)


def refuse_few_labels(design: Design) -> None:
    _enough(np.unique(design.patients), "target")
    if lacking := design.shortfall(_FEWEST_IN_CLASS):
        controls = f", or name one class with {option('controls')}" * design.task.has_classes
        raise InputError(
            f"Too few labelled patients: {lacking}, and at least {_FEWEST_IN_CLASS} are needed. Add some{controls}."
        )


def of_bridge(panel: Panel, data: Dataset, at_home: Dataset) -> Anchors:
    rows = np.flatnonzero(data.samples.index.isin(at_home.samples.index))
    if not len(rows):
        raise InputError(
            f"No sample is in both files: the ids are {listing(data.samples.index, 3)} here, and "
            f"{listing(at_home.samples.index, 3)} in {option('bridge')}. Give a sample the same id in both."
        )
    at_home = at_home.take_samples(at_home.samples.index.get_indexer(data.samples.index[rows]))
    try:
        is_sound = ~unscorable(panel, at_home)
    except InputError as error:
        raise InputError(f"{option('bridge')} must hold these samples as they were measured at home. {error}") from None
    scaling = panel.preprocessor.scaling
    inputs = (panel.on_model_scale(at_home) - scaling.means) / np.where(scaling.spreads > 0, scaling.spreads, np.nan)
    return Anchors(_enough(rows[is_sound], "bridge"), at_home=inputs[is_sound])


def agreement(at_home: np.ndarray, here: np.ndarray) -> np.ndarray:
    """Each marker's correlation between the two measurements of the bridge samples."""
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = pd.DataFrame(at_home).corrwith(pd.DataFrame(here)).to_numpy()
    if not (mean := float(np.nan_to_num(correlations).mean())) >= _LEAST_AGREEMENT:
        cycles = f", and if one platform gives qPCR cycles, say which with {option('scale')}"
        raise InputError(
            f"The bridge samples do not agree in the two places: the markers' mean correlation is {mean:.2f}. Check "
            f"that each id is the same sample in both files{cycles * (mean < -_LEAST_AGREEMENT)}."
        )
    return correlations


def advised(panel: Panel, source: str, anchors: Anchors, correlations: np.ndarray | None) -> int:
    """How many samples fix the score's level to a fifth of its spread within a class.

    A stated prevalence is that of the population, so the chance mix of a few samples adds to the error. A bridge
    sample is compared with itself, so only the disagreement of the assays does.
    """
    assert panel.home is not None
    if correlations is not None:
        return max(int(np.ceil(_ENOUGH * 2 * (1 - np.nanmean(correlations)))), 8)
    if source == "prevalence" and panel.model.kind == "linear" and anchors.shares is not None:
        between, within = panel.home.score_variances(panel.model)
        mixing = 4 * anchors.shares[-1] * (1 - anchors.shares[-1]) * between / max(within, 0.05 * between, 1e-300)
        return int(np.ceil(_ENOUGH * (1 + mixing)))
    return _ENOUGH


def _home_shares(panel: Panel) -> np.ndarray:
    assert panel.home is not None
    return panel.home.profile.even_shares


def _enough(rows: np.ndarray, source: str) -> np.ndarray:
    if len(rows) < FEWEST[source]:
        raise InputError(
            f"Adapting with {option(source)} needs at least {FEWEST[source]} {WHO[source]}, and there are "
            f"{len(rows)}. Add samples: {8 if source == 'bridge' else _ENOUGH} or more are better."
        )
    return rows
