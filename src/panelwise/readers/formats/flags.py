"""What a vendor's own quality control has failed or flagged."""

from dataclasses import replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.options.reading import ReadOptions
from panelwise.spelling import option
from panelwise.wording import counted


def without_failed_samples(data: Dataset, has_failed: np.ndarray, check: str, options: ReadOptions) -> Dataset:
    """`check` names the test, as in "SomaLogic's RowCheck"."""
    if not has_failed.any():
        return data
    failed = f"{counted(has_failed.sum(), 'sample')} that failed {check}: {listing(data.samples.index[has_failed])}"
    if options.keep_controls:
        return data.noting(f"Kept {failed}.")
    if has_failed.all():
        raise InputError(f"Every sample failed {check}. {option('keep_controls', True)} reads them all the same.")
    return data.take_samples(~has_failed).noting(f"Left out {failed}; {option('keep_controls', True)} keeps them.")


def with_flagged_features(data: Dataset, is_flagged: np.ndarray, check: str) -> Dataset:
    """Mark features that stay in the table, so that a marker among them can be pointed out."""
    if not is_flagged.any():
        return data
    features = data.features.assign(flag=np.where(is_flagged, check, "").astype(object))
    note = f"Kept {counted(is_flagged.sum(), 'feature')} flagged in {check}: {listing(features.index[is_flagged], 3)}."
    return replace(data, features=features).noting(note)
