"""Applying a saved panel."""

from dataclasses import replace
from typing import Any

import pandas as pd

from panelwise.analyses.common.record import Record
from panelwise.analyses.validate import run as validate
from panelwise.analyses.validate.summary import PredictSummary
from panelwise.api.calls import PredictCall
from panelwise.api.objects import patients_as_table
from panelwise.api.result import Result
from panelwise.api.run import Run
from panelwise.api.signatures import takes_also
from panelwise.execution.workers import Workers


class PredictResult(Result, PredictSummary):
    """What `predict` returns. It is a `Result`.

    Attributes
    ----------
    predictions : DataFrame
        A row for each sample, with its ``prediction``, or the ``reason`` that it has none.
    n_called : int
        The samples that got a call.
    estimate : Estimate or None
        The main metric in these samples, if their outcomes were given.
    metrics : dict of MetricInterval
        All metrics, by name.
    n_validated : int
        The samples that those rest on: they have an outcome and a score, and did not train the panel.
    training_estimate : Estimate or None
        What the panel's own run expected.
    """


def apply_panel(saved: Record, named_as: Any, call: PredictCall) -> PredictResult:
    """`named_as` stands for the panel in the command that repeats the run."""
    panels = validate.saved_panels(saved)
    run = Run("predict", replace(call, data=patients_as_table(call.data, panels.features)), [named_as])
    data = run.read(panels.features, panels.reading.recipe)
    with Workers():  # for its limit on threads
        record = validate.predict(saved, data, run.call, call.seed)
    return run.finish(record, PredictResult)


class ResultWithPanel(Result):
    """A `Result` whose panel can be applied to new samples."""

    @takes_also(PredictCall)
    def predict(self, call: PredictCall) -> pd.DataFrame:
        """Score new samples with the panel. Nothing is refitted.

        Returns
        -------
        DataFrame
            A row for each sample: its ``sample_id``, its ``prediction``, any probabilities, and the ``reason`` if it
            gets no call.

        Examples
        --------
        >>> result.predict(X[60:])
        >>> result.predict({marker: 1.5 for marker in result.panel})
        """
        return apply_panel(self.record, self, call).tables["predictions"]

    @takes_also(PredictCall)
    def validate(self, call: PredictCall) -> PredictResult:
        """Measure the panel's performance in another cohort. Nothing is refitted.

        Returns
        -------
        PredictResult

        Examples
        --------
        >>> result.validate(X[60:], y[60:]).estimate
        """
        return apply_panel(self.record, self, call)
