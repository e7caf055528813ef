"""Whether the markers fall in some gene sets more often than the measured features do."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from panelwise.analyses.common.identities import common_names, identities, key, stable_ids
from panelwise.analyses.common.record import Record
from panelwise.lazy import false_discovery_control, hypergeom

_SMALLEST_SET = 2  # measured members


def marker_lists(record: Record, table: str) -> dict[str, pd.DataFrame]:
    """The rows of the panel or the ranking under the empty name, or each stratum's under its own."""
    rows = record.tables[table]
    if "stratum" not in rows:
        return {"": rows}
    return {name: rows[rows["stratum"] == name] for name in record.tables["ranking"]["stratum"].unique()}


def enrichment_table(record: Record, gene_sets: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """One-sided hypergeometric tests of the panel, and of every feature with a vote.

    Features that measure the same genes count once, and so does a complex. Otherwise one finding would count twice.
    """
    measured = record.tables["features"]
    names_by_id = common_names([measured])
    everything = identities(measured, None, names_by_id)
    background = {frozenset(own) for own in everything}
    measuring = defaultdict(set)
    for own, accessions in zip(everything, stable_ids(measured), strict=True):
        for member in (*own, *map(key, accessions)):
            measuring[member].add(frozenset(own))
    sets = {name: set().union(*(measuring.get(key(gene), ()) for gene in genes)) for name, genes in gene_sets.items()}
    sets = {name: units for name, units in sets.items() if len(units) >= _SMALLEST_SET}
    sizes, parts = np.array([len(units) for units in sets.values()], int), []
    for table in ("panel", "ranking"):
        for stratum, rows in marker_lists(record, table).items():
            chosen = {frozenset(own): "|".join(own.values()) for own in identities(rows, measured, names_by_id)}
            hits = [sorted(chosen[unit] for unit in units & chosen.keys()) for units in sets.values()]
            found = np.array(list(map(len, hits)), int)
            p_values = hypergeom.sf(found - 1, len(background), sizes, len(chosen)).clip(0, 1)
            columns = {"tested": f"{stratum} {table}".strip(), "gene_set": list(sets), "measured": sizes}
            columns |= {"found": found, "expected": sizes * len(chosen) / len(background), "p_value": p_values}
            columns |= {"p_adjusted": false_discovery_control(p_values), "genes": list(map("; ".join, hits))}
            parts.append(pd.DataFrame(columns).sort_values("p_value", kind="stable"))
    return pd.concat(parts, ignore_index=True)
