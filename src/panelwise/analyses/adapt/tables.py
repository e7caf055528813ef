"""The tables that an adaptation keeps."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from panelwise.analyses.common.markers import ranked_names
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.seen_before import AT_HOME
from panelwise.dataset import Dataset
from panelwise.panel.adapting import Adapted
from panelwise.panel.panel import Panel
from panelwise.preprocessing.scales import undo_log_scale
from panelwise.study.related.fingerprints import fingerprint_table
from panelwise.study.related.patients import patient_ids


def marker_table(
    old: Panel, new: Adapted, data: Dataset, earlier: Mapping[str, pd.DataFrame], correlations: np.ndarray | None
) -> pd.DataFrame:
    """A level is that of the average training patient, in each place's own units."""
    table = ranked_names(data, data.features.index.get_indexer(list(new.panel.markers)))
    table["feature_at_home"] = np.array(old.markers, object)[new.is_present]
    if "panel" in earlier and "stratum" not in earlier["panel"]:
        found = earlier["panel"].set_index("feature").reindex(index=table["feature_at_home"])
        table = table.assign(**{name: found[name].to_numpy() for name in ("direction", "effect") if name in found})
    return table.assign(
        level_at_home=_levels(old)[new.is_present],
        level=_levels(new.panel),
        spread_at_home=old.preprocessor.scaling.spreads[new.is_present],
        spread=new.panel.preprocessor.scaling.spreads,
        **({} if correlations is None else {"bridge_correlation": correlations}),
    )


def _levels(panel: Panel) -> np.ndarray:
    steps = panel.preprocessor
    return np.array([undo_log_scale(*each) for each in zip(steps.scaling.means, steps.logs.cofactors, strict=True)])


def sample_tables(panel: Panel, data: Dataset, rows: np.ndarray, run: Record) -> dict[str, pd.DataFrame]:
    """By which a later validation knows the samples that set the levels, and those that found the panel."""
    used, earlier = data.take_samples(rows), run.tables
    groups = run.panels.groups if run.panels else None
    patients = {"patient": patient_ids(used, groups).to_numpy()} if groups and groups in used.samples else {}
    tables = {
        "outcomes": pd.DataFrame({"sample_id": used.samples.index.to_numpy()} | patients),
        "fingerprints": fingerprint_table(used, list(panel.markers)),
    }
    sources = {kept: kept if run.summary.command == "adapt" else name for name, kept in AT_HOME.items()}
    if all(name in earlier for name in sources.values()):
        tables |= {kept: earlier[name] for kept, name in sources.items()}
    return tables
