"""All guesses about what the columns and samples are, made in one place."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from panelwise.dataset import Dataset
from panelwise.notices import Notice, note
from panelwise.options.question import GroupingOptions
from panelwise.study import batches
from panelwise.study.batches import TiedColumn
from panelwise.study.columns import named_columns
from panelwise.study.outcome.coded import Target
from panelwise.study.related.patients import find_patients
from panelwise.study.role import Role
from panelwise.study.study import Design

FEWEST_IN_CLASS = 3
_NOTICES = {
    "patient": ("patients_found", "Samples of one patient stay together, going by {}"),
    "batch": ("batch_found", "Samples are compared only within {}"),
    "outcome's copy": ("copy_of_outcome", "{} is no marker"),
    "sample column": ("codes_among_features", "{} describes the samples, and is no marker"),
    "passed over": ("column_passed_over", "{} is not taken for a batch"),
}


@dataclass(frozen=True)
class Roles:
    design: Design
    patient_column: str | None
    tied: tuple[TiedColumn, ...]  # columns of unknown kind, within which a signal must survive
    guesses: tuple[Role, ...]
    doubts: tuple[Notice, ...] = ()

    @property
    def batch_columns(self) -> list[str]:
        return [guess.subject for guess in self.guesses if guess.role == "batch"]

    def notices(self, with_batches: bool = True) -> list[Notice]:
        """What was grouped or set aside, and how to overrule it."""
        notices = list(self.doubts)
        for guess in self.guesses:
            if guess.role in _NOTICES and (with_batches or guess.role not in ("batch", "passed over")):
                code, start = _NOTICES[guess.role]
                subject = f"the {guess.subject}" if guess.subject in ("values", "sample ids") else repr(guess.subject)
                text = f"{start.format(subject)}: {guess.evidence}."
                if guess.overruled_by:
                    text += f" {guess.how_to_overrule} overrules this."
                notices.append(note(code, text, guess.overruled_by, subject=guess.subject))
        return notices


def guess_roles(
    data: Dataset, target: Target, y: np.ndarray, asked: GroupingOptions, seed: int, taken: Collection[str]
) -> Roles:
    """The design of these samples. The `taken` columns are the outcome, covariates or strata."""
    grouping = asked.groups or data.subject
    declared = [*asked.clinical, *([grouping] if grouping and grouping.casefold() != "none" else [])]
    taken = {*taken, *(str(column.name) for column in named_columns(data, declared))}
    design = Design(y, target.task, np.arange(len(y)), np.zeros(len(y), int), seed)

    codes, batch_roles = batches.find_batches(data, design, asked.batch, taken)
    design = replace(design, batches=codes)
    taken |= {role.subject for role in batch_roles if role.role == "batch"}

    def is_enough(patients: np.ndarray, fewest: int) -> bool:
        grouped = replace(design, patients=patients)
        is_large = grouped.n_patients >= fewest and not grouped.shortfall(FEWEST_IN_CLASS)
        return is_large and not batches.too_few_comparable(grouped)

    patients = find_patients(data, design, asked.groups, taken, is_enough)
    design = replace(design, patients=patients.codes)
    if not design.shortfall(FEWEST_IN_CLASS):
        batches.refuse_confounded(design, batch_roles, target.name)

    tied, tied_roles = [], []
    patient_columns = [role.subject for role in patients.roles]
    columns = (
        []
        if batches.says_none(asked.batch)
        else batches.tied_columns(data, design, target.name, taken, patient_columns)
    )
    for column in columns:
        if column.describes_the_outcome and batches.too_few_comparable(batches.within(design, column.codes)):
            evidence = "it determines the outcome, and reads as another description of it"
            tied_roles.append(Role(column.name, "passed over", evidence, "batch", column.name))
        else:
            tied.append(column)
            evidence = "its kind is unknown, so a signal must survive within its levels"
            tied_roles.append(Role(column.name, "tied to the outcome", evidence, "clinical", column.name))
    used_after_all = {*patient_columns, *(column.name for column in columns)}
    batch_roles = [role for role in batch_roles if role.subject not in used_after_all]
    return Roles(design, patients.column, tuple(tied), (*patients.roles, *batch_roles, *tied_roles), patients.doubts)
