"""Support vector machines with scikit-learn's defaults.

Its libsvm is called directly: on a small panel the checks of `SVC` take longer than the fit, and hold the GIL.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from panelwise.kernels.scaling import moments
from panelwise.lazy import _libsvm
from panelwise.models.frozen import WIDE, Model, similarities

_TYPES = {"classes": 0, "number": 3}  # libsvm's codes for C-SVC and epsilon-SVR


@dataclass(frozen=True)
class Machine:
    X: np.ndarray
    gamma: float
    support: np.ndarray  # rows of `X`
    coef: np.ndarray  # as libsvm gives them: a column for each support vector
    intercept: np.ndarray

    def model(self, coef: np.ndarray, intercept: np.ndarray) -> Model:
        """`coef` has a row for each support vector."""
        if self.X.shape[1] > WIDE:  # nearly all samples are support vectors, so they are not copied
            vectors, weights = self.X, np.zeros((len(self.X), coef.shape[1]))
            weights[self.support] = coef
        else:
            vectors, weights = self.X[self.support], coef
        return Model(
            "kernel", {"vectors": vectors, "coef": weights, "intercept": intercept, "gamma": np.array(self.gamma)}
        )


def _gamma(X: np.ndarray) -> float:
    """scikit-learn's ``gamma="scale"``."""
    variance = moments(X.reshape(1, -1, order="A"))[2][0] ** 2 if X.shape[1] > WIDE else X.var()  # spares a copy
    return float(1 / (X.shape[1] * variance)) if variance else 1.0


def fit_machine(outcome: Literal["classes", "number"], X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Machine:
    gamma, X = _gamma(X), np.asarray(X, float)
    kernel, inputs = (
        ("precomputed", similarities(X, X, gamma)) if X.shape[1] > WIDE else ("rbf", np.ascontiguousarray(X))
    )
    _libsvm.set_verbosity_wrap(0)
    support, _, _, coef, intercept, *_ = _libsvm.fit(
        inputs, y.astype(float), svm_type=_TYPES[outcome], kernel=kernel, gamma=gamma, sample_weight=weights
    )
    return Machine(X, gamma, support, coef, intercept)
