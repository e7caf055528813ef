"""What a reviewer asks about the cohort itself: who is in it, and what else goes with the label."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from panelwise.analyses.columns import columns_like, named_columns
from panelwise.analyses.question import Question
from panelwise.dataset import as_levels, as_numbers
from panelwise.errors import InputError, listing
from panelwise.evaluation.units import dependence
from panelwise.kernels.blocks import in_blocks
from panelwise.kernels.relevance import class_indicators, explained_ratios
from panelwise.preprocessing import Preprocessor
from panelwise.preprocessing.frozen import row_medians

_BATCH = re.compile(
    r"(.*[\W_])?(site|cent(er|re)|hospital|clinic|institution|plate|batch|cohort|study|run|plex|lab|instrument|scanner)"
    r"[\W_]?(id|no|number|name|code|date)?",
    re.IGNORECASE,
)
_TECHNICAL = re.compile(
    r"(^|[\W_])id$|[a-z]I[dD]$|[Bb]arcode|NormScale|ANML|Subarray|RowCheck|Position|PercentDilution"
)
_TIED = 0.01
_MIRROR = 0.98  # share of a feature's variance that the target explains
_MOST_LEVELS = 8
_MOST_COLUMNS = 15
_PROBE = 2000


def _typical_quantiles(X: np.ndarray) -> np.ndarray:
    """For each sample, the median over features of its quantile among the samples."""
    probe = X[:, :: -(-X.shape[1] // _PROBE)]
    quantiles = np.empty(probe.shape)
    for part in in_blocks(np.arange(probe.shape[1]), len(X)):
        quantiles[:, part] = pd.DataFrame(probe[:, part]).rank(pct=True)
    return row_medians(quantiles)


def confounders(question: Question, asked: Sequence[str]) -> pd.DataFrame:
    """How strongly sites, plates, each sample's overall level and its missingness go with the outcome."""
    data, cohort = question.data, question.cohort
    named, factors = [column.name for column in named_columns(data, asked)], {}
    for column in [*map(data.column, named), *columns_like(data, _BATCH)]:
        codes, numbers = pd.factorize(as_levels(column)[0])[0], as_numbers(column)
        if column.name == question.target.name or codes.max() < 1:
            continue
        if codes.max() < len(codes) / 2:
            factors[str(column.name)] = class_indicators(codes)
        elif numbers is not None:
            factors[str(column.name)] = rankdata(numbers.fillna(numbers.median()))[:, None]
        elif column.name in named:
            raise InputError(
                f"--batch {column.name!r} is text that differs in most samples. Make it numbers, or use --merge."
            )
    if np.ptp(visits := np.bincount(cohort.groups)[cohort.groups]):
        factors["samples a patient"] = rankdata(visits)[:, None]
    # In a small table the markers themselves make up the level.
    if data.n_features >= 50:
        factors["total signal"] = rankdata(_typical_quantiles(cohort.X))[:, None]
    if np.ptp(missing := np.isnan(cohort.X).sum(axis=1)):
        factors["missing values"] = rankdata(missing)[:, None]
    responses, patients = cohort.task.responses(cohort.y), len(np.unique(cohort.groups))
    rows = [(name, *dependence(values, responses, patients)) for name, values in factors.items()]
    table = pd.DataFrame(rows, columns=["factor", "strength", "p_value"])
    return table.assign(tied=table["p_value"] < _TIED)


def confounding_warnings(question: Question, table: pd.DataFrame) -> list[str]:
    adjusted, warnings = {covariate.name for covariate in question.covariates}, []
    for factor, strength, p_value, _ in table[table["tied"]].itertuples(index=False):
        if factor not in adjusted:
            is_column = factor in question.data.samples
            remedy = f"Check with --covariates {factor!r}." if is_column else "Check how the samples were handled."
            warnings.append(
                f"Possible confounding: {factor!r} is tied to the target (strength {strength:.2f}, p = {p_value:.1g}), "
                f"so the panel may reflect it and not the biology. {remedy}"
            )
    return warnings


def mirror_warnings(question: Question, preprocessor: Preprocessor, features: np.ndarray) -> list[str]:
    """Features that are nearly the target itself, which would be among the best ranked."""
    cohort = question.cohort
    responses = cohort.task.responses(cohort.y)
    scales = (preprocessor.apply(cohort.X, features), np.nan_to_num(cohort.X[:, features]))
    ratios = np.max([explained_ratios(values, responses)[0] for values in scales], axis=0)
    mirrors = question.data.features.index[features[ratios / (1 + ratios) >= _MIRROR]]
    if not len(mirrors):
        return []
    return [f"{listing(mirrors)} mirrors the target almost exactly. If it is a second coding of it, use --exclude."]


def preprocessing_notes(question: Question, preprocessor: Preprocessor) -> list[str]:
    """What the final fit did. Each training fold decided the same things for itself."""
    notes, cohort = [], question.cohort
    for layer, normaliser in zip(cohort.layers, preprocessor.normalisers, strict=True):
        own, steps = slice(layer.start, layer.stop), []
        kept, cofactors = preprocessor.kept[own], preprocessor.cofactors[own]
        if not kept.all():
            limit = cohort.preparation.max_missing
            steps.append(f"{(~kept).sum():,} features missing in over {limit:.0%} of samples were dropped")
        if normaliser:
            way = "total" if normaliser.method == "total" else f"median ratio to {len(normaliser.features):,} features"
            steps.append(f"each sample was normalised by its {way}")
        soft = f" (arcsinh for {(cofactors > 0).sum():,} features with zeros or negatives)" * bool(
            (cofactors > 0).any()
        )
        steps.append("no log was taken" if np.isnan(cofactors).all() else f"log2 was taken{soft}")
        if gaps := np.isnan(cohort.X[:, own]).sum(axis=0)[kept].sum():
            steps.append(f"{gaps:,} missing values got the training mean")
        if preprocessor.standardise:
            steps.append("features were standardised")
        name = f" of {question.data.features['layer'].iloc[layer.start]}" if len(cohort.layers) > 1 else ""
        notes.append(f"Preprocessing{name}: {'; '.join(steps)}.")
    return notes


def cohort_table(question: Question) -> pd.DataFrame:
    """Counts and medians of the sample columns, overall and in each class, as text."""
    data, classes = question.data, question.cohort.task.levels
    parts = [("all", np.ones(data.n_samples, bool))]
    parts += [(level, question.cohort.y == code) for code, level in enumerate(classes)]
    skip = (question.groups, question.target.name if classes else None)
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
