"""Markers that are specific to a sex, or to any stratum, and whether the data support a difference at all."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit
from scipy.stats import fisher_exact

from panelwise.analyses import cohort_checks, confounding, markers, performance
from panelwise.analyses.four_way import Calls, four_way_tables, validation_calls
from panelwise.analyses.record import Record
from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError, listing
from panelwise.evaluation import interaction, strata
from panelwise.evaluation.association import q_values
from panelwise.evaluation.fold import Fitted, Training, run_fold, usable_features
from panelwise.evaluation.intervals import TRAINING_VARIANCE
from panelwise.evaluation.permutation import LEVEL
from panelwise.evaluation.workers import Workers
from panelwise.options.strata import StratifyOptions
from panelwise.panel.freezing import freeze
from panelwise.panel.panel import Panel, PanelSet
from panelwise.selection.papers_vote import by_votes
from panelwise.study.columns import level_codes
from panelwise.study.question import Question, flow_step
from panelwise.study.study import Study
from panelwise.tasks import Held
from panelwise.wording import counted

POOLED = "pooled"
_FEWEST_IN_CLASS = 4
_MOST_STRATA = 10
_MOST_LEFT_OUT_SINGLY = 200
_PAPERS_TOP = 25
_MOST_INTERACTIONS = 1000


def _strata(question: Question, by: str) -> tuple[str, tuple[str, ...], np.ndarray]:
    study, column = question.study, question.data.column(by)
    name, levels = str(column.name), tuple(sorted(as_levels(column)[0].unique()))
    if len(study.task.levels) != 2:
        raise InputError(
            f"stratify needs two classes, and {question.target.name!r} is not that. Use --cut, --merge or --where."
        )
    if name == question.target.name:
        raise InputError(f"{name!r} is the target. Name another column with --by.")
    if not 2 <= len(levels) <= _MOST_STRATA:
        raise InputError(
            f"--by needs 2 to {_MOST_STRATA} levels, and {name!r} has {len(levels):,}. Name another, or use --cut."
        )
    codes = level_codes(column, levels)
    for code, level in enumerate(levels):
        y, groups = study.y[codes == code], study.patients[codes == code]
        if study.task.shortfall(y, groups, _FEWEST_IN_CLASS):
            raise InputError(
                f"The stratum {level!r} is too small: {study.task.shortfall(y, groups, len(y) + 1)} patients, and "
                f"each class needs {_FEWEST_IN_CLASS}. Leave it out with --where, or use --merge."
            )
    return name, levels, codes


def procedure_for(asked: StratifyOptions, n_features: int) -> strata.Procedure:
    # In a narrow table, every stratum's best 25 would be the same features.
    top = min(asked.top or min(_PAPERS_TOP, max(n_features // 4, 1)), n_features)
    keep = top if asked.keep is None else asked.keep
    return strata.Procedure(asked.selector, top, keep, asked.folds, asked.repeats, asked.keep_shared)


def _analyse(
    study: Study, codes: np.ndarray, asked: StratifyOptions, external: bool, workers: Workers
) -> tuple[strata.Played, np.ndarray, list[np.ndarray], int]:
    """The rounds' predictions, how often each stratum kept each feature, its whole ranking, and the rounds' number."""
    procedure = procedure_for(asked, study.X.shape[1])
    whole = strata.rank_strata(study, codes, procedure, workers)
    # With a validation set, the rounds only calibrate the saved panels.
    n_folds = (
        5 if external else None if len(np.unique(study.patients)) <= _MOST_LEFT_OUT_SINGLY or asked.plain_loo else 20
    )
    planned = strata.rounds(study, codes, n_folds, rebalance=not asked.plain_loo)
    played = strata.play(study, codes, whole, planned, procedure, workers)
    lists, frequencies = [each["kept"] for each in whole], played.frequencies
    if external:
        frequencies = np.zeros_like(frequencies)
        for row, each, own in zip(frequencies, whole, strata.exclusive(lists, procedure), strict=True):
            row[each["kept"]] = each["shares"] * np.isin(each["kept"], own)
    return played, frequencies, lists, len(planned)


def _panel(question: Question, rows: np.ndarray, features: np.ndarray, unseen: np.ndarray) -> Panel:
    """Diagonal LDA on `rows`. Its call stays the paper's, while its probability is calibrated on unseen scores."""

    def fit(training: Training) -> Fitted:
        (predictor,) = strata.fit_lists(training, [features]).predictors
        fitted = predictor.model.scores(training.inputs(features))
        scored = unseen[rows, None], training.y, training.balancing_weights()
        return Fitted([replace(predictor, calibration=training.task.calibrate(fitted, training.y, lambda: scored))])

    panel = freeze(question, run_fold(question.study, rows, rows[:0], fit), rows, "DLDA")
    return replace(panel, threshold=float(expit(panel.calibration.offset)))


def stratify(question: Question, asked: StratifyOptions, validation: Dataset | None, workers: Workers) -> Record:
    assert asked.by is not None
    data, study, (by, levels, codes) = question.data, question.study, _strata(question, asked.by)
    preprocessor, external = usable_features(study), validation is not None
    confounders = workers.meanwhile(confounding.confounders, question)
    by_patient = workers.meanwhile(interaction.patient_table, study, codes, preprocessor)
    played, frequencies, lists, n_rounds = _analyse(study, codes, asked, external, workers)
    held = Held(played.standardised[:, None], np.zeros(len(codes)))
    has_signal = performance.main_metric_interval(study, held, 1.0).low > study.task.chance
    doubtful = confounding.doubtful_columns(study, question.roles.tied, held) if has_signal else []
    if batch := confounding.likely_batch(study, doubtful):
        return stratify(question.within(batch), asked, validation, workers)
    procedure = procedure_for(asked, data.n_features)
    own_lists = strata.exclusive(lists, procedure)
    names, scores, members = list(levels), played.scores, [np.flatnonzero(codes == code) for code in range(len(levels))]
    if asked.pooled:
        together, shares, ranking, _ = _analyse(study, np.zeros_like(codes), asked, external, workers)
        names, scores = [*names, POOLED], np.hstack([scores, together.scores])
        frequencies, lists, own_lists = np.vstack([frequencies, shares]), lists + ranking, own_lists + ranking
    steady = [by_votes(row * (row > asked.share)) for row in frequencies]
    # What is saved is what was scored: the steady markers in a validation set, and otherwise the whole of a list.
    applied = [often if external and len(often) else own for often, own in zip(steady, own_lists, strict=True)]
    if not all(map(len, applied)):
        if all(map(len, lists)):
            raise InputError(f"One level of {by!r} has no marker of its own. Pass --keep-shared, or a larger --top.")
        raise InputError(f"In one level of {by!r}, no feature varies with the target. Leave it out with --where.")

    panel = partial(_panel, question, unseen=played.standardised)
    panels = {level: panel(rows, own) for level, rows, own in zip(levels, members, applied, strict=False)}
    if validation is None:
        calls = Calls(data.samples.index.to_numpy(), study, codes, scores > 0)
    else:
        crossed = [[panel(rows, own) for own in applied[: len(levels)]] for rows in members]
        everyone = [panel(study.everyone, applied[-1])] if asked.pooled else []
        calls = validation_calls(question, validation, by, levels, [[*row, *everyone] for row in crossed], asked)
    tables = four_way_tables(calls, levels, names, 1.0 if external else TRAINING_VARIANCE)

    for row in tables["performance"].query("patients == markers").to_dict("records"):
        counts = [[row["TP"], row["FN"]], [row["FP"], row["TN"]]]
        supported = bool(fisher_exact(counts, alternative="greater").pvalue <= LEVEL) and not doubtful
        panels[row["patients"]] = replace(panels[row["patients"]], supported=supported)

    (table, cells), shares_by_name = by_patient(), dict(zip(names, frequencies, strict=True))
    marker_tables = workers.meanwhile(_marker_tables, question, table, cells, levels, shares_by_name, asked.share)
    test = interaction.interaction_test(table, cells, asked.permutations, workers) if asked.permutations else None
    tables |= marker_tables()
    kept = np.array(list(dict.fromkeys(np.concatenate(steady[: len(levels)]).tolist())), dtype=int)
    tables |= {
        "confounders": confounders(),
        "values": markers.by_sample(
            data, preprocessor.on_model_scale(study.X, kept).T, list(data.features.index[kept])
        ),
        "features": markers.feature_names(data, np.flatnonzero(preprocessor.spreads)),
    } | ({"permutations": pd.DataFrame({"statistic": test.null})} if test else {})

    saved = PanelSet(panels, by, question.roles.patient_column)
    tables |= markers.sample_tables(question, [marker for each in panels.values() for marker in each.markers])
    tables["outcomes"]["stratum"] = np.array(levels)[codes]

    ids = [list(data.features.index[own]) for own in steady]
    summary: dict[str, Any] = question.summary("stratify") | {
        "by": by,
        "strata": {
            level: study.task.describe(study.y[rows])["counts"] for level, rows in zip(levels, members, strict=True)
        },
        "markers": dict(zip(levels, ids, strict=False)),
        "saved_markers": {level: list(each.markers) for level, each in panels.items()},
        "pooled_markers": ids[-1] if asked.pooled else None,
        "performance": tables["performance"].to_dict("records"),
        "p_value": test.p_value if test else None,
        "signal": test.signal if test else None,
        "n_interactions": int((tables["interactions"]["interaction_q"] <= LEVEL).sum()),
        "preprocessing": cohort_checks.preprocessing_notes(question, preprocessor),
        "design": {
            "evaluation": "validation set" if external else _evaluation(n_rounds, study, asked),
            "rounds": n_rounds,
            "top": procedure.top,
            "keep": procedure.keep,
            "permutations": len(test.null) if test else 0,
            "stopped_early": bool(test and test.stopped_early),
            "permutation_statistic": test.statistic if test else None,
        },
    }
    summary["flow"] += [
        flow_step("Varying, and with few enough missing values", data.n_samples, len(tables["features"])),
        flow_step("In a stratum's list", data.n_samples, len(kept)),
    ]
    summary["warnings"] += confounding.uncorrected(question, tables["confounders"]) + list(calls.warnings)
    if doubtful:
        summary["warnings"].append(
            f"No signal is claimed, since {confounding.unresolved([each.name for each in doubtful])}."
        )
    if weak := [level for level, each in panels.items() if each.supported is False]:
        summary["warnings"].append(f"The markers of {listing(weak)} do not clearly beat chance in their own stratum.")
    if shared := list(data.features.index[strata.shared(lists[: len(levels)], procedure)]):
        summary["notes"].append(
            f"Left out, as several strata chose them: {listing(shared, 10)}. --keep-shared keeps them."
        )
    if summary["saved_markers"] != summary["markers"]:
        sizes = ", ".join(f"{len(each.markers)} for {level!r}" for level, each in panels.items())
        summary["notes"].append(
            f"The scores are those of each stratum's whole list ({sizes}), so that is what the saved panel has. "
            "The markers shown are those that were kept most steadily."
        )
    return Record({"verdict": _verdict(summary)} | summary, tables, saved)


def _evaluation(n_rounds: int, study: Study, asked: StratifyOptions) -> str:
    if n_rounds < len(np.unique(study.patients)):
        return f"{n_rounds}-fold cross-validation"
    return "plain leave-one-out" if asked.plain_loo else "rebalanced leave-one-out"


def _marker_tables(
    question: Question,
    table: Study,
    cells: np.ndarray,
    levels: tuple[str, ...],
    frequencies: dict[str, np.ndarray],
    share: float,
) -> dict[str, pd.DataFrame]:
    """Each stratum's ranking and list, the strongest interactions, and the effects of the features in those two."""
    data, p_values = question.data, interaction.interaction_p_values(table, cells)
    tests = pd.DataFrame({"interaction_p": p_values, "interaction_q": q_values(p_values)})

    def effects(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """In standard deviations within the classes, one scale for all strata; and half the 95% interval."""
        found = interaction.contrasts(table.X[:, features].astype(float), table.y[None], cells)
        unit = np.sqrt((found.spreads[0] ** 2).mean(axis=0)).clip(1e-9)
        return found.differences[0] / unit, stdtrit(found.freedom[0], 0.975) * np.sqrt(found.variances[0]) / unit

    def described(features: np.ndarray) -> pd.DataFrame:
        own = {f"effect: {level}": row for level, row in zip(levels, effects(features)[0], strict=True)}
        return markers.ranked_names(data, features).assign(**own).join(tests.iloc[features].reset_index(drop=True))

    rankings = [
        described(by_votes(row)).assign(stratum=name, frequency=row[by_votes(row)]) for name, row in frequencies.items()
    ]
    ranking = pd.concat(rankings, ignore_index=True)
    ranking = ranking[["stratum", *ranking.columns.drop("stratum")]].assign(in_panel=ranking["frequency"] > share)
    panel = ranking[ranking["in_panel"]].drop(columns="in_panel").reset_index(drop=True)
    strongest = by_votes(np.nan_to_num(-np.log(p_values + 1e-320)))[:_MOST_INTERACTIONS]
    significant = strongest[tests["interaction_q"].to_numpy()[strongest] <= LEVEL][:_PAPERS_TOP]
    shown = pd.unique(np.concatenate([data.features.index.get_indexer(panel["feature"]), significant]))
    long = [
        markers.feature_names(data, shown).assign(stratum=level, effect=effect, low=effect - half, high=effect + half)
        for level, effect, half in zip(levels, *effects(shown), strict=True)
    ]
    return {
        "panel": panel,
        "ranking": ranking,
        "interactions": described(strongest),
        "effects": pd.concat(long, ignore_index=True),
    }


def _verdict(summary: dict[str, Any]) -> str:
    by, caution = summary["by"], "Lists that merely differ are no evidence of that: they differ by chance too."
    if summary["signal"] is None:
        return f"It was not tested whether markers act differently by {by}. {caution}"
    if not summary["signal"]:
        return f"The data do not support markers that are specific to {by} (p = {summary['p_value']:.2g}). {caution}"
    count = summary["n_interactions"]
    which = (
        f"{counted(count, 'feature')} can be named (interaction q ≤ {LEVEL})"
        if count
        else "No single feature can be named"
    )
    return f"The data support that some markers act differently by {by} (p = {summary['p_value']:.2g}). {which}."
