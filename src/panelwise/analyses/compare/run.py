"""The markers that runs share, beside the number that chance would give."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from panelwise.analyses.common import correlated
from panelwise.analyses.common.enrichment import marker_lists
from panelwise.analyses.common.identities import common_names, identities, key
from panelwise.analyses.common.record import Record
from panelwise.analyses.compare.shared_patients import Samples, what_is_shared
from panelwise.analyses.compare.summary import CompareSummary, Overlap
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.errors import InputError, listing
from panelwise.lazy import false_discovery_control, hypergeom
from panelwise.notices import Notice, note, warning
from panelwise.spelling import option
from panelwise.validation.permutation import LEVEL
from panelwise.wording import counted

_MOST_LISTS = 12


@dataclass(frozen=True)
class _Markers:
    """One list, by the keys of its genes or compounds."""

    name: str
    about: str
    ranks: dict[str, int]
    spellings: dict[str, str]
    # A plain list has none of these.
    measured: set[str] | None = None
    samples: Samples | None = None
    groups: dict[str, object] | None = None  # markers with one label are one finding


def rank_column(name: str) -> str:
    return f"rank in {name}"


def _ranked(name: str, about: str, found: list[dict[str, str]], **known: Any) -> _Markers:
    # Backwards, so that a gene keeps the rank of its best feature.
    ranks = {key: rank for rank, own in reversed(list(enumerate(found, 1))) for key in own}
    return _Markers(name, about, ranks, {key: text for own in found for key, text in own.items()}, **known)


def _all_lists(sources: Mapping[str, Record | Sequence[str]], over: str) -> list[_Markers]:
    runs = {name: source for name, source in sources.items() if isinstance(source, Record)}
    for name, run in runs.items():
        if "features" not in run.tables:
            raise InputError(f"{name!r} selected no markers itself. Name a run of discover, published or stratify.")
    names_by_id = common_names(run.tables["features"] for run in runs.values())
    measured = {name: identities(run.tables["features"], None, names_by_id) for name, run in runs.items()}
    lists = []
    for name, source in sources.items():
        if isinstance(source, Record):
            lists += _lists_of_run(name, source, over, set().union(*measured[name]), names_by_id)
        else:
            found = identities(pd.DataFrame({"feature": source}), None, names_by_id)
            lists.append(_ranked(name, "a plain list", _with_assay_names(found, runs, measured)))
    return lists


def _lists_of_run(
    name: str, run: Record, over: str, measured: set[str], names_by_id: Mapping[str, str]
) -> list[_Markers]:
    about = f"{run.summary.command}, target {run.summary.target.name}"
    group = correlated.groups_of(run)
    lists = []
    for stratum, rows in marker_lists(run, over).items():
        features = list(rows["feature"])
        found = identities(rows, run.tables["features"], names_by_id)
        # Backwards, so that a gene is in the group of its best feature.
        groups = {
            key: group.get(feature, feature)
            for feature, own in zip(features[::-1], found[::-1], strict=True)
            for key in own
        }
        lists.append(
            _ranked(
                f"{name}: {stratum}" if stratum else name,
                about,
                found,
                measured=measured,
                samples=Samples.of(run, stratum),
                groups=groups if over == "panel" or set(features) <= set(group) else None,
            )
        )
    return lists


def _with_assay_names(
    found: list[dict[str, str]], runs: Mapping[str, Record], measured: Mapping[str, list[dict[str, str]]]
) -> list[dict[str, str]]:
    """A paper may list a marker by the name of its assay, as RAGE for AGER. A gene of that name comes first."""
    genes = {folded for each in measured.values() for own in each for folded in own}
    assays = {
        key(assay): own
        for name, run in runs.items()
        for assay, own in zip(run.tables["features"].get("name", ()), measured[name], strict=False)
    }
    return [assays.get(next(iter(own), ""), own) if genes.isdisjoint(own) else own for own in found]


def _overlap(first: _Markers, second: _Markers) -> dict[str, Any]:
    """Only what both measured could be shared. A plain list is taken to come from all that the run measured."""
    known = [each.measured for each in (first, second) if each.measured is not None]
    both = set.intersection(*known) if known else None
    a, b = ({key for key in each.ranks if both is None or key in both} for each in (first, second))
    shared = sorted(a & b, key=lambda key: (first.ranks[key], key))
    untested = _why_untested(first, second, both)
    findings = []
    p_values = []
    for own, ours, theirs in ((first, a, b), (second, b, a)):
        if own.groups is not None:
            findings.append(len({own.groups[key] for key in shared}))
            sizes = list(Counter(own.groups[key] for key in ours).values())
            if both and not untested:
                p_values.append(_chance_of(findings[-1], sizes, len(theirs), len(both)))
    return {
        "first": first.name,
        "second": second.name,
        "both_measured": np.nan if both is None else len(both),
        "first_markers": len(a),
        "second_markers": len(b),
        "shared": len(shared),
        "expected": len(a) * len(b) / len(both) if both else np.nan,
        "p_value": max(p_values, default=np.nan),
        "markers": "; ".join(first.spellings[key] for key in shared),
        "separate_findings": min(findings, default=np.nan),
        "why_untested": untested,
    }


def _why_untested(first: _Markers, second: _Markers, both: set[str] | None) -> str:
    if both is None:
        return "what was measured is not known"
    if not both:
        return "the runs measured no gene or compound in common. Check that these are named alike"
    if first.samples and second.samples and (shared := what_is_shared(first.samples, second.samples)):
        return f"{shared}. Runs on the same people share markers by the same luck"
    if first.groups is None and second.groups is None:
        return (
            f"it was not saved which of the ranked features rise and fall together. Compare {option('over', 'panel')}"
        )
    return ""


def _chance_of(n_findings: int, group_sizes: list[int], n_drawn: int, n_measured: int) -> float:
    """The chance that `n_drawn` random genes hit so many of the groups. With groups of one, this is Fisher's test."""
    if not n_findings:
        return 1.0
    hit = hypergeom.sf(0, n_measured, np.array(group_sizes), n_drawn).mean()
    return min(float(hypergeom.sf(n_findings - 1, n_measured, len(group_sizes), round(hit * n_measured))), 1.0)


def _markers_table(lists: list[_Markers]) -> pd.DataFrame:
    """Every marker of any list; the most shared first, then the best ranked."""
    ranks = pd.DataFrame({rank_column(each.name): pd.Series(each.ranks, dtype=float) for each in lists}).sort_index()
    spellings = {key: text for each in reversed(lists) for key, text in each.spellings.items()}
    ranks = ranks.iloc[np.lexsort((ranks.mean(axis=1), -ranks.count(axis=1)))]
    absent = [
        "; ".join(each.name for each in lists if each.measured is not None and key not in each.measured)
        for key in ranks.index
    ]
    table = pd.DataFrame({"marker": ranks.index.map(spellings), "lists": ranks.count(axis=1)})
    return table.join(ranks).assign(not_measured_in=absent).reset_index(drop=True)


def compare(sources: Mapping[str, Record | Sequence[str]], over: str) -> Record[CompareSummary]:
    lists = _all_lists(sources, over)
    if not 2 <= len(lists) <= _MOST_LISTS:
        raise InputError(f"compare takes 2 to {_MOST_LISTS} runs or lists, and got {len(lists)}. Name more or fewer.")
    markers = _markers_table(lists)
    overlaps = pd.DataFrame([_overlap(*pair) for pair in combinations(lists, 2)])
    tested = overlaps["p_value"].dropna()
    overlaps.insert(8, "p_adjusted", pd.Series(false_discovery_control(tested), tested.index, dtype=float))
    described = [
        (each.name, each.about, len(each.ranks), np.nan if each.measured is None else len(each.measured))
        for each in lists
    ]
    shared = list(markers["marker"][markers["lists"] > 1])
    runs = {name: run for name, run in sources.items() if isinstance(run, Record)}
    summary = CompareSummary(
        command="compare",
        verdict=_verdict(shared, overlaps),
        notices=_warnings(runs, overlaps) + _unmeasured(lists),
        over=over,
        shared=shared,
        overlaps=[Overlap(**row) for row in overlaps.to_dict("records")],
    )
    tables = {
        "overlaps": overlaps,
        "markers": markers,
        "lists": pd.DataFrame(described, columns=["list", "about", "markers", "measured"]),
    }
    return Record(summary, tables)


def _warnings(runs: Mapping[str, Record], overlaps: pd.DataFrame) -> list[Notice]:
    warnings = [
        warning("panel_unsupported", f"{name!r} found no signal, so its markers are unsupported.", run=name)
        for name, run in runs.items()
        if isinstance(run.summary, DiscoverSummary) and run.summary.signal is False
    ]
    untested = overlaps[(overlaps["why_untested"] != "") & overlaps["both_measured"].notna()]
    return warnings + [
        warning("overlap_untested", f"{pair.first!r} and {pair.second!r} get no p-value: {pair.why_untested}.")
        for pair in untested.itertuples()
    ]


def _unmeasured(lists: list[_Markers]) -> list[Notice]:
    """The names of each plain list that no run knows, which may be misspelt."""
    measured = set().union(*(each.measured or () for each in lists))
    notes = []
    for each in lists if measured else ():
        if unknown := sorted(text for key, text in each.spellings.items() if key not in measured):
            text = f"Of the {counted(len(each.ranks), 'name')} in {each.name!r}, no run measured {listing(unknown)}."
            notes.append(note("names_unknown", text, names=unknown))
    return notes


def _verdict(shared: list[str], overlaps: pd.DataFrame) -> str:
    if not shared:
        return "No marker is in more than one list."
    text = f"{counted(len(shared), 'marker')} {'is' if len(shared) == 1 else 'are'} in more than one list."
    if overlaps["p_value"].isna().all():
        reason = overlaps["why_untested"].iloc[0].partition(". ")[0].partition(" (")[0]
        return f"{text} This cannot be compared with chance{f', since {reason}' if len(overlaps) == 1 else ''}."
    if len(overlaps) == 1:
        ((expected, p_value, findings),) = overlaps[["expected", "p_value", "separate_findings"]].to_numpy()
        if 0 < findings < len(shared):
            text += f" Those that rise and fall together count once, which leaves {counted(int(findings), 'finding')}."
        judged = "more than chance explains" if p_value <= LEVEL else "within what chance gives"
        return f"{text} That is {judged} ({expected:,.2f} expected, p = {p_value:.2g})."
    beyond, tested = (overlaps["p_adjusted"] <= LEVEL).sum(), overlaps["p_value"].count()
    return f"{text} The overlap is beyond chance (q ≤ {LEVEL}) in {beyond or 'none'} of {counted(tested, 'pair')}."
