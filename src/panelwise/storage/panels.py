"""Panels to and from panel.json."""

from typing import Any

import msgspec
import numpy as np

from panelwise.models.frozen import Model
from panelwise.panel.panel import Panel, PanelSet
from panelwise.preprocessing import Preprocessor, Samples
from panelwise.preprocessing.steps import STEPS
from panelwise.storage import migrations
from panelwise.storage.panel_schema import PanelSetFile, PreprocessorFile, TaskFile
from panelwise.storage.text import plain
from panelwise.tasks import TASKS


def encode_panels(panels: PanelSet) -> dict[str, Any]:
    file = msgspec.convert(panels, PanelSetFile, from_attributes=True, dec_hook=_from_file)
    return plain(msgspec.to_builtins(file, enc_hook=_to_file))


def decode_panels(content: dict[str, Any]) -> PanelSet:
    file = msgspec.convert(migrations.current_panels(content), PanelSetFile, dec_hook=_from_file)
    for panel in file.panels.values():
        for preprocessor in (panel.preprocessor, panel.covariate_preprocessor, panel.ranges.preprocessor):
            _decode_steps(preprocessor)
    panels = msgspec.convert(file, PanelSet, from_attributes=True, dec_hook=_from_file)
    for each in panels.panels.values():
        _check(each)
    return panels


def _decode_steps(file: PreprocessorFile) -> None:
    file.steps = {name: msgspec.convert(saved, STEPS[name], dec_hook=_from_file) for name, saved in file.steps.items()}


def _to_file(value: np.ndarray | np.generic) -> Any:
    """JSON has no infinity, so that is written as text."""
    if value.dtype.kind == "f" and np.isinf(value).any():
        return np.where(np.isinf(value), value.astype(str), np.asarray(value, object)).tolist()
    return value.tolist()


def _from_file(kind: type, value: Any) -> Any:
    """Builds the types that msgspec does not know."""
    if isinstance(value, kind):
        return value
    if isinstance(value, TaskFile):
        return TASKS[value.name](value.levels)
    array = np.array(value)
    return array if array.dtype.kind in "bif" else np.array(value, float)  # it has a null or an "inf"


def _check(panel: Panel) -> None:
    """A trial run, so that a damaged file fails here and not in the middle of a prediction."""
    ranges, n_covariates = panel.ranges, panel.covariate_preprocessor.n_features

    def trial(preprocessor: Preprocessor, width: int) -> np.ndarray:
        return preprocessor.apply(Samples(np.ones((1, width)), all_covariates=np.ones((1, n_covariates))))

    _check_forests(panel.model, len(panel.markers) + n_covariates)
    markers = trial(panel.preprocessor, len(panel.markers) + len(panel.references))
    scores = panel.model.scores(np.hstack([markers, trial(panel.covariate_preprocessor, n_covariates)]))
    if scores.shape != (1, len(panel.target.task.link.score_names)) or not np.isfinite(scores).all():
        raise ValueError("the model does not fit the markers")
    if panel.covariates_alone:
        _check_forests(panel.covariates_alone, n_covariates)
        panel.covariates_alone.scores(trial(panel.covariate_preprocessor, n_covariates))
    if panel.home and (panel.home.means @ panel.home.covariance @ markers.T).ndim != 2:
        raise ValueError("the summaries do not fit the markers")
    watched = trial(ranges.preprocessor, len(ranges.columns))
    shares = ranges.blank_shares, ranges.zero_shares, ranges.undetected_shares
    of_watched = watched, ranges.levels[:, 2], ranges.counts, ranges.correlations, *shares
    of_markers = markers, ranges.lower_limits, ranges.upper_limits
    for arrays, names in ((of_watched, ranges.watched), (of_markers, panel.markers)):
        if any(array.shape[-1] != len(names) for array in arrays):
            raise ValueError("the ranges do not fit the markers")


def _check_forests(model: Model, n_inputs: int) -> None:
    if model.kind == "forest":
        _check_forest(n_inputs, **model.arrays)
    for member in model.members:
        _check_forests(member, n_inputs)


def _check_forest(
    n_inputs: int,
    roots: np.ndarray,
    children: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    values: np.ndarray,
) -> None:
    """Compiled code checks no index, so every path must lead forwards to a leaf."""
    nodes, inner = np.arange(len(children)), children[:, 0] >= 0
    reached = (children + np.repeat(roots, np.diff(roots, append=len(nodes)))[:, None])[inner]
    if not (
        children.shape[1] == 2
        and all(each.dtype.kind == "i" for each in (roots, children, features))
        and values.dtype.kind == thresholds.dtype.kind == "f"
        and len(thresholds) == len(values) == len(nodes) > roots.max()
        and ((reached > nodes[inner, None]) & (reached < len(nodes))).all()
        and ((features[inner] >= 0) & (features[inner] < n_inputs)).all()
    ):
        raise ValueError("the forest is not a set of trees")
