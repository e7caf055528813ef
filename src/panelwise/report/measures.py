"""What each measure of performance is called in a report, and what it means."""

from panelwise.analyses.common.summary import TargetSummary
from panelwise.report.formats import sentence_case

# Where the key in result.json is not the best name for a reader.
_NAMES = {"observed less predicted rate": "Observed minus predicted rate"}

_MEANINGS = {
    "AUC": "Area under the ROC curve",
    "pairwise AUC": "Area under the ROC curve, averaged over the pairs of classes",
    "correlation": "Between predicted and observed values, whatever their level",
    "C-index": "How well patients are ordered by risk: 0.5 is a coin toss, 1 is perfect",
    "R²": "The share of the outcome's variation that is predicted",
    "PR-AUC": "Area under the precision-recall curve",
    "accuracy": "Of all samples, the share predicted correctly",
    "balanced accuracy": "Accuracy, with each class counting equally",
    "MCC": "Matthews correlation: 0 is chance, 1 is perfect",
    "sensitivity": "Of the samples that are {positive}, the share predicted {positive}",
    "specificity": "Of the samples that are {negative}, the share predicted {negative}",
    "PPV": "Of the samples predicted {positive}, the share that are {positive}",
    "NPV": "Of the samples predicted {negative}, the share that are {negative}",
    "Brier score": "Mean squared error of the probabilities: 0 is best",
    "calibration slope": "1 is ideal; below 1, probabilities are too extreme",
    "observed less predicted rate": "0 is ideal; above 0, probabilities are too low",
    "RMSE": "Root mean squared error, in the units of the prediction",
    "MAE": "Mean absolute error, in the units of the prediction",
    "hazard ratio, high against low risk": "How many times as fast events come in the high-risk group",
    "hazard ratio per unit of risk": "A unit is one standard deviation of the training scores",
}


def measure_name(metric: str) -> str:
    return _NAMES.get(metric) or sentence_case(metric)


def measure_meaning(metric: str, target: TargetSummary) -> str:
    """With more than two classes, a metric of one class has a key such as "sensitivity: B"."""
    kind, _, own_class = metric.partition(": ")
    negative = target.levels[0] if target.levels else ""
    return _MEANINGS.get(kind, "").format(positive=own_class or target.positive, negative=negative)
