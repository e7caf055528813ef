"""Taking a saved panel to another laboratory or platform."""

import os

from panelwise.analyses.adapt import run as adaptation
from panelwise.analyses.adapt.counterparts import recipe_elsewhere
from panelwise.analyses.adapt.summary import AdaptSummary
from panelwise.analyses.validate.run import saved_panels
from panelwise.api.calls import AdaptCall
from panelwise.api.predicting import ResultWithPanel, saved_record
from panelwise.api.result import Result
from panelwise.api.run import Run
from panelwise.api.signatures import takes_also
from panelwise.execution.limits import one_core


class AdaptResult(ResultWithPanel, AdaptSummary):
    """What `adapt` returns. It is a `Result`, and has `predict` and `validate`.

    Attributes
    ----------
    panel : list of str
        The markers' ids on the new platform. ``tables["panel"]`` has their levels in both places.
    n_used, n_advised : int
        The samples that set the new levels, and how many would fix them well.
    estimate : Estimate or None
        The main metric, cross-validated in the new samples, if their outcomes were given.
    refit : Refit or None
        The markers that are ``absent``, and what it costs to do without them.
    formula : list of Formula or None
        The adapted panel as a weighted sum.
    """


@takes_also(AdaptCall)
def adapt(saved: Result | str | os.PathLike[str], call: AdaptCall) -> AdaptResult:
    """Make a saved panel fit for another laboratory or platform, by learning its markers' new levels and spreads.

    Say what is known of the new samples with one of `target`, `controls`, `prevalence` and `bridge`.

    Parameters
    ----------
    saved : Result or path
        A result of `discover`, `stratify` or `adapt`, its folder, or its panel.json.

    Returns
    -------
    AdaptResult

    Examples
    --------
    >>> elsewhere = pw.adapt(result, 2 * X[60:] + 5, prevalence=0.5)
    >>> elsewhere.predict(2 * X[:1] + 5)
    """
    record = saved_record(saved)
    panels = saved_panels(record)
    run = Run("adapt", call, [saved])
    data = run.read(panels.features, recipe_elsewhere(panels.reading))
    bridge = run.read_as_at_home(call.bridge, panels) if call.bridge else None
    with one_core():
        adapted = adaptation.adapt(record, data, bridge, run.call, call.seed)
    return run.finish(adapted, AdaptResult)
