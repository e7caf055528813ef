"""Where a report answers the items of TRIPOD+AI (2024), STARD (2015) and REMARK, and what is left to the authors.

The items are cited by number. The topics are our own summaries, and do not replace the checklists.
"""

from collections.abc import Sequence
from typing import NamedTuple

from panelwise.report.sections import Section


class Topic(NamedTuple):
    name: str
    tripod: str
    stard: str
    remark: str
    anchors: str = ""  # of the sections that answer it. A report that has none of them leaves it all to the authors
    left: str = ""  # what the authors must still add
    only_for: str = ""  # the command that it applies to, if not both


TOPICS = (
    Topic("Title and abstract", "1, 2", "1, 2", ""),
    Topic("Background, intended use and aims", "3a, 3b, 3c, 4", "3, 4", "1"),
    Topic("Design, setting and dates", "5a, 5b, 6a", "5, 8, 9", "6"),
    Topic("Who was eligible, and their treatment", "6b, 6c", "6, 7", "2, 3"),
    Topic("The outcome, and how it was established", "8a, 8b", "10b, 11, 12b", "7"),
    Topic("Blinding", "8c", "13a, 13b", ""),
    Topic(
        "Specimens and assay", "9b, 9c", "10a", "4, 5", "quality", "Storage, protocol, timing and blinding of the assay"
    ),
    Topic("Candidate features", "9a", "", "8", "cohort", "Why this platform", "discover"),
    Topic(
        "Preprocessing and quality checks", "7, 12b", "", "11", "quality methods", "Any steps before the file was made"
    ),
    Topic("Why this many patients", "10", "18", "9", "", "The reason. The command plan sizes a validation study"),
    Topic("Missing values, and samples without a result", "11", "15, 16", "", "cohort", "Why they were missing"),
    Topic(
        "Selection, model and internal validation",
        "12a, 12c",
        "",
        "10, 18",
        "methods",
        "Any other analyses that you tried",
        "discover",
    ),
    Topic("Measures of performance", "12e", "14", "", "performance methods"),
    Topic(
        "Unequal classes",
        "13",
        "",
        "",
        "",
        "Say that the classes were not resampled",
    ),
    Topic("Fairness and subgroups", "14", "17", "", "checks", "Which subgroups were planned, and why"),
    Topic("Differences between centres", "12d, 23b", "", "", "cohorts"),
    Topic(
        "The output and its threshold",
        "15",
        "12a",
        "",
        "threshold formula",
        "Why that threshold, and whether it was fixed in advance",
    ),
    Topic("How new samples were scored", "12g", "", "", "methods", "", "predict"),
    Topic("Differences from the discovery cohort", "16, 20c", "", "", "", "", "predict"),
    Topic("Any updating of the model", "12f, 24", "", "", "", "Whether the panel was adapted first", "predict"),
    Topic(
        "Flow and numbers of samples",
        "20a, 21",
        "19",
        "12",
        "cohort",
        "Patients who never reached the file, and follow-up",
    ),
    Topic(
        "The patients' characteristics",
        "20b",
        "20",
        "13",
        "cohort",
        "What the clinical table does not hold",
        "discover",
    ),
    Topic("The patients' characteristics", "20b", "20", "13", "", "", "predict"),
    Topic("Severity, other diagnoses, delays and harms", "", "21a, 21b, 22, 25", ""),
    Topic("Each marker alone", "", "", "15", "markers"),
    Topic(
        "The markers beside clinical variables",
        "",
        "",
        "14, 16, 17",
        "alternatives",
        "Adjusted effects with intervals, which need new patients",
    ),
    Topic("The full model", "22", "", "", "formula", "Where readers can get panel.json", "discover"),
    Topic("Performance, with intervals", "23a", "23, 24", "", "performance checks"),
    Topic("Interpretation, limits and next steps", "25, 26, 27c", "26, 27", "19, 20"),
    Topic("Use in practice", "27a, 27b", "", "", "", "", "discover"),
    Topic("Ethics, funding, interests and patients' involvement", "17, 18a, 18b, 19", "30", ""),
    Topic("Protocol and registration", "18c, 18d", "28, 29", ""),
    Topic("Data and code", "18e, 18f", "", "", "methods", "Where readers can get the data"),
)


def checklist(command: str, sections: Sequence[Section]) -> list[tuple[Topic, list[Section], str]]:
    """Each topic with the report's sections that answer it, and what is left. The answered ones come first."""
    rows = []
    for topic in TOPICS:
        if topic.only_for in ("", command):
            found = [section for section in sections if section.anchor in topic.anchors.split() and section.heading]
            is_unanswered = bool(topic.anchors) and not found
            rows.append((topic, found, "All of it" if is_unanswered or not (found or topic.left) else topic.left))
    return sorted(rows, key=lambda row: not row[1])
