"""The steps of the preprocessing."""

from panelwise.preprocessing.step import Step
from panelwise.preprocessing.steps.fill_gaps import FillGaps
from panelwise.preprocessing.steps.remove_loading import RemoveLoading
from panelwise.preprocessing.steps.standardise import Standardise
from panelwise.preprocessing.steps.take_logs import TakeLogs

# In order, under the names that they are saved by. A step that changes the values' scale goes before "gaps".
STEPS: dict[str, type[Step]] = {
    "loading": RemoveLoading,
    "logs": TakeLogs,
    "gaps": FillGaps,
    "scaling": Standardise,
}

__all__ = ["STEPS", "FillGaps", "RemoveLoading", "Standardise", "TakeLogs"]
