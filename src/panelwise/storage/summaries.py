"""Summaries to and from result.json. Their classes are its schema."""

from typing import Any

import msgspec

from panelwise.analyses.adapt.summary import AdaptSummary
from panelwise.analyses.common.summary import Summary
from panelwise.analyses.compare.summary import CompareSummary
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.analyses.plan.summary import PlanSummary
from panelwise.analyses.published.summary import PublishedSummary
from panelwise.analyses.qc.summary import QcSummary
from panelwise.analyses.stratify.summary import StratifySummary
from panelwise.analyses.validate.summary import PanelSummary, PredictSummary
from panelwise.storage import migrations
from panelwise.storage.text import FORMAT, plain

_SUMMARIES: dict[str, type[Summary]] = {
    "discover": DiscoverSummary,
    "published": PublishedSummary,
    "stratify": StratifySummary,
    "predict": PredictSummary,
    "adapt": AdaptSummary,
    "compare": CompareSummary,
    "qc": QcSummary,
    "plan": PlanSummary,
    "panel": PanelSummary,
}


def encode_summary(summary: Summary) -> dict[str, Any]:
    start = {"format": FORMAT, "verdict": summary.verdict, "warnings": summary.warnings, "notes": summary.notes}
    return start | plain(msgspec.to_builtins(summary, enc_hook=lambda value: value.tolist()))


def decode_summary(content: dict[str, Any]) -> Summary:
    return msgspec.convert(migrations.current_summary(content), _SUMMARIES[content["command"]])
