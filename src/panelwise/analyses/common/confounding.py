"""What else goes with the outcome, and whether a signal survives within it."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from panelwise.analyses.common.performance import main_metric
from panelwise.dataset import as_levels
from panelwise.errors import listing
from panelwise.kernels.blocks import in_blocks
from panelwise.kernels.groups import crossed, minus_group_means
from panelwise.kernels.relevance import class_indicators, dependence
from panelwise.lazy import rankdata
from panelwise.notices import Notice, warning
from panelwise.preprocessing import Preprocessor
from panelwise.preprocessing.loading import row_medians
from panelwise.spelling import option
from panelwise.study.batches import DEPTH, TIED, TiedColumn, too_few_comparable, within
from panelwise.study.question import Question
from panelwise.study.study import Design
from panelwise.tasks import Predictions
from panelwise.validation.depth import depth_bins

_KEPT_GAIN = 2 / 3  # of the gain over chance
_CLEAR = 2.5  # standard errors
_PROBE = 2000


def rivals(question: Question, preprocessor: Preprocessor) -> tuple[TiedColumn, ...]:
    """What else could explain a signal: the tied columns, and any depth or loading that could not be removed."""
    study = question.study
    bins = study.batches if DEPTH in question.presumed_batches else depth_bins(study, preprocessor)
    return question.roles.tied + (
        () if bins is None else (TiedColumn(DEPTH, bins, is_clinical=False, describes_the_outcome=False),)
    )


def doubtful_columns(design: Design, columns: tuple[TiedColumn, ...], predictions: Predictions) -> list[TiedColumn]:
    """The columns within whose levels the predictions do not clearly keep their worth, the worst first.

    A clinical column may rightly account for much of the outcome, so there any clear remainder is enough.
    """
    everyone, doubtful = np.ones((1, len(design.y))), []
    gain = main_metric(design, predictions, everyone)[0] - design.task.metric.chance
    for column in columns:
        inside = within(design, column.codes)
        kept = np.nan_to_num(main_metric(inside, predictions, everyone)[0] - design.task.metric.chance)
        is_clear = not too_few_comparable(inside) and _agreement(inside, predictions) > _CLEAR
        if not (is_clear and (column.is_clinical or kept >= _KEPT_GAIN * gain)):
            doubtful.append((kept, column))
    return [column for _, column in sorted(doubtful, key=lambda each: each[0])]


def likely_batch(design: Design, doubtful: list[TiedColumn], tried: Collection[str] = ()) -> TiedColumn | None:
    """The first column that could be a batch, and that leaves enough to compare within it."""
    untried = (each for each in doubtful if not each.is_clinical and each.name not in tried)
    return next((each for each in untried if not too_few_comparable(within(design, each.codes))), None)


def _agreement(design: Design, predictions: Predictions) -> float:
    """How far predictions and outcomes go together within batches, in standard errors over the patients."""
    pairs = rankdata(predictions.outputs, axis=0), design.task.responses(design.y)
    predicted, observed = (minus_group_means(each, design.batches) for each in pairs)
    by_patient = np.bincount(design.patients, (predicted * observed).sum(axis=1))
    return float(by_patient.sum() / max(np.linalg.norm(by_patient), 1e-300))


def unresolved(names: list[str]) -> str:
    """For a verdict."""
    if DEPTH in names:
        return (
            "it cannot be told from sequencing depth or loading, which goes with the outcome. Pass the raw counts or "
            "intensities with their gaps unfilled, or measure the groups at a like depth"
        )
    return (
        f"it does not survive within the levels of {listing(names)}, which may be a batch. Say what that is: "
        f"{option('clinical', ','.join(names))} if it describes the patients, {option('batch')} if their handling, "
        f"or {option('groups')} if it names patients or families"
    )


def confounders(question: Question) -> pd.DataFrame:
    """How strongly batches, other tied columns, each sample's overall level and its gaps go with the outcome."""
    data, study = question.data, question.study
    factors, handling = {}, {}
    tied = {column.name: column.codes for column in question.roles.tied}
    for guess in question.roles.guesses:
        if guess.role in ("batch", "tied to the outcome", "passed over") and guess.subject != DEPTH:
            codes = pd.factorize(as_levels(data.column(guess.subject))[0], use_na_sentinel=False)[0]
            codes = codes if codes.max() < len(codes) / 2 else crossed(study.batches, 0 * codes)
            codes = tied.get(guess.subject, codes)
            factors[guess.subject], handling[guess.subject] = class_indicators(codes), guess.role
    if np.ptp(visits := np.bincount(study.patients)[study.patients]):
        factors["samples a patient"] = rankdata(visits)[:, None]
    # In a small table the markers themselves make up the level.
    if data.n_features >= 50:
        factors["total signal"] = rankdata(_typical_quantiles(study.X))[:, None]
    if np.ptp(missing := np.isnan(study.X).sum(axis=1)):
        factors["missing values"] = rankdata(missing)[:, None]
    responses = study.task.responses(study.y)
    rows = [(name, *dependence(values, responses, study.n_patients)) for name, values in factors.items()]
    table = pd.DataFrame(rows, columns=["factor", "strength", "p_value"])
    return table.assign(tied=table["p_value"] < TIED, role=[handling.get(name, "") for name in factors])


def _typical_quantiles(X: np.ndarray) -> np.ndarray:
    """For each sample, the median over features of its quantile among the samples."""
    probe = X[:, :: -(-X.shape[1] // _PROBE)]
    quantiles = np.empty(probe.shape)
    for part in in_blocks(np.arange(probe.shape[1]), len(X)):
        quantiles[:, part] = pd.DataFrame(probe[:, part]).rank(pct=True)
    return row_medians(quantiles)


def uncorrected(question: Question, table: pd.DataFrame) -> list[Notice]:
    """Warnings for a loading or a batch that goes with the outcome, where the user's options leave it in."""
    warnings, preparation = [], question.study.preparation
    for row in table[table["p_value"] < 0.01].itertuples():
        if row.factor == "total signal" and preparation.normalize == "none":
            text = (
                f"Each sample's overall level goes with the outcome (p = {row.p_value:.1g}) and was not removed, so "
                "the markers may only measure depth or loading. `discover` removes it by default."
            )
            warnings.append(warning("loading_left_in", text, "normalize", p_value=row.p_value))
        if row.factor == "missing values" and preparation.gaps == "undetected":
            text = (
                f"The number of gaps goes with the outcome (p = {row.p_value:.1g}), so with "
                f"{option('gaps', 'undetected')} the markers may only measure the samples' quality."
            )
            warnings.append(warning("gaps_follow_outcome", text, "gaps", p_value=row.p_value))
    return warnings
