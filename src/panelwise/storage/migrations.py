"""Files of earlier formats, rewritten as the current one."""

from typing import Any

import numpy as np

_UNKNOWN_CLASS_MEANS = 2.0  # standard deviations from the overall mean, so that a cohort of cases still passes
_THIRDS = np.array([-1.09, 0, 1.09])  # the means of the lowest third, of all and of the highest third of a normal
_UNKNOWN_COUNT = 20


def current_panels(content: dict[str, Any]) -> dict[str, Any]:
    if content["format"] > 1:
        return content
    reading = {"recipe": {}, "assay": None, "layers": content["layers"], "width": content["width"], "neighbours": {}}
    return content | {"panels": {level: _panel(old) | {"reading": reading} for level, old in content["panels"].items()}}


def _panel(old: dict[str, Any]) -> dict[str, Any]:
    """The fit that was evaluated. Format 1 also held one without normalisation, which was not."""
    target, threshold = old["target"], old["calibration"]["threshold"]
    preprocessor = _preprocessor(old["preprocessor"])
    events = [target["event_level"]] if target["event_level"] else []
    return old | {
        "target": target | {"event_levels": events, "censored_levels": []},
        "preprocessor": preprocessor,
        "covariate_preprocessor": _preprocessor(old["covariate_preprocessor"]),
        "prevalence": threshold if len(target["task"]["levels"]) == 2 and old["model_name"] != "DLDA" else None,
        "operating_point": {"threshold": threshold},
        "ranges": _ranges(old["markers"] + old["references"], preprocessor),
    }


def _preprocessor(old: dict[str, Any]) -> dict[str, Any]:
    means, spreads = np.array(old["means"], float), np.array(old["spreads"], float)
    reach = np.inf if old["clip"] is None else old["clip"] * spreads
    return old | {
        "floors": means - 3 * spreads,
        "ceilings": means + 3 * spreads,
        "gap_sides": np.zeros(len(means)),
        "lows": means - reach,
        "highs": means + reach,
    }


def _ranges(columns: list[str], preprocessor: dict[str, Any]) -> dict[str, Any]:
    """Format 1 knows only each marker's overall mean and spread."""
    means, spreads = np.array(preprocessor["means"], float), np.array(preprocessor["spreads"], float)
    distances = np.array([-1, 1])[:, None] * _UNKNOWN_CLASS_MEANS + _THIRDS
    return {
        "columns": columns,
        "n_references": 0,
        "preprocessor": preprocessor,
        "levels": means + distances[:, :, None] * spreads,
        "spreads": [spreads / 2, spreads],
        "counts": np.full((2, len(means)), _UNKNOWN_COUNT),
        "blank_shares": np.zeros(len(means)),
        "zero_shares": np.zeros(len(means)),
        "lower_limits": [None] * len(means),
        "upper_limits": [None] * len(means),
    }
