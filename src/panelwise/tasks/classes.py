"""Two classes, and more than two."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.model_selection import StratifiedKFold

from panelwise.errors import InputError
from panelwise.kernels.groups import less_group_means
from panelwise.kernels.lasso import Folds
from panelwise.models import fitting
from panelwise.models.calibration import Calibration, fit_sigmoid, logistic_line
from panelwise.models.forest import forest
from panelwise.models.frozen import Model
from panelwise.tasks.base import Fit, Held, Metric, Ratio, Recipe, Task, Unseen, concordance_within_folds, divide

_CONFIDENT = 0.9


class Multiclass(Task):
    name = "multiclass"
    metric = "balanced accuracy"
    models: ClassVar[Mapping[str, Recipe]] = {
        "LR": Recipe(fitting.shrunk_logistic, linear=True),
        "DLDA": Recipe(fitting.diagonal_lda, linear=True),
        "SVM": Recipe(partial(fitting.svm, balanced=True)),
        "KNN": Recipe(fitting.neighbours),
        "AdaBoost": Recipe(fitting.adaboost),
        "RF": Recipe(forest),
    }
    default_models = ("LR",)
    papers_models: ClassVar[Mapping[str, Fit]] = {
        "SVM": fitting.svm,
        "LR": fitting.papers_logistic,
        "KNN": fitting.neighbours,
        "RF": forest,
        "AdaBoost": fitting.adaboost,
    }
    papers_metric = "accuracy (%)"
    has_soft_vote = True
    effect_name = "standardised difference"

    @property
    def chance(self) -> float:
        return 1 / len(self.levels)

    def _indicators(self, y: np.ndarray) -> np.ndarray:
        return (y[:, None] == np.arange(len(self.levels))).astype(float)

    def responses(self, y: np.ndarray) -> np.ndarray:
        return self._indicators(y)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def _patients(self, y: np.ndarray, groups: np.ndarray) -> list[int]:
        return [len(np.unique(groups[y == code])) for code in range(len(self.levels))]

    def shortfall(self, y: np.ndarray, groups: np.ndarray, least: int) -> str:
        counts = zip(self.levels, self._patients(y, groups), strict=True)
        return ", ".join(f"{level!r} has {count}" for level, count in counts if count < least)

    def effective_size(self, y: np.ndarray) -> float:
        return len(self.levels) ** 2 / float((1 / np.maximum(self._indicators(y).sum(axis=0), 1)).sum())

    def levelled(self, least_squares: Model, responses: np.ndarray) -> Model:
        # Centred and scaled, so that a large class does not win by its size.
        spreads, arrays = np.maximum(responses.std(axis=0), 1e-9), least_squares.arrays
        return fitting.linear(
            arrays["coef"] / spreads[:, None], (arrays["intercept"] - responses.mean(axis=0)) / spreads
        )

    def score_names(self) -> list[str]:
        return [f"score of {level}" for level in self.levels]

    def score(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        classes, called = self._indicators(y), scores.argmax(axis=2)
        totals = weights @ classes
        shares, n_present = weights / np.maximum(totals, 1e-9)[:, y], (totals > 0).sum(axis=1, keepdims=True)
        if not np.ptp(batches):
            return shares @ (called == y[:, None]), n_present.astype(float)
        # As in Cohen's kappa, a call earns what it gains over being given to any sample of the same batch.
        credit = less_group_means(classes, batches) / np.maximum(classes.sum(axis=0), 1)
        earned = weights @ np.take_along_axis(credit, called, axis=1)
        possible = weights @ np.take_along_axis(credit, y[:, None], axis=1)
        return self.chance * possible + (1 - self.chance) * earned, possible

    def score_scale(self, fitted: np.ndarray) -> tuple[float, float]:
        return 0.0, float(fitted.std(axis=1).mean()) or 1.0

    def calibrate(self, fitted: np.ndarray, y: np.ndarray, unseen: Unseen) -> Calibration:
        slope, offset = fit_sigmoid(*unseen())
        centre, spread = self.score_scale(fitted)
        return Calibration(slope / spread, offset - slope * centre / spread)

    def outputs(self, scores: np.ndarray, calibration: Calibration) -> np.ndarray:
        return calibration.probabilities(scores)

    def called(self, held: Held) -> np.ndarray:
        return held.outputs.argmax(axis=1)

    def confusions(self, y: np.ndarray, called: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Shape (resamples, observed, predicted)."""
        k = len(self.levels)
        return (weights @ ((y * k + called)[:, None] == np.arange(k * k))).reshape(-1, k, k)

    def call_metrics(self, y: np.ndarray, called: np.ndarray, weights: np.ndarray) -> dict[str, Metric]:
        """The metrics that need only the predicted classes."""
        table = self.confusions(y, called, weights)
        observed, predicted, total = table.sum(axis=2), table.sum(axis=1), table.sum(axis=(1, 2))
        right = np.einsum("bkk->bk", table)
        spread = np.sqrt((total**2 - (observed**2).sum(axis=1)) * (total**2 - (predicted**2).sum(axis=1)))
        mcc = divide(right.sum(axis=1) * total - (observed * predicted).sum(axis=1), spread)
        recalls, size = divide(right, observed), self.effective_size(y)
        metrics = {
            "accuracy": Metric(right.sum(axis=1) / total, "share", len(y)),
            "balanced accuracy": Metric(np.nansum(recalls, axis=1) / (observed > 0).sum(axis=1), "share", size),
            "MCC": Metric(np.nan_to_num(mcc), "correlation", size),
        }
        for names, shares, members in zip(
            self._rate_names(), (recalls, divide(right, predicted)), (y, called), strict=True
        ):
            for code, name in names.items():
                metrics[name] = Metric(shares[:, code], "share", (members == code).sum())
        return metrics

    def _rate_names(self) -> tuple[dict[int, str], dict[int, str]]:
        """What each class's recall and precision are called."""
        named = dict(enumerate(self.levels))
        return {k: f"sensitivity: {v}" for k, v in named.items()}, {k: f"PPV: {v}" for k, v in named.items()}

    def metrics(self, y: np.ndarray, held: Held, weights: np.ndarray) -> dict[str, Metric]:
        errors = ((held.outputs - self.responses(y)) ** 2).sum(axis=1)
        brier = Metric(weights @ errors / weights.sum(axis=1), "positive")
        return self.call_metrics(y, self.called(held), weights) | {"Brier score": brier}

    def prediction_columns(self, held: Held) -> dict[str, np.ndarray]:
        chances = {f"probability: {level}": column for level, column in zip(self.levels, held.outputs.T, strict=False)}
        return {"prediction": np.array(self.levels)[self.called(held)]} | chances

    def observed_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        return {"observed": np.array(self.levels)[y]}

    def tables(self, y: np.ndarray, held: Held) -> dict[str, pd.DataFrame]:
        counts = self.confusions(y, self.called(held), np.ones((1, len(y))))[0].astype(int)
        table = pd.DataFrame(counts, columns=[f"predicted {level}" for level in self.levels])
        table.insert(0, "observed", self.levels)
        return {"confusion": table}

    def surprise(self, y: np.ndarray, held: Held) -> np.ndarray:
        return (held.outputs.max(axis=1) >= _CONFIDENT) & (self.called(held) != y)

    @staticmethod
    def _difference(values: np.ndarray, inside: np.ndarray) -> float:
        """Cohen's d of one class against the rest."""
        if inside.all() or not inside.any():
            return 0.0
        a, b = values[inside], values[~inside]
        pooled = np.sqrt((a.var() * len(a) + b.var() * len(b)) / max(len(values) - 2, 1))
        return float((a.mean() - b.mean()) / pooled) if pooled > 0 else np.copysign(np.inf, a.mean() - b.mean())

    def effects(self, values: np.ndarray, y: np.ndarray) -> tuple[float, str]:
        differences = [self._difference(values, y == code) for code in range(len(self.levels))]
        code = 1 if len(self.levels) == 2 else int(np.argmax(np.abs(differences)))
        return differences[code], f"{'higher' if differences[code] > 0 else 'lower'} in {self.levels[code]}"

    def describe(self, y: np.ndarray) -> dict[str, object]:
        return {"counts": {level: int((y == code).sum()) for code, level in enumerate(self.levels)}}

    def papers_folds(self, y: np.ndarray) -> Folds:
        counts = np.bincount(y, minlength=len(self.levels))
        if counts.min() < 2:
            raise InputError(
                f"Too few samples of {self.levels[counts.argmin()]!r} for five folds. Leave it out with --where."
            )
        if counts.min() >= 5:
            return list(StratifiedKFold(5).split(y, y))
        folds = np.argsort(np.argsort(y, kind="stable")) % 5
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]

    def papers_score(self, y: np.ndarray, scores: np.ndarray) -> float:
        called = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(axis=1)
        return 100 * float((called == y).mean())

    def papers_null(self, y: np.ndarray) -> float:
        return 100 * float(np.bincount(y).max()) / len(y)


class Binary(Multiclass):
    """The second level is the positive one."""

    name = "binary"
    metric = "AUC"

    def responses(self, y: np.ndarray) -> np.ndarray:
        return y[:, None].astype(float)

    def most_folds(self, y: np.ndarray, groups: np.ndarray) -> int:
        return min(self._patients(y, groups))

    def score(
        self, y: np.ndarray, scores: np.ndarray, folds: np.ndarray, batches: np.ndarray, weights: np.ndarray
    ) -> Ratio:
        return concordance_within_folds(scores[:, :, 0], 1.0 - y, y, folds, batches, weights)

    def score_scale(self, fitted: np.ndarray) -> tuple[float, float]:
        return Task.score_scale(self, fitted)

    def score_names(self) -> list[str]:
        return [f"log odds of {self.levels[1]}"]

    def threshold(self, y: np.ndarray) -> float:
        """With calibrated probabilities, cutting at the prevalence gives the best balanced accuracy."""
        return float(y.mean())

    def size_at_chance(self, y: np.ndarray) -> float:
        """Without signal, the AUC of m cases and k controls has the variance (1/m + 1/k) / 12."""
        return 0.75 * self.effective_size(y)

    def on_one_scale(self, held: Held, batches: np.ndarray) -> Held:
        # Each fold's threshold is its training prevalence. Moving all to their mean leaves one cut for the whole file.
        common = np.full(len(held.thresholds), held.thresholds.mean())
        return Held(expit(logit(held.outputs) + (logit(common) - logit(held.thresholds))[:, None]), common)

    def called(self, held: Held) -> np.ndarray:
        return (held.outputs[:, 0] >= held.thresholds).astype(int)

    def _rate_names(self) -> tuple[dict[int, str], dict[int, str]]:
        return {1: "sensitivity", 0: "specificity"}, {1: "PPV", 0: "NPV"}

    def metrics(self, y: np.ndarray, held: Held, weights: np.ndarray) -> dict[str, Metric]:
        chances = held.outputs[:, 0]
        order = np.argsort(-chances)
        cuts = np.flatnonzero(np.diff(chances[order], append=-1))
        found, flagged = ((weights * factor)[:, order].cumsum(axis=1)[:, cuts] for factor in (y, 1))
        precision = (np.diff(found, prepend=0) * found / np.maximum(flagged, 1e-9)).sum(axis=1)
        odds = logit(chances.clip(1e-6, 1 - 1e-6))
        # Where the classes do not overlap, no slope is steep enough.
        overlap = 0 < y.mean() < 1 and odds[y == 0].max() > odds[y == 1].min()
        slope = logistic_line(odds, y, weights)[0] if overlap else np.full(len(weights), np.nan)
        return (
            {"PR-AUC": Metric(divide(precision, found[:, -1]), "share", y.sum())}
            | super().metrics(y, held, weights)
            | {
                "calibration slope": Metric(slope, "real"),
                "observed less predicted rate": Metric(weights @ (y - chances) / weights.sum(axis=1), "real"),
            }
        )

    def prediction_columns(self, held: Held) -> dict[str, np.ndarray]:
        return {"prediction": np.array(self.levels)[self.called(held)], "probability": held.outputs[:, 0]}

    def surprise(self, y: np.ndarray, held: Held) -> np.ndarray:
        # Measured from the threshold, or every case of a rare class would look suspect.
        evidence = logit(held.outputs[:, 0].clip(1e-9, 1 - 1e-9)) - logit(held.thresholds)
        return np.where(y == 1, -evidence, evidence) >= logit(_CONFIDENT)
