"""NumPy and SciPy arrays."""

from typing import Any

import numpy as np

from panelwise.dataset import Dataset, Measurements
from panelwise.errors import InputError
from panelwise.readers import limits, names
from panelwise.readers.assemble import assemble, sample_frame


def dense_floats(matrix: Any) -> tuple[Measurements, list[str]]:
    """The matrix as finite floats and NaN, without a copy if it is that already."""
    if len(getattr(matrix, "shape", ())) == 2:
        limits.check_shape(*matrix.shape)
    try:
        if np.iscomplexobj(matrix):
            raise TypeError("they are complex")
        dense = matrix.toarray() if hasattr(matrix, "toarray") else matrix
        values = np.ma.filled(dense.astype(float), np.nan) if np.ma.isMaskedArray(dense) else np.asarray(dense, float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The data must be a path, a DataFrame, an AnnData or a 2-D array of numbers: {error}."
        ) from None
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"The array must have samples in rows and features in columns, but its shape is {values.shape}."
        )
    measured = Measurements.of(values)
    if measured.censored is None:
        return measured, []
    return measured, [f"Read as beyond a limit of the assay: {np.count_nonzero(measured.censored):,} infinite values."]


def read(matrix: Any, *, transpose: bool) -> Dataset:
    measured, notes = dense_floats(matrix)
    measured = measured.T if transpose else measured
    n_samples, n_features = measured.values.shape
    samples = sample_frame(names.numbered("row", n_samples))
    return assemble(measured, samples, names.numbered("x", n_features), format="array", notes=notes)
