"""Which samples come from one patient: by the user's word, by columns, by ids, and by the values themselves."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.errors import InputError, listing
from panelwise.kernels.groups import less_group_means
from panelwise.notices import Notice, warning
from panelwise.spelling import option
from panelwise.study.clusters import tight_clusters
from panelwise.study.column_names import (
    describes_the_outcome,
    describes_the_patient,
    is_about_handling,
    is_about_relatives,
)
from panelwise.study.likeness import Likeness, identical_samples
from panelwise.study.periods import moments
from panelwise.study.role import Role
from panelwise.study.splits import varies_within_group
from panelwise.study.study import Design
from panelwise.wording import counted

_PATIENT = re.compile(
    r"(.*[\W_])?(patient|subject|participant|donor|individual|person|animal|mouse|case|pat|subj|pt)s?"
    r"([\W_]*(study|submitter|id|identifier|no|nr|num|number|code|name|barcode))*\W*|[pr]?id"
    r"|(study|record)[\W_]*(id|no|number)\W*|usubjid|mrn",
    re.IGNORECASE,
)
# Ids that say outright that they are of one patient or one tube.
_STATED_STEM = re.compile(
    r"(TCGA[\W_]\w\w[\W_]\w{4})[\W_].*|(.*\d)[\W_]*(?:(?:tech)?rep(?:licate)?|tech|dup|inj|visit)[\W_]?\w{1,2}",
    re.IGNORECASE,
)
_PARTS = re.compile(r"[\W_]+|(?<=\d)(?=[A-Za-z])")
FEWEST_PATIENTS = 10
_FEWEST_GROUPS = 6
_USUAL_MOST_SAMPLES = 12  # of one patient; a larger group could as well be a plate or a subtype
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
        for subject, groups, stated in _candidates(data, taken):
            evidence = stated
            is_named = subject in data.samples and _PATIENT.fullmatch(subject)
            joined = _joined(codes, groups)
            if not is_named and not _are_small(joined):
                evidence = _evidence_for_large(joined, design, stated) if is_enough(joined, _FEWEST_GROUPS) else ""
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
        if is_enough(joined, _FEWEST_GROUPS if share_an_outcome else FEWEST_PATIENTS):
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


def _codes(labels: pd.Series | list[str]) -> np.ndarray:
    """The odd sample without a label stands alone."""
    codes = pd.factorize(np.asarray(labels, dtype=object))[0]
    codes[codes < 0] = codes.max() + 1 + np.arange((codes < 0).sum())
    return codes


def _declared(column: pd.Series) -> np.ndarray:
    levels = as_levels(column)[0]
    if levels.isna().mean() > 0.1:
        raise InputError(
            f"{levels.isna().sum():,} samples have no patient in {column.name!r}, as happens with merged cells. Fill "
            f"them in, or pass {option('groups', 'none')} if every sample is from another patient."
        )
    return _codes(levels)


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest groups that split none of either grouping, numbered in order of appearance."""
    n = len(first)
    links = sparse.coo_array((np.ones(n), (first, n + second)), shape=(2 * n, 2 * n))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _are_small(groups: np.ndarray) -> bool:
    sizes = np.unique(groups, return_counts=True)[1]
    is_many = len(sizes) >= max(_FEWEST_GROUPS, len(groups) / _USUAL_MOST_SAMPLES)
    return bool(is_many and 1 < sizes.max() <= max(_USUAL_MOST_SAMPLES, len(groups) / 20))


def _are_several(groups: np.ndarray) -> bool:
    """Whether there are enough groups to be patients, of whatever size."""
    sizes = np.unique(groups, return_counts=True)[1]
    return bool(_are_small(groups) or ((sizes > 1).sum() >= _FEWEST_GROUPS and sizes.max() <= len(groups) / 2))


def _is_of_unknown_kind(column: pd.Series) -> bool:
    """Large groups that are kits, dates or subtypes are checked as such, and not taken for patients."""
    name, levels = str(column.name), as_levels(column)[0].dropna().unique()
    is_clinical = describes_the_patient(name, levels) or describes_the_outcome(name, levels, "", ())
    return not is_clinical and not is_about_handling(name) and moments(column) is None


def _candidates(data: Dataset, taken: Collection[str]) -> Iterator[tuple[str, np.ndarray, str]]:
    """Groupings that could be patients: what each comes from, its codes, and any evidence that it carries itself."""
    columns = [(str(name), column) for name, column in data.samples.items() if name not in taken]
    for name, column in sorted(columns, key=lambda each: not _PATIENT.fullmatch(each[0])):
        levels, numbers = as_levels(column)[0], as_numbers(column)
        groups = _codes(levels)
        # Two values are a diagnosis, such as case and control.
        is_named = _PATIENT.fullmatch(name) and 2 < levels.nunique() < levels.count()
        # Numbers that only happen to repeat are a measurement.
        are_labels = numbers is None or is_about_relatives(name) or (np.bincount(groups)[groups] > 1).mean() >= 0.8
        if is_named or (are_labels and _are_several(groups) and (_are_small(groups) or _is_of_unknown_kind(column))):
            yield name, groups, ""
    ids = list(data.samples.index)
    stems = [found[1] or found[2] if (found := _STATED_STEM.fullmatch(sample)) else sample for sample in ids]
    if _are_several(groups := _codes([stem.casefold() for stem in stems])):
        yield "sample ids", groups, "their ids are those of replicates, visits or aliquots"
    if all(sample.upper().startswith("TCGA") for sample in ids):  # a shorter stem is the hospital's
        return
    parts = [_PARTS.split(sample.casefold()) for sample in ids]
    pieces = [*(slice(stop) for stop in range(1, min(max(map(len, parts)), 8))), slice(-1), slice(1, None)]
    for piece in pieces:
        if _are_several(groups := _codes([" ".join(each[piece] or each) for each in parts])):
            yield "sample ids", groups, ""


def _evidence(groups: np.ndarray, design: Design, likeness: Likeness) -> str:
    if likeness.supports(groups):
        return "samples of one group have like values"
    return _SHARED_OUTCOME if _share_an_outcome(groups, design) else ""


def _evidence_for_large(groups: np.ndarray, design: Design, stated: str) -> str:
    """Like values are no evidence here, since the samples of a plate have them too."""
    if not _are_several(groups) or groups.max() + 1 < _fewest_beyond_classes(design):
        return ""
    return stated or (_SHARED_OUTCOME if _share_an_outcome(groups, design) else "")


def _share_an_outcome(groups: np.ndarray, design: Design) -> bool:
    """Whether outcomes hardly differ within groups, and shuffled outcomes nearly never do as well."""
    responses, rng = design.task.responses(design.y), np.random.default_rng(0)
    freedom = len(groups) - len(np.unique(groups))
    within = (less_group_means(responses, groups) ** 2).sum()
    if within > 0.25 * freedom * responses.var(axis=0).sum():
        return False
    shuffled = responses[rng.permuted(np.tile(design.everyone, (_SHUFFLES, 1)), axis=1).T]
    within_each_shuffle = (less_group_means(shuffled, groups) ** 2).sum(axis=(0, 2))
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
