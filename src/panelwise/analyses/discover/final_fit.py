"""The panel that is saved: the chosen candidate, fitted to all samples."""

from dataclasses import dataclass, replace

import numpy as np

from panelwise.errors import InputError
from panelwise.panel.freezing import freeze
from panelwise.panel.panel import Panel
from panelwise.selection.base import Ranking
from panelwise.study.question import Question
from panelwise.validation.baselines import covariates_alone
from panelwise.validation.fold import Fitted, Training, fit_everyone
from panelwise.validation.method import Candidate, Method, choose_markers, fit_calibrated


@dataclass(frozen=True)
class FinalFit:
    panel: Panel
    features: np.ndarray  # the markers' columns
    ranking: Ranking


def final_fit(question: Question, method: Method, candidate: Candidate) -> FinalFit:
    rankings, baselines = [], []

    def fit(training: Training) -> Fitted:
        rankings.append(ranking := method.rank(training, candidate.selector))
        if not len(ranking.features):
            raise InputError("No feature was chosen: none varies with the target once any covariates are allowed for.")
        markers = choose_markers(training, ranking, method.size(candidate, ranking))
        baselines.extend(covariates_alone(training))
        return fit_calibrated(training, method, candidate, markers)

    fold = fit_everyone(question.study, fit)
    panel = freeze(question, fold, question.study.everyone, candidate.model)
    panel = replace(panel, covariates_alone=baselines[0].model if baselines else None)
    return FinalFit(panel, fold.fitted.predictors[0].features, rankings[0])
