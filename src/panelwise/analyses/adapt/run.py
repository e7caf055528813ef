"""The steps of `adapt`: find the markers, learn their new levels and spreads, and say what that rests on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelwise.analyses.adapt import anchors as anchoring
from panelwise.analyses.adapt import at_home, messages
from panelwise.analyses.adapt.counterparts import counterparts, possible_cycles
from panelwise.analyses.adapt.options import AdaptOptions
from panelwise.analyses.adapt.recalibration import for_cohort, recalibrated
from panelwise.analyses.adapt.summary import AdaptSummary
from panelwise.analyses.adapt.tables import marker_table, sample_tables
from panelwise.analyses.common import operating_point
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.seen_before import unseen_by
from panelwise.analyses.common.summary import Summary, cohort_fields, reading_notices
from panelwise.analyses.validate import scoring
from panelwise.analyses.validate.messages import scoring_warnings
from panelwise.analyses.validate.options import PredictOptions
from panelwise.analyses.validate.run import saved_panels, training_estimate
from panelwise.analyses.validate.validation import validated
from panelwise.dataset import Dataset
from panelwise.errors import InputError, Obstacles, listing
from panelwise.notices import Notice
from panelwise.options.guards import GuardOptions
from panelwise.panel.adapting import Adapted, Anchors, Counterparts, adapted
from panelwise.panel.formula import formulas, loading_rules, term_rules
from panelwise.panel.guards import score
from panelwise.panel.matching import named_as_in_training
from panelwise.panel.panel import Panel, PanelSet
from panelwise.preprocessing import Preparation
from panelwise.spelling import option
from panelwise.study.columns import level_codes
from panelwise.study.flow import Flow
from panelwise.study.outcome.as_trained import known_outcome
from panelwise.study.outcome.coded import Outcome
from panelwise.study.roles import guess_roles
from panelwise.study.sample_checks import without_failed
from panelwise.study.splits import Stream, as_splits, generator
from panelwise.study.study import Design
from panelwise.tasks import Predictions

_FOLDS = 5


@dataclass(frozen=True)
class _Transfer:
    """A panel, and the new samples that it is taken to."""

    panel: Panel
    data: Dataset
    assay: Dataset  # the features of `data` that may be markers or references
    found: Counterparts
    preparation: Preparation

    def by(self, anchors: Anchors) -> Adapted:
        return adapted(self.panel, self.assay, self.found, anchors, self.preparation)

    def by_labels(self, design: Design, rows: np.ndarray) -> Adapted:
        new = self.by(anchoring.of_labels(self.panel, design, rows))
        scores = new.panel.model.scores(new.panel.inputs(self.data.take_samples(rows)))
        return replace(new, panel=recalibrated(new.panel, scores, design.y))

    def held_out(self, design: Design, rows: np.ndarray) -> Predictions:
        """Each of the `rows`, scored by an adaptation that saw neither its outcome nor its values."""
        parts, order = [], []
        n_folds = min(_FOLDS, design.task.most_folds(design.y, design.patients))
        for train, test in as_splits(design.folds(n_folds, 1, generator(design.seed, Stream.CALIBRATION))):
            rest = np.setdiff1d(np.arange(self.data.n_samples), rows[test])
            seen = replace(self, data=self.data.take_samples(rest), assay=self.assay.take_samples(rest))
            panel = seen.by_labels(design.of(train), np.searchsorted(rest, rows[train])).panel
            parts.append(panel.predict(self.data.take_samples(rows[test])))
            order.append(test)
        predictions = Predictions.joined(parts).of(np.argsort(np.concatenate(order)))
        return design.task.link.pooled(predictions, design.batches)


def adapt(
    run: Record[Summary], data: Dataset, bridge: Dataset | None, asked: AdaptOptions, seed: int
) -> Record[AdaptSummary]:
    source, panels = asked.source(), saved_panels(run)
    panel = at_home.with_home(_chosen(panels, asked.stratum), run)
    data = named_as_in_training(panels, data)
    checks = Flow(data, "Read")
    if not asked.keep_failed:
        ignored = [name for name in (asked.target, asked.event) if name]
        data = data.take_samples(without_failed(data, np.arange(data.n_samples), ignored, checks))
    outcome = None
    with Obstacles() as obstacles:
        with obstacles.noted():
            if asked.target is not None:
                outcome = known_outcome(data, panel.target, asked.target, asked.event, asked.positive)
            elif asked.controls is not None:
                anchors = anchoring.of_controls(panel, data, asked.controls)
            elif asked.prevalence is not None:
                anchors = anchoring.of_prevalence(panel, data, asked.prevalence)
            elif bridge is not None:
                anchors = anchoring.of_bridge(panel, data, named_as_in_training(panels, bridge))
        with obstacles.noted():
            assay = _assay(panel, data, outcome)
            found, notices = counterparts(panel, run.tables, assay)
    transfer = _Transfer(panel, data, assay, found, Preparation(None, asked.transform, asked.normalize, asked.gaps))

    if outcome:
        asked = (
            replace(asked, groups=panels.groups) if asked.groups is None and panels.groups in data.samples else asked
        )
        is_new, cautions = unseen_by(run, data, asked.groups)
        design, rows = _labelled(transfer, outcome, is_new, asked, seed)
        anchors, new = anchoring.of_labels(panel, design, rows), transfer.by_labels(design, rows)
        notices += cautions
    else:
        new = transfer.by(anchors)
        new = new if asked.prevalence is None else replace(new, panel=for_cohort(new.panel, asked.prevalence))

    record = _record(run, transfer, new, anchors, source, outcome, notices)
    record = replace(record, panels=PanelSet({"": new.panel}, groups=panels.groups))
    if outcome:
        record = _cross_validated(record, transfer, outcome, design, rows, asked)
    summary = record.summary
    notices = [*messages.transfer_warnings(summary), *summary.notices, *checks.notices]
    summary = replace(summary, flow=[*checks.steps, *summary.flow[1:]], notices=notices)
    return replace(record, summary=replace(summary, verdict=messages.verdict(summary)))


def _chosen(panels: PanelSet, stratum: str | None) -> Panel:
    if panels.by is None:
        if stratum is not None:
            raise InputError(f"{option('stratum')} needs a run of `stratify`; this one has a single panel.")
        return panels.panels[""]
    if stratum is None:
        raise InputError(
            f"This run has a panel for each {panels.by!r} ({listing(panels.panels)}). Adapt each in turn: name it with "
            f"{option('stratum')}, and keep its samples with {option('where')}."
        )
    (code,) = level_codes(pd.Series([stratum], name=option("stratum")), tuple(panels.panels))
    return list(panels.panels.values())[code]


def _assay(panel: Panel, data: Dataset, outcome: Outcome | None) -> Dataset:
    names = data.features.index
    is_other = names.isin([*(outcome.columns if outcome else ()), *(each.name for each in panel.covariates)])
    if "control" in data.features:
        is_other |= data.features["control"].eq(True).to_numpy() & ~names.isin(panel.markers + panel.references)
    return data.take_features(~is_other) if is_other.any() else data


def _labelled(
    transfer: _Transfer, outcome: Outcome, is_new: np.ndarray, asked: AdaptOptions, seed: int
) -> tuple[Design, np.ndarray]:
    """The design of the samples whose outcomes may be learned from, and their rows."""
    has_values = ~np.isnan(transfer.assay.values[:, transfer.found.places[transfer.found.places >= 0]]).all(axis=1)
    rows = np.flatnonzero(outcome.known & is_new & has_values)
    if outcome.known.any() and not (outcome.known & is_new).any():
        raise InputError(
            f"These samples trained the panel, so their outcomes would flatter it. In place of {option('target')}, "
            f"pass {option('prevalence')} or {option('controls')}; or, if they were measured again, their first "
            f"measurements as {option('bridge')}."
        )
    y = outcome.y[rows]
    anchoring.refuse_few_labels(Design(y, outcome.target.task, rows, np.zeros(len(rows), int), seed))
    design = guess_roles(transfer.data.take_samples(rows), outcome.target, y, asked, seed, outcome.columns).design
    anchoring.refuse_few_labels(design)
    return design, rows


def _record(
    run: Record[Summary],
    transfer: _Transfer,
    new: Adapted,
    anchors: Anchors,
    source: str,
    outcome: Outcome | None,
    notices: list[Notice],
) -> Record[AdaptSummary]:
    panel, data, task = new.panel, transfer.data, new.panel.target.task
    correlations = None
    if anchors.at_home is not None:
        at_home_inputs = (anchors.at_home * transfer.found.signs)[:, new.is_present]
        correlations = anchoring.agreement(at_home_inputs, panel.on_model_scale(data)[anchors.rows])
    refit = at_home.evaluated_refit(transfer.panel, run, new)
    n_advised = anchoring.advised(panel, source, anchors, correlations)
    notices = [
        *reading_notices(data),
        *notices,
        *messages.refit_warnings(refit),
        *messages.reference_notices(transfer.panel, panel),
        *messages.bridge_warnings(panel, correlations),
        *messages.few_samples(source, len(anchors.rows), n_advised),
    ]
    if source in ("controls", "prevalence"):  # nothing in them shows which way the markers go
        notices += [messages.assumptions(source), *possible_cycles(transfer.panel, transfer.assay, transfer.found)]
    tables = {"panel": marker_table(transfer.panel, new, data, run.tables, correlations)}
    tables |= sample_tables(panel, data, anchors.rows, run)
    n_called = 0
    # The levels can be learned without the covariates, which only scoring needs.
    if all(each.name in data.samples or each.name in data.features.index for each in panel.covariates):
        scored = score(panel, data, GuardOptions())
        tables["predictions"] = scoring.predictions_table(data, task, scored)
        notices += scoring_warnings(data, [panel], scored)
        n_called = int((scored.reasons == "").sum())
    flow = Flow(data, "Read")
    flow.add("Set the levels", samples=len(anchors.rows), features=len(panel.markers) + len(panel.references))
    strata = task.levels or ("censored", "patients with the event") * (task.name == "survival")
    shares = [] if anchors.shares is None else anchors.shares.tolist()
    summary = AdaptSummary(
        **cohort_fields("adapt", data, panel.target, outcome.y[outcome.known] if outcome else None),
        notices=notices,
        flow=flow.steps,
        panel=list(panel.markers),
        references=list(panel.references),
        model=panel.model_name,
        threshold=None if task.positive is None else panel.operating_point.threshold,
        operating_point=operating_point.unmeasured([panel]),
        n_called=n_called,
        training_estimate=training_estimate(run),
        source=source,
        n_used=len(anchors.rows),
        n_advised=n_advised,
        shares=dict(zip(strata[-len(shares) :], shares, strict=False)),
        refit=refit,
        formula=formulas(panel),
        formula_terms=term_rules(panel),
        formula_loadings=loading_rules(panel),
    )
    return Record(summary, tables)


def _cross_validated(
    record: Record[AdaptSummary],
    transfer: _Transfer,
    outcome: Outcome,
    design: Design,
    rows: np.ndarray,
    asked: AdaptOptions,
) -> Record[AdaptSummary]:
    """The labelled samples' predictions are replaced by held-out ones, and judged as any validation is."""
    assert record.panels is not None
    data, panel = transfer.data, record.panels.panels[""]
    scored = score(panel, data, GuardOptions())
    places = np.arange(data.n_samples)
    places[rows] = data.n_samples + np.arange(len(rows))
    predictions = Predictions.joined([scored.predictions, transfer.held_out(design, rows)]).of(places)
    scored = replace(scored, predictions=predictions)
    tables = record.tables | {"predictions": scoring.predictions_table(data, design.task, scored)}
    judging = PredictOptions(groups=asked.groups, batch=asked.batch, clinical=asked.clinical, subgroups=asked.subgroups)
    is_held_out = places >= data.n_samples
    return validated(replace(record, tables=tables), [panel], data, outcome, scored, is_held_out, judging, design.seed)
