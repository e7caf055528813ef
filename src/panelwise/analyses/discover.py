"""The main job: a panel, and a leak-free estimate of how it will do."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from panelwise.analyses import cohort_checks, confounding, markers, performance
from panelwise.analyses.comparisons import baselines_table, layers_table, sweep_table
from panelwise.analyses.record import Record
from panelwise.errors import InputError, listing, suggestion
from panelwise.evaluation.association import feature_p_values
from panelwise.evaluation.estimate import cross_validate, held_out_predictions, outer_folds
from panelwise.evaluation.fold import fit_everyone, usable_features
from panelwise.evaluation.intervals import TRAINING_VARIANCE
from panelwise.evaluation.method import Candidate, Method, dense_votes, fit_calibrated
from panelwise.evaluation.permutation import Permutations, permutation_test
from panelwise.evaluation.stability import nogueira_stability, selection_frequencies
from panelwise.evaluation.workers import Workers
from panelwise.options.analysis import DiscoverOptions
from panelwise.panel.formula import formula, loadings, term_rules
from panelwise.panel.freezing import freeze
from panelwise.panel.panel import Panel, PanelSet
from panelwise.preprocessing import Preprocessor
from panelwise.selection.papers_vote import WEIGHTS, by_votes
from panelwise.study.batches import TiedColumn, too_few_comparable, within
from panelwise.study.question import Question, flow_step
from panelwise.study.study import Study
from panelwise.tasks.base import VOTING
from panelwise.wording import counted, with_interval

_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 150)
_DEFAULT_MOST = 20
_MOST_LISTED = 40  # references
_SHUFFLES_WITHIN = 99


def method_for(study: Study, asked: DiscoverOptions) -> Method:
    """The candidates that the options and the cohort's size call for."""
    task, (n, p) = study.task, study.X.shape
    most = min(asked.max_features or max(_DEFAULT_MOST, asked.min_features), p)
    least = min(asked.min_features, most)
    sizes = tuple(sorted({least, most, *(size for size in _SIZES if least < size < most)}))
    known = [*task.models, *([VOTING] if task.has_soft_vote else [])]
    if asked.vote == "papers" and not task.papers_models:
        raise InputError(f"The papers' vote has no form for {task.name}. Drop --vote papers.")
    if asked.models:
        names = [name.strip() for each in asked.models for name in each.split(",")]
        for name in names:
            if name.casefold() not in map(str.casefold, known):
                raise InputError(
                    f"For {task.name}, --models has {listing(known, 9)}, not {name!r}.{suggestion(name, known)}"
                )
    elif asked.vote == "papers":
        names = [*task.papers_models, VOTING]
    else:
        names = list(task.default_models)
    models = tuple(name for name in known if name.casefold() in map(str.casefold, names))
    weights = WEIGHTS if asked.vote == "papers" else WEIGHTS[:1]
    return Method(sizes, models, weights, asked.vote, asked.alpha, asked.criterion, repeats=10 if n <= 500 else 3)


def _shipped(question: Question, method: Method, candidate: Candidate) -> tuple[Panel, np.ndarray, np.ndarray]:
    """The panel fitted to all samples, its features, and every feature's votes."""
    fit = partial(fit_calibrated, method=method, candidate=candidate)
    fold = fit_everyone(question.study, fit)
    panel, features = (
        freeze(question, fold, question.study.everyone, candidate.model),
        fold.fitted.predictors[0].features,
    )
    votes = dense_votes(fold.fitted.details, question.data.n_features)
    if not len(features):
        raise InputError("No feature earned a vote: none varies with the target once the covariates are allowed for.")
    return panel, features, votes


def discover(question: Question, asked: DiscoverOptions, workers: Workers) -> Record:
    data, study, task = question.data, question.study, question.study.task
    method, folds = method_for(study, asked), outer_folds(study, asked.repeats)
    subgroups = performance.subgroup_columns(data, asked.subgroups, question.target.name)
    preprocessor = usable_features(study)
    confounders = workers.meanwhile(confounding.confounders, question)
    p_values = workers.meanwhile(feature_p_values, study, preprocessor)

    validation = cross_validate(study, method, folds, workers, "Cross-validating", baselines=True)
    candidate, estimate = method.candidates[validation.choice.best], validation.choice.estimate()
    shipped = workers.meanwhile(_shipped, question, method, candidate)
    held = held_out_predictions(study, method, validation, workers)
    panel, features, votes = shipped()
    fold_panels = validation.panels(candidate)
    frequencies = selection_frequencies(fold_panels, data.n_features)
    marker_tables = workers.meanwhile(
        _marker_tables, question, preprocessor, p_values(), votes, candidate, features, frequencies
    )
    intervals = workers.meanwhile(performance.metric_intervals, study, held, TRAINING_VARIANCE)
    test = permutation_test(study, asked.permutations, workers) if asked.permutations else None
    signal = test.signal if test else None
    is_above_chance, unexplained = estimate.low > task.chance, []
    if signal or (signal is None and is_above_chance):
        doubtful = confounding.doubtful_columns(study, question.roles.tied, held)
        if batch := confounding.likely_batch(study, doubtful):
            return discover(question.within(batch), asked, workers)
        if unexplained := [column.name for column in doubtful if not _has_signal_within(study, column, workers)]:
            signal = False
    panel = replace(panel, supported=False if signal is None and not is_above_chance else signal)

    ranking, panel_table = marker_tables()
    metrics = intervals() | {task.metric: estimate}
    predictions = performance.predictions_table(data, task, held, study)
    tables = {
        "panel": panel_table.assign(supported=panel.supported),
        "ranking": ranking,
        "sweep": sweep_table(method, validation.choice),
        "predictions": predictions,
        "metrics": performance.metrics_table(metrics),
        "baselines": baselines_table(validation),
        "subgroups": performance.subgroups_table(subgroups, study, held, TRAINING_VARIANCE),
        "confounders": confounders(),
        "values": markers.by_sample(data, panel.on_model_scale(data), panel.markers),
        "contributions": markers.by_sample(data, panel.contributions(data), panel.markers),
        "features": markers.feature_names(data, np.flatnonzero(preprocessor.spreads)),
    }
    tables |= markers.sample_tables(question, list(panel.markers)) | task.tables(study.y, held)
    if test:
        tables["permutations"] = pd.DataFrame({"statistic": test.null})
    if len(study.layers) > 1:
        tables["layers"] = layers_table(question, validation, features, partial(method_for, asked=asked), workers)

    summary: dict[str, Any] = question.summary("discover") | {
        "panel": list(panel.markers),
        "references": list(panel.references),
        "model": candidate.model,
        "chosen": {
            "lasso_weight": candidate.weights[0],
            "mrmr_weight": candidate.weights[1],
            "n_features": candidate.size,
        },
        "estimate": {"metric": task.metric} | estimate._asdict(),
        "p_value": test.p_value if test else None,
        "signal": signal,
        "unexplained": unexplained,
        "stability": nogueira_stability(fold_panels, int((preprocessor.spreads > 0).sum())),
        "metrics": {name: interval._asdict() for name, interval in metrics.items()},
        "baselines": tables["baselines"].to_dict("records"),
        "suspects": list(predictions["sample_id"][predictions["suspect"]]),
        "effect": task.effect_name,
        "threshold": panel.threshold if len(task.levels) == 2 else None,
        "formula": formula(panel),
        "formula_terms": term_rules(panel),
        "formula_loadings": loadings(panel),
        "holds_sample_values": panel.model.holds_samples,
        "preprocessing": cohort_checks.preprocessing_notes(question, preprocessor),
        "design": _design(method, folds, test),
    }
    summary["flow"] += [
        flow_step("Varying, and with few enough missing values", data.n_samples, len(tables["features"])),
        flow_step("With a vote", data.n_samples, len(ranking)),
        flow_step("In the panel", data.n_samples, len(features)),
    ]
    summary["warnings"] += confounding.uncorrected(question, tables["confounders"])
    summary["notes"] += _comparison_notes(study) + _panel_notes(panel)
    panels = PanelSet({"": panel}, groups=question.roles.patient_column)
    return Record({"verdict": _verdict(summary, question.presumed_batches)} | summary, tables, panels)


def _has_signal_within(study: Study, column: TiedColumn, workers: Workers) -> bool:
    inside = within(study, column.codes)
    return not too_few_comparable(inside) and bool(permutation_test(inside, _SHUFFLES_WITHIN, workers).signal)


def _marker_tables(
    question: Question,
    preprocessor: Preprocessor,
    p_values: np.ndarray,
    votes: np.ndarray,
    candidate: Candidate,
    features: np.ndarray,
    frequencies: np.ndarray,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every feature with a vote, and the panel's rows of that table."""
    totals = candidate.weights @ votes
    order = by_votes(totals)
    counts = {"votes": totals, "lasso_votes": votes[0], "mrmr_votes": votes[1], "frequency": frequencies}
    ranking = markers.ranked_names(question.data, order).assign(**{key: each[order] for key, each in counts.items()})
    ranking = ranking.join(markers.marker_statistics(question, preprocessor, p_values, order))
    chosen = np.isin(order, features)
    panel = ranking.set_axis(order).loc[features].reset_index(drop=True)
    panel = panel.assign(rank=panel.index + 1, stand_ins=markers.stand_ins(question, preprocessor, features))
    return ranking.assign(in_panel=chosen), panel


def _design(method: Method, folds: np.ndarray, test: Permutations | None) -> dict[str, Any]:
    return {
        "folds": int(folds.max()) + 1,
        "repeats": len(folds),
        "vote": method.vote,
        "criterion": method.criterion,
        "subsamples": method.subsamples,
        "sizes": list(method.sizes),
        "models": list(method.models),
        "permutations": len(test.null) if test else 0,
        "stopped_early": bool(test and test.stopped_early),
        "permutation_statistic": test.statistic if test else None,
    }


def _comparison_notes(study: Study) -> list[str]:
    if study.is_compared_within_patients:
        return ["The outcome varies within patients, so the tests compare each patient's own samples."]
    if (count := len(study.exchangeable_samples())) < len(study.y):
        return [f"To compare patients fairly, the tests use as many samples from each: {count:,} in all."]
    return []


def _panel_notes(panel: Panel) -> list[str]:
    notes = []
    if panel.model.holds_samples:
        notes.append(
            f"The saved panel ({panel.model_name}) holds training samples' marker values, without their ids. "
            f"For a plain formula, use --models {panel.target.task.default_models[0]!r}."
        )
    if len(panel.references) > _MOST_LISTED:
        notes.append(
            "Depth is measured by each sample's total, so new data need the whole table, not only the markers."
        )
    elif panel.references:
        notes.append(
            f"The assay must also measure the references for loading: {listing(panel.references, _MOST_LISTED)}."
        )
    return notes


def _verdict(summary: dict[str, Any], presumed_batches: list[str]) -> str:
    estimate, target, covariates = summary["estimate"], summary["target"], " and ".join(summary["covariates"])
    outcome = "the time to the event" if target["event"] else target["name"]
    figure = f"{estimate['metric']} {with_interval(estimate)}"
    if summary["unexplained"]:
        return (
            f"No signal is claimed, since {confounding.unresolved(summary['unexplained'])}. The panel is unsupported."
        )
    batches = f" within {listing(summary['batch'])}" * bool(summary["batch"])
    doubt = f" There seemed to be a signal, but {confounding.unresolved(presumed_batches)}." if presumed_batches else ""
    if summary["signal"] is False:
        return (
            f"No signal was found{f' beyond {covariates}' if covariates else ''}{batches}: the markers do not predict "
            f"{outcome} clearly better than on shuffled labels (p = {summary['p_value']:.2g}). The panel is "
            f"unsupported.{doubt}"
        )
    panel = counted(len(summary["panel"]), "marker") + (f", with {covariates}," if covariates else "")
    if not estimate["low"] > summary["chance"]:
        text = (
            f"A panel of {panel} was not shown to predict {outcome}{batches}: {figure}, which does not rule out chance."
        )
        if summary["signal"]:
            return f"{text} The data do hold some signal (p = {summary['p_value']:.2g}); more patients could settle it."
        return f"{text} The panel is unsupported.{doubt}"
    claim = f"A panel of {panel} predicts {outcome} in unseen samples{batches}: {figure}."
    if summary["signal"] is None:
        return f"{claim} It was not tested against chance, which takes at least 19 permutations."
    finding = f"The markers add to {covariates}" if covariates else "That beats chance"
    return f"{claim} {finding} (p = {summary['p_value']:.2g})."
