from .analyses.common.summary import Estimate
from .api.adapting import AdaptResult, adapt
from .api.commands import demo, discover, load, predict, published, read, stratify
from .api.comparison import compare
from .api.estimators import PanelClassifier, PanelRegressor
from .api.fetching import fetch
from .api.planning import plan
from .api.predicting import PredictResult
from .api.quality import qc
from .api.result import Result
from .api.results import (
    CompareResult,
    DiscoverResult,
    PlanResult,
    PublishedResult,
    QcResult,
    SavedPanel,
    StratifyResult,
)
from .dataset import Dataset
from .errors import Cancelled, InputError
from .execution.progress import Progress
from .models.estimators import DiagonalLDA
from .notices import Notice
from .selection.estimators import BWRatioSelector, LassoSelector, MRMRSelector, RankWeightedSelector

__version__: str
__all__ = [
    "AdaptResult",
    "BWRatioSelector",
    "Cancelled",
    "CompareResult",
    "Dataset",
    "DiagonalLDA",
    "DiscoverResult",
    "Estimate",
    "InputError",
    "LassoSelector",
    "MRMRSelector",
    "Notice",
    "PanelClassifier",
    "PanelRegressor",
    "PlanResult",
    "PredictResult",
    "Progress",
    "PublishedResult",
    "QcResult",
    "RankWeightedSelector",
    "Result",
    "SavedPanel",
    "StratifyResult",
    "adapt",
    "compare",
    "demo",
    "discover",
    "fetch",
    "load",
    "plan",
    "predict",
    "published",
    "qc",
    "read",
    "stratify",
]
