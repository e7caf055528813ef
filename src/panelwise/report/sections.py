"""The sections of each analysis's report, in order."""

from collections.abc import Callable
from typing import NamedTuple

from panelwise.analyses.common.record import Record


class Section(NamedTuple):
    """A template, which sees the analysis's summary as `run`, its `tables`, and the macros as `m`."""

    template: str  # its path in templates/, without ".html". The last part is the section's anchor
    heading: str = ""  # without one, the section continues the one before and is not in the contents
    applies: Callable[[Record], bool] = lambda record: True

    @property
    def anchor(self) -> str:
        return self.template.rpartition("/")[2]


def _is_validation(record: Record) -> bool:
    return record.summary.estimate is not None


_THRESHOLD = Section("shared/threshold", "The threshold", lambda record: record.summary.operating_point is not None)
_EXPLANATION = Section("shared/explanation", "One sample's score", lambda record: "explanation" in record.tables)
_CHECKS = Section("shared/checks", "Checks")
_MARKERS = Section("shared/markers", "The markers in detail")
_CONTEXT = Section("shared/context", "Biological context", lambda record: record.summary.context is not None)
_COHORT = Section("shared/cohort", "Samples and features")
_QUALITY = Section("shared/quality", "Quality of the samples", lambda record: record.summary.quality is not None)
_BASELINE = Section("predict/baseline", applies=lambda record: "baselines" in record.tables)
_EFFECTS = Section("predict/effects", "The markers in both cohorts", lambda record: "marker_effects" in record.tables)
_CHECKLIST = Section("shared/checklist", "Reporting checklists")
_TERMS = Section("shared/terms", "Terms")

SECTIONS: dict[str, list[Section]] = {
    "discover": [
        Section("discover/panel"),
        Section("discover/performance", "How well it predicts"),
        Section("discover/cohorts", "From cohort to cohort", lambda record: "cohorts" in record.tables),
        _THRESHOLD,
        Section("discover/alternatives", "Against chance and simpler models"),
        _CHECKS,
        _MARKERS,
        _CONTEXT,
        _QUALITY,
        _COHORT,
        Section("discover/formula", "The panel's formula"),
        _EXPLANATION,
        _CHECKLIST,
        _TERMS,
        Section("discover/methods", "Methods"),
    ],
    "published": [
        Section("published/panel"),
        Section("published/scores", "The protocol's scores"),
        _CHECKS,
        _MARKERS,
        _CONTEXT,
        _QUALITY,
        _COHORT,
        _TERMS,
        Section("published/methods", "Methods"),
    ],
    "stratify": [
        Section("stratify/performance"),
        Section("stratify/lists", "Each stratum's markers"),
        _CHECKS,
        _MARKERS,
        _CONTEXT,
        _QUALITY,
        _COHORT,
        _TERMS,
        Section("stratify/methods", "Methods"),
    ],
    "predict": [
        Section("predict/panel"),
        Section("predict/performance", "How well it predicts", _is_validation),
        _BASELINE,
        _THRESHOLD._replace(applies=lambda record: _THRESHOLD.applies(record) and record.summary.n_called > 0),
        _EFFECTS,
        _CHECKS._replace(applies=_is_validation),
        Section("predict/predictions", "Predictions"),
        _EXPLANATION,
        _QUALITY,
        _COHORT,
        _CHECKLIST._replace(applies=_is_validation),
        _TERMS,
        Section("predict/methods", "Methods"),
    ],
    "qc": [
        _QUALITY._replace(heading="Flags"),
        Section("qc/measures", "Sample by sample"),
        Section("qc/methods", "Methods"),
    ],
    "adapt": [
        Section("adapt/panel"),
        Section("adapt/performance", "How well it predicts", _is_validation),
        _BASELINE,
        _EFFECTS,
        _CHECKS._replace(applies=_is_validation),
        Section("predict/predictions", "Predictions", lambda record: "predictions" in record.tables),
        _QUALITY,
        _COHORT,
        Section("discover/formula", "The panel's formula"),
        _TERMS,
        Section("adapt/methods", "Methods"),
    ],
    "plan": [
        Section("plan/size", "The size of the study"),
        Section("plan/curve", "Would more discovery samples help?", lambda record: "learning_curve" in record.tables),
        Section("plan/methods", "Methods"),
    ],
    "compare": [
        Section("compare/shared"),
        Section("compare/overlap", "The overlap, against chance"),
        Section("compare/lists", "The lists"),
        Section("compare/methods", "Methods"),
    ],
}
