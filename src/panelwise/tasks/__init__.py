"""One object for each kind of outcome."""

from panelwise.tasks.base import Task
from panelwise.tasks.classes import Binary, Multiclass
from panelwise.tasks.links import Predictions
from panelwise.tasks.regression import Regression
from panelwise.tasks.survival import Survival

TASKS: dict[str, type[Task]] = {task.name: task for task in (Binary, Multiclass, Regression, Survival)}

__all__ = ["TASKS", "Binary", "Multiclass", "Predictions", "Regression", "Survival", "Task"]
