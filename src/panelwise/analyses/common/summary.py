"""The fields that the results of several analyses share. A number that is undefined is None."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from panelwise.analyses.common.quality_summary import Quality
from panelwise.dataset import Dataset
from panelwise.fields import Fields
from panelwise.notices import Notice, note
from panelwise.study.flow import FlowStep
from panelwise.study.outcome.coded import Target
from panelwise.study.question import Question


@dataclass(frozen=True, eq=False)
class MetricInterval(Fields):
    """A value with its 95% interval."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class Estimate(Fields):
    """The task's main metric, with its 95% interval."""

    metric: str
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class TargetSummary(Fields):
    """What was predicted. Which of the counts and the spread are given depends on the task."""

    name: str
    event: str | None
    logged: bool
    levels: list[str]
    positive: str | None
    counts: dict[str, int] | None = None
    median_time: float | None = None
    mean: float | None = None
    sd: float | None = None
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True, eq=False)
class Network(Fields):
    """The genes that were looked up in STRING, or why none was."""

    genes: list[str] = field(default_factory=list)
    least_score: float | None = None
    failure: str | None = None


@dataclass(frozen=True, eq=False)
class BiologicalContext(Fields):
    """The gene sets and the network that were asked for, and the files that they came from."""

    inputs: list[dict[str, str]]
    gene_sets: dict[str, int] | None = None
    network: Network | None = None


@dataclass(frozen=True, eq=False)
class PermutationDesign(Fields):
    """How far a permutation test ran, and the statistic of the real outcomes."""

    permutations: int
    stopped_early: bool
    permutation_statistic: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Summary:
    command: str
    verdict: str = ""
    notices: list[Notice] = field(default_factory=list)
    # What it takes to repeat the run.
    inputs: list[dict[str, str]] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    command_line: str = ""

    @property
    def warnings(self) -> list[str]:
        return [notice.text for notice in self.notices if notice.severity == "warning"]

    @property
    def notes(self) -> list[str]:
        return [notice.text for notice in self.notices if notice.severity == "note"]


@dataclass(frozen=True, kw_only=True, eq=False)
class TableSummary(Summary):
    """Of anything that reads an omics table."""

    n_samples: int
    n_features: int
    reading: str = ""
    quality: Quality | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class CohortSummary(TableSummary):
    """Of any analysis of one cohort."""

    task: str
    target: TargetSummary
    chance: float
    n_patients: int | None = None
    groups: str | None = None
    batch: list[str] = field(default_factory=list)
    flow: list[FlowStep] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True, eq=False)
class SearchSummary(CohortSummary):
    """Of an analysis that searches for markers."""

    covariates: list[str]
    preprocessing: list[str]
    context: BiologicalContext | None = None


def cohort_fields(command: str, data: Dataset, target: Target, y: np.ndarray | None) -> dict[str, Any]:
    """The fields of a `CohortSummary` that follow from the table."""
    task = target.task
    described = {} if y is None else task.describe(y)
    return {
        "command": command,
        "task": task.name,
        "target": TargetSummary(
            target.name, target.event, target.logged, list(task.levels), task.positive, **described
        ),
        "chance": task.metric.chance,
        "n_samples": data.n_samples,
        "n_features": data.n_features,
    }


def reading_notices(data: Dataset) -> list[Notice]:
    return [note("reading", text) for text in data.notes]


def search_fields(
    command: str, question: Question, notices: list[Notice], features_left: dict[str, int]
) -> dict[str, Any]:
    """The fields of a `SearchSummary` that follow from the question, with the analysis's notices and steps added."""
    data = question.data
    return cohort_fields(command, data, question.target, question.study.y) | {
        "n_features": question.n_features,
        "n_patients": question.study.n_patients,
        "groups": question.roles.patient_column,
        "batch": question.roles.batch_columns,
        "covariates": [covariate.name for covariate in question.covariates],
        "flow": [*question.flow, *(FlowStep(step, data.n_samples, count) for step, count in features_left.items())],
        "notices": [*reading_notices(data), *question.notices, *notices],
    }
