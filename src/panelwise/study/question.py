"""From a Dataset and the user's question to the study that is analysed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError, listing
from panelwise.options.analysis import PrepareOptions, QuestionOptions
from panelwise.preprocessing import Layer, Preparation
from panelwise.study.batches import TiedColumn, says_none, within
from panelwise.study.columns import Covariate, encode_all, named_columns, words_among
from panelwise.study.copies import outcome_copies
from panelwise.study.outcomes import Outcome, Target, as_logs, infer_outcome
from panelwise.study.role import Role
from panelwise.study.roles import FEWEST_IN_CLASS, FEWEST_PATIENTS, Roles, guess_roles
from panelwise.study.study import Design, Study

_PRESUMED = "much of the signal lay between its levels"


@dataclass(frozen=True)
class Question:
    """A study with its names."""

    data: Dataset  # the samples and features of the study, in its order
    study: Study
    target: Target
    covariates: tuple[Covariate, ...]
    roles: Roles
    n_features: int  # control probes included
    layers: tuple[str, ...]  # in the order given
    file_order: pd.Index  # the ids of all features, as they were read
    flow: tuple[dict[str, Any], ...]
    warnings: tuple[str, ...]

    def summary(self, command: str) -> dict[str, Any]:
        """The part of result.json that all analyses share."""
        return describe_cohort(command, self.data, self.target, self.study.y) | {
            "n_features": self.n_features,
            "n_patients": self.study.n_patients,
            "groups": self.roles.patient_column,
            "batch": self.roles.batch_columns,
            "covariates": [covariate.name for covariate in self.covariates],
            "flow": list(self.flow),
            "warnings": list(self.warnings),
        }

    @property
    def presumed_batches(self) -> list[str]:
        """The columns that `within` took for batches."""
        return [guess.subject for guess in self.roles.guesses if guess.evidence == _PRESUMED]

    def within(self, column: TiedColumn) -> "Question":
        """The same question, with one more column taken as a batch."""
        study = within(self.study, column.codes)
        role = Role(column.name, "batch", _PRESUMED, f"--clinical {column.name!r}")
        guesses = (*(guess for guess in self.roles.guesses if guess.subject != column.name), role)
        tied = tuple(other for other in self.roles.tied if other is not column)
        roles = replace(self.roles, design=study, tied=tied, guesses=guesses)
        return replace(self, data=self.data.noting(roles.notes()[-1]), study=study, roles=roles)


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


def preparation_from(asked: PrepareOptions) -> Preparation:
    return Preparation(asked.max_missing, asked.transform, asked.normalize, asked.gaps)


def build_study(
    data: Dataset,
    asked: QuestionOptions,
    preparation: Preparation,
    seed: int,
    *,
    covariates: Sequence[str] = (),
    required: Sequence[str] = (),
    as_published: bool = False,
) -> Question:
    """Check the question and build its study. Samples must have a value in the `required` columns.

    Samples and features are sorted by id, so that their order in the file cannot matter. The papers' protocol
    (`as_published`) takes its folds from the order of the samples, and ignores batches.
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
    if (empty := usable & np.isnan(data.measurements.with_infinities()).all(axis=1)).any():
        notes.append(f"Left out, for lack of any measurement: {listing(data.samples.index[empty])}.")
        usable &= ~empty
    flow.append(flow_step("With a known outcome", usable.sum(), data.n_features))

    if not usable.any():
        raise InputError(f"No sample has all of {listing([outcome.target.name, *required])}. Leave one of them out.")
    if both := set(adjusting).intersection(outcome.columns):
        raise InputError(f"{listing(both)} is the target, so it cannot be a covariate.")
    grouping = [asked.groups] if asked.groups and asked.groups.casefold() != "none" else []
    grouping += [] if says_none(asked.batch) else [str(column.name) for column in named_columns(data, asked.batch)]
    roles, read_ids = [str(data.column(name).name) for name in (*required, *grouping)], data.features.index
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
    rows, columns = rows if as_published else _by_name(data.samples.index, rows), _by_name(data.features.index, columns)
    if "layer" in data.features:
        columns = columns[np.argsort(pd.factorize(data.features["layer"], sort=True)[0][columns], kind="stable")]
    measured = data.measurements.T[np.ix_(columns, rows)].T
    data = data.holding(measured, samples=data.samples.iloc[rows], features=data.features.iloc[columns])
    taken = [*outcome.columns, *(str(data.column(name).name) for name in required)]
    found = guess_roles(data, outcome.target, outcome.y[rows], asked, seed, taken)
    design = found.design
    _check_size(outcome.target, found)
    if copies := outcome_copies(data, design, data.reading.get("features", ())):
        is_copy = data.features.index.isin([role.subject for role in copies])
        if is_copy.all():
            raise InputError(f"No feature is left: {listing(data.features.index)} only repeats the outcome.")
        data, n_features = data.take_features(~is_copy), n_features - len(copies)
        flow.append(flow_step("Without copies of the outcome", *data.values.shape))
    found = replace(found, guesses=(*outcome.roles, *found.guesses, *copies))

    terms = tuple(Covariate.of(data.column(name)) for name in adjusting)
    study = Study(
        **{field.name: getattr(design, field.name) for field in fields(Design)},
        X=np.asfortranarray(data.measurements.with_infinities(stated_too=True), float),
        covariates=np.asfortranarray(encode_all(terms, data)),
        layers=_layers(data),
        preparation=preparation,
    )
    data = data.noting(*notes, *found.notes(with_batches=not as_published))
    return Question(
        data, study, outcome.target, terms, found, n_features, layers, read_ids, tuple(flow), outcome.warnings
    )


def _known(data: Dataset, name: str) -> np.ndarray:
    return as_levels(data.column(name))[0].notna().to_numpy()


def _by_name(names: pd.Index, places: np.ndarray) -> np.ndarray:
    """As a spreadsheet sorts, whatever the case and hyphens, which is the order of the papers' own tables."""
    keys = [(name.casefold().replace("-", ""), name) for name in names.tolist()]
    return np.array(sorted(places.tolist(), key=keys.__getitem__), dtype=int)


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
    features = data.features
    starts = np.flatnonzero(~features["layer"].duplicated()).tolist() if "layer" in features else [0]
    layers = []
    for start, stop in pairwise([*starts, data.n_features]):
        scale = data.scale or (features["scale"].iloc[start] if "scale" in features else None)
        scale = scale if isinstance(scale, str) and scale else None
        limits = data.measurements[:, start:stop].stated_limits()
        layers.append(Layer(start, stop, scale, bool(data.is_ct()[start]), limits))
    return tuple(layers)


def _check_size(target: Target, roles: Roles) -> None:
    design, sources = roles.design, [guess.subject for guess in roles.guesses if guess.role == "patient"]
    unit = f"patients (going by {listing(dict.fromkeys(sources))})" if sources else "samples"
    if lacking := design.shortfall(FEWEST_IN_CLASS):
        remedy = "Leave a small class out with --where, or --merge it." if target.task.levels else "Add patients."
        if len(target.task.levels) > 2 and not words_among(target.task.levels):
            remedy += " If it is a score, pass --task regression."
        raise InputError(f"Too few {unit} for {target.name!r}: {lacking}, and {FEWEST_IN_CLASS} are needed. {remedy}")
    if design.n_patients < FEWEST_PATIENTS and len(design.y) < 2 * FEWEST_PATIENTS:
        raise InputError(
            f"There are only {design.n_patients} {unit} with {target.name!r}; at least {FEWEST_PATIENTS} are needed."
        )
