"""The steps of `published`, in order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from panelwise.analyses.common import confounding, markers
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import search_fields
from panelwise.analyses.published import messages, protocol
from panelwise.analyses.published.audit import audit
from panelwise.analyses.published.options import PublishedOptions
from panelwise.analyses.published.scoring import Scoring, papers_scoring
from panelwise.analyses.published.summary import PublishedSummary, ReportedScore
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.execution.workers import Workers
from panelwise.notices import Notice, note
from panelwise.preprocessing import Preparation, Preprocessor
from panelwise.selection.votes import vote_ranking
from panelwise.spelling import option
from panelwise.study.question import Question
from panelwise.study.study import Study
from panelwise.validation.association import feature_p_values

_FOREST_LIMIT = 2_000_000  # values
_LONG_PATH = 500  # features that a LASSO can hold, above which reruns of the protocol grow slow


def papers_preparation(data: Dataset, asked: PublishedOptions) -> Preparation:
    """Complete features only, log2 for SomaScan, and nothing else unless asked."""
    logs = asked.transform == "log2" or (asked.transform == "auto" and data.format == "adat" and data.scale == "linear")
    return Preparation(
        max_missing=0.0,
        transform="log2" if logs else "none",
        normalize="none",
        gaps="average",
        standardise=asked.transform == "z-score",
        clip=np.inf,
        precision="float64",
    )


def published(question: Question, asked: PublishedOptions, workers: Workers) -> Record[PublishedSummary]:
    scoring = papers_scoring(question.study.task)
    scoring.folds(question.study.y)  # refuses a class that is too small, before any work
    study, notices = _with_scaled_target(question, asked)
    table, preprocessor = protocol.prepared(study)
    complete = np.flatnonzero(preprocessor.gaps.kept)
    if not len(complete):
        raise InputError(
            "The papers' protocol uses only complete features, and none is. Use `discover`, which imputes."
        )

    p_values = workers.meanwhile(feature_p_values, question.study, preprocessor)
    confounders = workers.meanwhile(confounding.confounders, question)
    selectors = protocol.Selectors(asked.alpha, asked.criterion)
    skipped, why_skipped = _too_slow(scoring, table, asked)
    sweep = protocol.full_sweep(table, selectors, workers, skipped)
    if not sweep.rows:
        raise InputError("No feature earned a vote: none varies with the target.")
    best_row, best_model = protocol.winner(scoring, sweep.rows, sweep.scores)

    tables = _feature_tables(question, table, preprocessor, p_values(), sweep, sweep.rows[best_row])
    panel = list(tables["panel"]["feature"])
    tables |= _score_tables(scoring, sweep) | {"confounders": confounders()} | markers.sample_tables(question, panel)
    audited = None
    if asked.audit:
        usual = 20 if min(table.X.shape) <= _LONG_PATH else 5
        n_shuffles = usual if asked.permutations is None else asked.permutations
        audited, tables["audit"] = audit(study, table, selectors, n_shuffles, workers)

    notices += why_skipped + confounding.uncorrected(question, confounders())
    features_left = {
        "Complete features": len(complete),
        "With a vote": len(tables["ranking"]),
        "In the panel": len(panel),
    }
    summary = PublishedSummary(
        **search_fields("published", question, notices, features_left),
        preprocessing=messages.preparation_notes(question, len(complete), preprocessor.logs.cofactors[complete]),
        panel=panel,
        published=ReportedScore(
            value=sweep.scores[best_row, best_model],
            panel=panel,
            model=scoring.model_names[best_model],
            metric=scoring.metric,
            lower_is_better=scoring.sign < 0,
        ),
        chosen=sweep.rows[best_row].settings,
        audit=audited,
        effect=study.task.effect_name,
    )
    verdict = messages.verdict(summary) + messages.ignored_batches(question, confounders())
    return Record(replace(summary, verdict=verdict), tables)


def _with_scaled_target(question: Question, asked: PublishedOptions) -> tuple[Study, list[Notice]]:
    """ProFWise predicts one protein of a table that was z-scored as a whole."""
    study = question.study
    if asked.transform != "z-score" or not question.target.measured:
        return study, []
    text = f"The target {question.target.name!r} was z-scored with the other features."
    return replace(study, y=(study.y - study.y.mean()) / study.y.std()), [note("target_scaled", text, "transform")]


def _too_slow(scoring: Scoring, table: Study, asked: PublishedOptions) -> tuple[tuple[str, ...], list[Notice]]:
    """The models that are not fitted to all features."""
    if not scoring.slow_on_all_features or table.X.size <= _FOREST_LIMIT or asked.unselected_forest:
        return (), []
    text = (
        "The forest was not scored with no selection, which in so large a table takes far longer than the protocol "
        f"itself. {option('unselected_forest', True)} scores it."
    )
    return scoring.slow_on_all_features, [note("forest_skipped", text, "unselected_forest")]


def _feature_tables(
    question: Question,
    table: Study,
    preprocessor: Preprocessor,
    p_values: np.ndarray,
    sweep: protocol.Sweep,
    best: protocol.Row,
) -> dict[str, pd.DataFrame]:
    data, complete = question.data, np.flatnonzero(preprocessor.gaps.kept)
    votes = vote_ranking(sweep.picks.sum(axis=0), best.weights)
    ranked = complete[votes.features]
    ranking = markers.ranked_names(data, ranked).assign(**votes.columns)
    ranking = ranking.join(markers.marker_statistics(question, preprocessor, p_values, ranked))
    panel = ranking[: len(best.features)]
    return {
        "panel": panel,
        "ranking": ranking.assign(in_panel=ranking["rank"] <= len(panel)),
        "values": markers.by_sample(data, table.X[:, best.features], list(panel["feature"])),
        "features": markers.feature_names(data, complete),
    }


def _score_tables(scoring: Scoring, sweep: protocol.Sweep) -> dict[str, pd.DataFrame]:
    settings = pd.DataFrame([row.settings for row in sweep.rows])
    alone = dict(zip(protocol.SELECTIONS, sweep.alone, strict=True))
    return {
        "sweep": settings.join(pd.DataFrame(sweep.scores, columns=list(scoring.model_names))),
        "selectors": pd.DataFrame({"model": list(scoring.fits)} | alone),
    }
