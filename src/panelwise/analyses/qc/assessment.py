"""All the checks of a table's samples, gathered in one row for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelwise.analyses.common.quality_summary import Quality
from panelwise.analyses.qc import technical
from panelwise.analyses.qc.sex import check_sex
from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.errors import listing
from panelwise.kernels.groups import minus_group_means
from panelwise.kernels.scaling import moments
from panelwise.lazy import randomized_svd
from panelwise.study.batches import says_none
from panelwise.study.column_names import is_technical
from panelwise.study.columns import columns_like, named_columns
from panelwise.study.related.groupings import PATIENT_COLUMN, group_codes
from panelwise.study.related.likeness import Likeness, identical_samples
from panelwise.study.sample_checks import Finding, LayerMeasures, findings, measure_layers

_MOST_COLOURS = 10
_MOST_PAIRED = 5000  # samples. Comparing every pair takes too long beyond that
_REPEATS_BY_DESIGN = 0.25  # share of the samples
_CLIP = 4.0  # standard deviations


@dataclass(frozen=True)
class Assessment:
    quality: Quality
    samples: pd.DataFrame
    precision: pd.DataFrame | None

    def tables(self, name: str) -> dict[str, pd.DataFrame]:
        """With the table of samples under that name."""
        return {name: self.samples} | ({} if self.precision is None else {"precision": self.precision})


def assess(
    data: Dataset,
    target: str | None = None,
    batch: Sequence[str] = (),
    groups: str | None = None,
    cohort: str | None = None,
    run_order: str | None = None,
) -> Assessment:
    """The `target` is only copied into the table, for a plot."""
    target = target and str(data.column(target).name)
    data = replace(data, cohort=str(data.column(cohort).name)) if cohort else data
    ignored = [target] if target else []
    layers = measure_layers(data, ignored)
    found = findings(data, ignored, layers)
    has_failed = np.isin(np.arange(data.n_samples), [each.sample for each in found if each.has_failed])
    # Failed samples would dominate all that follows.
    sound = np.flatnonzero(~has_failed)
    values = np.hstack([layer.values[sound] for layer in layers])
    batches, order = _batches(data, batch), technical.run_order(data, run_order)
    batch_codes = np.zeros(len(sound), int) if batches is None else pd.factorize(batches.iloc[sound])[0]

    sex, mismatches = check_sex(data, sound)
    # Samples with the same fault resemble each other, and are no repeats for that.
    unusual, pairs = {each.sample for each in found}, _duplicates(data, sound, batch_codes, groups)
    found += [*(each for each in pairs if each.flag == "duplicate" or each.sample not in unusual), *mismatches]
    components, explained = _principal_components(values)
    precision, by_feature = technical.precision(data, layers) or (None, None)

    table = _flags_table(data, found).assign(failed=has_failed).join(_measures_table(data, layers))
    table = table.join(pd.DataFrame(components, index=sound, columns=["pc1", "pc2"]))
    described = {"outcome": _colours(data.column(target)) if target else None, "batch": batches, "run_order": order}
    table = table.assign(**{name: column.to_numpy() for name, column in described.items() if column is not None})
    quality = Quality(
        n_samples=data.n_samples,
        flagged=list(table["sample_id"][table["flags"] != ""]),
        failed=list(table["sample_id"][has_failed]),
        checked=[name for name in ("present", "signal", "likeness") if _was_measured(layers, name)],
        signal_unit="log2" if all(layer.is_linear for layer in layers) else "as in the file",
        explained=explained,
        outcome=target,
        batch=None if batches is None else str(batches.name),
        batch_share=None if batches is None or not explained else _share_between(components, batch_codes),
        sex=sex,
        drift=None if order is None else technical.drift(values, order.iloc[sound]),
        precision=precision,
    )
    return Assessment(quality, table, by_feature)


def _was_measured(layers: list[LayerMeasures], measure: str) -> bool:
    return any(np.isfinite(getattr(layer, measure)).any() for layer in layers)


def _flags_table(data: Dataset, found: list[Finding]) -> pd.DataFrame:
    flags, details = (np.full(data.n_samples, "", dtype=object) for _ in range(2))
    by_sample: dict[int, list[Finding]] = {}
    for each in found:
        by_sample.setdefault(each.sample, []).append(each)
    for sample, own in by_sample.items():
        flags[sample] = "; ".join(dict.fromkeys(each.flag for each in own))
        details[sample] = "; ".join(each.detail for each in own)
    return pd.DataFrame({"sample_id": data.samples.index.to_numpy(), "flags": flags, "details": details})


def _measures_table(data: Dataset, layers: list[LayerMeasures]) -> pd.DataFrame:
    """Of several layers: the signal that is furthest from the usual, and the lowest likeness."""
    signals = np.array([layer.signal for layer in layers])
    return pd.DataFrame(
        {
            "missing": np.isnan(data.values).mean(axis=1),
            "signal": signals[np.nan_to_num(abs(signals), nan=-1).argmax(axis=0), np.arange(data.n_samples)],
            "likeness": np.fmin.reduce([layer.likeness for layer in layers]),
        }
    )


def _batches(data: Dataset, asked: Sequence[str]) -> pd.Series | None:
    """The named columns combined, or else the cohort, or else the technical column with the fewest levels."""
    if says_none(asked):
        return None
    columns = [as_levels(column)[0] for column in named_columns(data, asked or filter(None, [data.cohort]))]
    if not columns:
        named = (as_levels(column)[0] for name, column in data.samples.items() if is_technical(str(name), ["plate"]))
        columns = sorted((each for each in named if 1 < each.nunique() <= len(each) / 3), key=pd.Series.nunique)[:1]
    if not columns:
        return None
    levels = pd.concat(columns, axis=1).fillna("unknown")
    return pd.Series(map(", ".join, levels.to_numpy(str)), levels.index, name=", ".join(map(str, levels.columns)))


def _colours(column: pd.Series) -> pd.Series:
    levels, numbers = as_levels(column)[0], as_numbers(column)
    return numbers if numbers is not None and levels.nunique() > _MOST_COLOURS else levels.fillna("unknown")


def _duplicates(data: Dataset, rows: np.ndarray, batches: np.ndarray, groups: str | None) -> list[Finding]:
    """Exact copies, and samples as alike as two runs of one tube that are not known to be one patient's."""
    values, ids = data.values if len(rows) == data.n_samples else data.values[rows], data.samples.index[rows]
    identical = identical_samples(values)
    kinds = [(identical, np.arange(len(rows)), "duplicate", "it has the same values as")]
    if len(rows) <= _MOST_PAIRED and (likeness := Likeness(values, batches)).is_known:
        alike, name = likeness.replicates(), groups or data.subject
        named = [data.column(name)] if name and name.casefold() != "none" else columns_like(data, PATIENT_COLUMN)
        patients = group_codes(as_levels(named[0])[0].iloc[rows]) if named else identical
        if (np.bincount(alike)[alike] > 1).mean() <= _REPEATS_BY_DESIGN or named:
            kinds.append((alike, patients, "near duplicate", "it is as alike as a second run of"))
    found: dict[int, Finding] = {}
    for codes, patients, flag, wording in kinds:
        for place in np.flatnonzero(np.bincount(codes)[codes] > 1).tolist():
            if len(others := ids[(codes == codes[place]) & (patients != patients[place])]):
                found.setdefault(place, Finding(int(rows[place]), flag, f"{wording} {listing(others, 3)}"))
    return list(found.values())


def _principal_components(values: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """The first two, of the standardised features, with the share of the variance in each."""
    _, means, spreads = moments(np.ascontiguousarray(values.T))
    if (varies := spreads > 0).sum() < 2 or len(values) < 3:
        return np.full((len(values), 2), np.nan), []
    z = np.nan_to_num((values[:, varies] - means[varies]) / spreads[varies]).clip(-_CLIP, _CLIP)
    z -= z.mean(axis=0)
    left, sizes, _ = randomized_svd(z, 2, n_iter=4, random_state=0)
    return left * sizes, (sizes**2 / (z**2).sum()).tolist()


def _share_between(components: np.ndarray, batches: np.ndarray) -> float:
    """An adjusted R², which is about 0 where the batches do not differ."""
    within = (minus_group_means(components, batches) ** 2).sum() / max(len(batches) - len(np.unique(batches)), 1)
    return max(1 - within / components.var(axis=0, ddof=1).sum(), 0.0)
