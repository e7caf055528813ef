"""What the two votes of the LASSO and mRMR share."""

import numpy as np

from panelwise.selection.base import Ranking, best_first


def vote_ranking(points: np.ndarray, weights: tuple[int, int]) -> Ranking:
    """`points` is (2, features), from the LASSO and from mRMR. A marker with few votes is shrunk more."""
    votes = weights @ points
    features = best_first(votes)
    votes = votes[features]
    columns = {"votes": votes, "lasso_votes": points[0, features], "mrmr_votes": points[1, features]}
    return Ranking(features, votes, np.sqrt(votes / votes.max(initial=1e-9)), columns)


def describe_vote(weights: tuple[int, int], lasso: str, mrmr_criterion: str) -> str:
    mrmr = "minimum-redundancy maximum-relevance selection"
    if not all(weights):
        return lasso if weights[0] else f"{mrmr} (mRMR; {mrmr_criterion})"
    return f"a weighted vote of {lasso} (weight {weights[0]}) and {mrmr} (mRMR, weight {weights[1]}; {mrmr_criterion})"


F_QUOTIENT = (
    "the F-test correlation quotient (FCQ): the F statistic over the mean absolute correlation with earlier picks"
)
