"""The arguments of each public function, which are also the options of its command."""

from dataclasses import dataclass, field
from typing import Any

from panelwise.analyses.adapt.options import AdaptOptions
from panelwise.analyses.compare.options import CompareOptions
from panelwise.analyses.discover.options import DiscoverOptions
from panelwise.analyses.plan.options import PlanOptions
from panelwise.analyses.published.options import PublishedOptions
from panelwise.analyses.qc.options import QcOptions
from panelwise.analyses.stratify.options import StratifyOptions
from panelwise.analyses.validate.options import PredictOptions
from panelwise.options.context import ContextOptions
from panelwise.options.preparation import PrepareOptions
from panelwise.options.question import QuestionOptions
from panelwise.options.reading import ReadOptions
from panelwise.options.running import OutputOptions, RunOptions

_TABLE = {
    "type": "path, DataFrame, array, AnnData or Dataset",
    "description": "The omics table. A list or dict of several are layers of the same patients, or cohorts.",
}
_NEW_SAMPLES = {
    "type": "dict, Series, list of dicts, or anything that `read` takes",
    "description": "The new samples, which need only the panel's columns. A dict or Series of values is one patient.",
}
_SAME_TABLE = {
    "type": "anything that `read` takes",
    "description": "The run's own data, for the learning curve. Needed only if they were not files, or have moved.",
}
_OUTCOME = {
    "type": "Series or array",
    "description": "The outcome, unless `target` names it. A Series is joined by its index, and all else by position.",
}


@dataclass(frozen=True)
class _Source:
    source: Any = field(metadata=_TABLE)


@dataclass(frozen=True)
class _Training:
    data: Any = field(metadata=_TABLE)
    y: Any = field(default=None, metadata=_OUTCOME)


@dataclass(frozen=True)
class _NewSamples:
    data: Any = field(metadata=_NEW_SAMPLES)
    y: Any = field(default=None, metadata=_OUTCOME)


@dataclass(frozen=True)
class _SameTraining:
    data: Any = field(default=None, metadata=_SAME_TABLE)
    y: Any = field(default=None, metadata=_OUTCOME)


@dataclass(frozen=True, kw_only=True)
class ReadCall(_Source, ReadOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class DiscoverCall(
    _Training, QuestionOptions, DiscoverOptions, PrepareOptions, ReadOptions, ContextOptions, RunOptions
):
    pass


@dataclass(frozen=True, kw_only=True)
class DemoCall(DiscoverOptions, PrepareOptions, ContextOptions, RunOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class PublishedCall(_Training, QuestionOptions, PublishedOptions, ReadOptions, ContextOptions, RunOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class StratifyCall(
    _Training, QuestionOptions, StratifyOptions, PrepareOptions, ReadOptions, ContextOptions, RunOptions
):
    pass


@dataclass(frozen=True, kw_only=True)
class PredictCall(_NewSamples, PredictOptions, ReadOptions, RunOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class QcCall(_Training, QcOptions, ReadOptions, RunOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class AdaptCall(_Training, AdaptOptions, ReadOptions, RunOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class PlanCall(_SameTraining, PlanOptions, RunOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class CompareCall(CompareOptions, OutputOptions):
    pass


AnalysisCall = QcCall | DiscoverCall | PublishedCall | StratifyCall | PredictCall | AdaptCall
