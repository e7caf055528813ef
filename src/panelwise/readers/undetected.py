"""Numbers that stand for no measurement, and the side on which an undetected value lies."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, spell, to_floats
from panelwise.dataset.measurements import ABOVE, BELOW, NO_AMPLIFICATION
from panelwise.options.reading import ReadOptions
from panelwise.preprocessing.reads import hidden_reads
from panelwise.preprocessing.scales import continuous, wants_logs
from panelwise.spelling import option
from panelwise.wording import counted

_MOST_CYCLES = 50
_FEWEST_CYCLES, _FEWEST_USUAL_CYCLES = 5, 15
_SENTINEL = re.compile(r"-(1|9+|6{3,}|7{3,}|8{3,})|9{3,}")
_LARGE_INTENSITY = 50
_FAR = 4.0  # standard deviations of a feature's other values
_PROBE = 1000  # features that stand for the table


def with_undetected_values(data: Dataset, options: ReadOptions) -> Dataset:
    """Apply the stated scale and codes for missing, and find those that the values themselves give away."""
    data = _with_scale(data, options.scale)
    asked = [code for code in to_floats(options.missing).tolist() if not np.isnan(code)]
    data = _without_codes(data, asked + [0.0] * (options.zeros == "missing"), "as asked")
    for code in _codes_for_missing(data, with_zero=options.zeros == "auto"):
        remedy = f"; {option('zeros', 'values')} keeps them" if code == 0 else ""
        data = _without_codes(data, [code], f"since they lie far from all other values{remedy}")
    return data


def as_ct(data: Dataset) -> Dataset:
    """Mark the values as qPCR cycles: logs in which more cycles mean less, and an undetected target is high."""
    censored = data.censored
    if censored is not None:
        censored = np.where((censored != 0) & np.isnan(data.values), np.int8(ABOVE), censored)
    return replace(data, scale="log", censored=censored, features=data.features.assign(ct=True))


def meaning_of_undetermined(data: Dataset) -> str:
    """What that word would be among these values: the most "cycles", a "low" amount, or "unknown".

    Small numbers of both signs may be logs of amounts, or differences of cycles, which run the other way.
    """
    probe = _probe(data)
    seen = probe[~np.isnan(probe)]
    if not seen.size:
        return "unknown"
    if seen.max() > _MOST_CYCLES:
        return "low"
    if seen.min() >= _FEWEST_CYCLES and np.median(seen) >= _FEWEST_USUAL_CYCLES:
        return "cycles"
    return "low" if seen.min() >= 0 and wants_logs(continuous(probe.T)) else "unknown"


def with_undetermined_as(data: Dataset, meaning: str) -> Dataset:
    """Also undoes an earlier reading that took the table for cycles."""
    if data.censored is None:
        return data
    is_word = (data.censored == NO_AMPLIFICATION) | (data.is_ct() & (data.censored == ABOVE) & np.isnan(data.values))
    if not is_word.any() or (meaning == "unknown" and data.is_ct().any()):
        return data
    if meaning == "cycles":
        return as_ct(data)
    censored = np.where(is_word, np.int8(BELOW if meaning == "low" else 0), data.censored)
    return replace(data, censored=censored, features=data.features.drop(columns="ct", errors="ignore"))


def zero_is_a_gap(data: Dataset) -> bool:
    """Whether zeros were read as missing or, if there are none, whether they would have been."""
    if 0 in data.gap_codes or not data.values.size or (data.values == 0).any():
        return 0 in data.gap_codes
    probe = _probe(data)
    return 0 in _codes_for_missing(replace(data, values=np.vstack([probe, np.zeros(probe.shape[1])])), with_zero=True)


def _probe(data: Dataset) -> np.ndarray:
    return data.values[:, :: -(-data.n_features // _PROBE) or 1]


def _with_scale(data: Dataset, scale: str) -> Dataset:
    if scale == "ct":
        return as_ct(data)
    if data.censored is not None and (data.censored == NO_AMPLIFICATION).any():
        if scale == "auto" and not (data.values > _MOST_CYCLES).any():
            return as_ct(data).noting(
                f"Read as Ct values, where more cycles mean less; {option('scale')} names another scale."
            )
        data = replace(data, censored=np.maximum(data.censored, BELOW))
    return data if scale == "auto" else replace(data, scale=scale)  # type: ignore[arg-type]


def _without_codes(data: Dataset, codes: list[float], reason: str) -> Dataset:
    if not codes:
        return data
    data = replace(data, gap_codes=tuple(sorted({*data.gap_codes, *map(float, codes)})))
    if not (is_code := np.isin(data.values, codes)).any():
        return data
    note = f"Read as missing: {counted(is_code.sum(), 'value')} of {', '.join(map(spell, codes))}, {reason}."
    return replace(data, values=np.where(is_code, np.nan, data.values)).noting(note)


def _codes_for_missing(data: Dataset, with_zero: bool) -> list[float]:
    """The numbers that seem to be codes for missing: zero, or a lowest or highest value such as -999."""
    if not data.values.size:
        return []
    probe = _probe(data)
    ends = np.fmin.reduce(probe, axis=None), np.fmax.reduce(probe, axis=None)
    round_ends = [float(end) for end in ends if _SENTINEL.fullmatch(spell(float(end)))]
    codes = [end for end in round_ends if _is_far(probe, end) or _is_only_negative(probe, end)]
    if with_zero and data.scale != "counts" and (probe == 0).any():
        probe = np.where(np.isin(probe, codes), np.nan, probe)
        is_apart = _are_large_intensities(probe) or (data.scale != "linear" and _is_far(probe, 0.0))
        if is_apart and not hidden_reads(probe.T):  # one read of a shallow sample is many per million
            codes.append(0.0)
    return codes


def _are_large_intensities(probe: np.ndarray) -> bool:
    """Counts and concentrations reach down to their zeros. An instrument's intensities stop far above."""
    others = probe[(probe != 0) & ~np.isnan(probe)]
    has_gaps = (probe == 0).any(axis=0) & (probe > 1).any(axis=0)
    return bool(has_gaps.any() and np.quantile(others, 0.02) >= _LARGE_INTENSITY)


def _is_only_negative(probe: np.ndarray, code: float) -> bool:
    """A -9 that recurs among amounts is a code, however wide their spread. A -1 may be a lost copy of a gene."""
    return bool(code < -1 and (probe < 0).sum() == (probe == code).sum() > 1)


def _is_far(probe: np.ndarray, code: float) -> bool:
    """Whether the code mostly occurs in measured features whose other values lie far from it."""
    is_code = probe == code
    columns = np.flatnonzero(is_code.any(axis=0))
    others = pd.DataFrame(np.where(is_code[:, columns], np.nan, probe[:, columns]))
    measured = (np.diff(np.sort(others.to_numpy(), axis=0), axis=0) > 0).sum(axis=0) >= 4
    with np.errstate(over="ignore", invalid="ignore"):  # a damaged file can hold numbers near the largest float
        far = measured & ((others.mean() - code).abs() > _FAR * others.std()).to_numpy()
    # A true zero or -1 among other small whole numbers is a count, a score or a copy number.
    if abs(code) <= 9 and ((probe != code) & (abs(probe - code) <= 1) & (probe % 1 == 0)).sum() > is_code.sum() / 10:
        return False
    counts = is_code[:, columns].sum(axis=0)
    return bool(counts[far].sum() > counts[measured].sum() / 2 and counts[far].sum() > counts.sum() / 4)
