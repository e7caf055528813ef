"""Files of earlier formats, rewritten as the current one."""

from typing import Any

import numpy as np

from panelwise.selection.papers_vote import PapersVote
from panelwise.selection.registry import SELECTORS
from panelwise.selection.smooth_vote import SmoothVote
from panelwise.tasks import TASKS

_UNKNOWN_CLASS_MEANS = 2.0  # standard deviations from the overall mean, so that a cohort of cases still passes
_THIRDS = np.array([-1.09, 0, 1.09])  # the means of the lowest third, of all and of the highest third of a normal
_UNKNOWN_COUNT = 20
_FAR = 8.0  # standard deviations, at which format 1 cut values off


def current_panels(content: dict[str, Any]) -> dict[str, Any]:
    if content["format"] > 1:
        return content
    reading = {"recipe": {}, "assay": None, "layers": content["layers"], "width": content["width"], "neighbours": {}}
    return content | {"panels": {level: _panel(old) | {"reading": reading} for level, old in content["panels"].items()}}


def _panel(old: dict[str, Any]) -> dict[str, Any]:
    """The fit that was evaluated. Format 1 also held one without normalisation, which was not."""
    target, threshold = old["target"], old["calibration"]["threshold"]
    events = [target["event_level"]] if target["event_level"] else []
    return old | {
        "target": target | {"event_levels": events, "censored_levels": []},
        "preprocessor": _preprocessor(old["preprocessor"]),
        "covariate_preprocessor": _preprocessor(old["covariate_preprocessor"]),
        "prevalence": threshold if len(target["task"]["levels"]) == 2 and old["model_name"] != "DLDA" else None,
        "operating_point": {"threshold": threshold},
        "ranges": _ranges(old["markers"] + old["references"], old["preprocessor"]),
    }


def _preprocessor(old: dict[str, Any]) -> dict[str, Any]:
    means, spreads = _means_and_spreads(old)
    reach = np.inf if old["clip"] is None else old["clip"] * spreads
    gaps = {
        "kept": old["kept"],
        "floors": means - 3 * spreads,
        "ceilings": means + 3 * spreads,
        "gap_sides": np.zeros(len(means), int),
    }
    scaling = {"means": means, "spreads": spreads, "lows": means - reach, "highs": means + reach}
    steps = {
        "loading": {
            "layers": old["layers"],
            "normalisers": old["normalisers"],
            "is_exempt": np.zeros(len(means), bool),
        },
        "logs": {"cofactors": old["cofactors"]},
        "gaps": gaps,
        "scaling": scaling | {"takes_z_scores": old["standardise"]},
    }
    return {"steps": steps}


def _means_and_spreads(preprocessor: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    return np.array(preprocessor["means"], float), np.array(preprocessor["spreads"], float)


def _ranges(columns: list[str], old_preprocessor: dict[str, Any]) -> dict[str, Any]:
    """Format 1 knows only each marker's overall mean and spread."""
    means, spreads = _means_and_spreads(old_preprocessor)
    distances = np.array([-1, 1])[:, None] * _UNKNOWN_CLASS_MEANS + _THIRDS
    return {
        "columns": columns,
        "n_references": 0,
        "preprocessor": _preprocessor(old_preprocessor),
        "levels": means + distances[:, :, None] * spreads,
        "spreads": [spreads / 2, spreads],
        "counts": np.full((2, len(means)), _UNKNOWN_COUNT),
        "blank_shares": np.zeros(len(means)),
        "zero_shares": np.zeros(len(means)),
        # Only a marker that was logged as it is can be known to have had no zero.
        "undetected_shares": 1.0 * (np.array(old_preprocessor["cofactors"], float) != 0),
        "n_until_detected": len(means),
        "correlations": np.ones(len(means)),
        "lower_limits": means - _FAR * spreads,
        "upper_limits": means + _FAR * spreads,
    }


def current_summary(content: dict[str, Any]) -> dict[str, Any]:
    if content["format"] > 1:
        return content
    notices = [
        {"code": "from_format_1", "severity": severity, "text": text}
        for severity in ("warning", "note")
        for text in content.get(f"{severity}s", ())
    ]
    added: dict[str, Any] = {"notices": notices}
    if content["command"] == "predict":
        added["n_called"] = content["n_samples"]
        added["n_validated"] = content["flow"][-1]["samples"] if content["estimate"] else 0
    elif "design" in content:
        added["design"] = content["design"] | {"selection": _selection(content)}
    return content | added


def _selection(old: dict[str, Any]) -> str:
    """How a run of format 1 ranked its features, in the words of its methods."""
    design, settings = old["design"], old["settings"]
    task = TASKS[old["task"]](old["target"]["levels"])
    if old["command"] == "stratify":
        if (selector := SELECTORS.get(settings["selector"])) is None:
            return f"how often {settings['selector']} chose them"
        return selector.describe_shares(task, design["top"], settings["repeats"], settings["folds"])
    weights = old["chosen"]["lasso_weight"], old["chosen"]["mrmr_weight"]
    if design["vote"] == "papers":
        return PapersVote(weights, criterion=settings["criterion"]).describe(task)
    return SmoothVote(weights, repeats=design["subsamples"] // 4).describe(task)
