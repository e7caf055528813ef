"""The result of each analysis. Its fields come from the analysis's summary."""

from panelwise.analyses.common.record import Record
from panelwise.analyses.compare.summary import CompareSummary
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.analyses.plan.summary import PlanSummary
from panelwise.analyses.published.summary import PublishedSummary
from panelwise.analyses.qc.summary import QcSummary
from panelwise.analyses.stratify.summary import StratifySummary
from panelwise.analyses.validate.summary import PanelSummary
from panelwise.api.adapting import AdaptResult
from panelwise.api.predicting import PredictResult, ResultWithPanel
from panelwise.api.result import Result


class DiscoverResult(ResultWithPanel, DiscoverSummary):
    """What `discover` returns. It is a `Result`, and has `predict` and `validate`.

    Attributes
    ----------
    panel : list of str
        The markers' ids, best first. ``tables["panel"]`` has their effects and error rates.
    references : list of str
        Other features that an assay must measure, to remove each sample's loading.
    shape : ShapeSummary
        The markers that were ``forced`` in, the ``swaps`` and the ``signatures``, by the features' ids.
    estimate : Estimate
        The main metric in unseen samples: ``metric``, ``value``, and the 95% interval from ``low`` to ``high``.
    next_cohort : NextCohort
        The range of that metric to expect at another centre, from ``low`` to ``high``, and its ``source``.
    cohorts : HeldOutCohortsSummary or None
        The mean of the cohorts or sites that were held out, their ``i_squared``, and those that ``failed``.
        ``tables["cohorts"]`` has a row for each.
    signal : bool or None
        Whether the markers beat shuffled outcomes. None if that was not tested.
    p_value : float or None
        Of that test.
    stability : float
        1 if every fold chose the same markers, and about 0 if they chose at random. None for a named panel.
    metrics : dict of MetricInterval
        All metrics by name, such as ``"sensitivity"``.
    baselines : list of Baseline
        Simpler models and any signatures on the same folds, with the panel's gain over each.
    suspects : list of str
        Samples whose prediction confidently contradicts their outcome.
    threshold : float or None
        For two classes, the probability from which a sample is called positive.
    operating_point : OperatingSummary or None
        For two classes: the ``threshold``, with its held-out ``sensitivity``, ``specificity``, ``ppv`` and ``npv``,
        and their ``intervals``. With a grey zone, ``rule_out`` has the same for the lower threshold.
    formula : list of Formula or None
        The panel as a weighted sum. None if its model is not linear.
    """


class PublishedResult(Result, PublishedSummary):
    """What `published` returns. It is a `Result`.

    Attributes
    ----------
    panel : list of str
        The markers of the best cell.
    published : ReportedScore
        The score that the papers would report: ``value``, ``model`` and ``metric``. It is optimistic.
    audit : Audit or None
        The score on unseen samples (``nested``, with the 95% interval from ``nested_low`` to ``nested_high``), on
        shuffled labels (``shuffled_median``), and of guessing (``majority``).
    """


class StratifyResult(ResultWithPanel, StratifySummary):
    """What `stratify` returns. It is a `Result`, and has `predict` and `validate`.

    Attributes
    ----------
    markers : dict of list of str
        Each stratum's markers that were kept most steadily.
    saved_markers : dict of list of str
        The markers of each stratum's saved panel.
    performance : list of StratumPerformance
        Each stratum's patients, classified with each stratum's markers.
    signal : bool or None
        Whether some markers act differently in the strata. None if that was not tested.
    p_value : float or None
        Of that test.
    """


class CompareResult(Result, CompareSummary):
    """What `compare` returns. It is a `Result`.

    Attributes
    ----------
    shared : list of str
        The markers that are in more than one list.
    overlaps : list of Overlap
        For each pair of lists, the overlap beside what chance gives.
    """


class QcResult(Result, QcSummary):
    """What `qc` returns. It is a `Result`.

    Attributes
    ----------
    samples : DataFrame
        A row for each sample, with its ``flags`` (empty if it has none), their ``details``, and its measures.
    flagged : list of str
        The samples with any flag.
    failed : list of str
        Those of them that have plainly failed, and that no analysis fits to.
    quality : Quality
        The checks of the whole table: ``sex``, ``drift``, ``precision`` and ``batch_share``. Every analysis has this.
    """


class PlanResult(Result, PlanSummary):
    """What `plan` returns. It is a `Result`.

    Attributes
    ----------
    n_patients, n_cases : int or None
        The size of the validation study, and its cases or events. None if the figure to beat is out of reach.
    expected : float
        The true performance that was planned for.
    scenarios, criteria : DataFrame
        The size if the truth is otherwise, and the size that each measure and formula asks for.
    learning_curve : DataFrame
        The held-out metric by the number of training patients, if the run's data were at hand.
    more_would_help : bool or None
        Whether that curve still rises. None if it cannot tell.
    """


class SavedPanel(ResultWithPanel, PanelSummary):
    """A panel.json that was opened on its own. It has `predict` and `validate`, but no tables or report.

    Attributes
    ----------
    panel : list of str
        The markers' ids.
    """


_RESULTS: dict[str, type[Result]] = {
    "discover": DiscoverResult,
    "published": PublishedResult,
    "stratify": StratifyResult,
    "predict": PredictResult,
    "adapt": AdaptResult,
    "compare": CompareResult,
    "qc": QcResult,
    "plan": PlanResult,
    "panel": SavedPanel,
}


def result_of(record: Record) -> Result:
    return _RESULTS[record.summary.command](record)
