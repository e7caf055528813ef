"""Whether two runs rest on the same samples or patients.

Ids alone cannot say: samples get renamed, and many cohorts number theirs from 1.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from panelwise.analyses.common.correlated import residuals
from panelwise.analyses.common.record import Record
from panelwise.lazy import poisson
from panelwise.study.related.fingerprints import is_serial_number
from panelwise.wording import counted

_FEWEST_PAIRS = 10
_STANDARD_ERRORS = 3.0
_COINCIDENCE = 0.001  # p-value
_CORRECTED_LABELS = 0.2  # share of the ids


@dataclass(frozen=True)
class Samples:
    """The samples behind one list of markers: all those of a run, or those of one stratum."""

    run: Record
    outcomes: pd.DataFrame
    values: pd.DataFrame  # of the panel's features, row for row

    @classmethod
    def of(cls, run: Record, stratum: str) -> Samples:
        outcomes = run.tables["outcomes"]
        values = run.tables.get("values", outcomes).iloc[:, 1:]
        if "stratum" in outcomes and (rows := (outcomes["stratum"] == stratum).to_numpy()).any():
            return cls(run, outcomes[rows], values[rows])
        return cls(run, outcomes, values)


def what_is_shared(first: Samples, second: Samples) -> str | None:
    """A clause that says what the two have in common, or None if they seem to be independent."""
    if first.run is not second.run and (count := _rows_in_common(first, second)):
        return f"{counted(count, 'sample')} {'has' if count == 1 else 'have'} the same values in both"
    for column, noun in (("sample_id", "sample id"), ("patient", "patient id")):
        # Without a column of patients, each sample is one.
        ids = [each.outcomes.get(column, each.outcomes["sample_id"]) for each in (first, second)]
        common = sorted(set(ids[0]) & set(ids[1]))
        if not common:
            continue
        clause = f"the runs have {counted(len(common), noun)} in common"
        if first.run is second.run or not all(map(is_serial_number, common)):
            return clause
        values_agree = _values_agree(first, second, ids, common)
        if values_agree:
            return f"{clause}, with values that agree"
        if values_agree is None and not _outcomes_differ(first, second, ids, common):
            return f"{clause} (if these are different people, give one cohort's ids a prefix and run it again)"
    return None


def _rows_in_common(first: Samples, second: Samples) -> int:
    """Samples with equal values for the markers of both panels, if there are more than rounding would give."""
    markers = first.values.columns.intersection(second.values.columns)
    if markers.empty:
        return 0
    counts = [
        pd.util.hash_pandas_object(each.values[markers].dropna().astype("float32"), index=False).value_counts()
        for each in (first, second)
    ]
    matches = len(counts[0].index[counts[0] == 1].intersection(counts[1].index[counts[1] == 1]))
    if not matches:
        return 0
    tied_pairs = sum((each * (each - 1) / 2).sum() for each in counts)
    pairs = sum(each.sum() * (each.sum() - 1) / 2 for each in counts)
    by_chance = counts[0].sum() * counts[1].sum() * (tied_pairs + 1) / (pairs + 1)
    return matches if poisson.sf(matches - 1, by_chance) < _COINCIDENCE else 0


def _values_agree(first: Samples, second: Samples, ids: list[pd.Series], common: list[str]) -> bool | None:
    """Whether markers of both panels follow the ids, beyond what the outcome explains. None if that cannot be told."""
    markers = first.values.columns.intersection(second.values.columns)
    if markers.empty or len(common) < _FEWEST_PAIRS:
        return None
    by_id = []
    for each, own in zip((first, second), ids, strict=True):
        rest = pd.DataFrame(residuals(each.values[markers].to_numpy(float), each.outcomes))
        by_id.append(rest.groupby(own.to_numpy()).mean().loc[common].to_numpy())
    # One sum for each id, so that correlated markers do not count as separate evidence.
    agreement = (by_id[0] * by_id[1]).sum(axis=1)
    return bool(agreement.mean() > _STANDARD_ERRORS * agreement.std(ddof=1) / np.sqrt(len(common)))


def _outcomes_differ(first: Samples, second: Samples, ids: list[pd.Series], common: list[str]) -> bool:
    """Whether both have the same classes, and more ids differ in class than corrections would explain."""
    targets = [each.run.summary.target for each in (first, second)]
    if not all("observed" in each.outcomes for each in (first, second)) or not targets[0].levels:
        return False
    if targets[0].name != targets[1].name or set(targets[0].levels) != set(targets[1].levels):
        return False
    classes = [
        each.outcomes["observed"].astype(object).groupby(own.to_numpy()).agg(set)
        for each, own in zip((first, second), ids, strict=True)
    ]
    return bool(np.mean([classes[0][each].isdisjoint(classes[1][each]) for each in common]) > _CORRECTED_LABELS)
