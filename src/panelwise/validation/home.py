"""How a panel's markers behaved where it was found, which is what another laboratory's values are matched to."""

from dataclasses import dataclass

import numpy as np

from panelwise.models.fitting import linear
from panelwise.models.frozen import Model
from panelwise.preprocessing.alignment import Profile
from panelwise.tasks import Task

_SHRINKAGE = 0.1  # of the correlations, which were measured in few samples


@dataclass(frozen=True)
class Home:
    """Summaries of the markers as the model takes them. Strata are the classes, or their like in other tasks."""

    means: np.ndarray  # (strata, markers)
    covariance: np.ndarray  # (markers, markers), within a stratum

    @classmethod
    def of(cls, inputs: np.ndarray, strata: np.ndarray) -> Home:
        """A stratum of one patient would give that patient's values away, so it gets the mean of all."""
        members = [inputs[strata == stratum] for stratum in np.unique(strata)]
        means = np.array([(own if len(own) > 1 else inputs).mean(axis=0) for own in members])
        return cls(means, np.mean([_covariance(own) for own in members], axis=0))

    @property
    def profile(self) -> Profile:
        return Profile(self.means, np.broadcast_to(np.sqrt(np.diag(self.covariance)), self.means.shape))

    def of_markers(self, markers: np.ndarray, signs: np.ndarray) -> Home:
        """A sign of -1 turns a marker round, as cycles are to amounts."""
        return Home(self.means[:, markers] * signs, self.covariance[np.ix_(markers, markers)] * np.outer(signs, signs))

    def score_variances(self, model: Model) -> tuple[float, float]:
        """Of the markers' part of a linear model's scores: between the strata, and within one."""
        weights = model.arrays["coef"][:, : len(self.covariance)]
        return float((self.means @ weights.T).var(axis=0).sum()), float(np.trace(weights @ self.covariance @ weights.T))

    def refitted(self, model: Model, is_present: np.ndarray, task: Task) -> Model:
        """The linear model of the markers present that comes nearest to this one. The others get a weight of 0.

        Within classes, this turns a linear discriminant into exactly that of the markers present.
        """
        count, middle = len(is_present), self.means.mean(axis=0)
        covariance = self.covariance if task.has_classes else self.covariance + _covariance(self.means)
        covariance = (1 - _SHRINKAGE) * covariance + np.diag(_SHRINKAGE * np.diag(covariance) + 1e-9)
        old, new = model.arrays["coef"][:, :count], np.zeros_like(model.arrays["coef"][:, :count])
        new[:, is_present] = np.linalg.solve(
            covariance[np.ix_(is_present, is_present)], covariance[is_present] @ old.T
        ).T
        # The scores stay as they were where a call hangs in the balance.
        anchors = (self.means + middle) / 2 if len(old) > 1 else middle
        intercept = model.arrays["intercept"] + ((old - new) * anchors).sum(axis=1)
        return linear(np.hstack([new, model.arrays["coef"][:, count:]]), intercept)


def _covariance(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=0)
    return centred.T @ centred / len(rows)
