"""Which samples of a validation also trained the panel."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.dataset import Dataset
from panelwise.errors import listing
from panelwise.notices import Notice, warning
from panelwise.panel.panel import Panel, PanelSet
from panelwise.spelling import option
from panelwise.study.related.fingerprints import Fingerprints
from panelwise.study.related.patients import patient_ids
from panelwise.wording import counted

# The names under which an adaptation keeps the tables of the run that found its panel.
AT_HOME = {"outcomes": "outcomes_at_home", "fingerprints": "fingerprints_at_home"}
_SAME_MOMENTS = 0.002  # standard deviations


def new_samples(
    panels: PanelSet, tables: Mapping[str, pd.DataFrame], data: Dataset, groups: str | None
) -> tuple[np.ndarray, list[Notice]]:
    """Which samples did not train the panels, going by the tables of their run; and warnings."""
    panel = next(iter(panels.panels.values()))
    if "outcomes" not in tables:
        text = (
            "A panel on its own holds no patient's values, so it cannot tell if some of these samples trained it. "
            "Name the folder of its run to have that checked."
        )
        return np.full(data.n_samples, not _is_the_training_cohort(panel, data)), [
            warning("training_samples_unknown", text)
        ]
    outcomes = tables["outcomes"]
    if "fingerprints" in tables:
        trained = tables["fingerprints"].iloc[:, 1:]
        places = data.features.index.get_indexer(trained.columns)
        new = np.where(places >= 0, data.values[:, places], np.nan)
    else:  # format 1 kept only the markers, on the model's scale
        trained, new = tables["values"].iloc[:, 1:].reindex(columns=panel.markers), panel.on_model_scale(data)
    layers = data.features.reindex(index=trained.columns, columns=["layer"])["layer"]
    fingerprints = Fingerprints(trained.to_numpy(float), new, pd.factorize(layers)[0])
    trained_patients = outcomes.get("patient", outcomes["sample_id"]).to_numpy(str)
    is_seen = fingerprints.same_samples(pd.factorize(trained_patients)[0])
    is_seen |= fingerprints.same_ids(outcomes["sample_id"].to_numpy(), data.samples.index.to_numpy())
    warnings = []
    if "patient" in outcomes and groups in data.samples:
        patients = patient_ids(data, str(groups))
        is_seen |= fingerprints.same_ids(trained_patients, patients.to_numpy())
        is_seen |= patients.isin(patients[is_seen & (patients != "")]).to_numpy()
        if len(again := patients[~is_seen & patients.isin(trained_patients) & (patients != "")].unique()):
            text = (
                f"Training had the same {groups!r}: {listing(again)}. Their values are no more alike than strangers', "
                f"so they were taken for other people. If they are the same, leave them out with {option('where')}."
            )
            warnings.append(warning("same_patient_ids", text, "where", patients=list(again)))
    if is_seen.any():
        text = f"Left out of the validation, as seen in training: {counted(is_seen.sum(), 'sample')}."
        warnings.append(warning("seen_in_training", text, samples=list(data.samples.index[is_seen])))
    return ~is_seen, warnings


def unseen_by(run: Record, data: Dataset, groups: str | None) -> tuple[np.ndarray, list[Notice]]:
    """As `new_samples`, for any run. Samples that only set an adapted panel's levels count as new, with a warning."""
    panels, tables = run.panels, run.tables
    assert panels is not None
    if run.summary.command != "adapt":
        return new_samples(panels, tables, data, groups)
    at_home = {name: tables[kept] for name, kept in AT_HOME.items() if kept in tables}
    is_new, warnings = new_samples(panels, at_home, data, groups) if at_home else (np.ones(data.n_samples, bool), [])
    is_unused, seen = new_samples(panels, tables, data, groups)
    if run.summary.source == "target":
        return is_new & is_unused, warnings + seen
    if count := (is_new & ~is_unused).sum():
        text = (
            f"{count:,} of these samples also set the adapted panel's levels, so its calls and probabilities may do a "
            "little worse in later patients."
        )
        warnings.append(warning("set_the_levels", text, samples=list(data.samples.index[is_new & ~is_unused])))
    return is_new, warnings


def _is_the_training_cohort(panel: Panel, data: Dataset) -> bool:
    """No other cohort has just the same means and spreads."""
    markers = pd.DataFrame(
        (panel.on_model_scale(data) - panel.preprocessor.scaling.means)
        / panel.preprocessor.scaling.spreads.clip(1e-300)
    )
    return bool(
        np.allclose([markers.mean(), markers.std(ddof=0) - 1], 0, atol=_SAME_MOMENTS * len(panel.markers) ** 0.5)
    )
