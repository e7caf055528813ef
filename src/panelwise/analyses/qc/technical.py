"""How steady the assay was: drift with the order of measurement, and the precision of repeated QC samples."""

import re

import numpy as np
import pandas as pd
from scipy.special import stdtr

from panelwise.analyses.common.markers import feature_names
from panelwise.analyses.common.quality_summary import Drift, Precision
from panelwise.dataset import Dataset, as_numbers
from panelwise.errors import InputError
from panelwise.preprocessing.loading import centred_ranks
from panelwise.spelling import option
from panelwise.study.columns import words_of
from panelwise.study.periods import moments
from panelwise.study.related.likeness import unit_rows
from panelwise.study.sample_checks import FEWEST_SAMPLES, LayerMeasures
from panelwise.validation.association import q_values

_RUN_ORDER = re.compile(
    r"(.* )?(run|inj(ection)?|acq(uisition)?|acquired|analysis|assay|measurement|scan|ms) ?"
    r"(order|seq(uence)?|index|no|nr|number|date|time|datetime)|order|injection"
)
_FEWEST_TIMES = 5
_DRIFTING = 0.3  # rank correlation
_FEWEST_REPEATS = 3
PRECISE = 0.2  # coefficient of variation


def run_order(data: Dataset, asked: str | None) -> pd.Series | None:
    """Numbers that put the samples in their order of measurement."""
    named = [column for name, column in data.samples.items() if _RUN_ORDER.fullmatch(words_of(str(name)))]
    for column in [data.column(asked)] if asked else named:
        times = moments(column)
        times = as_numbers(column) if times is None else times
        if times is not None and times.nunique() >= _FEWEST_TIMES:
            return times.rename(column.name)
    if asked:
        raise InputError(
            f"{option('run_order', asked)} needs at least {_FEWEST_TIMES} different numbers or dates. "
            f"For a plate or a day, use {option('batch')}."
        )
    return None


def drift(values: np.ndarray, order: pd.Series) -> Drift | None:
    """The share of features (columns) that clearly rise or fall with the order."""
    is_known = order.notna().to_numpy()
    if is_known.sum() < FEWEST_SAMPLES:
        return None
    ranks = unit_rows(centred_ranks(np.ascontiguousarray(values[is_known].T)))
    correlations = (ranks @ unit_rows(centred_ranks(order.to_numpy(float)[None, is_known]))[0]).clip(-0.9999, 0.9999)
    freedom = is_known.sum() - 2
    p_values = 2 * stdtr(freedom, -abs(correlations) * np.sqrt(freedom / (1 - correlations**2)))
    return Drift(str(order.name), float(np.mean((q_values(p_values) < 0.05) & (abs(correlations) >= _DRIFTING))))


def precision(data: Dataset, layers: list[LayerMeasures]) -> tuple[Precision, pd.DataFrame] | None:
    """Each feature's coefficient of variation (CV) over the repeats of a QC sample. Logs are taken to be log2."""
    if data.qc_samples is None:
        return None
    repeats = data.qc_samples.reindex(columns=data.features.index)
    names = data.features["layer"].to_numpy() if "layer" in data.features else np.full(data.n_features, "")
    is_linear = np.isin(names, [layer.name for layer in layers if layer.is_linear])
    # A zero is an amount that was not detected.
    by_kind = repeats.where((repeats > 0) | ~is_linear).groupby(level=0)
    spreads = by_kind.std().where(by_kind.count() >= _FEWEST_REPEATS)
    of_logs = np.sqrt(np.expm1((np.log(2) * spreads.clip(upper=10)) ** 2))
    cvs = np.sqrt((pd.DataFrame(np.where(is_linear, spreads / by_kind.mean(), of_logs)) ** 2).mean())
    if cvs.isna().all():
        return None
    found = Precision(len(repeats), cvs.median(), (cvs.dropna() <= PRECISE).mean(), assumes_log2=not is_linear.all())
    return found, feature_names(data).assign(cv=cvs)
