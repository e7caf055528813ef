"""Which samples come from one patient: by the user's word, by columns, by ids, and by the values themselves."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError, listing
from panelwise.kernels.groups import minus_group_means
from panelwise.lazy import connected_components, sparse
from panelwise.notices import Notice, warning
from panelwise.spelling import option
from panelwise.study.related.clusters import n_real, tight_clusters
from panelwise.study.related.groupings import (
    FEWEST_GROUPS,
    PATIENT_COLUMN,
    are_many_and_small,
    could_be_patients,
    group_codes,
    possible_groupings,
)
from panelwise.study.related.likeness import Likeness, identical_samples
from panelwise.study.role import Role
from panelwise.study.splits import varies_within_group
from panelwise.study.study import Design
from panelwise.wording import counted

FEWEST_PATIENTS = 10
_SHUFFLES = 999
_SHARED_OUTCOME = "samples of one group share their outcome"


@dataclass(frozen=True)
class Patients:
    codes: np.ndarray
    column: str | None  # that names them, if one does
    roles: tuple[Role, ...] = ()
    doubts: tuple[Notice, ...] = ()


def find_patients(
    data: Dataset,
    design: Design,
    asked: str | None,
    taken: Collection[str],
    is_enough: Callable[[np.ndarray, int], bool],
) -> Patients:
    """Join all the evidence. The `taken` columns have other roles.

    `is_enough` says whether a grouping leaves that many patients, and enough of each outcome. Samples that only look
    alike are never grouped so far that the study must stop.
    """
    identical = identical_samples(data.values)
    _refuse_contradictions(data, design, identical)
    codes, roles = design.everyone, []
    if asked and asked.casefold() == "none":
        return Patients(codes, None)

    def join(groups: np.ndarray, subject: str, evidence: str, is_guess: bool = True) -> bool:
        nonlocal codes
        joined = _joined(codes, groups)
        if is_new := len(np.unique(joined)) < len(np.unique(codes)):
            roles.append(
                Role(
                    subject,
                    "patient",
                    f"{_described(data, groups)}: {evidence}",
                    "groups" if is_guess else None,
                    "none",
                )
            )
            codes = joined
        return is_new

    likeness, column = Likeness(data.values, design.batches), None
    if name := asked or data.subject:
        column = str(data.column(name).name)
        evidence = "as you said" if asked else "the format names the patient there"
        join(_declared(data.column(name)), column, evidence, is_guess=not asked)
    else:
        for subject, groups, stated in possible_groupings(data, taken):
            evidence = stated
            is_named = subject in data.samples and PATIENT_COLUMN.fullmatch(subject)
            joined = _joined(codes, groups)
            if not is_named and not are_many_and_small(joined):
                evidence = _evidence_for_large(joined, design, stated) if is_enough(joined, FEWEST_GROUPS) else ""
            elif not stated:
                evidence = _evidence(groups, design, likeness)
            if evidence:
                if join(groups, subject, evidence) and subject in data.samples:
                    column = column or subject
            elif is_named:
                raise InputError(
                    f"{subject!r} looks like a patient id, and {len(groups):,} samples share its "
                    f"{len(np.unique(groups)):,} values. Pass {option('groups', subject)} to keep each patient's "
                    f"samples together, or {option('groups', 'none')}."
                )
    join(identical, "values", "their values are identical")
    if not likeness.is_known:
        return Patients(codes, column, tuple(roles))
    # Where the patients are known, only a tube that was run twice under two names is left to find.
    are_known, doubts = column or (np.bincount(codes)[codes] > 1).mean() > 0.9, []
    if not are_known and (clusters := tight_clusters(likeness.profiles, _fewest_beyond_classes(design))) is not None:
        joined = _joined(codes, clusters)
        share_an_outcome = _share_an_outcome(clusters, design)
        fewest = FEWEST_GROUPS if share_an_outcome else FEWEST_PATIENTS
        if is_enough(joined, fewest) and n_real(clusters) >= fewest:
            join(clusters, "values", "their values are much closer than those of any two groups")
            are_known = True
        elif share_an_outcome:
            doubts.append(_may_be_few_patients(data, clusters))
    groupings = [likeness.replicates()] if are_known else likeness.groupings()
    groups = next((each for each in groupings if is_enough(_joined(codes, each), FEWEST_PATIENTS)), groupings[-1])
    join(groups, "values", "their values are as alike as one patient's")
    return Patients(codes, column, tuple(roles), tuple(doubts))


def _fewest_beyond_classes(design: Design) -> int:
    """Fewer groups than this may simply be the classes."""
    return 2 * max(len(design.task.levels), 2)


def _may_be_few_patients(data: Dataset, clusters: np.ndarray) -> Notice:
    text = (
        f"By their values, {_described(data, clusters)}, each with one outcome. If these are patients, the result "
        f"rests on too few to trust: name their column with {option('groups')}. If they are subtypes, pass "
        f"{option('groups', 'none')}."
    )
    return warning("samples_look_related", text, "groups")


def patient_ids(data: Dataset, column: str) -> pd.Series:
    return as_levels(data.column(column))[0].fillna("")


def _declared(column: pd.Series) -> np.ndarray:
    levels = as_levels(column)[0]
    if levels.isna().mean() > 0.1:
        raise InputError(
            f"{levels.isna().sum():,} samples have no patient in {column.name!r}, as happens with merged cells. Fill "
            f"them in, or pass {option('groups', 'none')} if every sample is from another patient."
        )
    return group_codes(levels)


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest groups that split none of either grouping, numbered in order of appearance."""
    n = len(first)
    links = sparse.coo_array((np.ones(n), (first, n + second)), shape=(2 * n, 2 * n))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _evidence(groups: np.ndarray, design: Design, likeness: Likeness) -> str:
    if likeness.supports(groups):
        return "samples of one group have like values"
    return _SHARED_OUTCOME if _share_an_outcome(groups, design) else ""


def _evidence_for_large(groups: np.ndarray, design: Design, stated: str) -> str:
    """Like values are no evidence here, since the samples of a plate have them too."""
    if not could_be_patients(groups) or groups.max() + 1 < _fewest_beyond_classes(design):
        return ""
    return stated or (_SHARED_OUTCOME if _share_an_outcome(groups, design) else "")


def _share_an_outcome(groups: np.ndarray, design: Design) -> bool:
    """Whether outcomes hardly differ within groups, and shuffled outcomes nearly never do as well."""
    responses, rng = design.task.responses(design.y), np.random.default_rng(0)
    freedom = len(groups) - len(np.unique(groups))
    within = (minus_group_means(responses, groups) ** 2).sum()
    if within > 0.25 * freedom * responses.var(axis=0).sum():
        return False
    shuffled = responses[rng.permuted(np.tile(design.everyone, (_SHUFFLES, 1)), axis=1).T]
    within_each_shuffle = (minus_group_means(shuffled, groups) ** 2).sum(axis=(0, 2))
    return bool((within_each_shuffle <= within + 1e-9).mean() < 0.005)


def _described(data: Dataset, groups: np.ndarray) -> str:
    sizes = np.bincount(groups)
    example = listing(data.samples.index[groups == np.argmax(sizes > 1)], 3)
    count = (sizes > 1).sum()
    return f"{sizes[sizes > 1].sum():,} samples form {counted(count, 'group')}, such as {example}"


def _refuse_contradictions(data: Dataset, design: Design, identical: np.ndarray) -> None:
    if (differs := varies_within_group(design.y, identical)).any():
        example = data.samples.index[identical == identical[differs][0]]
        raise InputError(
            f"{differs.sum():,} samples have the same values as another but a different outcome, such as "
            f"{listing(example, 3)}. A row was copied or a label is wrong. Correct the file, or leave them out with "
            f"{option('where')}."
        )
