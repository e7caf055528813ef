"""Score new samples with a saved panel and, where their outcome is known, validate it. Nothing is refitted."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from panelwise.analyses import confounding, performance
from panelwise.analyses.record import Record
from panelwise.analyses.seen_before import seen_in_training
from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.options.analysis import PredictOptions
from panelwise.panel.guards import OTHER_SCALE, Scored, score
from panelwise.panel.matching import named_as_in_training
from panelwise.panel.panel import PanelSet
from panelwise.study.batches import within
from panelwise.study.columns import level_codes
from panelwise.study.outcomes import Outcome, known_outcome
from panelwise.study.question import describe_cohort, flow_step
from panelwise.study.role import roles_table
from panelwise.study.roles import guess_roles
from panelwise.tasks import Held, Task
from panelwise.wording import counted, with_interval


def predict(run: Record, data: Dataset, asked: PredictOptions, seed: int) -> Record:
    if run.panels is None:
        raise InputError(f"A `{run.summary['command']}` run has no panel to apply. Use one from discover or stratify.")
    if asked.target is None and asked.positive is not None:
        raise InputError("--positive says how --target is coded. Add --target, or drop it.")
    data = named_as_in_training(run.panels, data)
    panels, strata = list(run.panels.panels.values()), _strata(run.panels, data, asked.stratum)
    used, target = [panels[code] for code in np.unique(strata)], panels[0].target
    outcome = None if asked.target is None else known_outcome(data, target, asked.target, asked.event, asked.positive)
    scored = _score_strata(run.panels, strata, data, asked)
    warnings = list(scored.warnings)
    if any(panel.supported is False for panel in used):
        warnings.insert(0, "This panel is unsupported: in its own run it did not clearly beat chance.")
    if not scored.is_ranked.all():
        first = np.argmin(scored.is_ranked)
        warnings.append(
            f"No call for {counted((~scored.is_ranked).sum(), 'sample')}, each with its reason in the predictions. "
            f"For {data.samples.index[first]!r}: {scored.reasons[first]}."
        )

    predictions = _predictions(data, target.task, scored)
    if run.panels.by:
        predictions["stratum"] = np.array(list(run.panels.panels))[strata]
    markers = list(dict.fromkeys(marker for panel in used for marker in panel.markers))
    summary: dict[str, Any] = describe_cohort("predict", data, target, outcome.y[outcome.known] if outcome else None)
    summary |= {
        "panel": markers,
        "model": panels[0].model_name,
        "threshold": scored.held.thresholds[0] if len(target.task.levels) == 2 else None,
        "n_called": int((scored.reasons == "").sum()),
        "training_estimate": run.summary.get("estimate"),
        "estimate": None,
        "flow": [flow_step("Scored", data.n_samples, data.n_features)],
        "warnings": warnings,
    }
    tables = {"predictions": predictions}
    if "ranking" in run.tables and run.panels.by:
        tables["panel"] = _saved_rows(run.tables["ranking"], run.panels)
    elif "panel" in run.tables:
        tables["panel"] = run.tables["panel"]
    if outcome:
        if asked.groups is None and run.panels.groups in data.samples:
            asked = replace(asked, groups=run.panels.groups)
        is_new, cautions = seen_in_training(run, data, asked.groups)
        more, extra = _validation(data, outcome, scored, is_new, asked, seed)
        observed = extra.pop("predictions").drop(columns=predictions.columns[1:], errors="ignore")
        tables |= extra | {"predictions": predictions.merge(observed, how="left", on="sample_id")}
        more["warnings"] += cautions
        summary |= more | {key: summary[key] + more[key] for key in ("notes", "flow", "warnings")}
    return Record({"verdict": _verdict(summary)} | summary, tables)


def _strata(panels: PanelSet, data: Dataset, asked: str | None) -> np.ndarray:
    """Which panel scores each sample."""
    levels = tuple(panels.panels)
    if panels.by is None:
        if asked is not None:
            raise InputError("--stratum needs a run of `stratify`; this one has a single panel.")
        return np.zeros(data.n_samples, int)
    if asked is not None:
        return level_codes(pd.Series([asked] * data.n_samples, name="--stratum"), levels)
    try:
        column = data.column(panels.by)
    except InputError:
        raise InputError(
            f"This run has a panel for each {panels.by!r} ({listing(levels)}). "
            "Give that column with --samples, or name one panel with --stratum."
        ) from None
    if (unknown := (codes := level_codes(column, levels)) < 0).any():
        raise InputError(f"{listing(data.samples.index[unknown])} lack {panels.by!r}. Leave them out with --where.")
    return codes


def _score_strata(panels: PanelSet, strata: np.ndarray, data: Dataset, asked: PredictOptions) -> Scored:
    parts = [
        score(panel, data.take_samples(strata == code), asked, may_rank=asked.target is not None)
        for code, panel in enumerate(panels.panels.values())
        if code in strata
    ]
    order = np.argsort(np.argsort(strata, kind="stable"))

    def joined(arrays: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)[order]

    return Scored(
        Held(joined([each.held.outputs for each in parts]), joined([each.held.thresholds for each in parts])),
        joined([each.reasons for each in parts]),
        joined([each.missing_markers for each in parts]),
        list(dict.fromkeys(warning for each in parts for warning in each.warnings)),
    )


def _predictions(data: Dataset, task: Task, scored: Scored) -> pd.DataFrame:
    """A shifted cohort keeps its probabilities, from which its curves are drawn."""
    table = performance.predictions_table(data, task, scored.held)
    for name in table.columns[1:]:
        table[name] = table[name].where(scored.is_ranked if name.startswith("probability") else scored.reasons == "")
    return table.assign(missing_markers=scored.missing_markers, reason=scored.reasons)


def _saved_rows(ranking: pd.DataFrame, panels: PanelSet) -> pd.DataFrame:
    saved = {(level, marker) for level, panel in panels.panels.items() for marker in panel.markers}
    is_saved = [pair in saved for pair in zip(ranking["stratum"], ranking["feature"], strict=True)]
    return ranking.loc[is_saved].drop(columns="in_panel").reset_index(drop=True)


def _validation(
    data: Dataset, outcome: Outcome, scored: Scored, is_new: np.ndarray, asked: PredictOptions, seed: int
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    notes, kept = list(outcome.notes), np.ones(data.n_samples, bool)
    flow: list[dict[str, Any]] = []
    for passes, step, cause, remedy in (
        (outcome.known, "With a known outcome", "they lack an outcome", "Drop --target to only predict."),
        (is_new, "Not seen in training", "they trained the panel", "Validate on other patients, or drop --target."),
        (scored.is_ranked, "With a score", "they get no call", "Drop --target to see each one's reason."),
    ):
        if lost := list(data.samples.index[kept & ~passes]):
            notes.append(
                f"Left out of the validation, since {cause}: {counted(len(lost), 'sample')} ({listing(lost, 3)})."
            )
        if (kept := kept & passes).sum() < 2:
            raise InputError(f"Fewer than two samples are left to validate on, since {cause}. {remedy}")
        if lost or not flow:
            flow.append(flow_step(step, kept.sum(), data.n_features))

    task, has_calls = outcome.target.task, not (scored.reasons == OTHER_SCALE).any()
    data, held = data.take_samples(kept), scored.held.of(kept)
    roles = guess_roles(data, outcome.target, outcome.y[kept], asked, seed, outcome.columns)
    design, warnings = roles.design, []
    metrics = performance.metric_intervals(design, held, 1.0)
    if metrics[task.metric].low > task.chance and (doubtful := confounding.doubtful_columns(design, roles.tied, held)):
        warnings.append(f"The panel's success is in doubt: {confounding.unresolved([each.name for each in doubtful])}.")
        if batch := confounding.likely_batch(design, doubtful):
            design = within(design, batch.codes)
            metrics = performance.metric_intervals(design, held, 1.0)
            notes.append(f"Samples are compared only within {batch.name!r}.")
    metrics = metrics if has_calls else {task.metric: metrics[task.metric]}
    subgroups = performance.subgroup_columns(data, asked.subgroups, outcome.columns[0])
    predictions = performance.predictions_table(data, task, held, design)
    predictions["suspect"] &= has_calls
    tables = {
        "predictions": predictions,
        "metrics": performance.metrics_table(metrics),
        "subgroups": performance.subgroups_table(subgroups, design, held, 1.0),
        "roles": roles_table([*outcome.roles, *roles.guesses]),
    } | (task.tables(design.y, held) if has_calls else {})
    summary = {
        "estimate": {"metric": task.metric} | metrics[task.metric]._asdict(),
        "metrics": {name: interval._asdict() for name, interval in metrics.items()},
        "n_validated": data.n_samples,
        "n_patients": design.n_patients,
        "groups": roles.patient_column,
        "batch": roles.batch_columns,
        "suspects": list(predictions["sample_id"][predictions["suspect"]]),
        "notes": notes + roles.notes(),
        "flow": flow,
        "warnings": warnings,
    }
    return summary, tables


def _verdict(summary: dict[str, Any]) -> str:
    panel, n_samples = counted(len(summary["panel"]), "marker"), summary["n_samples"]
    text = f"A panel of {panel} scored {counted(n_samples, 'sample')}"
    if summary["n_called"] < n_samples:
        text = f"A panel of {panel} gave a call for {summary['n_called'] or 'none'} of {counted(n_samples, 'sample')}"
    if (estimate := summary["estimate"]) is None:
        return f"{text}."
    if not np.isfinite(estimate["value"]):
        return f"{text}. Their outcomes do not vary, so there is no {estimate['metric']}."
    figure = f"{estimate['metric']} {with_interval(estimate)}"
    if not summary["n_called"]:
        text += f", since they are on another scale than in training. Its scores as they are give {figure}."
    elif summary["n_validated"] < n_samples:
        text += f". In the {summary['n_validated']:,} that can validate it, with no refit: {figure}."
    else:
        text += f", with no refit: {figure}."
    if earlier := summary["training_estimate"]:
        text += f" Its own run expected {with_interval(earlier)}."
    return text
