"""Two classes, and more than two."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import logit

from panelwise.models import fitting
from panelwise.models.forest import forest
from panelwise.models.frozen import Model
from panelwise.statistics import classes
from panelwise.statistics.effects import cohens_d
from panelwise.statistics.intervals import Resampled
from panelwise.statistics.main_metrics import AUC, BalancedAccuracy
from panelwise.statistics.thresholds import weights_at_prevalence
from panelwise.tasks.base import ModelKind, Task
from panelwise.tasks.links import Logistic, Predictions, Softmax

GREY_ZONE = "grey zone"  # the call between the thresholds that rule out and rule in
_CONFIDENT = 0.9  # probability


class Multiclass(Task):
    name = "multiclass"
    effect_name = "standardised difference"
    models: ClassVar[Mapping[str, ModelKind]] = {
        "LR": ModelKind("penalised logistic regression", fitting.shrunk_logistic, is_linear=True),
        "DLDA": ModelKind("diagonal linear discriminant analysis", fitting.diagonal_lda, is_linear=True),
        "SVM": ModelKind("a support vector machine", partial(fitting.svm, balanced=True)),
        "KNN": ModelKind("nearest neighbours", fitting.neighbours),
        "AdaBoost": ModelKind("AdaBoost", fitting.adaboost),
        "RF": ModelKind("a random forest", forest),
        "Voting": ModelKind("a soft vote of five models", members=("SVM", "LR", "KNN", "RF", "AdaBoost")),
    }
    default_models = ("LR",)
    has_classes = True

    def __init__(self, levels: Sequence[str]) -> None:
        super().__init__(levels)
        self.metric = BalancedAccuracy(len(levels))
        self.link = Softmax([f"score of {level}" for level in levels])

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def _patients_by_class(self, y: np.ndarray, patients: np.ndarray) -> list[int]:
        return [len(np.unique(patients[y == code])) for code in range(len(self.levels))]

    def shortfall(self, y: np.ndarray, patients: np.ndarray, least: int) -> str:
        counts = zip(self.levels, self._patients_by_class(y, patients), strict=True)
        return ", ".join(f"{level!r} has {count}" for level, count in counts if count < least)

    def responses(self, y: np.ndarray) -> np.ndarray:
        return classes.indicators(y, len(self.levels))

    def from_least_squares(self, model: Model, responses: np.ndarray) -> Model:
        # Centred and scaled, so that a large class does not win by its size.
        spreads = np.maximum(responses.std(axis=0), 1e-9)
        intercepts = model.arrays["intercept"] - responses.mean(axis=0)
        return fitting.linear(model.arrays["coef"] / spreads[:, None], intercepts / spreads)

    def _called(self, predictions: Predictions) -> np.ndarray:
        return predictions.outputs.argmax(axis=1)

    def other_metrics(self, y: np.ndarray, predictions: Predictions, weights: np.ndarray) -> dict[str, Resampled]:
        metrics = classes.call_metrics(y, self._called(predictions), self.levels, weights)
        return metrics | {"Brier score": classes.brier_score(self.responses(y), predictions.outputs, weights)}

    def prediction_columns(self, predictions: Predictions) -> dict[str, np.ndarray]:
        columns = {"prediction": np.array(self.levels)[self._called(predictions)]}
        names = ["probability"] if self.positive is not None else [f"probability: {level}" for level in self.levels]
        return columns | dict(zip(names, predictions.outputs.T, strict=True))

    def observed_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        return {"observed": np.array(self.levels)[y]}

    def effect(self, values: np.ndarray, y: np.ndarray) -> tuple[float, str]:
        differences = [cohens_d(values, y == code) for code in range(len(self.levels))]
        code = 1 if self.positive is not None else int(np.argmax(np.abs(differences)))
        return differences[code], f"{'higher' if differences[code] > 0 else 'lower'} in {self.levels[code]}"

    def describe(self, y: np.ndarray) -> dict[str, Any]:
        return {"counts": {level: int((y == code).sum()) for code, level in enumerate(self.levels)}}

    def tables(self, y: np.ndarray, predictions: Predictions) -> dict[str, pd.DataFrame]:
        (counts,) = classes.confusion_counts(y, self._called(predictions), len(self.levels), np.ones((1, len(y))))
        table = pd.DataFrame(counts.astype(int), columns=[f"predicted {level}" for level in self.levels])
        table.insert(0, "observed", self.levels)
        return {"confusion": table}

    def suspects(self, y: np.ndarray, predictions: Predictions) -> np.ndarray:
        return (predictions.outputs.max(axis=1) >= _CONFIDENT) & (self._called(predictions) != y)


class Binary(Multiclass):
    """The second level is the positive one."""

    name = "binary"

    def __init__(self, levels: Sequence[str]) -> None:
        super().__init__(levels)
        self.positive = levels[1]
        self.metric = AUC()
        self.link = Logistic([f"log odds of {self.positive}"])

    def most_folds(self, y: np.ndarray, patients: np.ndarray) -> int:
        return min(self._patients_by_class(y, patients))

    def responses(self, y: np.ndarray) -> np.ndarray:
        return y[:, None].astype(float)

    def _called(self, predictions: Predictions) -> np.ndarray:
        return (predictions.outputs[:, 0] >= predictions.thresholds).astype(int)

    def other_metrics(self, y: np.ndarray, predictions: Predictions, weights: np.ndarray) -> dict[str, Resampled]:
        probabilities = predictions.outputs[:, 0]
        weights = weights_at_prevalence(y, weights, predictions.stated_prevalence)
        return (
            {"PR-AUC": classes.average_precision(y, probabilities, weights)}
            | super().other_metrics(y, predictions, weights)
            | classes.calibration_metrics(y, probabilities, weights)
        )

    def prediction_columns(self, predictions: Predictions) -> dict[str, np.ndarray]:
        columns = super().prediction_columns(predictions) | {"threshold": predictions.thresholds}
        if predictions.rule_outs is None:
            return columns
        calls = np.where(predictions.in_grey_zone, GREY_ZONE, columns["prediction"])
        return columns | {"prediction": calls, "rule_out_threshold": predictions.rule_outs}

    def tables(self, y: np.ndarray, predictions: Predictions) -> dict[str, pd.DataFrame]:
        tables = super().tables(y, predictions)
        if predictions.rule_outs is not None:
            grey = np.bincount(y[predictions.in_grey_zone], minlength=2)
            tables["confusion"].iloc[:, 1] -= grey
            tables["confusion"].insert(2, GREY_ZONE, grey)
        return tables

    def suspects(self, y: np.ndarray, predictions: Predictions) -> np.ndarray:
        # Measured from the prevalence, or every case of a rare class would look suspect.
        priors = predictions.thresholds if predictions.prevalences is None else predictions.prevalences
        evidence = logit(predictions.outputs[:, 0].clip(1e-9, 1 - 1e-9)) - logit(priors)
        return np.where(y == 1, -evidence, evidence) >= logit(_CONFIDENT)
