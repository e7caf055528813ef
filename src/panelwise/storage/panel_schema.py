"""The schema of panel.json: names and numbers only, so loading it executes nothing.

Each struct is filled from the attributes of the class that it saves. If one of those is renamed, rename the field
here too and keep its key with ``msgspec.field(name=...)``, so that no file changes.
"""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, field


class TaskFile(Struct):
    name: str
    levels: tuple[str, ...]


class TargetFile(Struct):
    name: str
    task: TaskFile
    event: str | None
    event_levels: tuple[str, ...]
    censored_levels: tuple[str, ...]
    measured: bool
    logged: bool


class ReadingFile(Struct):
    recipe: dict[str, Any]
    assay: str | None
    layers: tuple[str, ...]
    width: int | None
    neighbours: dict[str, list[str]]
    cohort_column: str | None = None
    home_cohort: str | None = None


class PreprocessorFile(Struct):
    steps: dict[str, Any]  # by the names in `STEPS`. Each step's own fields are its schema


class CovariateFile(Struct):
    name: str
    levels: tuple[str, ...]


class ModelFile(Struct):
    kind: str
    arrays: dict[str, np.ndarray]
    members: tuple[ModelFile, ...]


class CalibrationFile(Struct):
    slope: float
    offset: float


class OperatingPointFile(Struct):
    threshold: float
    rule_out: float | None = None
    requirement: dict[str, float] = field(default_factory=dict)
    is_prevalence_stated: bool = False
    class_quantiles: np.ndarray | None = None


class RangesFile(Struct):
    columns: tuple[str, ...]
    n_references: int
    preprocessor: PreprocessorFile
    levels: np.ndarray
    spreads: np.ndarray
    counts: np.ndarray
    blank_shares: np.ndarray
    zero_shares: np.ndarray
    undetected_shares: np.ndarray
    n_until_detected: int
    correlations: np.ndarray
    lower_limits: np.ndarray
    upper_limits: np.ndarray


class HomeFile(Struct):
    means: np.ndarray
    covariance: np.ndarray


class PanelFile(Struct):
    target: TargetFile
    reading: ReadingFile
    markers: tuple[str, ...]
    references: tuple[str, ...]
    preprocessor: PreprocessorFile
    covariates: tuple[CovariateFile, ...]
    covariate_preprocessor: PreprocessorFile
    model_name: str
    model: ModelFile
    calibration: CalibrationFile
    prevalence: float | None
    operating_point: OperatingPointFile
    ranges: RangesFile
    supported: bool | None
    home: HomeFile | None = None
    covariates_alone: ModelFile | None = None


class PanelSetFile(Struct):
    by: str | None
    groups: str | None
    panels: Annotated[dict[str, PanelFile], Meta(min_length=1)]
