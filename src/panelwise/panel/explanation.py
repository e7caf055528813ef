"""One sample's score, marker by marker."""

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, spell
from panelwise.panel.assay import has_only_known_steps, marker_limits
from panelwise.panel.panel import Panel

_ROUNDING = 1e-9


def explanation(panel: Panel, sample: Dataset) -> pd.DataFrame:
    """Rows whose `adds` sum to the score of the only sample: of its likeliest class, if there are several.

    A marker adds what the score would lose if the marker had its typical value. Only a linear model is the sum of
    those, so any other gets a row for the rest.
    """
    (inputs,), count = panel.inputs(sample), len(panel.markers)
    owners = np.repeat(np.arange(count + len(panel.covariates)), [1] * count + [len(c.terms) for c in panel.covariates])
    without_each = inputs * (owners != np.unique(owners)[:, None])
    scores = panel.model.scores(np.vstack([inputs, 0 * inputs, without_each]))
    leading = int(scores[0].argmax())
    score, start, *others = panel.calibration.slope * scores[:, leading] + panel.calibration.offset

    names = [*panel.markers, *(covariate.name for covariate in panel.covariates)]
    numbers = panel.values(sample)[0, :count]
    values = [*np.where(np.isfinite(numbers), numbers, np.nan), *[np.nan] * len(panel.covariates)]
    words = [*map(_in_words, numbers)]
    words += [spell(sample.column(covariate.name).iloc[0]) or "empty" for covariate in panel.covariates]
    typical = list(marker_limits(panel)["typical"]) if has_only_known_steps(panel) else [np.nan] * count
    means = panel.covariate_preprocessor.scaling.means
    typical += [
        np.nan if covariate.levels else means[owners[count:] == count + place][0]
        for place, covariate in enumerate(panel.covariates)
    ]
    kinds = ["marker"] * count + ["covariate"] * len(panel.covariates)
    adds = score - np.array(others)
    rows = [("start", "", np.nan, "", np.nan, start), *zip(kinds, names, values, words, typical, adds, strict=True)]
    if abs(rest := score - start - adds.sum()) > _ROUNDING:
        rows.append(("interactions", "", np.nan, "", np.nan, rest))
    table = pd.DataFrame(rows, columns=["part", "name", "value", "in_words", "typical", "adds"])
    table.insert(0, "score", panel.target.task.link.score_names[leading])
    table.insert(0, "sample_id", sample.samples.index[0])
    return table


def _in_words(value: float) -> str:
    if np.isinf(value):
        return "below the limit" if value < 0 else "above the limit"
    return "empty" if np.isnan(value) else ""


def explanation_of_example(panel: Panel, data: Dataset) -> pd.DataFrame:
    """Of a training sample whose score is clearly high but not extreme: the one at the upper quartile."""
    order = np.argsort(panel.predict(data).outputs.max(axis=1), kind="stable")
    return explanation(panel, data.take_samples(np.arange(len(order)) == order[3 * len(order) // 4]))
