"""The calculator's second sheet: every step from the typed values to the score, as `Panel.predict` takes them."""

from typing import Any

import numpy as np
from xlsxwriter.worksheet import Worksheet

from panelwise.panel.guards import COINCIDENCE, TOO_MANY_BLANKS
from panelwise.panel.matching import RARELY_BLANK
from panelwise.panel.panel import Panel
from panelwise.report.calculator import readings
from panelwise.report.calculator.readings import Measured, first_that_applies
from panelwise.report.calculator.table import Formula, Table
from panelwise.report.calculator.unit_check import add_unit_check

_UNBOUNDED = 1e300  # a spreadsheet has no infinity


class Workings:
    """Its tables, from the top: the readings, each layer's loading, the covariates, the terms, the scores, the reasons.

    `typed` has the addresses of the input cells: one for each of `features`, then one for each covariate.
    """

    def __init__(self, sheet: Worksheet, panel: Panel, features: list[Measured], typed: list[str], header: Any) -> None:
        self.panel, self.features = panel, features
        self.score_names = panel.target.task.link.score_names
        self.readings = Table(sheet, 0, len(features), header)
        readings.add_readings(self.readings, panel, features, typed[: len(features)])
        self.layers = Table(sheet, self.readings.next_top, len(panel.preprocessor.loading.normalisers), header)
        self._add_layers()
        self.covariates = Table(sheet, self.layers.next_top, len(panel.covariates), header)
        self._add_covariates(typed[len(features) :])
        self.terms = Table(sheet, self.covariates.next_top, len(panel.weights()), header)
        self._add_values()
        self._add_inputs()
        self._add_guards()
        add_unit_check(self.terms, self.layers, panel)
        self.scores = Table(sheet, self.terms.next_top, len(self.score_names), header)
        self._add_scores()
        self.reasons = Table(sheet, self.scores.next_top, 1, header)
        self._add_reasons()

    def _watched(self, shares: np.ndarray) -> np.ndarray:
        """One of the training ranges' shares, for each reading. 1 where it is not known."""
        known = dict(zip(self.panel.ranges.watched, shares, strict=True))
        return np.array([1.0 if each.place is None else known.get(each.name, 1.0) for each in self.features])

    def _add_layers(self) -> None:
        table, own, ranges = self.layers, self.readings, self.panel.ranges
        normalisers = list(enumerate(self.panel.preprocessor.loading.normalisers))
        layers = np.array([each.layer for each in self.features])
        undetected_shares = self._watched(ranges.undetected_shares)
        own.add("layer", "Layer", layers + 1)
        own.add("rarely_blank", "Rarely empty in training", self._watched(ranges.blank_shares) < RARELY_BLANK)
        own.add("expected", "Nearly always detected in training", undetected_shares < RARELY_BLANK)
        table.add("layer", "Layer", range(1, table.n_rows + 1))
        table.add(
            "loading",
            "Loading (log2)",
            [readings.loading_formula(own, layer, each) if each else 0 for layer, each in normalisers],
        )
        table.add(
            "unknown",
            "Lacks most references",
            [Formula(f"IF(AVERAGE({own.span(f'seen{layer}')})<0.5,1,0)") if each else 0 for layer, each in normalisers],
        )
        expected = f"({own.span('layer')}={{layer}})*{own.span('expected')}"
        has_failed = [f"SUMPRODUCT({expected}*{own.span('undetected')})>MAX(SUMPRODUCT({expected})/2,1)"]
        is_given = np.isin(ranges.watched, [each.name for each in self.features])
        if is_given[: ranges.n_until_detected].sum() == ranges.n_until_detected and is_given.sum() > 1:
            has_failed += [f"MIN({own.span('undetected')})=1"] * bool(undetected_shares.prod() < COINCIDENCE)
        table.add("failed", "Shows almost nothing", Formula(f"IF(OR({','.join(has_failed)}),1,0)"))

    def _add_covariates(self, typed: list[str]) -> None:
        table, covariates = self.covariates, self.panel.covariates
        table.add("name", "Covariate", [each.name for each in covariates])
        table.add("entry", "As typed", map(readings.tidied, typed))
        for number in range(max((len(each.levels) for each in covariates), default=0)):
            levels = [each.levels[number] if number < len(each.levels) else None for each in covariates]
            table.add(f"level{number}", "Level", levels)
        numbers = []
        for covariate in covariates:
            # A level is known by its place in the list. Joining to "" lets a typed 2 match the level "2".
            known = {f'{{entry}}&""=LOWER({{level{code}}})': str(code) for code in range(len(covariate.levels))}
            numbers.append(first_that_applies(known or {"ISNUMBER({entry})": "{entry}"}, '""'))
        table.add("number", "Number, or place of the level", numbers)
        states = {"ISNUMBER({number})": '"value"', readings.is_empty("{entry}"): '"empty"'}
        table.add("state", "Meaning", first_that_applies(states, '"unreadable"'))

    def _of_terms(self, step: str, name: str) -> np.ndarray:
        """What a step learned of the markers, then of the covariates' terms."""
        both = self.panel.preprocessor, self.panel.covariate_preprocessor
        return np.concatenate([getattr(each.steps[step], name) for each in both])

    def _add_values(self) -> None:
        """Each term without its loading, and logged."""
        table, panel = self.terms, self.panel
        states, values = [], []
        for marker in range(len(panel.markers)):
            value = self.readings.cell("entry", marker)
            if normaliser := panel.preprocessor.loading.normaliser_of(marker):
                loading = self.loading_of(marker)
                value = (
                    f"{value}-{loading}"
                    if normaliser.logged
                    else f"{readings.as_amount(value, normaliser)}/2^{loading}"
                )
            states.append(self.readings.cell("state", marker))
            values.append(value)
        for row, covariate in enumerate(panel.covariates):
            number = self.covariates.cell("number", row)
            states += [self.covariates.cell("state", row)] * len(covariate.terms)
            values += [f"IF({number}={code},1,0)" for code in range(1, len(covariate.levels))] or [number]
        table.add("name", "Term", [*panel.markers, *(term for each in panel.covariates for term in each.terms)])
        table.add("state", "Meaning", map(Formula, states))
        table.add("value", "Without loading", [Formula(f'IF({{state}}="value",{value},"")') for value in values])
        cofactors = self._of_terms("logs", "cofactors")
        table.add("cofactor", "Cofactor of the arcsinh", np.where(cofactors > 0, cofactors, np.nan))
        table.add("logged", "After any log", [Formula(f'IF({{state}}="value",{_log(each)},"")') for each in cofactors])

    def _add_inputs(self) -> None:
        """Gaps filled, then z-scores, then each one's part of each score."""
        table, panel = self.terms, self.panel
        table.add("floor", "If below the limit", self._of_terms("gaps", "floors"))
        table.add("ceiling", "If above the limit", self._of_terms("gaps", "ceilings"))
        table.add("mean", "Training mean", self._of_terms("scaling", "means"))
        table.add("spread", "Training SD", self._of_terms("scaling", "spreads"))
        table.add("low", "Held above", self._of_terms("scaling", "lows").clip(-_UNBOUNDED))
        table.add("high", "Held below", self._of_terms("scaling", "highs").clip(max=_UNBOUNDED))
        floor, ceiling = "MAX({low},MIN({high},{floor}))", "MAX({low},MIN({high},{ceiling}))"
        cases = {
            "ISNUMBER({logged})": "MAX({low},MIN({high},{logged}))",
            '{state}="above"': ceiling,
            'OR({state}="below",{state}="value")': floor,  # a value that has no log was not detected
        }
        if_empty = {-1: floor, 0: "{mean}", 1: ceiling}
        filled = [first_that_applies(cases, if_empty[int(side)]) for side in self._of_terms("gaps", "gap_sides")]
        table.add("filled", "Counts as", filled)
        table.add("z", "Z-score", Formula("IF({spread}>0,({filled}-{mean})/{spread},0)"))
        for code, weights in enumerate(panel.calibration.slope * panel.model.arrays["coef"]):
            table.add(f"weight{code}", f"Weight in the {self.score_names[code]}", weights)
        for code, name in enumerate(self.score_names):
            table.add(f"adds{code}", f"Adds to the {name}", Formula(f"{{z}}*{{weight{code}}}"))

    def _add_guards(self) -> None:
        """The rules of `panel/guards.py` that need no other sample."""
        table, own, panel = self.terms, self.readings, self.panel
        ranges, count, scaling = panel.ranges, len(panel.markers), panel.covariate_preprocessor.scaling
        varies = scaling.spreads > 0
        table.add("from", "Valid from", [*ranges.lower_limits, *np.where(varies, scaling.lows, np.nan)])
        table.add("to", "Valid to", [*ranges.upper_limits, *np.where(varies, scaling.highs, np.nan)])
        is_far = "OR(AND(ISNUMBER({from}),{logged}<{from}),AND(ISNUMBER({to}),{logged}>{to}))"
        table.add("far", "Is outside that", Formula(f"IF(ISNUMBER({{logged}}),IF({is_far},1,0),0)"))

        def unusual_blanks(stop: int | None) -> str:
            return f"SUMPRODUCT({own.span('blank', 0, stop)},{own.span('rarely_blank', 0, stop)})"

        has_failed = (
            f"OR({unusual_blanks(None)}>SUM({own.span('rarely_blank')})/2,{unusual_blanks(count)}>={TOO_MANY_BLANKS})"
        )
        is_never_low = (panel.preprocessor.gaps.gap_sides == 0) | (ranges.blank_shares[:count] == 0)
        lacks = []
        for marker, layer in enumerate(panel.preprocessor.loading.layers.tolist()):
            is_gap = '{state}="empty"' if is_never_low[marker] else f'AND({{state}}="empty",{has_failed})'
            lacks.append(f"OR({is_gap},{own.cell('undetected', marker)}*{self.layers.cell('failed', layer)}=1)")
        lacks += ['{state}="empty"'] * len(varies)
        table.add("lacks", "Is lacking", [Formula(f"IF({each},1,0)") for each in lacks])
        table.add("share", "Share of the score", panel.weights())

    def _add_scores(self) -> None:
        table, calibration = self.scores, self.panel.calibration
        table.add("name", "Score", self.score_names)
        table.add(
            "start",
            "Of a typical sample",
            calibration.slope * self.panel.model.arrays["intercept"] + calibration.offset,
        )
        sums = [Formula(f"{{start}}+SUM({self.terms.span(f'adds{code}')})") for code in range(table.n_rows)]
        table.add("score", "Of this sample", sums)
        if table.n_rows > 1:
            table.add("class", "Class", self.panel.target.task.levels)
            table.add("odds", "Odds against the likeliest", Formula(f"EXP({{score}}-MAX({table.span('score')}))"))
            table.add("probability", "Probability", Formula(f"{{odds}}/SUM({table.span('odds')})"))
        elif self.panel.target.task.has_classes:
            table.add("probability", "Probability", Formula("1/(1+EXP(MIN(-{score},700)))"))

    def loading_of(self, marker: int) -> str:
        return self.layers.cell("loading", int(self.panel.preprocessor.loading.layers[marker]))

    @property
    def leading(self) -> str:
        """The place, from 1, of the highest score."""
        scores = self.scores.span("score")
        return f"MATCH(MAX({scores}),{scores},0)" if self.scores.n_rows > 1 else "1"

    def adds(self, start: int, stop: int) -> str:
        """What these terms add to the highest score."""
        sums = [f"SUM({self.terms.span(f'adds{code}', start, stop)})" for code in range(self.scores.n_rows)]
        return f"CHOOSE({self.leading},{','.join(sums)})" if len(sums) > 1 else sums[0]

    def _reason_for_no_score(self) -> Formula:
        lacks, share = self.terms.span("lacks"), self.terms.span("share")
        states = [table.span("state") for table in (self.readings, self.covariates) if table.n_rows]
        unreadable = "+".join(f'COUNTIF({each},"unreadable")' for each in states)
        lacking = f"MAX(SUMPRODUCT({lacks},{share}),SUMPRODUCT({lacks},{share},{share})/MAX(SUMSQ({share}),1E-300))"
        reasons = {
            f"SUMPRODUCT(LEN({self.readings.span('entry')}))=0": "Type the sample's values in the yellow cells.",
            f"{unreadable}>0": "An entry cannot be read. See the column Check.",
            f"{lacking}>=0.5": "The sample lacks values on which most of the score rests.",
            f"SUM({self.layers.span('unknown')})>0": "The sample lacks most of the references.",
            f"SUM({self.terms.span('far')})>0": "A value is far outside its valid range. Check its units.",
        }
        return first_that_applies({test: f'"{text}"' for test, text in reasons.items()}, '""')

    def _add_reasons(self) -> None:
        """Each is empty text if all is well. A sample that may just be odd keeps its score, as it would in a batch."""
        self.reasons.add("no_score", "Reason for no score", self._reason_for_no_score())
        caveat = "The score holds only if the units are right."
        doubts = {
            '{no_score}<>""': "{no_score}",
            f"SUM({self.terms.span('off')})>0": f'"A value is outside its valid range. {caveat}"',
            f"SUM({self.layers.span('off')})>0": f'"The markers are all high or all low. {caveat}"',
        }
        self.reasons.add("no_call", "Reason for no call", first_that_applies(doubts, '""'))


def _log(cofactor: float) -> str:
    if np.isnan(cofactor):
        return "{value}"
    return "ASINH({value}/{cofactor})/LN(2)" if cofactor > 0 else 'IF({value}>0,LOG({value},2),"")'
