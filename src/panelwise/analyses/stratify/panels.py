"""Each stratum's panel, for saving and for scoring a validation set."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from panelwise.analyses.stratify.procedure import fit_lists
from panelwise.lazy import fisher_exact
from panelwise.panel.freezing import freeze
from panelwise.panel.panel import OperatingPoint, Panel
from panelwise.study.question import Question
from panelwise.validation.fold import Fitted, Training, run_fold
from panelwise.validation.permutation import LEVEL


def fit_panel(question: Question, held_out_scores: np.ndarray, rows: np.ndarray, features: np.ndarray) -> Panel:
    """Diagonal LDA on `rows`. Its call stays the paper's, while its probability is calibrated on held-out scores."""

    def fit(training: Training) -> Fitted:
        (predictor,) = fit_lists(training, [features]).predictors
        training_scores = predictor.model.scores(training.inputs(features))
        unseen = held_out_scores[rows, None], training.y, training.balancing_weights()
        return Fitted([replace(predictor, calibration=training.task.link.calibrate(training_scores, lambda: unseen))])

    panel = freeze(question, run_fold(question.study, rows, rows[:0], fit), rows, "DLDA")
    # This is the probability at a score of 0, where the paper cuts.
    return replace(panel, operating_point=OperatingPoint(float(expit(panel.calibration.offset))))


def beats_chance(performance: pd.DataFrame, level: str) -> bool:
    """Whether a stratum's own markers classify its patients better than chance."""
    (own,) = performance[(performance["patients"] == level) & (performance["markers"] == level)].to_dict("records")
    return bool(fisher_exact([[own["TP"], own["FN"]], [own["FP"], own["TN"]]], alternative="greater").pvalue <= LEVEL)
