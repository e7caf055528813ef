"""Markers that are specific to a sex, or to any stratum, and whether the data support a difference at all."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit
from scipy.stats import fisher_exact

from panelwise.analyses import cohort_checks, markers
from panelwise.analyses.columns import level_codes, returning_patients
from panelwise.analyses.four_way import Calls, four_way_tables, refuse_overlap, validation_calls
from panelwise.analyses.panel import Panel, freeze, panel_set, without_normalisation
from panelwise.analyses.question import Question, flow_step, usable_features
from panelwise.analyses.record import Record
from panelwise.analyses.wording import counted
from panelwise.dataset import Dataset, as_levels
from panelwise.errors import InputError, listing
from panelwise.evaluation import interaction, strata
from panelwise.evaluation.association import q_values
from panelwise.evaluation.fold import Cohort, Fitted, Training, run_fold
from panelwise.evaluation.intervals import TRAINING_VARIANCE
from panelwise.evaluation.permutation import LEVEL
from panelwise.evaluation.workers import Workers
from panelwise.options.strata import StratifyOptions
from panelwise.selection.papers_vote import by_votes

POOLED = "pooled"
_FEWEST_IN_CLASS = 4
_MOST_STRATA = 10
_MOST_LEFT_OUT_SINGLY = 200
_PAPERS_TOP = 25
_MOST_INTERACTIONS = 1000


def _strata(question: Question, by: str) -> tuple[str, tuple[str, ...], np.ndarray]:
    cohort, column = question.cohort, question.data.column(by)
    name, levels = str(column.name), tuple(sorted(as_levels(column)[0].unique()))
    if len(cohort.task.levels) != 2:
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
        y, groups = cohort.y[codes == code], cohort.groups[codes == code]
        if cohort.task.shortfall(y, groups, _FEWEST_IN_CLASS):
            raise InputError(
                f"The stratum {level!r} is too small: {cohort.task.shortfall(y, groups, len(y) + 1)} patients, and "
                f"each class needs {_FEWEST_IN_CLASS}. Leave it out with --where, or use --merge."
            )
    return name, levels, codes


def procedure_for(asked: StratifyOptions, n_features: int) -> strata.Procedure:
    # In a narrow table, every stratum's best 25 would be the same features.
    top = min(asked.top or min(_PAPERS_TOP, max(n_features // 4, 1)), n_features)
    keep = top if asked.keep is None else asked.keep
    return strata.Procedure(asked.selector, top, keep, asked.folds, asked.repeats, asked.keep_shared)


def _analyse(
    cohort: Cohort, codes: np.ndarray, asked: StratifyOptions, external: bool, workers: Workers
) -> tuple[strata.Played, np.ndarray, list[np.ndarray], int]:
    """The rounds' predictions, how often each stratum kept each feature, its whole ranking, and the rounds' number."""
    procedure = procedure_for(asked, cohort.X.shape[1])
    whole = strata.rank_strata(cohort, codes, procedure, workers)
    # With a validation set, the rounds only calibrate the saved panels.
    n_folds = (
        5 if external else None if len(np.unique(cohort.groups)) <= _MOST_LEFT_OUT_SINGLY or asked.plain_loo else 20
    )
    planned = strata.rounds(cohort, codes, n_folds, rebalance=not asked.plain_loo)
    played = strata.play(cohort, codes, whole, planned, procedure, workers)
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
        calibration = training.task.calibrate(fitted, training.y, lambda: (unseen[rows, None], training.y))
        return Fitted([replace(predictor, calibration=replace(calibration, threshold=expit(calibration.offset)))])

    def frozen(asked: Question) -> Panel:
        return freeze(asked, run_fold(asked.cohort, rows, rows[:0], fit), "DLDA")

    panel = frozen(question)
    return replace(panel, unnormalised=frozen(without_normalisation(question))) if panel.references else panel


def stratify(question: Question, asked: StratifyOptions, validation: Dataset | None, workers: Workers) -> Record:
    assert asked.by is not None
    data, cohort, (by, levels, codes) = question.data, question.cohort, _strata(question, asked.by)
    if validation is not None:
        refuse_overlap(data, validation)
    preprocessor, external = usable_features(question), validation is not None
    confounders = workers.meanwhile(cohort_checks.confounders, question, ())
    by_patient = workers.meanwhile(interaction.patient_table, cohort, codes, preprocessor)
    played, frequencies, lists, n_rounds = _analyse(cohort, codes, asked, external, workers)
    names, scores, members = list(levels), played.scores, [np.flatnonzero(codes == code) for code in range(len(levels))]
    if asked.pooled:
        together, shares, ranking, _ = _analyse(cohort, np.zeros_like(codes), asked, external, workers)
        names, scores = [*names, POOLED], np.hstack([scores, together.scores])
        frequencies, lists = np.vstack([frequencies, shares]), lists + ranking
    steady = [by_votes(row * (row > asked.share)) for row in frequencies]
    applied = [own if len(own) else whole for own, whole in zip(steady, lists, strict=True)]
    if not all(map(len, applied)):
        raise InputError(f"In one level of {by!r}, no feature varies with the target. Leave it out with --where.")

    panel = partial(_panel, question, unseen=played.standardised)
    panels = {level: panel(rows, own) for level, rows, own in zip(levels, members, applied, strict=False)}
    if validation is None:
        calls = Calls(data.samples.index.to_numpy(), cohort.y, cohort.groups, codes, scores > 0)
    else:
        crossed = [[panel(rows, own) for own in applied[: len(levels)]] for rows in members]
        everyone = [panel(cohort.everyone, applied[-1])] if asked.pooled else []
        calls = validation_calls(question, validation, by, levels, [[*row, *everyone] for row in crossed])
    tables = four_way_tables(cohort.task, calls, levels, names, cohort.seed, 1.0 if external else TRAINING_VARIANCE)

    for row in tables["performance"].query("patients == markers").to_dict("records"):
        counts = [[row["TP"], row["FN"]], [row["FP"], row["TN"]]]
        supported = bool(fisher_exact(counts, alternative="greater").pvalue <= LEVEL)
        panels[row["patients"]] = replace(panels[row["patients"]], supported=supported)

    (table, cells), shares_by_name = by_patient(), dict(zip(names, frequencies, strict=True))
    marker_tables = workers.meanwhile(_marker_tables, question, table, cells, levels, shares_by_name, asked.share)
    test = interaction.interaction_test(table, cells, asked.permutations, workers) if asked.permutations else None
    tables |= marker_tables()
    kept = np.array(list(dict.fromkeys(np.concatenate(steady[: len(levels)]).tolist())), dtype=int)
    tables |= {
        "cohort": cohort_checks.cohort_table(question),
        "confounders": confounders(),
        "values": markers.by_sample(
            data, preprocessor.on_model_scale(cohort.X, kept).T, list(data.features.index[kept])
        ),
        "outcomes": markers.outcomes_table(question).assign(stratum=np.array(levels)[codes]),
        "features": markers.feature_names(data, np.flatnonzero(preprocessor.spreads)),
    } | ({"permutations": pd.DataFrame({"statistic": test.null})} if test else {})

    procedure, ids = procedure_for(asked, data.n_features), [list(data.features.index[own]) for own in steady]
    summary: dict[str, Any] = question.summary("stratify") | {
        "by": by,
        "strata": {
            level: cohort.task.describe(cohort.y[rows])["counts"] for level, rows in zip(levels, members, strict=True)
        },
        "markers": dict(zip(levels, ids, strict=False)),
        "pooled_markers": ids[-1] if asked.pooled else None,
        "performance": tables["performance"].to_dict("records"),
        "p_value": test.p_value if test else None,
        "signal": test.signal if test else None,
        "n_interactions": int((tables["interactions"]["interaction_q"] <= LEVEL).sum()),
        "preprocessing": cohort_checks.preprocessing_notes(question, preprocessor),
        "design": {
            "evaluation": "validation set" if external else _evaluation(n_rounds, cohort, asked),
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
    summary["warnings"] += cohort_checks.mirror_warnings(question, preprocessor, np.concatenate(lists))
    summary["warnings"] += cohort_checks.confounding_warnings(question, tables["confounders"])
    if validation is not None:
        summary["warnings"] += returning_patients(tables["outcomes"].get("patient", ()), validation, question.groups)
    if weak := [level for level, each in panels.items() if each.supported is False]:
        summary["warnings"].append(f"The markers of {listing(weak)} do not clearly beat chance in their own stratum.")
    if shared := list(data.features.index[strata.shared(lists[: len(levels)], procedure)]):
        summary["notes"].append(
            f"Left out, as several strata chose them: {listing(shared, 10)}. --keep-shared keeps them."
        )
    if bare := [level for level, own in summary["markers"].items() if not own]:
        summary["notes"].append(
            f"No marker was kept often enough in {listing(bare)}; the saved panel has its best-ranked ones."
        )
    return Record({"verdict": _verdict(summary)} | summary, tables, panel_set(question, panels, by))


def _evaluation(n_rounds: int, cohort: Cohort, asked: StratifyOptions) -> str:
    if n_rounds < len(np.unique(cohort.groups)):
        return f"{n_rounds}-fold cross-validation"
    return "plain leave-one-out" if asked.plain_loo else "rebalanced leave-one-out"


def _marker_tables(
    question: Question,
    table: Cohort,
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
