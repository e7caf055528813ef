"""Penalised logistic regression on a few markers. A run fits hundreds, and a library's checks cost more than a fit."""

import numpy as np
from scipy.special import expit


def logistic_ridge(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Minimise the weighted log loss plus half the squared coefficients, by Newton's method. The intercept is free."""
    design = np.column_stack([X, np.ones(len(X))]).astype(float)
    penalty = np.append(np.ones(X.shape[1]), 0)
    signs = 2.0 * labels - 1

    def loss(coef: np.ndarray) -> float:
        return weights @ np.logaddexp(0, -signs * (design @ coef)) + penalty @ coef**2 / 2

    coef = np.zeros(design.shape[1])
    least = loss(coef)
    for _ in range(100):
        fitted = expit(design @ coef)
        curvature = (design.T * (weights * fitted * (1 - fitted))) @ design + np.diag(penalty + 1e-12)
        step = np.linalg.solve(curvature, design.T @ (weights * (labels - fitted)) - penalty * coef)
        while (reached := loss(coef + step)) > least + 1e-12:
            step /= 2
        coef += step
        least = reached
        if np.abs(step).max() < 1e-5:
            break
    return coef[:-1], float(coef[-1])


def logistic_line(x: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slope and intercept of a logistic fit to fractional targets, for each row of `weights`."""
    design = np.column_stack([x, np.ones(len(x))])
    products = (design[:, :, None] * design[:, None, :]).reshape(len(x), 4)
    line = np.zeros((len(weights), 2))
    for _ in range(40):
        fitted = expit(line @ design.T)
        curvature = ((weights * fitted * (1 - fitted)) @ products).reshape(-1, 2, 2) + 1e-6 * np.eye(2)
        step = np.linalg.solve(curvature, ((weights * (targets - fitted)) @ design)[..., None])[..., 0]
        line += step.clip(-2, 2)
        if np.abs(step).max() < 1e-6:
            break
    return line[:, 0], line[:, 1]
