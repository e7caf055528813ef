"""The steps of `discover`, in order."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelwise.analyses.common import cohort_checks, confounding, markers, operating_point, performance
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.roc_band import roc_band
from panelwise.analyses.common.summary import Estimate, search_fields
from panelwise.analyses.discover import comparisons, messages
from panelwise.analyses.discover.final_fit import FinalFit, final_fit
from panelwise.analyses.discover.hindsight import refuse_hindsight
from panelwise.analyses.discover.method import method_for
from panelwise.analyses.discover.options import DiscoverOptions
from panelwise.analyses.discover.shape import (
    Shape,
    check_usable,
    shape_notices,
    shape_summary,
    with_references_among_candidates,
)
from panelwise.analyses.discover.signal import Signal, judge_signal
from panelwise.analyses.discover.stand_ins import stand_ins_table
from panelwise.analyses.discover.summary import Baseline, DiscoverDesign, DiscoverSummary
from panelwise.analyses.discover.tables import feature_tables
from panelwise.analyses.discover.transfer import Transfer, judge_transfer
from panelwise.execution.workers import Workers
from panelwise.panel.explanation import explanation_of_example
from panelwise.panel.formula import formulas, loading_rules, term_rules
from panelwise.panel.operating import as_asked
from panelwise.panel.panel import PanelSet
from panelwise.preprocessing import Preprocessor
from panelwise.statistics.intervals import Interval
from panelwise.statistics.stability import nogueira_stability, selection_frequencies
from panelwise.study.question import Question
from panelwise.tasks import Predictions
from panelwise.validation.association import feature_p_values
from panelwise.validation.estimate import CrossValidation, cross_validate, held_out_predictions, outer_folds
from panelwise.validation.fold import preprocess_everyone
from panelwise.validation.intervals import CROSS_VALIDATION_INFLATION
from panelwise.validation.method import Method
from panelwise.validation.operating import at_operating_point


@dataclass(frozen=True)
class _Findings:
    preprocessor: Preprocessor  # of all samples and all features
    validation: CrossValidation
    fit: FinalFit
    predictions: Predictions  # held out
    metrics: dict[str, Interval]
    signal: Signal
    transfer: Transfer
    tables: dict[str, pd.DataFrame]  # those that were made while the workers ran

    @property
    def is_supported(self) -> bool | None:
        """Without a test, an interval that includes chance still says no."""
        return False if self.signal.is_found is None and not self.validation.is_above_chance else self.signal.is_found


def discover(question: Question, asked: DiscoverOptions, shape: Shape, workers: Workers) -> Record[DiscoverSummary]:
    asked.refuse_unless_two_classes(question.study.task.name)
    question = with_references_among_candidates(question, shape)
    method = method_for(question.study, asked, shape)
    subgroups = performance.subgroup_columns(question.data, asked.subgroups, question.target.name)
    found = _analyse(question, method, asked, shape, workers)
    if found.signal.likely_batch:
        return discover(question.within(found.signal.likely_batch), asked, shape, workers)

    tables = _tables(question, found, subgroups)
    if len(question.study.layers) > 1:
        tables["layers"] = comparisons.layers_table(
            question,
            found.validation,
            found.fit.features,
            shape,
            lambda study, own: method_for(study, asked, own),
            workers,
        )
    summary = _summary(question, asked, shape, found, tables)
    verdict = messages.verdict(summary, question.presumed_batches)
    summary = replace(summary, verdict=verdict + operating_point.sentence(summary.operating_point))
    panel = replace(found.fit.panel, supported=found.is_supported)
    return Record(summary, tables, PanelSet({"": panel}, groups=question.roles.patient_column))


def _analyse(question: Question, method: Method, asked: DiscoverOptions, shape: Shape, workers: Workers) -> _Findings:
    """Work that cannot be split goes to `workers.meanwhile`, and is done beside the next stage that can."""
    study = question.study
    folds = outer_folds(study, method, asked.repeats)
    preprocessor = preprocess_everyone(study)
    check_usable(question, shape, preprocessor)
    if not asked.chosen_elsewhere:
        refuse_hindsight(question, shape)

    confounders = workers.meanwhile(confounding.confounders, question)
    p_values = workers.meanwhile(feature_p_values, study, preprocessor)
    validation = cross_validate(study, method, folds, workers, "Cross-validating", baselines=shape.rivals)

    fit = workers.meanwhile(final_fit, question, method, validation.chosen)
    held_out = held_out_predictions(study, validation, workers)
    predictions = at_operating_point(held_out, asked.requirement, asked.prevalence)

    frequencies = selection_frequencies(validation.fold_panels, question.data.n_features)
    stand_ins = markers.stand_ins(question, preprocessor, fit().features, shape.candidates)
    about_features = workers.meanwhile(
        feature_tables, question, preprocessor, fit(), p_values(), frequencies, stand_ins
    )
    intervals = workers.meanwhile(performance.metric_intervals, study, predictions, CROSS_VALIDATION_INFLATION)
    selector = method.selectors[0]  # not the chosen one, since that choice saw the real outcomes
    signal = judge_signal(
        question, preprocessor, selector, held_out, validation.is_above_chance, asked.permutations, workers
    )

    estimate = validation.choice.estimate()
    transfer = judge_transfer(question, method, estimate, predictions, preprocessor, fit().features, workers)
    metrics = intervals() | {study.task.metric.name: transfer.estimate}
    tables = about_features() | {"confounders": confounders()} | transfer.tables
    tables["baselines"] = comparisons.baselines_table(validation, shape.rivals.names(bool(question.covariates)))
    swapped_out = {old for old, _ in shape.swaps}
    if offered := [each for each in stand_ins if each.feature not in swapped_out]:
        tables["stand_ins"] = stand_ins_table(question, offered, validation, workers)
    final = replace(fit(), panel=as_asked(fit().panel, asked))
    return _Findings(preprocessor, validation, final, predictions, metrics, signal, transfer, tables)


def _tables(question: Question, found: _Findings, subgroups: list[pd.Series]) -> dict[str, pd.DataFrame]:
    study, predictions = question.study, found.predictions
    tables = found.tables | {
        "panel": found.tables["panel"].assign(supported=found.is_supported),
        "sweep": comparisons.sweep_table(found.validation),
        "sizes": comparisons.sizes_table(found.validation),
        "predictions": performance.predictions_table(question.data, study.task, predictions, study),
        "explanation": explanation_of_example(found.fit.panel, question.data),
        "metrics": performance.metrics_table(found.metrics),
        "subgroups": performance.subgroups_table(subgroups, study, predictions, CROSS_VALIDATION_INFLATION),
    }
    if found.signal.test:
        tables["permutations"] = pd.DataFrame({"statistic": found.signal.test.null})
    return (
        tables
        | markers.sample_tables(question, list(found.fit.panel.markers))
        | study.task.tables(study.y, predictions)
        | roc_band(study, predictions, CROSS_VALIDATION_INFLATION)
        | operating_point.other_points(found.fit.panel, study, predictions, CROSS_VALIDATION_INFLATION)
    )


def _summary(
    question: Question, asked: DiscoverOptions, shape: Shape, found: _Findings, tables: dict[str, pd.DataFrame]
) -> DiscoverSummary:
    task, panel, validation, test = question.study.task, found.fit.panel, found.validation, found.signal.test
    method = validation.method
    selector = method.selectors[validation.chosen.selector]
    point = operating_point.measured(
        operating_point.unmeasured([panel]),
        question.study,
        found.predictions,
        CROSS_VALIDATION_INFLATION,
        "cross-validation",
    )
    notices = [
        *operating_point.too_few_to_set(asked.requirement, question.study),
        *operating_point.shortfalls(point),
        *shape_notices(question, shape, found.preprocessor, found.fit.features),
        *confounding.uncorrected(question, tables["confounders"]),
        *messages.design_notes(question.study),
        *messages.panel_notes(panel, asked.min_features),
    ]
    stability = nogueira_stability(validation.fold_panels, len(found.preprocessor.usable))
    features_left = {
        "Varying, and with few enough missing values": len(tables["features"]),
        "Ranked": len(tables["ranking"]),
        "In the panel": len(panel.markers),
    }
    return DiscoverSummary(
        **search_fields("discover", question, notices, features_left),
        preprocessing=cohort_checks.preprocessing_notes(question, found.preprocessor),
        panel=list(panel.markers),
        references=list(panel.references),
        shape=shape_summary(question, shape),
        model=panel.model_name,
        chosen=selector.variant | {"n_features": method.size(validation.chosen, found.fit.ranking)},
        estimate=Estimate(task.metric.name, *found.metrics[task.metric.name]),
        next_cohort=found.transfer.next_cohort,
        cohorts=found.transfer.summary,
        p_value=test.p_value if test else None,
        signal=found.signal.is_found,
        unexplained=found.signal.unexplained,
        stability=None if shape.is_fixed else stability,
        metrics=performance.metric_fields(found.metrics),
        baselines=[Baseline(**row) for row in tables["baselines"].to_dict("records")],
        suspects=list(tables["predictions"].query("suspect")["sample_id"]),
        effect=task.effect_name,
        threshold=None if task.positive is None else panel.operating_point.threshold,
        operating_point=point,
        formula=formulas(panel),
        formula_terms=term_rules(panel),
        formula_loadings=loading_rules(panel),
        holds_sample_values=panel.model.holds_samples,
        design=DiscoverDesign(
            permutations=len(test.null) if test else 0,
            stopped_early=bool(test and test.stopped_early),
            permutation_statistic=test.statistic if test else None,
            folds=len(np.unique(validation.folds)),
            repeats=len(validation.folds),
            selection=selector.describe(task),
            sizes=list(method.sizes),
            models=list(method.models),
            size_from_gains=validation.chosen.size is None,
        ),
    )
