"""Score new samples with a saved panel and, where their outcome is known, validate it. Nothing is refitted."""

from typing import Any

import numpy as np
import pandas as pd

from panelwise.analyses import performance
from panelwise.analyses.columns import level_codes, patients, returning_patients
from panelwise.analyses.compatibility import fit_for, named_as_in_training
from panelwise.analyses.outcomes import Outcome, known_outcome
from panelwise.analyses.panel import Panel, PanelSet
from panelwise.analyses.question import describe_cohort, flow_step
from panelwise.analyses.record import Record
from panelwise.analyses.wording import counted, with_interval
from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.options.analysis import PredictOptions
from panelwise.tasks import Held


def predict(run: Record, data: Dataset, asked: PredictOptions, seed: int) -> Record:
    if run.panels is None:
        raise InputError(f"A `{run.summary['command']}` run has no panel to apply. Use one from discover or stratify.")
    data = named_as_in_training(run.panels, data)
    panels, strata = list(run.panels.panels.values()), _strata(run.panels, data, asked.stratum)
    target, task = panels[0].target, panels[0].target.task
    outputs, thresholds = np.zeros((data.n_samples, len(task.score_names()))), np.zeros(data.n_samples)
    gaps, warnings, used = np.zeros(data.n_samples, int), [], []
    for code in np.unique(strata):
        own = data.take_samples(rows := strata == code)
        panel, cautions = fit_for(panels[code], own, asked)
        held = panel.predict(own)
        outputs[rows], thresholds[rows] = held.outputs, held.thresholds
        gaps[rows] = np.isnan(panel.on_model_scale(own)).sum(axis=1)
        if len(blank := own.samples.index[gaps[rows] == len(panel.markers)]):
            cautions.append(f"No marker was measured in {listing(blank)}, whose predictions are only the average.")
        warnings += cautions + (_seen_in_training(run, panel, own) if asked.target else [])
        used.append(panel)
    if any(panel.supported is False for panel in used):
        warnings.insert(0, "This panel is unsupported: in its own run it did not clearly beat chance.")

    held = Held(outputs, thresholds)
    predictions = performance.predictions_table(data, task, held).assign(missing_markers=gaps)
    if run.panels.by:
        predictions["stratum"] = np.array(list(run.panels.panels))[strata]
    outcome = None if asked.target is None else known_outcome(data, target, asked.target, asked.event)
    summary: dict[str, Any] = describe_cohort(
        "predict", data, target, outcome.y[outcome.known] if outcome else None
    ) | {
        "panel": list(dict.fromkeys(marker for panel in used for marker in panel.markers)),
        "model": panels[0].model_name,
        "threshold": thresholds[0] if len(task.levels) == 2 else None,
        "training_estimate": run.summary.get("estimate"),
        "estimate": None,
        "flow": [flow_step("Scored", data.n_samples, data.n_features)],
        "warnings": warnings,
    }
    tables = {"predictions": predictions} | ({"panel": run.tables["panel"]} if "panel" in run.tables else {})
    if outcome:
        groups = asked.groups or (run.panels.groups if run.panels.groups in data.samples else None)
        more, extra = _validation(data, outcome, held, groups, asked, seed)
        trained = run.tables.get("outcomes", {}).get("patient", ())
        warnings += returning_patients(trained, data.take_samples(outcome.known), more["groups"])
        observed = extra.pop("predictions").drop(columns=predictions.columns[1:], errors="ignore")
        tables |= extra | {"predictions": predictions.merge(observed, how="left", on="sample_id")}
        summary |= more | {"notes": summary["notes"] + more["notes"], "flow": summary["flow"] + more["flow"]}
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


def _seen_in_training(run: Record, panel: Panel, data: Dataset) -> list[str]:
    if "values" not in run.tables:
        return []
    trained = run.tables["values"].iloc[:, 1:].reindex(columns=panel.markers).to_numpy(float)
    # Rare flags repeat by chance; measurements do not.
    known = {row.tobytes() for row in trained.astype(np.float32)}
    count = sum(row.tobytes() in known for row in panel.on_model_scale(data).astype(np.float32))
    same_ids = data.samples.index.isin(run.tables["values"].iloc[:, 0]).sum()
    if len(known) < len(trained) or not (count := min(count, same_ids)):
        return []
    return [f"{counted(count, 'sample')} here also trained the panel, so this is not an external validation."]


def _validation(
    data: Dataset, outcome: Outcome, held: Held, groups: str | None, asked: PredictOptions, seed: int
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    known, task = outcome.known, outcome.target.task
    if known.sum() < 2:
        raise InputError(f"{asked.target!r} is known for fewer than two samples. Drop --target to only predict.")
    data, y, held = data.take_samples(known), outcome.y[known], Held(held.outputs[known], held.thresholds[known])
    groups, codes = patients(data, groups)
    metrics = performance.metric_intervals(task, y, held, performance.resampling(codes, seed), 1.0)
    subgroups = performance.subgroup_columns(data, asked.subgroups, outcome.columns[0])
    tables = {
        "predictions": performance.predictions_table(data, task, held, y),
        "metrics": performance.metrics_table(metrics),
        "subgroups": performance.subgroups_table(subgroups, task, y, held, codes, seed, 1.0),
    } | task.tables(y, held)
    unknown = [f"Scored but not validated, for lack of an outcome: {counted((~known).sum(), 'sample')}."]
    summary = {
        "estimate": {"metric": task.metric} | metrics[task.metric]._asdict(),
        "metrics": {name: interval._asdict() for name, interval in metrics.items()},
        "n_patients": len(np.unique(codes)),
        "groups": groups,
        "suspects": list(data.samples.index[task.surprise(y, held)]),
        "notes": [*outcome.notes, *([] if known.all() else unknown)],
        "flow": [flow_step("With a known outcome", data.n_samples, data.n_features)],
    }
    return summary, tables


def _verdict(summary: dict[str, Any]) -> str:
    text = f"A panel of {counted(len(summary['panel']), 'marker')} scored {counted(summary['n_samples'], 'sample')}"
    if (estimate := summary["estimate"]) is None:
        return f"{text}."
    if not np.isfinite(estimate["value"]):
        return f"{text}. Their outcomes do not vary, so there is no {estimate['metric']}."
    text += f", with no refit: {estimate['metric']} {with_interval(estimate)}."
    if earlier := summary["training_estimate"]:
        text += f" Its own run expected {with_interval(earlier)}."
    return text
