"""Each new sample's prediction, from the panel of its own stratum."""

import numpy as np
import pandas as pd
from scipy.special import logit

from panelwise.analyses.common import performance
from panelwise.analyses.validate.options import PredictOptions
from panelwise.dataset import Dataset
from panelwise.errors import InputError, Obstacles, listing
from panelwise.notices import without_repeats
from panelwise.panel.explanation import explanation
from panelwise.panel.guards import OTHER_SCALE, Scored, score
from panelwise.panel.matching import matched
from panelwise.panel.panel import PanelSet
from panelwise.spelling import option
from panelwise.study.columns import level_codes
from panelwise.tasks import Predictions, Task


def panel_of_each(panels: PanelSet, data: Dataset, asked: str | None) -> np.ndarray:
    """Which panel scores each sample."""
    levels = tuple(panels.panels)
    if panels.by is None:
        if asked is not None:
            raise InputError(f"{option('stratum')} needs a run of `stratify`; this one has a single panel.")
        return np.zeros(data.n_samples, int)
    if asked is not None:
        return level_codes(pd.Series([asked] * data.n_samples, name=option("stratum")), levels)
    try:
        column = data.column(panels.by)
    except InputError:
        raise InputError(
            f"This run has a panel for each {panels.by!r} ({listing(levels)}). Give that column with "
            f"{option('samples')}, or name one panel with {option('stratum')}."
        ) from None
    if (unknown := (codes := level_codes(column, levels)) < 0).any():
        raise InputError(
            f"{listing(data.samples.index[unknown])} lack {panels.by!r}. Leave them out with {option('where')}."
        )
    return codes


def score_strata(panels: PanelSet, strata: np.ndarray, data: Dataset, asked: PredictOptions) -> Scored:
    parts = []
    with Obstacles() as obstacles:
        for code, panel in enumerate(panels.panels.values()):
            if code in strata:
                with obstacles.noted():
                    parts.append(score(panel, data.take_samples(strata == code), asked, asked.target is not None))
    order = np.argsort(np.argsort(strata, kind="stable"))

    def joined(arrays: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)[order]

    return Scored(
        Predictions.joined([each.predictions for each in parts]).of(order),
        joined([each.reasons for each in parts]),
        joined([each.missing_markers for each in parts]),
        without_repeats(warning for each in parts for warning in each.warnings),
    )


def first_explained(
    panels: PanelSet, strata: np.ndarray, data: Dataset, scored: Scored, asked: PredictOptions
) -> dict[str, pd.DataFrame]:
    """The score of the first sample that gets a call, marker by marker."""
    called = np.flatnonzero(scored.reasons == "")
    if not len(called):
        return {}
    panel, in_stratum = list(panels.panels.values())[strata[called[0]]], strata == strata[called[0]]
    complete, _ = matched(panel, data.take_samples(in_stratum), asked, Obstacles())
    return {"explanation": explanation(panel, complete.take_samples(np.flatnonzero(in_stratum) == called[0]))}


def predictions_table(data: Dataset, task: Task, scored: Scored) -> pd.DataFrame:
    """A shifted cohort has a `score` to rank by. It keeps its probabilities too, from which its curves are drawn."""
    table = performance.predictions_table(data, task, scored.predictions)
    for name in table.columns[1:]:
        table[name] = table[name].where(scored.is_ranked if name.startswith("probability") else scored.reasons == "")
    outputs = scored.predictions.outputs
    if (scored.reasons == OTHER_SCALE).any() and outputs.shape[1] == 1:
        scores = logit(outputs[:, 0].clip(1e-300, 1 - 1e-16)) if task.has_classes else outputs[:, 0]
        table.insert(2, "score", np.where(scored.is_ranked, scores, np.nan))
    return table.assign(missing_markers=scored.missing_markers, reason=scored.reasons)
