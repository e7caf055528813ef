"""Telling a column of masses, lengths or p-values from a sample's, by its name and by its values."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from panelwise.readers import names
from panelwise.readers.grids.table import Table

_ANNOTATION_WORD = re.compile(
    r"mass|mz\w*|m/z|rt(med|min|max)?|retention|ccs|mobility|charge|ppm|length|position|coverage|weight|kda|mw|score"
    r"|probability|[pq]val(ue)?|padj|fdr|fold|fc|log2?fc|logcpm|ave(expr)?|t?stat|anova|peptides|psms|npeaks|taxid|percent"
    r"|mean|average|avg|median|total|sum|min|max|sd|stdev|cv|rsd|variance|count|number|rank",
    re.IGNORECASE,
)
_CONTROL_RUN = names.either(names.BLANK_RUN, names.QC_RUN)
_SUMMARY_NAME = re.compile(r"group[\W_]*\d+$|(?:mean|average|avg|median)[\W_]", re.IGNORECASE)
_MOST_SUMMED = 500
_ROUNDING_ERROR = 0.02  # as a share of a feature's standard deviation
_FEWEST_ALIKE = 3
_FEWEST_ROWS = 8
_ROWS_PROBED = 2000
_COLUMNS_PROBED = 60
_OTHER_SCALE = 20  # times the typical value


def numeric_annotations(table: Table, columns: Sequence[int], listed: Collection[int]) -> list[int]:
    """Those of these columns of numbers that describe the features. A sample table names the `listed` ones.

    A sample that failed also has unlike values, so a column is only suspected if its name is unlike the others too.
    """
    header = table.header
    alike = set(named_alike(header, columns))
    samples = [column for column in columns if column in listed or column in alike]
    suspects = [column for column in columns if column not in listed and column not in alike]
    found = {column for column in suspects if _is_named_as_annotation(header[column])}
    if len(listed) >= max(_FEWEST_ALIKE, len(samples) / 2) and names.numbered_share(header[j] for j in listed) == 1:
        found.update(column for column in suspects if _is_outside(column, samples) and not _has_digit(header[column]))
    suspects = [column for column in suspects if column not in found]
    reference = samples if len(samples) >= _FEWEST_ALIKE else [*samples, *suspects]
    if suspects and len(reference) >= _FEWEST_ALIKE and len(table) >= _FEWEST_ROWS:
        unlike = _unlike(table, suspects, reference)
        span = sorted(set(reference) - set(unlike))
        found.update(column for column in unlike if span and _is_outside(column, span))
    # A blank is unlike the samples too, but it is counted with the controls.
    return [] if len(found) == len(columns) else sorted(j for j in found if not _CONTROL_RUN.fullmatch(header[j]))


def summaries(table: Table, columns: Sequence[int], samples: Sequence[str], listed: Collection[int]) -> list[int]:
    """The columns that are computed from the samples' own, such as a group's mean, the total or the maximum.

    `samples` has the name of each column's sample. Only a column whose name is unlike the others is tested.
    """
    places = named_alike(samples, range(len(samples)))
    alike = {columns[place] for place in places if not _SUMMARY_NAME.match(samples[place])}
    suspects = [column for column in columns if column not in alike and column not in listed]
    reference = sorted(set(columns).difference(suspects))
    if not (0 < len(suspects) <= len(reference) and _FEWEST_ALIKE <= len(reference) <= _MOST_SUMMED):
        return []
    values = _probe(table, reference)
    return [j for j, own in zip(suspects, _probe(table, suspects).T, strict=True) if _is_computed_from(own, values)]


def _is_computed_from(column: np.ndarray, samples: np.ndarray) -> bool:
    """Whether the samples predict the column far better than they predict each other."""
    is_complete = np.isfinite(column) & np.isfinite(samples).all(axis=1)
    column, samples = column[is_complete], samples[is_complete]
    spread = samples.std(axis=1)
    varies = spread > 0
    # With few rows, the samples would fit any column.
    if varies.sum() < 2 * samples.shape[1] + _FEWEST_ROWS:
        return False
    column, samples = column[varies] / spread[varies], samples[varies] / spread[varies, None]
    weighted_sum = samples @ np.linalg.lstsq(samples, column)[0]
    guesses = (weighted_sum, samples.max(axis=1), samples.min(axis=1), np.median(samples, axis=1))
    return any(np.quantile(np.abs(column - guess), 0.75) < _ROUNDING_ERROR for guess in guesses)


def named_alike(header: Sequence[str], columns: Sequence[int]) -> list[int]:
    """The columns that are named as samples are: after an instrument's file, or as one of a series."""
    numbered = [column for column in columns if _has_digit(header[column])]
    is_alike = {column: names.run_name(header[column]) != header[column] for column in columns}
    for varying in (r"\d+", r"[^\W_]"):
        shapes = [re.sub(varying, "0", header[column]) for column in numbered]
        sizes = Counter(shapes)
        for column, shape in zip(numbered, shapes, strict=True):
            is_alike[column] |= sizes[shape] >= _FEWEST_ALIKE
    return [column for column in columns if is_alike[column]]


def are_on_other_scales(table: Table, columns: Sequence[int], others: Sequence[int]) -> bool:
    """Whether two sets of columns cannot hold the same quantity."""
    values = [_probe(table, _spread_over(each)) for each in (columns, others)]
    one, other = (np.abs(each[np.isfinite(each) & (each != 0)]) for each in values)
    if not one.size or not other.size:
        return False
    low, high = sorted([np.median(one), np.median(other)])
    return bool(high > _OTHER_SCALE * low or (one % 1 == 0).all() != (other % 1 == 0).all())


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def _is_outside(column: int, span: Sequence[int]) -> bool:
    return not span[0] < column < span[-1]


def _is_named_as_annotation(name: str) -> bool:
    """Not RT_1 or Max2, which may well be replicates."""
    words = {*names.words(name), *names.split_words(name)}
    return not name[-1:].isdigit() and any(map(_ANNOTATION_WORD.fullmatch, words))


def _spread_over(columns: Sequence[int]) -> Sequence[int]:
    return columns[:: len(columns) // _COLUMNS_PROBED + 1]


def _probe(table: Table, columns: Sequence[int]) -> np.ndarray:
    return table.numbers[:: len(table) // _ROWS_PROBED + 1, list(columns)]


def _unlike(table: Table, suspects: list[int], reference: list[int]) -> list[int]:
    """The suspects whose values are not distributed as the reference's, or do not rise and fall with them."""
    samples = pd.DataFrame(_probe(table, _spread_over(reference)))
    values = pd.DataFrame(_probe(table, suspects))
    pooled = np.sort(samples.to_numpy()[samples.notna().to_numpy()])
    if not pooled.size:
        return []
    profile = samples.rank(pct=True).mean(axis=1)
    own, usual = _traits(values, pooled, profile), _traits(samples, pooled, profile)
    typical = usual.median()
    is_unlike = own["spread"] < typical["spread"] / 5
    is_unlike |= (own["middle"] < 0.02) | (own["middle"] > 0.98)
    if typical["agreement"] > 0.6:
        is_unlike |= own["agreement"] < typical["agreement"] / 2
    if abs(usual["is_whole"].mean() - 0.5) > 0.4:
        is_unlike |= own["is_whole"] != typical["is_whole"]
    # An empty column is an annotation only if the samples are known from their names.
    is_unlike = is_unlike.where(values.notna().any(), not set(suspects) & set(reference))
    return [column for column, verdict in zip(suspects, is_unlike, strict=True) if verdict]


def _traits(values: pd.DataFrame, pooled: np.ndarray, profile: pd.Series) -> pd.DataFrame:
    """For each column: its level and spread, its rank correlation with the mean sample, and if it is integer."""
    ranks = sum(np.searchsorted(pooled, values.to_numpy(), side) for side in ("left", "right")) / (2 * len(pooled))
    places = pd.DataFrame(ranks).where(values.notna())
    own, common = values.rank(), pd.DataFrame(dict.fromkeys(values, profile)).where(values.notna())
    own, common = own - own.mean(), common - common.mean()
    return pd.DataFrame(
        {
            "middle": places.median(),
            "spread": places.std(),
            "agreement": (own * common).sum() / ((own**2).sum() * (common**2).sum()) ** 0.5,
            "is_whole": (values.fillna(0) % 1 == 0).all().astype(float),
        }
    )
