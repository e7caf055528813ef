"""The schema of panel.json: names and numbers only, so loading it executes nothing.

Every key is spelled out here, so that renaming a field of a class changes no file.
"""

from typing import Any

import numpy as np

from panelwise.models.calibration import Calibration
from panelwise.models.frozen import Model
from panelwise.panel.panel import Panel, PanelSet, Reading
from panelwise.panel.ranges import Ranges
from panelwise.preprocessing import Preprocessor
from panelwise.preprocessing.loading import Normaliser
from panelwise.storage import migrations
from panelwise.storage.text import plain
from panelwise.study.columns import Covariate
from panelwise.study.outcomes import Target
from panelwise.tasks import TASKS


def encode_panels(panels: PanelSet) -> dict[str, Any]:
    encoded = {level: _encode_panel(panel) for level, panel in panels.panels.items()}
    return plain({"by": panels.by, "groups": panels.groups, "panels": encoded})


def decode_panels(content: dict[str, Any]) -> PanelSet:
    content = migrations.current_panels(content)
    if not content["panels"]:
        raise ValueError("no panel")
    panels = {level: _checked(_decode_panel(panel)) for level, panel in content["panels"].items()}
    return PanelSet(panels, content["by"], content["groups"])


def _encode_panel(panel: Panel) -> dict[str, Any]:
    target, reading = panel.target, panel.reading
    return {
        "target": {
            "name": target.name,
            "task": {"name": target.task.name, "levels": target.task.levels},
            "event": target.event,
            "event_levels": target.event_levels,
            "censored_levels": target.censored_levels,
            "measured": target.measured,
            "logged": target.logged,
        },
        "reading": {
            "recipe": dict(reading.recipe),
            "assay": reading.assay,
            "layers": reading.layers,
            "width": reading.width,
            "neighbours": dict(reading.neighbours),
        },
        "markers": panel.markers,
        "references": panel.references,
        "preprocessor": _encode_preprocessor(panel.preprocessor),
        "covariates": [{"name": each.name, "levels": each.levels} for each in panel.covariates],
        "covariate_preprocessor": _encode_preprocessor(panel.covariate_preprocessor),
        "model_name": panel.model_name,
        "model": _encode_model(panel.model),
        "calibration": {"slope": panel.calibration.slope, "offset": panel.calibration.offset},
        "prevalence": panel.prevalence,
        "operating_point": {"threshold": panel.threshold},
        "ranges": _encode_ranges(panel.ranges),
        "supported": panel.supported,
    }


def _decode_panel(content: dict[str, Any]) -> Panel:
    target, reading = content["target"], content["reading"]
    n_inputs = len(content["markers"]) + len(content["covariate_preprocessor"]["means"])
    return Panel(
        target=Target(
            name=target["name"],
            task=TASKS[target["task"]["name"]](tuple(target["task"]["levels"])),
            event=target["event"],
            event_levels=tuple(target["event_levels"]),
            censored_levels=tuple(target["censored_levels"]),
            measured=target["measured"],
            logged=target["logged"],
        ),
        reading=Reading(
            dict(reading["recipe"]),
            reading["assay"],
            tuple(reading["layers"]),
            reading["width"],
            dict(reading["neighbours"]),
        ),
        markers=tuple(content["markers"]),
        references=tuple(content["references"]),
        preprocessor=_decode_preprocessor(content["preprocessor"]),
        covariates=tuple(Covariate(each["name"], tuple(each["levels"])) for each in content["covariates"]),
        covariate_preprocessor=_decode_preprocessor(content["covariate_preprocessor"]),
        model_name=content["model_name"],
        model=_decode_model(content["model"], n_inputs),
        calibration=Calibration(float(content["calibration"]["slope"]), float(content["calibration"]["offset"])),
        prevalence=content["prevalence"],
        threshold=float(content["operating_point"]["threshold"]),
        ranges=_decode_ranges(content["ranges"]),
        supported=content["supported"],
    )


def _checked(panel: Panel) -> Panel:
    """A trial run, so that a damaged file fails here and not in the middle of a prediction."""
    count, ranges = len(panel.markers), panel.ranges
    markers = panel.preprocessor.apply(np.ones((1, count + len(panel.references))), np.arange(count))
    scores = panel.model.scores(np.hstack([markers, panel.covariate_preprocessor.means[None]]))
    if scores.shape != (1, len(panel.target.task.score_names())) or not np.isfinite(scores).all():
        raise ValueError("the model does not fit the markers")
    watched = ranges.preprocessor.measured(np.ones((1, len(ranges.columns))), np.arange(len(ranges.watched)))
    arrays = (watched.T, ranges.levels[:, 2], ranges.counts, ranges.blank_shares, ranges.zero_shares)
    if {each.shape[-1] for each in arrays} != {len(ranges.watched)} or ranges.limits.shape != (2, count):
        raise ValueError("the ranges do not fit the markers")
    return panel


def _bounds(values: list[float | None], unbounded: float) -> np.ndarray:
    """JSON has no infinity."""
    return np.array([unbounded if value is None else value for value in values], float)


def _encode_preprocessor(frozen: Preprocessor) -> dict[str, Any]:
    return {
        "kept": frozen.kept,
        "layers": frozen.layers,
        "cofactors": frozen.cofactors,
        "floors": frozen.floors,
        "ceilings": frozen.ceilings,
        "gap_sides": frozen.gap_sides,
        "lows": frozen.lows,
        "highs": frozen.highs,
        "means": frozen.means,
        "spreads": frozen.spreads,
        "normalisers": [
            each and {"method": each.method, "logged": each.logged, "features": each.features, "levels": each.levels}
            for each in frozen.normalisers
        ],
        "standardise": frozen.standardise,
    }


def _decode_preprocessor(content: dict[str, Any]) -> Preprocessor:
    return Preprocessor(
        kept=np.array(content["kept"], bool),
        layers=np.array(content["layers"], int),
        cofactors=np.array(content["cofactors"], float),
        floors=np.array(content["floors"], float),
        ceilings=np.array(content["ceilings"], float),
        gap_sides=np.array(content["gap_sides"], int),
        lows=_bounds(content["lows"], -np.inf),
        highs=_bounds(content["highs"], np.inf),
        means=np.array(content["means"], float),
        spreads=np.array(content["spreads"], float),
        normalisers=tuple(
            each
            and Normaliser(each["method"], each["logged"], np.array(each["features"]), np.array(each["levels"], float))
            for each in content["normalisers"]
        ),
        standardise=content["standardise"],
    )


def _encode_ranges(ranges: Ranges) -> dict[str, Any]:
    return {
        "columns": ranges.columns,
        "n_references": ranges.n_references,
        "preprocessor": _encode_preprocessor(ranges.preprocessor),
        "levels": ranges.levels,
        "spreads": ranges.spreads,
        "counts": ranges.counts,
        "blank_shares": ranges.blank_shares,
        "zero_shares": ranges.zero_shares,
        "lower_limits": ranges.limits[0],
        "upper_limits": ranges.limits[1],
    }


def _decode_ranges(content: dict[str, Any]) -> Ranges:
    return Ranges(
        columns=tuple(content["columns"]),
        n_references=int(content["n_references"]),
        preprocessor=_decode_preprocessor(content["preprocessor"]),
        levels=np.array(content["levels"], float),
        spreads=np.array(content["spreads"], float),
        counts=np.array(content["counts"], float),
        blank_shares=np.array(content["blank_shares"], float),
        zero_shares=np.array(content["zero_shares"], float),
        limits=np.array([_bounds(content["lower_limits"], -np.inf), _bounds(content["upper_limits"], np.inf)]),
    )


def _encode_model(model: Model) -> dict[str, Any]:
    return {"kind": model.kind, "arrays": model.arrays, "members": [_encode_model(each) for each in model.members]}


def _decode_model(content: dict[str, Any], n_inputs: int) -> Model:
    arrays = {name: np.array(values) for name, values in content["arrays"].items()}
    if content["kind"] == "forest":
        _check_forest(n_inputs, **arrays)
    return Model(content["kind"], arrays, tuple(_decode_model(member, n_inputs) for member in content["members"]))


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
