"""Applying a saved panel."""

import os
from dataclasses import replace
from typing import Any

import pandas as pd

from panelwise import storage
from panelwise.analyses.common.record import Record
from panelwise.analyses.validate import run as validate
from panelwise.analyses.validate.summary import PredictSummary
from panelwise.api.calls import PredictCall
from panelwise.api.objects import patients_as_table
from panelwise.api.result import Result
from panelwise.api.run import Run
from panelwise.api.signatures import takes_also
from panelwise.errors import InputError
from panelwise.execution.limits import one_core


class PredictResult(Result, PredictSummary):
    """What `predict` returns. It is a `Result`.

    Attributes
    ----------
    predictions : DataFrame
        A row for each sample, with its ``prediction``, or the ``reason`` that it has none.
    n_called : int
        The samples that got a prediction.
    estimate : Estimate or None
        The main metric in these samples, if their outcomes were given.
    metrics : dict of MetricInterval
        All metrics, by name.
    operating_point : OperatingSummary or None
        As in `DiscoverResult`. It is measured in these samples if their outcomes were given.
    n_validated : int
        The samples that the metrics rest on: they have an outcome and a score, and did not train the panel.
    training_estimate : Estimate or None
        The cross-validated estimate of the run that found the panel.
    """


def saved_record(saved: Result | str | os.PathLike[str]) -> Record:
    if not isinstance(saved, Result | str | os.PathLike):
        raise InputError(f"The first argument is a result or the folder of its run, not a {type(saved).__name__}.")
    return saved.record if isinstance(saved, Result) else storage.load(saved)


def apply_panel(saved: Record, panel_as_given: Any, call: PredictCall) -> PredictResult:
    """Score new samples. `panel_as_given` is the user's folder or result, to show in the command that repeats this."""
    panels = validate.saved_panels(saved)
    call = replace(call, data=patients_as_table(call.data, panels.features))
    run = Run("predict", call, [panel_as_given])
    data = run.read(panels.features, panels.reading.recipe)
    with one_core():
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
            gets no prediction.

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
