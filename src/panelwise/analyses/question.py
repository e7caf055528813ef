"""From a Dataset and the user's question to the cohort that is analysed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from panelwise.analyses.columns import Covariate, columns_like, encode_all, named_columns, patients, words_among
from panelwise.analyses.outcomes import Outcome, Target, as_logs, infer_outcome
from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError, listing
from panelwise.evaluation.fold import Cohort, Fitted, fit_everyone
from panelwise.options.analysis import PrepareOptions, QuestionOptions
from panelwise.preprocessing import Layer, Preparation, Preprocessor

_FEWEST_IN_CLASS = 3
_FEWEST_PATIENTS = 10
_TIME = re.compile(
    r"(.*[\W_])?(days?[\W_]to[\W_]death|os|pfs|dfs|survival)([\W_]?(days|months|years|time))?", re.IGNORECASE
)


@dataclass(frozen=True)
class Question:
    data: Dataset  # the samples and features of the cohort, in its order
    cohort: Cohort
    target: Target
    covariates: tuple[Covariate, ...]
    groups: str | None
    n_features: int  # control probes included
    layers: tuple[str, ...]  # in the order given
    flow: tuple[dict[str, Any], ...]
    warnings: tuple[str, ...]

    def summary(self, command: str) -> dict[str, Any]:
        """The part of result.json that all analyses share."""
        return describe_cohort(command, self.data, self.target, self.cohort.y) | {
            "n_features": self.n_features,
            "n_patients": len(np.unique(self.cohort.groups)),
            "groups": self.groups,
            "covariates": [covariate.name for covariate in self.covariates],
            "flow": list(self.flow),
            "warnings": list(self.warnings),
        }


def describe_cohort(command: str, data: Dataset, target: Target, y: np.ndarray | None) -> dict[str, Any]:
    task = target.task
    about: dict[str, Any] = {
        "name": target.name,
        "event": target.event,
        "logged": target.logged,
        "levels": list(task.levels),
    }
    about |= {"positive": task.levels[1] if len(task.levels) == 2 else None} | ({} if y is None else task.describe(y))
    return {
        "command": command,
        "task": task.name,
        "n_samples": data.n_samples,
        "n_features": data.n_features,
        "target": about,
        "chance": task.chance,
        "inputs": list(data.sources),
        "notes": list(data.notes),
    }


def flow_step(step: str, samples: int, features: int) -> dict[str, Any]:
    return {"step": step, "samples": int(samples), "features": int(features)}


def usable_features(question: Question) -> Preprocessor:
    """The preprocessing of all samples; an error if it leaves nothing to choose from."""
    preprocessor = fit_everyone(question.cohort, lambda _: Fitted([])).preprocessor
    if not preprocessor.spreads.any():
        cause = "is constant" if preprocessor.kept.any() else "has too many missing values; raise --max-missing"
        raise InputError(f"There is nothing to select from: every feature {cause}.")
    return preprocessor


def preparation_from(asked: PrepareOptions) -> Preparation:
    return Preparation(asked.max_missing, asked.transform, asked.normalize)


def pose(
    data: Dataset,
    asked: QuestionOptions,
    preparation: Preparation,
    seed: int,
    *,
    covariates: Sequence[str] = (),
    required: Sequence[str] = (),
    file_order: bool = False,
) -> Question:
    """Check the question and build its cohort. Samples must have a value in the `required` columns.

    Unless `file_order` is set, samples and features are sorted by id, so that their order in the file cannot matter.
    """
    outcome = infer_outcome(data, asked)
    if preparation.transform == "log2" or (preparation.transform == "auto" and data.scale in ("linear", "counts")):
        outcome = as_logs(outcome, data)
    notes, flow = list(outcome.notes), [flow_step("As read", *data.values.shape)]
    usable, adjusting = outcome.known.copy(), [str(column.name) for column in named_columns(data, covariates)]
    # Markers would stand in for an imputed covariate, and so seem to add to it.
    required = [*required, *adjusting]
    for name, known in [(outcome.target.name, outcome.known), *((name, _known(data, name)) for name in required)]:
        if lost := list(data.samples.index[~known]):
            notes.append(f"Left out, for lack of {name!r}: {len(lost):,} of the samples ({listing(lost, 3)}).")
            usable &= known
    if (empty := usable & np.isnan(data.values).all(axis=1)).any():
        notes.append(f"Left out, for lack of any measurement: {listing(data.samples.index[empty])}.")
        usable &= ~empty
    flow.append(flow_step("With a known outcome", usable.sum(), data.n_features))

    if not usable.any():
        raise InputError(f"No sample has all of {listing([outcome.target.name, *required])}. Leave one of them out.")
    if both := set(adjusting).intersection(outcome.columns):
        raise InputError(f"{listing(both)} is the target, so it cannot be a covariate.")
    grouping = [asked.groups] if asked.groups and asked.groups.casefold() != "none" else []
    roles = [str(data.column(name).name) for name in (*required, *grouping)]
    candidates = ~_same_as_target(data, outcome) & ~data.features.index.isin(roles)
    if not candidates.any():
        raise InputError("No features are left once the target and covariates are set aside. Check the data file.")
    if not candidates.all():
        notes.append(
            f"Not predictors, since the question uses them or their gene: {listing(data.features.index[~candidates])}."
        )
        flow.append(flow_step("Without the target and covariates", usable.sum(), candidates.sum()))
        moved = {name: data.column(name) for name in (*outcome.columns, *roles) if name in data.features.index}
        data = replace(data, samples=data.samples.assign(**moved))

    n_features = int(candidates.sum())
    if "control" in data.features and (rest := candidates & data.features["control"].ne(True).to_numpy()).any():
        candidates = rest
        flow.append(flow_step("Without control probes", usable.sum(), candidates.sum()))

    layers = tuple(data.features["layer"].unique()) if "layer" in data.features else ()
    rows, columns = np.flatnonzero(usable), np.flatnonzero(candidates)
    if not file_order:
        rows, columns = _by_name(data.samples.index, rows), _by_name(data.features.index, columns)
    if "layer" in data.features:
        columns = columns[np.argsort(pd.factorize(data.features["layer"], sort=True)[0][columns], kind="stable")]
    X = data.values.T[np.ix_(columns, rows)].astype(float, copy=False).T
    data = replace(data, values=X, samples=data.samples.iloc[rows], features=data.features.iloc[columns])
    y, task = outcome.y[rows], outcome.target.task

    groups_name, groups = patients(data, asked.groups)
    _check_size(outcome.target, y, groups, groups_name)
    if (n_patients := len(np.unique(groups))) < len(y):
        notes.append(f"{len(y):,} samples come from {n_patients:,} patients ({groups_name!r}), who are never split.")
    terms = tuple(Covariate.of(data.column(name)) for name in adjusting)
    encoded = np.asfortranarray(encode_all(terms, data))
    if outcome.target.measured and preparation.normalize == "auto":
        # Normalising the other features but not the target would part them; the check of total signal still runs.
        preparation = replace(preparation, normalize="none")
    cohort = Cohort(X, y, task, groups, encoded, _layers(data), preparation, seed)
    warnings = (*_censoring_ignored(data, outcome.target), *_wild_outcomes(data, outcome.target, y))
    return Question(
        data.noting(*notes), cohort, outcome.target, terms, groups_name, n_features, layers, tuple(flow), warnings
    )


def _known(data: Dataset, name: str) -> np.ndarray:
    return as_levels(data.column(name))[0].notna().to_numpy()


def _by_name(names: pd.Index, places: np.ndarray) -> np.ndarray:
    return np.array(sorted(places.tolist(), key=names.tolist().__getitem__), dtype=int)


def _same_as_target(data: Dataset, outcome: Outcome) -> np.ndarray:
    """The features that are the target, or that measure its gene."""
    own = data.features.index.isin(outcome.columns)
    if not own.any():
        return own
    # A repeated name is told apart by a suffix, and measures the same thing.
    stems = data.features.index.str.replace(r" \(\d+\)$", "", regex=True)
    genes = data.genes()
    targeted = {gene for place in np.flatnonzero(own) for gene in genes[place]}
    return stems.isin(stems[own]) | np.array([not targeted.isdisjoint(each) for each in genes])


def _layers(data: Dataset) -> tuple[Layer, ...]:
    if "layer" not in data.features:
        return (Layer(0, data.n_features, data.scale),)
    starts = np.flatnonzero(~data.features["layer"].duplicated())
    scales = [data.scale or data.features["scale"].iloc[start] for start in starts]
    return tuple(
        Layer(int(start), int(stop), scale if isinstance(scale, str) and scale else None)
        for start, stop, scale in zip(starts, [*starts[1:], data.n_features], scales, strict=True)
    )


def _check_size(target: Target, y: np.ndarray, groups: np.ndarray, groups_name: str | None) -> None:
    unit = "samples" if len(np.unique(groups)) == len(y) else f"patients (by {groups_name!r})"
    if lacking := target.task.shortfall(y, groups, _FEWEST_IN_CLASS):
        remedy = "Leave a small class out with --where, or --merge it." if target.task.levels else "Add patients."
        if len(target.task.levels) > 2 and not words_among(target.task.levels):
            remedy += " If it is a score, pass --task regression."
        raise InputError(f"Too few {unit} for {target.name!r}: {lacking}, and {_FEWEST_IN_CLASS} are needed. {remedy}")
    if (count := len(np.unique(groups))) < _FEWEST_PATIENTS and len(y) < 2 * _FEWEST_PATIENTS:
        raise InputError(f"There are only {count} {unit} with {target.name!r}; at least {_FEWEST_PATIENTS} are needed.")


def _censoring_ignored(data: Dataset, target: Target) -> tuple[str, ...]:
    statuses = columns_like(data, re.compile(r".*(status|event|censor).*", re.IGNORECASE))
    if target.event is not None or target.task.levels or not _TIME.fullmatch(target.name) or not statuses:
        return ()
    return (f"{target.name!r} looks like a survival time, but censoring is ignored. To respect it, add --event.",)


def _wild_outcomes(data: Dataset, target: Target, y: np.ndarray) -> tuple[str, ...]:
    if target.task.levels or target.event or (squares := (y - y.mean()) ** 2).max() < 0.7 * squares.sum():
        return ()
    return (
        f"Sample {data.samples.index[squares.argmax()]!r} has {y[squares.argmax()]:g} as {target.name!r}, which "
        "outweighs all others. If that is a mistake or a code for missing, leave it out with --where.",
    )
