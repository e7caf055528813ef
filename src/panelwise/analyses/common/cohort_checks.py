"""What a reviewer asks about the cohort itself: who is in it, and what was done to its values."""

import re

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.preprocessing import Preprocessor
from panelwise.preprocessing.cohorts import CohortPreprocessor
from panelwise.study.cohorts import cohort_names
from panelwise.study.question import Question
from panelwise.study.study import Design
from panelwise.wording import counted

_TECHNICAL = re.compile(
    r"(^|[\W_])id$|[a-z]I[dD]$|[Bb]arcode|NormScale|ANML|Subarray|RowCheck|Position|PercentDilution"
)
_MOST_LEVELS = 8
_MOST_COLUMNS = 15


def preprocessing_notes(question: Question, preprocessor: Preprocessor) -> list[str]:
    """What the final fit did. Each training fold decided the same things for itself."""
    if not isinstance(preprocessor, CohortPreprocessor):
        return _steps_taken(question, preprocessor, slice(None), "")
    notes = []
    for code, name in enumerate(cohort_names(question)):
        notes += _steps_taken(question, preprocessor.of_cohort[code], preprocessor.cohorts == code, f" in {name}")
    return notes


def _steps_taken(question: Question, preprocessor: Preprocessor, rows: np.ndarray | slice, where: str) -> list[str]:
    notes, study = [], question.study
    for layer, normaliser in zip(study.layers, preprocessor.loading.normalisers, strict=True):
        own, steps = slice(layer.start, layer.stop), []
        kept, cofactors = preprocessor.gaps.kept[own], preprocessor.logs.cofactors[own]
        if not kept.all():
            steps.append(f"{counted((~kept).sum(), 'feature')} with too few values were dropped")
        if normaliser:
            way = "its total" if normaliser.method == "total" else f"{len(normaliser.features)} reference features"
            steps.append(f"each sample's depth or loading was removed, as measured by {way}")
        soft = f" (arcsinh for {counted((cofactors > 0).sum(), 'feature')} with zeros or negatives)"
        steps.append(
            "no log was taken" if np.isnan(cofactors).all() else "log2 was taken" + soft * bool((cofactors > 0).any())
        )
        gaps, is_low = np.isnan(study.X[rows, own]).sum(axis=0) * kept, preprocessor.gaps.gap_sides[own] != 0
        if gaps[is_low].any():
            steps.append(f"{counted(gaps[is_low].sum(), 'missing value')} counted as too low to detect")
        if gaps[~is_low].any():
            steps.append(f"{counted(gaps[~is_low].sum(), 'missing value')} got the training mean")
        if layer.limits is not None and (beyond := np.isinf(study.X[rows, own]).sum(axis=0)[kept].sum()):
            steps.append(f"{counted(beyond, 'value')} beyond a limit counted as just past the measured ones")
        if preprocessor.scaling.takes_z_scores:
            steps.append("features were standardised")
        name = f" of {question.data.features['layer'].iloc[layer.start]}" if len(study.layers) > 1 else ""
        notes.append(f"Preprocessing{name}{where}: {'; '.join(steps)}.")
    return notes


def cohort_table(data: Dataset, design: Design, outcome_column: str, patient_column: str | None) -> pd.DataFrame:
    """Counts and medians of the sample columns, overall and in each class, as text."""
    classes = design.task.levels
    parts = [("all", np.ones(data.n_samples, bool))]
    parts += [(level, design.y == code) for code, level in enumerate(classes)]
    skip = (patient_column, outcome_column if classes else None)
    rows = [["samples", "", *(f"{own.sum():,}" for _, own in parts)]]
    shown = 0
    for name, column in data.samples.items():
        levels, numbers = as_levels(column)[0], as_numbers(column)
        count = levels.nunique()
        technical = _TECHNICAL.search(str(name))
        if (
            name in skip
            or technical
            or count < 2
            or shown == _MOST_COLUMNS
            or (count > _MOST_LEVELS and numbers is None)
        ):
            continue
        shown += 1
        if numbers is not None and count > _MOST_LEVELS:
            rows.append([str(name), "median (quartiles)", *(_quartiles(numbers[own]) for _, own in parts)])
            marks = {}
        else:
            marks = {level: levels == level for level in sorted(levels.dropna().unique())}
        for level, mark in (marks | ({"missing": levels.isna()} if levels.isna().any() else {})).items():
            rows.append([str(name), level, *(f"{mark[own].sum():,} ({mark[own].mean():.0%})" for _, own in parts)])
    return pd.DataFrame(rows, columns=["characteristic", "level", *(name for name, _ in parts)])


def _quartiles(numbers: pd.Series) -> str:
    shown = [f"{each:,.0f}" if abs(each) >= 100 else f"{each:.3g}" for each in numbers.quantile([0.5, 0.25, 0.75])]
    return "{} ({} to {})".format(*shown) if numbers.notna().any() else ""
