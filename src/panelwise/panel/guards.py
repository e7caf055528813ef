"""Score new samples, and say which of them get no call and why."""

from dataclasses import dataclass, replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.errors import Obstacles, listing
from panelwise.notices import Notice, warning
from panelwise.options.guards import GuardOptions
from panelwise.panel.matching import RARELY_BLANK, check_covariates, matched
from panelwise.panel.panel import Panel
from panelwise.panel.ranges import columns_of, undetected
from panelwise.panel.units import mismatch, mismatches_of_few
from panelwise.preprocessing import Preprocessor
from panelwise.preprocessing.scales import undo_log_scale
from panelwise.spelling import option
from panelwise.study.columns import encode_all
from panelwise.tasks import Predictions

OTHER_SCALE = "the data are on another scale than in training"
TOO_MANY_BLANKS = 3  # among markers that are nearly always detected
COINCIDENCE = 0.01  # the chance that a sample has none of several features, if they were unrelated


@dataclass(frozen=True)
class Scored:
    predictions: Predictions
    reasons: np.ndarray  # why a sample gets no call; empty if it gets one
    missing_markers: np.ndarray  # how many got their training mean
    warnings: list[Notice]

    @property
    def is_ranked(self) -> np.ndarray:
        """A shift of the whole cohort spoils its calls, but not the order of its scores."""
        return (self.reasons == "") | (self.reasons == OTHER_SCALE)


def score(panel: Panel, data: Dataset, asked: GuardOptions, may_rank: bool = False) -> Scored:
    """With `may_rank`, a cohort that is only shifted is scored without calls. Otherwise it is refused."""
    with Obstacles() as obstacles:
        data, warnings = matched(panel, data, asked, obstacles)
        checked = replace(panel, covariates=())
        with obstacles.noted():
            warnings += check_covariates(panel, data)
            checked = panel
        found = mismatch(checked, data)
        if found and not asked.allow_scale_shift:
            is_refused = found.is_gross or not may_rank
            (obstacles.problems if is_refused else obstacles.asides).append(f"{found.message} {_remedy()}")
    reasons = _lacking(panel, data)
    if asked.allow_scale_shift:
        if found:
            text = f"{found.message} They were scored as asked, but the calls may be meaningless."
            warnings.append(warning("other_scale_allowed", text, "allow_scale_shift"))
    else:
        if found:
            text = f"{found.message} No sample gets a call. {_remedy()}"
            warnings.append(warning("other_scale", text, "allow_scale_shift"))
            panel = _at_level(panel, found.far_shifts)
        others = np.full(data.n_samples, OTHER_SCALE, object) if found else _far_outside(panel, data)
        for more in (others, mismatches_of_few(panel, data)):
            reasons = np.where(reasons == "", more, reasons)
    gaps = np.isnan(panel.on_model_scale(data)).sum(axis=1)
    return Scored(panel.predict(data), reasons, gaps, warnings)


def unscorable(panel: Panel, data: Dataset) -> np.ndarray:
    """Which samples' markers cannot be used, whatever their covariates. It is an error if that is true of all."""
    with Obstacles() as obstacles:
        data, _ = matched(panel, data, GuardOptions(), obstacles)
        if found := mismatch(replace(panel, covariates=()), data):
            obstacles.problems.append(found.message)
    return _shows_nothing(panel, data).any(axis=1)


def _remedy() -> str:
    return (
        "If they are from another laboratory or platform, `adapt` fits the panel to it. Otherwise give them the same "
        f"units and logs, or pass {option('allow_scale_shift', True)} if they have them."
    )


def _at_level(panel: Panel, shifts: np.ndarray | float) -> Panel:
    """Far from their training level, markers would all be cut at a bound. Moved, they give a sum the same order."""
    steps = panel.preprocessor
    gaps = replace(steps.gaps, floors=steps.gaps.floors + shifts, ceilings=steps.gaps.ceilings + shifts)
    scaling = steps.scaling
    scaling = replace(scaling, means=scaling.means + shifts, lows=scaling.lows + shifts, highs=scaling.highs + shifts)
    return replace(panel, preprocessor=Preprocessor(steps.steps | {"gaps": gaps, "scaling": scaling}))


def _lacking(panel: Panel, data: Dataset) -> np.ndarray:
    """An empty cell is a low value only for a marker that training also saw undetected, in a sample that was run."""
    ranges, count = panel.ranges, len(panel.markers)
    is_blank, is_usual = np.isnan(columns_of(data, ranges.watched)), ranges.blank_shares < RARELY_BLANK
    is_expected = is_usual & (data.features.index.get_indexer(list(ranges.watched)) >= 0)
    has_failed = is_blank[:, is_expected].sum(axis=1) > is_expected.sum() / 2
    has_failed |= (is_blank & is_usual)[:, :count].sum(axis=1) >= TOO_MANY_BLANKS
    is_never_low = (panel.preprocessor.gaps.gap_sides == 0) | (ranges.blank_shares[:count] == 0)
    lacks = is_blank[:, :count] & (is_never_low | has_failed[:, None])
    shows_nothing = _shows_nothing(panel, data)[:, :count]
    lacks = np.hstack([lacks | shows_nothing, np.isnan(encode_all(panel.covariates, data))])
    weights = panel.weights()
    # By the weights or by their squares, which are the shares of the score's variance.
    shares = np.maximum(lacks @ weights, lacks @ weights**2 / max((weights**2).sum(), 1e-300))
    names = np.array([*panel.markers, *(covariate.name for covariate in panel.covariates for _ in covariate.terms)])
    reasons = np.full(data.n_samples, "", object)
    for row in np.flatnonzero(shares >= 0.5):
        reasons[row] = f"lacks {listing(dict.fromkeys(names[lacks[row]]), 3)}, on which most of the score rests"
        reasons[row] += "; so little was detected that its measurement looks to have failed" * bool(
            shows_nothing[row].any()
        )
    values = panel.values(data)
    for normaliser in filter(None, panel.preprocessor.loading.normalisers):
        references = values[:, normaliser.features]
        is_seen = np.isfinite(references) & (normaliser.logged | (references > 0))
        is_unknown = ~is_seen.any(axis=1) if normaliser.method == "total" else is_seen.mean(axis=1) < 0.5
        reasons[is_unknown & (reasons == "")] = "lacks most of the reference features that measure its loading"
    return reasons


def _shows_nothing(panel: Panel, data: Dataset) -> np.ndarray:
    """Shape (samples, watched): the undetected cells of samples, or layers of them, whose measurement failed.

    One undetected feature is a low value. A failure lacks most of what training always saw, or has nothing at all.
    """
    ranges, layers = panel.ranges, panel.ranges.preprocessor.loading.layers
    is_undetected, is_given = undetected(data, ranges.watched), np.isin(ranges.watched, data.features.index)
    has_failed = np.zeros(is_undetected.shape, bool)
    for layer in np.unique(layers):
        is_expected = is_given & (layers == layer) & (ranges.undetected_shares < RARELY_BLANK)
        has_failed[:, layers == layer] = is_undetected[:, is_expected].sum(axis=1, keepdims=True) > max(
            is_expected.sum() / 2, 1
        )
    never_happened = is_given[: ranges.n_until_detected].sum() == ranges.n_until_detected
    if never_happened and is_given.sum() > 1 and ranges.undetected_shares[is_given].prod() < COINCIDENCE:
        has_failed[is_undetected.all(axis=1)] = True
    return is_undetected & has_failed


def _far_outside(panel: Panel, data: Dataset) -> np.ndarray:
    frozen = panel.preprocessor
    values = frozen.measured(panel.samples(data)).T
    low, high = panel.ranges.lower_limits, panel.ranges.upper_limits
    reasons = np.full(data.n_samples, "", object)
    # From the last marker to the first, so that the weightiest is named.
    for row, marker in np.argwhere(np.isfinite(values) & ((values < low) | (values > high)))[::-1]:
        shown = np.array([values[row, marker], frozen.gaps.floors[marker], frozen.gaps.ceilings[marker]])
        value, least, most = undo_log_scale(shown, frozen.logs.cofactors[marker])
        reasons[row] = (
            f"{panel.markers[marker]!r} is {value:.3g}, far outside the training range of about {least:.3g} to "
            f"{most:.3g}"
        )
    frozen, terms = panel.covariate_preprocessor, [term for each in panel.covariates for term in each.terms]
    covariates = encode_all(panel.covariates, data)
    is_far = ((covariates < frozen.scaling.lows) | (covariates > frozen.scaling.highs)) & (frozen.scaling.spreads > 0)
    for row, term in np.argwhere(is_far):
        reasons[row] = f"{terms[term]!r} is {covariates[row, term]:.3g}, far outside the training range"
    return reasons
