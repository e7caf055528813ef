"""The papers' exact protocol, with an audit of its score."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from panelwise.analyses import confounding, markers
from panelwise.analyses.record import Record
from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.evaluation import protocol
from panelwise.evaluation.association import feature_p_values
from panelwise.evaluation.workers import Workers
from panelwise.options.analysis import PublishedOptions
from panelwise.preprocessing import Preparation
from panelwise.selection.papers_vote import by_votes
from panelwise.study.question import Question, flow_step
from panelwise.study.study import Study
from panelwise.wording import counted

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


def published(question: Question, asked: PublishedOptions, workers: Workers) -> Record:
    data, study, task = question.data, question.study, question.study.task
    task.papers_folds(study.y)
    notes = []
    if asked.transform == "z-score" and question.target.measured and not task.levels:
        study = replace(study, y=(study.y - study.y.mean()) / study.y.std())
        notes.append(f"The target {question.target.name!r} was z-scored with the other features.")
    table, preprocessor = protocol.prepared(study)
    kept = np.flatnonzero(preprocessor.kept)
    if not len(kept):
        raise InputError(
            "The papers' protocol uses only complete features, and none is. Use `discover`, which imputes."
        )
    p_values = workers.meanwhile(feature_p_values, question.study, preprocessor)
    confounders = workers.meanwhile(confounding.confounders, question)
    selectors = protocol.Selectors(asked.alpha, asked.criterion)
    skipped = task.papers_exhaustive if table.X.size > _FOREST_LIMIT and not asked.unselected_forest else ()
    if skipped:
        notes.append(
            "The forest was not scored with no selection, which in so large a table takes far longer than the "
            "protocol itself. --unselected-forest scores it."
        )
    sweep, names = protocol.full_sweep(table, selectors, workers, skipped), protocol.model_names(task)
    if not sweep.rows:
        raise InputError("No feature earned a vote: none varies with the target.")
    best, model = protocol.winner(task, sweep.rows, sweep.scores)
    row = sweep.rows[best]

    counts = sweep.picks.sum(axis=0)
    order = by_votes(votes := row.weights @ counts)
    ranking = markers.ranked_names(data, kept[order])
    ranking = ranking.assign(votes=votes[order], lasso_votes=counts[0, order], mrmr_votes=counts[1, order])
    ranking = ranking.join(markers.marker_statistics(question, preprocessor, p_values(), kept[order]))
    panel = list(ranking["feature"][: len(row.features)])
    cells = [(*each.weights, each.threshold, len(each.features)) for each in sweep.rows]
    tables = {
        "panel": ranking[: len(panel)],
        "ranking": ranking.assign(in_panel=ranking["rank"] <= len(panel)),
        "sweep": pd.DataFrame(cells, columns=["lasso_weight", "mrmr_weight", "k", "n_features"]).join(
            pd.DataFrame(sweep.scores, columns=names)
        ),
        "selectors": pd.DataFrame(
            {"model": list(task.papers_models)} | dict(zip(protocol.SELECTIONS, sweep.alone, strict=True))
        ),
        "confounders": confounders(),
        "values": markers.by_sample(data, table.X[:, row.features], panel),
        "features": markers.feature_names(data, kept),
    } | markers.sample_tables(question, panel)
    audit = None
    if asked.audit:
        usual = 20 if min(table.X.shape) <= _LONG_PATH else 5
        shuffles = usual if asked.permutations is None else asked.permutations
        audit, tables["audit"] = _audit(study, table, selectors, shuffles, workers)
    summary: dict[str, Any] = question.summary("published") | {
        "panel": panel,
        "published": {
            "value": sweep.scores[best, model],
            "panel": panel,
            "model": names[model],
            "metric": task.papers_metric,
            "lower_is_better": task.papers_sign < 0,
            "optimistic": True,
        },
        "chosen": dict(zip(("lasso_weight", "mrmr_weight", "k", "n_features"), cells[best], strict=True)),
        "audit": audit,
        "effect": task.effect_name,
        "preprocessing": _preparation_notes(question, len(kept), preprocessor.cofactors[kept]),
    }
    summary["notes"] += notes
    summary["flow"] += [
        flow_step("Complete features", data.n_samples, len(kept)),
        flow_step("With a vote", data.n_samples, len(order)),
        flow_step("In the panel", data.n_samples, len(panel)),
    ]
    summary["warnings"] += confounding.uncorrected(question, tables["confounders"])
    return Record({"verdict": _verdict(summary) + _ignored_batches(question, tables["confounders"])} | summary, tables)


def _ignored_batches(question: Question, confounders: pd.DataFrame) -> str:
    """For the verdict, since the protocol is reproduced as it is."""
    could_be = [*question.roles.batch_columns, *(each.name for each in question.roles.tied if not each.is_clinical)]
    tied = confounders["factor"][confounders["factor"].isin(could_be) & (confounders["p_value"] < 0.01)]
    if tied.empty:
        return ""
    return (
        f" The protocol ignores batches, and {listing(tied)} goes with the outcome, so any of these scores may be a "
        "batch effect. `discover` allows for that."
    )


def _audit(
    study: Study, table: Study, selectors: protocol.Selectors, shuffles: int, workers: Workers
) -> tuple[dict[str, Any], pd.DataFrame]:
    nested = protocol.nested_scores(study, selectors, workers)
    shuffled = protocol.shuffled_scores(table, selectors, shuffles, workers)
    summary = {
        "nested": nested.mean(),
        "shuffled_median": np.median(shuffled) if shuffles else None,
        "majority": study.task.papers_null(study.y),
        "shuffles": shuffles,
    }
    checks = ["unseen samples"] * len(nested) + ["shuffled labels"] * shuffles
    return summary, pd.DataFrame({"check": checks, "score": np.concatenate([nested, shuffled])})


def _preparation_notes(question: Question, n_complete: int, cofactors: np.ndarray) -> list[str]:
    preparation, steps = question.study.preparation, []
    if dropped := question.data.n_features - n_complete:
        steps.append(f"{counted(dropped, 'feature')} with missing values dropped")
    if preparation.transform == "log2":
        soft = (cofactors > 0).sum()
        steps.append("log2 taken" + f" (arcsinh for {counted(soft, 'feature')} with zeros or negatives)" * bool(soft))
    else:
        steps.append("z-scores taken" if preparation.standardise else "values used as they are")
    return [f"Preparation, on the whole table as in the papers: {'; '.join(steps)}."]


def _verdict(summary: dict[str, Any]) -> str:
    own, audit = summary["published"], summary["audit"]
    metric, shown = ("a mean squared error of ", "{:.4g}") if own["lower_is_better"] else ("an accuracy of ", "{:.1f}%")
    text = f"The papers' protocol reports {metric}{shown.format(own['value'])}"
    text += f" with {counted(len(own['panel']), 'marker')}."
    text += " That is optimistic, since the samples that score the panel also chose it."
    if audit is None:
        return f"{text} It was not audited; do not quote it as performance."
    guess = "the mean" if own["lower_is_better"] else "the majority class"
    text += f" On unseen samples the protocol scores {shown.format(audit['nested'])},"
    text += f" against {shown.format(audit['majority'])} for guessing {guess}."
    if audit["shuffled_median"] is not None:
        text += f" On shuffled labels it reports {shown.format(audit['shuffled_median'])}."
    return text
