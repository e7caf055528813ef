"""The steps of `stratify`, in order."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from panelwise.analyses.common import cohort_checks, confounding, markers, performance
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import search_fields
from panelwise.analyses.stratify import interaction, messages, procedure
from panelwise.analyses.stratify.four_way import Calls, four_way_tables, validation_calls
from panelwise.analyses.stratify.lists import MarkerLists, find_lists, procedure_for
from panelwise.analyses.stratify.options import StratifyOptions
from panelwise.analyses.stratify.panels import beats_chance, fit_panel
from panelwise.analyses.stratify.strata import Strata, find_strata
from panelwise.analyses.stratify.summary import StratifyDesign, StratifySummary, StratumPerformance
from panelwise.analyses.stratify.tables import feature_tables
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.execution.workers import Workers
from panelwise.notices import Notice
from panelwise.panel.panel import Panel, PanelSet
from panelwise.preprocessing import Preprocessor
from panelwise.spelling import option
from panelwise.study.batches import TiedColumn
from panelwise.study.question import Question
from panelwise.tasks import Predictions
from panelwise.validation.fold import preprocess_everyone
from panelwise.validation.intervals import CROSS_VALIDATION_INFLATION
from panelwise.validation.permutation import LEVEL, Permutations

POOLED = "pooled"


@dataclass(frozen=True)
class _Lists:
    """The strata's lists, and the list of all samples together if that was asked for."""

    strata: Strata
    own: MarkerLists
    pooled: MarkerLists | None

    @property
    def every(self) -> list[MarkerLists]:
        return [self.own, self.pooled] if self.pooled else [self.own]

    @property
    def names(self) -> list[str]:
        return [*self.strata.levels, POOLED] if self.pooled else list(self.strata.levels)


def stratify(
    question: Question, asked: StratifyOptions, validation: Dataset | None, workers: Workers
) -> Record[StratifySummary]:
    assert asked.by is not None
    study, strata = question.study, find_strata(question, asked.by)
    preprocessor = preprocess_everyone(study)
    confounders = workers.meanwhile(confounding.confounders, question)
    by_patient = workers.meanwhile(interaction.patient_table, study, strata.codes, preprocessor)
    find = partial(find_lists, study, asked=asked, has_validation_set=validation is not None, workers=workers)

    own = find(strata.codes)
    doubtful = _doubtful_columns(question, preprocessor, own)
    if batch := confounding.likely_batch(study, doubtful, question.presumed_batches):
        return stratify(question.within(batch), asked, validation, workers)
    lists = _Lists(strata, own, find(np.zeros_like(strata.codes)) if asked.pooled else None)
    _refuse_empty(lists)

    calls = _calls(question, lists, validation, asked)
    tables = four_way_tables(
        calls, strata.levels, lists.names, CROSS_VALIDATION_INFLATION if validation is None else 1.0
    )
    panels = _saved_panels(question, lists, tables["performance"], is_in_doubt=bool(doubtful))

    patients, their_strata = by_patient()
    frequencies = dict(zip(lists.names, np.vstack([each.frequencies for each in lists.every]), strict=True))
    about_features = workers.meanwhile(
        feature_tables, question, patients, their_strata, strata.levels, frequencies, asked.share
    )
    test = (
        interaction.interaction_test(patients, their_strata, asked.permutations, workers)
        if asked.permutations
        else None
    )
    tables |= about_features() | {"confounders": confounders()} | _sample_tables(question, preprocessor, lists, panels)
    if test:
        tables["permutations"] = pd.DataFrame({"statistic": test.null})

    summary = _summary(question, asked, preprocessor, lists, panels, test, tables, list(calls.warnings), doubtful)
    saved = PanelSet(panels, strata.column, question.roles.patient_column)
    return Record(replace(summary, verdict=messages.verdict(summary)), tables, saved)


def _doubtful_columns(question: Question, preprocessor: Preprocessor, lists: MarkerLists) -> list[TiedColumn]:
    study, scores = question.study, lists.rounds.standardised
    predictions = Predictions(scores[:, None], np.zeros(len(scores)))
    if not performance.main_metric_interval(study, predictions, 1.0).low > study.task.metric.chance:
        return []
    return confounding.doubtful_columns(study, confounding.rivals(question, preprocessor), predictions)


def _refuse_empty(lists: _Lists) -> None:
    column = lists.strata.column
    if not all(len(ranking) for each in lists.every for ranking in each.rankings):
        raise InputError(
            f"In one level of {column!r}, no feature varies with the target. Leave it out with {option('where')}."
        )
    if not all(map(len, lists.own.scored)):
        raise InputError(
            f"One level of {column!r} has no marker of its own. Pass {option('keep_shared', True)}, or a larger "
            f"{option('top')}."
        )


def _calls(question: Question, lists: _Lists, validation: Dataset | None, asked: StratifyOptions) -> Calls:
    """Each sample's call with each list: from the rounds, or else in the validation set."""
    strata = lists.strata
    if validation is None:
        scores = np.hstack([each.rounds.scores for each in lists.every])
        return Calls(question.data.samples.index.to_numpy(), question.study, strata.codes, scores > 0)
    fit = partial(fit_panel, question, lists.own.rounds.standardised)
    pooled = [fit(question.study.everyone, lists.pooled.scored[0])] if lists.pooled else []
    panels = [[*(fit(rows, features) for features in lists.own.scored), *pooled] for rows in strata.members]
    return validation_calls(question, validation, strata.column, strata.levels, panels, asked)


def _saved_panels(question: Question, lists: _Lists, performance: pd.DataFrame, is_in_doubt: bool) -> dict[str, Panel]:
    panels = {}
    for level, rows, features in zip(lists.strata.levels, lists.strata.members, lists.own.scored, strict=True):
        panel = fit_panel(question, lists.own.rounds.standardised, rows, features)
        panels[level] = replace(panel, supported=beats_chance(performance, level) and not is_in_doubt)
    return panels


def _sample_tables(
    question: Question, preprocessor: Preprocessor, lists: _Lists, panels: dict[str, Panel]
) -> dict[str, pd.DataFrame]:
    data = question.data
    reported = pd.unique(np.concatenate(lists.own.steady))
    values = preprocessor.on_model_scale(question.study.samples(), reported).T
    tables = markers.sample_tables(question, [marker for panel in panels.values() for marker in panel.markers])
    tables["outcomes"]["stratum"] = np.array(lists.strata.levels)[lists.strata.codes]
    return tables | {
        "values": markers.by_sample(data, values, list(data.features.index[reported])),
        "features": markers.feature_names(data, preprocessor.usable),
    }


def _summary(
    question: Question,
    asked: StratifyOptions,
    preprocessor: Preprocessor,
    lists: _Lists,
    panels: dict[str, Panel],
    test: Permutations | None,
    tables: dict[str, pd.DataFrame],
    notices: list[Notice],
    doubtful: list[TiedColumn],
) -> StratifySummary:
    study, names, strata = question.study, question.data.features.index, lists.strata
    settings = procedure_for(asked, len(names))
    steady = {level: list(names[own]) for level, own in zip(strata.levels, lists.own.steady, strict=True)}
    shared = list(names[procedure.shared(lists.own.rankings, settings)])
    notices = [
        *confounding.uncorrected(question, tables["confounders"]),
        *notices,
        *messages.list_notices(panels, steady, shared, [column.name for column in doubtful]),
    ]
    features_left = {
        "Varying, and with few enough missing values": len(tables["features"]),
        "In a stratum's list": len(set().union(*steady.values())),
    }
    class_counts = [study.task.describe(study.y[rows])["counts"] for rows in strata.members]
    return StratifySummary(
        **search_fields("stratify", question, notices, features_left),
        preprocessing=cohort_checks.preprocessing_notes(question, preprocessor),
        by=strata.column,
        strata=dict(zip(strata.levels, class_counts, strict=True)),
        markers=steady,
        saved_markers={level: list(panel.markers) for level, panel in panels.items()},
        pooled_markers=list(names[lists.pooled.steady[0]]) if lists.pooled else None,
        performance=[StratumPerformance(**row) for row in tables["performance"].to_dict("records")],
        p_value=test.p_value if test else None,
        signal=test.signal if test else None,
        n_interactions=int((tables["interactions"]["interaction_q"] <= LEVEL).sum()),
        design=StratifyDesign(
            permutations=len(test.null) if test else 0,
            stopped_early=bool(test and test.stopped_early),
            permutation_statistic=test.statistic if test else None,
            evaluation=lists.own.evaluation,
            rounds=lists.own.n_rounds,
            top=settings.top,
            keep=settings.keep,
            selection=settings.selector.describe_shares(study.task, settings.top, asked.repeats, asked.folds),
        ),
    )
