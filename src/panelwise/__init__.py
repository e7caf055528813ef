"""From an omics table to a small biomarker panel, with a performance figure that holds in the next cohort."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from panelwise.api.commands import demo, discover, load, predict, published, read, stratify
    from panelwise.api.comparison import compare
    from panelwise.api.fetching import fetch
    from panelwise.api.result import Result
    from panelwise.dataset import Dataset
    from panelwise.errors import InputError
    from panelwise.models.estimators import DiagonalLDA
    from panelwise.selection.estimators import BWRatioSelector, LassoSelector, MRMRSelector, RankWeightedSelector

__all__ = [
    "BWRatioSelector",
    "Dataset",
    "DiagonalLDA",
    "InputError",
    "LassoSelector",
    "MRMRSelector",
    "RankWeightedSelector",
    "Result",
    "compare",
    "demo",
    "discover",
    "fetch",
    "load",
    "predict",
    "published",
    "read",
    "stratify",
]

# Searched in order, and only on first use, so that `panelwise --help` need not import the numerical stack.
_HOMES = (
    "errors",
    "dataset",
    "api.result",
    "api.commands",
    "api.comparison",
    "models.estimators",
    "selection.estimators",
    "api.fetching",
)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"{__name__}.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
