"""The calculator's first sheet: the cells that a laboratory fills in, and the result."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from panelwise.panel.assay import marker_limits, reference_levels
from panelwise.panel.panel import Panel
from panelwise.report.calculator.readings import as_amount, first_that_applies, measured_features
from panelwise.report.calculator.table import Formula, Table, write
from panelwise.report.calculator.workings import Workings
from panelwise.tasks.classes import GREY_ZONE

_SAMPLE, _REASON = 3, 5  # rows, with the call between them
_WIDTHS = (34, 18, 30, 13, 13, 13, 13, 16, 14, 34)
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15},
    "note": {"font_color": "#566270", "text_wrap": True, "valign": "top"},
    "header": {"bold": True, "bottom": 1, "bg_color": "#e8eef4", "text_wrap": True, "align": "center"},
    "label": {"bold": True, "text_wrap": True},
    "input": {"bg_color": "#fff6cc", "border": 1, "border_color": "#c8c8c8", "locked": False, "align": "right"},
    "call": {"bold": True, "font_size": 13},
    "result": {"num_format": "0.0000", "align": "left"},
    "caution": {"font_color": "#a84300"},
    "number": {"font_color": "#566270"},
    "adds": {"num_format": "+0.000;-0.000;0"},
}
_HOW_TO = (
    "Type each value in the units of the training data. Leave a cell empty if it was not measured; type <LOD if it was "
    "below the detection limit, or >ULOQ if above the upper limit. For research use only."
)


def add_sheets(
    book: Workbook, panel: Panel, suffix: str, title: str, notes: Sequence[str], genes: Mapping[str, str]
) -> None:
    """The form and its workings. `suffix` tells the sheets of several panels apart."""
    looks = {name: book.add_format(look) for name, look in _LOOKS.items()}
    sheet, second = (book.add_worksheet(f"{name}{suffix}") for name in ("Calculator", "Workings"))
    write(sheet, 0, 0, title, looks["title"])
    for row, text in enumerate((" ".join(notes), _HOW_TO), 1):
        sheet.merge_range(row, 0, row, 8, "", looks["note"])
        sheet.set_row(row, 16 * (1 + len(text) // 150))
        write(sheet, row, 0, text, looks["note"])
    _Form(sheet, second, panel, looks).fill(genes)
    for column, width in enumerate(_WIDTHS):
        sheet.set_column(column, column, width)
    second.set_column(0, 0, _WIDTHS[0])
    second.set_column(1, 60, 14)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for each in (sheet, second):  # against a slip of the hand, so with no password
        each.protect(options={"format_columns": True, "format_rows": True})


class _Form:
    def __init__(self, sheet: Worksheet, second: Worksheet, panel: Panel, looks: Mapping[str, Any]) -> None:
        self.sheet, self.panel, self.looks = sheet, panel, looks
        self.reason = xl_rowcol_to_cell(_REASON, 1, True, True)
        features, count = measured_features(panel), len(panel.markers)
        top = _REASON + len(self._result_labels()) + 2
        tables = []
        for title, names in (
            ("Marker", panel.markers),
            ("Covariate", [each.name for each in panel.covariates]),
            ("Reference", [each.name for each in features[count:]]),
        ):
            tables.append(table := Table(sheet, top, len(names), looks["header"]))
            table.add("name", title, names, looks["label"])
            table.add("value", "Value", [None] * len(names), looks["input"])
            top = table.next_top
        self.markers, self.covariates, self.references = tables
        in_order = self.markers, self.references, self.covariates
        typed = [table.cell("value", row) for table in in_order for row in range(table.n_rows)]
        self.workings = Workings(second, panel, features, typed, looks["header"])

    def fill(self, genes: Mapping[str, str]) -> None:
        self._fill_result()
        self._fill_markers()
        self._fill_covariates()
        self._fill_references()
        if any(names := [genes.get(marker, "") for marker in self.panel.markers]):
            self.markers.add("gene", "Gene", names)

    def _if_scored(self, formula: str) -> Formula:
        return Formula(f'IF({self.workings.reasons.cell("no_score")}="",{formula},"")')

    def _result_labels(self) -> list[str]:
        """Of the rows under the call. The two scores come last."""
        target, task = self.panel.target, self.panel.target.task
        if task.positive is not None:
            has_zone = self.panel.operating_point.rule_out is not None
            labels = [f"Probability of {task.positive}", "Threshold", *["Threshold to rule out"] * has_zone]
        elif task.has_classes:
            labels = [f"Probability of {level}" for level in task.levels]
        else:
            labels = ["Threshold"] if target.event else []
        return [*labels, "Score", "Score of a typical sample"]

    def _fill_result(self) -> None:
        sheet, scores, point, task = (
            self.sheet,
            self.workings.scores,
            self.panel.operating_point,
            self.panel.target.task,
        )
        leading = self.workings.leading
        score, start = (f"INDEX({scores.span(key)},{leading})" for key in ("score", "start"))
        threshold, rule_out = (xl_rowcol_to_cell(_REASON + row, 1) for row in (2, 3))
        results: list[Any] = []
        if task.positive is not None:
            probability = scores.cell("probability")
            results = [self._if_scored(probability), point.threshold, *[point.rule_out] * (point.rule_out is not None)]
            for key, title, level in zip(("negative", "positive"), ("Below", "From"), task.levels, strict=True):
                scores.add(key, f"{title} the threshold", [level])
            cases = {f"{probability}>={threshold}": scores.cell("positive")}
            cases |= {} if point.rule_out is None else {f"{probability}>={rule_out}": f'"{GREY_ZONE}"'}
            call: str = first_that_applies(cases, scores.cell("negative"))
        elif task.has_classes:
            results = [self._if_scored(scores.cell("probability", code)) for code in range(scores.n_rows)]
            call = f"INDEX({scores.span('class')},{leading})"
        elif self.panel.target.event:
            results, call = [0], f'IF({score}>0,"high risk","low risk")'
        else:
            call = f"2^{score}" if self.panel.target.logged else score
        rows = [
            ("Sample", None, "input"),
            (
                "Call" if task.has_classes or self.panel.target.event else "Prediction",
                Formula(f'IF({self.reason}="",{call},"no call")'),
                "call",
            ),
            ("Reason for no call", Formula(self.workings.reasons.cell("no_call")), "caution"),
        ]
        results += [self._if_scored(score), self._if_scored(start)]
        rows += [(label, each, "result") for label, each in zip(self._result_labels(), results, strict=True)]
        for row, (label, content, look) in enumerate(rows, _SAMPLE):
            write(sheet, row, 0, label, self.looks["label"])
            write(sheet, row, 1, content, self.looks[look])

    def _check(self, state: str, term: int | None = None) -> Formula:
        cases = {f'{state}="unreadable"': '"cannot be read"', f'{state}="empty"': '"empty"'}
        cases |= {f'{state}="{side}"': f'"{side} the limit"' for side in ("below", "above")}
        if term is not None:
            far, off = (self.workings.terms.cell(key, term) for key in ("far", "off"))
            cases[f"{far}+{off}>0"] = '"outside the valid range"'
            cases[f'{self.workings.terms.cell("logged", term)}=""'] = '"counted as below the limit"'
        return first_that_applies(cases, '""')

    def _fill_markers(self) -> None:
        table, workings, rows = self.markers, self.workings, range(self.markers.n_rows)
        checks = [self._check(workings.readings.cell("state", row), row) for row in rows]
        table.add("check", "Check", checks, self.looks["caution"])
        adds = [self._if_scored(workings.adds(row, row + 1)) for row in rows]
        table.add("adds", "Adds to the score", adds, self.looks["adds"])
        limits = marker_limits(self.panel)
        for key, title in (
            ("typical", "Typical"),
            ("valid_from", "Valid from"),
            ("valid_to", "Valid to"),
            ("if_below_limit", "Below the limit counts as"),
            ("if_empty", "Empty counts as"),
        ):
            cells = [self._at_own_loading(marker, value) for marker, value in enumerate(limits[key])]
            table.add(key, title, cells, self.looks["number"])

    def _at_own_loading(self, marker: int, value: float) -> Formula | float:
        """A limit is for a sample of typical loading, and moves with this sample's references."""
        normaliser = self.panel.preprocessor.loading.normaliser_of(marker)
        if normaliser is None or np.isnan(value):
            return value
        number, loading = f"({value:.17G})", self.workings.loading_of(marker)
        if normaliser.logged:
            return Formula(f"{number}+{loading}")
        amount = f"{as_amount(number, normaliser)}*2^{loading}"
        return Formula(f"LOG(1+{amount},{normaliser.base!r})" if normaliser.base else amount)

    def _fill_covariates(self) -> None:
        table, workings, covariates = self.covariates, self.workings, self.panel.covariates
        ends = np.cumsum([len(self.panel.markers), *(len(each.terms) for each in covariates)]).tolist()
        checks = [self._check(workings.covariates.cell("state", row), ends[row]) for row in range(table.n_rows)]
        table.add("check", "Check", checks, self.looks["caution"])
        adds = [self._if_scored(workings.adds(ends[row], ends[row + 1])) for row in range(table.n_rows)]
        table.add("adds", "Adds to the score", adds, self.looks["adds"])
        for key, title in (("mean", "Typical"), ("from", "Valid from"), ("to", "Valid to")):
            cells = [
                None if each.levels else Formula(workings.terms.cell(key, ends[row]))
                for row, each in enumerate(covariates)
            ]
            table.add(key, title, cells, self.looks["number"])
        for row, covariate in enumerate(covariates):
            if covariate.levels:
                levels = workings.covariates.span("level0", row, row + 1, f"level{len(covariate.levels) - 1}")
                place = table.place("value", row)
                self.sheet.data_validation(*place, *place, {"validate": "list", "source": f"={levels}"})

    def _fill_references(self) -> None:
        table, count, levels = self.references, self.markers.n_rows, reference_levels(self.panel)
        checks = [self._check(self.workings.readings.cell("state", count + row)) for row in range(table.n_rows)]
        table.add("check", "Check", checks, self.looks["caution"])
        table.add("adds", "", [None] * table.n_rows)
        table.add(
            "typical",
            "Typical",
            [levels.get(each.name) for each in self.workings.features[count:]],
            self.looks["number"],
        )
