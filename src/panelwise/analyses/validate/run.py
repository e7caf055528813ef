"""The steps of `predict`: score new samples and, where their outcome is known, validate. Nothing is refitted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.analyses.common import operating_point
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.seen_before import unseen_by
from panelwise.analyses.common.summary import Estimate, Summary, cohort_fields, reading_notices
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.analyses.validate import messages, scoring
from panelwise.analyses.validate.options import PredictOptions
from panelwise.analyses.validate.summary import PredictSummary
from panelwise.analyses.validate.validation import validated
from panelwise.dataset import Dataset
from panelwise.errors import InputError, Obstacles
from panelwise.panel.matching import named_as_in_training
from panelwise.panel.operating import all_as_asked
from panelwise.panel.panel import PanelSet
from panelwise.spelling import option
from panelwise.study.columns import named_columns
from panelwise.study.flow import Flow
from panelwise.study.outcome.as_trained import known_outcome


def saved_panels(run: Record[Summary]) -> PanelSet:
    if run.panels is None:
        raise InputError(
            f"A `{run.summary.command}` run has no panel to apply. Use one from discover, stratify or adapt."
        )
    return run.panels


def training_estimate(run: Record[Summary]) -> Estimate | None:
    """Of the cohort where the panel was found, which an adaptation passes on."""
    if isinstance(run.summary, PredictSummary):
        return run.summary.training_estimate
    return run.summary.estimate if isinstance(run.summary, DiscoverSummary) else None


def predict(run: Record[Summary], data: Dataset, asked: PredictOptions, seed: int) -> Record[PredictSummary]:
    if asked.target is None and asked.positive is not None:
        raise InputError(f"{option('positive')} says how {option('target')} is coded. Add that, or drop it.")
    panels = all_as_asked(saved_panels(run), asked)
    data = named_as_in_training(panels, data)
    strata = scoring.panel_of_each(panels, data, asked.stratum)
    used = [list(panels.panels.values())[code] for code in np.unique(strata)]
    target = used[0].target
    outcome = None
    with Obstacles() as obstacles:
        with obstacles.noted():
            scored = scoring.score_strata(panels, strata, data, asked)
            obstacles.asides += [each.text for each in scored.warnings if each.code == "other_scale"]
        if asked.target is not None:
            with obstacles.noted():
                outcome = known_outcome(data, target, asked.target, asked.event, asked.positive)
        for names in (asked.subgroups, asked.clinical):
            with obstacles.noted():
                named_columns(data, names if asked.target is not None else ())

    predictions = scoring.predictions_table(data, target.task, scored)
    if panels.by:
        predictions["stratum"] = np.array(list(panels.panels))[strata]
    notices = reading_notices(data) + messages.scoring_warnings(data, used, scored)
    point = operating_point.unmeasured(used)
    trained_point = run.summary.operating_point if isinstance(run.summary, DiscoverSummary) else None
    summary = PredictSummary(
        **cohort_fields("predict", data, target, outcome.y[outcome.known] if outcome else None),
        notices=notices,
        flow=Flow(data, "Scored").steps,
        panel=list(dict.fromkeys(marker for panel in used for marker in panel.markers)),
        model=used[0].model_name,
        threshold=None if target.task.positive is None else scored.predictions.thresholds[0],
        operating_point=point if outcome else operating_point.as_in_training(point, trained_point),
        n_called=int((scored.reasons == "").sum()),
        training_estimate=training_estimate(run),
    )
    explained = scoring.first_explained(panels, strata, data, scored, asked)
    record = Record(summary, {"predictions": predictions} | explained | _marker_table(run, panels))
    if outcome:
        if asked.groups is None and panels.groups in data.samples:
            asked = replace(asked, groups=panels.groups)
        is_new, cautions = unseen_by(run, data, asked.groups)
        record = replace(record, summary=replace(summary, notices=notices + cautions))
        record = validated(record, used, data, outcome, scored, is_new, asked, seed)
    verdict = messages.verdict(record.summary) + operating_point.sentence(
        record.summary.operating_point, outcome is None
    )
    return replace(record, summary=replace(record.summary, verdict=verdict), applied_panels=panels)


def _marker_table(run: Record[Summary], panels: PanelSet) -> dict[str, pd.DataFrame]:
    """What the panel's own run says of its markers, where that run is at hand."""
    if "panel" not in run.tables:
        return {}
    if not panels.by:
        return {"panel": run.tables["panel"]}
    ranking = run.tables["ranking"]
    saved = {(level, marker) for level, panel in panels.panels.items() for marker in panel.markers}
    is_saved = [pair in saved for pair in zip(ranking["stratum"], ranking["feature"], strict=True)]
    return {"panel": ranking.loc[is_saved].drop(columns="in_panel").reset_index(drop=True)}
