"""From a Dataset and the user's question to the study that is analysed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError, listing
from panelwise.notices import Notice, note
from panelwise.options.preparation import PrepareOptions
from panelwise.options.question import QuestionOptions
from panelwise.preprocessing import Layer, Preparation
from panelwise.spelling import option
from panelwise.study.batches import DEPTH, TiedColumn, says_none, within
from panelwise.study.coded_columns import as_sample_columns, coded_columns
from panelwise.study.column_names import is_clinical_measure
from panelwise.study.columns import Covariate, encode_all, named_columns, words_among
from panelwise.study.copies import outcome_copies
from panelwise.study.flow import Flow, FlowStep
from panelwise.study.outcome.asked import infer_outcome
from panelwise.study.outcome.coded import Outcome, Target, as_logs
from panelwise.study.related.patients import FEWEST_PATIENTS
from panelwise.study.role import Role
from panelwise.study.roles import FEWEST_IN_CLASS, Roles, guess_roles
from panelwise.study.sample_checks import without_failed
from panelwise.study.study import Study

_WHY_PRESUMED_A_BATCH = "much of the signal lay between its levels"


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
    flow: tuple[FlowStep, ...]
    notices: tuple[Notice, ...]

    @property
    def presumed_batches(self) -> list[str]:
        """The columns that `within` took for batches."""
        return [guess.subject for guess in self.roles.guesses if guess.evidence == _WHY_PRESUMED_A_BATCH]

    def within(self, column: TiedColumn) -> Question:
        """The same question, with one more column taken as a batch."""
        study = within(self.study, column.codes)
        role = Role(
            column.name, "batch", _WHY_PRESUMED_A_BATCH, None if column.name == DEPTH else "clinical", column.name
        )
        guesses = (*(guess for guess in self.roles.guesses if guess.subject != column.name), role)
        tied = tuple(other for other in self.roles.tied if other is not column)
        roles = replace(self.roles, design=study, tied=tied, guesses=guesses)
        return replace(self, study=study, roles=roles, notices=(*self.notices, roles.notices()[-1]))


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
    covariates = [str(column.name) for column in named_columns(data, covariates)]
    if both := set(covariates).intersection(outcome.columns):
        raise InputError(f"{listing(both)} is the target, so it cannot be a covariate.")
    # Markers would stand in for an imputed covariate, and so seem to add to it.
    required = [str(data.column(name).name) for name in (*required, *covariates, *filter(None, [data.cohort]))]
    file_order = data.features.index
    layers = tuple(data.features["layer"].unique()) if "layer" in data.features else ()

    flow = Flow(data)
    rows = _usable_samples(data, outcome, required, flow)
    rows = rows if asked.keep_failed else without_failed(data, rows, outcome.columns, flow)
    rows = rows if as_published else _by_name(data.samples.index, rows)
    data, is_candidate = _set_aside(data, outcome, [*required, *_grouping_columns(data, asked)], flow)
    n_features = int(is_candidate.sum())
    data = _ordered(data, rows, _without_control_probes(data, is_candidate, flow))

    y, kept = outcome.y[rows], data.reading.get("features", ())
    coded = coded_columns(data, kept)
    data = _without(data, coded, "Without columns of codes", flow)
    copies = outcome_copies(data, y, outcome.target.task, kept)
    data = _without(data, copies, "Without copies of the outcome", flow)
    # A copy under a name that says nothing could as well be a batch, so it is checked like any sample column.
    taken = [*outcome.columns, *required, *(copy.subject for copy in copies if is_clinical_measure(copy.subject))]
    roles = guess_roles(data, outcome.target, y, asked, seed, taken)
    _check_size(outcome.target, roles)
    roles = replace(roles, guesses=(*outcome.roles, *coded, *copies, *roles.guesses))

    terms = tuple(Covariate.of(data.column(name)) for name in covariates)
    study = Study(
        **roles.design.design_fields(),
        X=np.asfortranarray(data.measurements.with_infinities(stated_too=True), float),
        covariates=np.asfortranarray(encode_all(terms, data)),
        layers=layers_of(data),
        preparation=preparation,
    )
    return Question(
        data=data,
        study=study,
        target=outcome.target,
        covariates=terms,
        roles=roles,
        n_features=n_features - len(coded) - len(copies),
        layers=layers,
        file_order=file_order,
        flow=tuple(flow.steps),
        notices=(*outcome.notices, *flow.notices, *roles.notices(with_batches=not as_published)),
    )


def _usable_samples(data: Dataset, outcome: Outcome, required: Sequence[str], flow: Flow) -> np.ndarray:
    is_usable = np.ones(data.n_samples, bool)
    for name, is_known in [(outcome.target.name, outcome.known), *((name, _known(data, name)) for name in required)]:
        if lost := list(data.samples.index[~is_known]):
            text = f"Left out, for lack of {name!r}: {len(lost):,} of the samples ({listing(lost, 3)})."
            flow.notices.append(note("samples_left_out", text, column=name, samples=lost))
            is_usable &= is_known
    is_empty = is_usable & np.isnan(data.measurements.with_infinities()).all(axis=1)
    if empty := list(data.samples.index[is_empty]):
        text = f"Left out, for lack of any measurement: {listing(empty)}."
        flow.notices.append(note("samples_left_out", text, samples=empty))
    rows = np.flatnonzero(is_usable & ~is_empty)
    if not len(rows):
        raise InputError(f"No sample has all of {listing([outcome.target.name, *required])}. Leave one of them out.")
    flow.add("With a known outcome", samples=len(rows))
    return rows


def _grouping_columns(data: Dataset, asked: QuestionOptions) -> list[str]:
    names = [asked.groups] if asked.groups and asked.groups.casefold() != "none" else []
    batches = [] if says_none(asked.batch) else named_columns(data, asked.batch)
    return [str(column.name) for column in (*map(data.column, names), *batches)]


def _set_aside(data: Dataset, outcome: Outcome, used: Sequence[str], flow: Flow) -> tuple[Dataset, np.ndarray]:
    """A feature that the question uses is copied to the sample columns. Also returns which features may be markers."""
    is_candidate = ~_same_as_target(data, outcome) & ~data.features.index.isin(used)
    if not is_candidate.any():
        raise InputError("No features are left once the target and covariates are set aside. Check the data file.")
    if aside := list(data.features.index[~is_candidate]):
        text = f"Not predictors, since the question uses them or their gene: {listing(aside)}."
        flow.notices.append(note("features_set_aside", text, features=aside))
        flow.add("Without the target and covariates", features=is_candidate.sum())
        moved = {name: data.column(name) for name in (*outcome.columns, *used) if name in data.features.index}
        data = replace(data, samples=data.samples.assign(**moved))
    return data, is_candidate


def _without_control_probes(data: Dataset, is_candidate: np.ndarray, flow: Flow) -> np.ndarray:
    if "control" in data.features and (rest := is_candidate & data.features["control"].ne(True).to_numpy()).any():
        is_candidate = rest
        flow.add("Without control probes", features=rest.sum())
    return np.flatnonzero(is_candidate)


def _ordered(data: Dataset, rows: np.ndarray, columns: np.ndarray) -> Dataset:
    """Those rows and columns, with the features by layer and then by name."""
    columns = _by_name(data.features.index, columns)
    if "layer" in data.features:
        columns = columns[np.argsort(pd.factorize(data.features["layer"], sort=True)[0][columns], kind="stable")]
    measurements = data.measurements.T[np.ix_(columns, rows)].T
    return data.holding(measurements, samples=data.samples.iloc[rows], features=data.features.iloc[columns])


def _without(data: Dataset, no_markers: Sequence[Role], step: str, flow: Flow) -> Dataset:
    """Those features become sample columns."""
    if len(no_markers) == data.n_features:
        raise InputError(f"No feature is left: {listing(data.features.index)} only repeats the outcome.")
    if no_markers:
        flow.add(step, features=data.n_features - len(no_markers))
    return as_sample_columns(data, [role.subject for role in no_markers])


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


def layers_of(data: Dataset) -> tuple[Layer, ...]:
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
        remedy = (
            f"Leave a small class out with {option('where')}, or {option('merge')} it."
            if target.task.has_classes
            else "Add patients."
        )
        if len(target.task.levels) > 2 and not words_among(target.task.levels):
            remedy += f" If it is a score, pass {option('task', 'regression')}."
        raise InputError(f"Too few {unit} for {target.name!r}: {lacking}, and {FEWEST_IN_CLASS} are needed. {remedy}")
    if design.n_patients < FEWEST_PATIENTS and len(design.y) < 2 * FEWEST_PATIENTS:
        raise InputError(
            f"There are only {design.n_patients} {unit} with {target.name!r}; at least {FEWEST_PATIENTS} are needed."
        )
