"""From cohort to cohort, on the public families: each cohort held out, and the range for the next one.

python benchmarks/transfer.py [held-out | next-cohort | null | time] [JOBS]

A tested cohort goes through `adapt` with its prevalence, then `predict`. Means are over a family's cohorts, then over
the families.
"""

import sys
import time
import warnings
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from cohorts import families
from joblib import Parallel, delayed
from peers import tuned_l1
from simulate import several_cohorts
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import panelwise as pw
from panelwise.statistics.intervals import Interval
from panelwise.statistics.main_metrics import AUC
from panelwise.statistics.meta_analysis import pool
from panelwise.validation.next_cohort import ALLOWANCE, Allowance, from_one_cohort, from_several_cohorts

QUIET = {"jobs": 1, "quiet": True}
# Asked of the families that an allowance is fitted to, so that it reaches 0.9 in others.
COVERAGE = {"From one cohort": 0.95, "From several": 0.93}
NULL_STUDIES = 400


def load(cohort):
    """The features, and 1 for a case."""
    X, codes, _ = cohort.load()
    return X.set_axis(cohort.name + "/" + X.index.astype(str)), 1 - codes


def stacked(cohorts):
    tables, outcomes = zip(*map(load, cohorts), strict=True)
    X, names = pd.concat(tables), np.repeat([each.name for each in cohorts], list(map(len, tables)))
    return X, pd.DataFrame({"y": np.concatenate(outcomes), "origin": names}, index=X.index)


def discover(cohorts):
    X, samples = stacked(cohorts)
    across = {"cohort": "origin"} if len(cohorts) > 1 else {}
    return pw.discover(X, samples=samples, target="y", permutations=0, **across, **QUIET)


def judged(y, scores, calls, n_markers):
    return {
        "AUC": roc_auc_score(y, scores),
        "balanced accuracy": balanced_accuracy_score(y, calls),
        "markers": n_markers,
    }


def ours(result, cohort):
    """A sample that gets no call counts as wrong, and one with no probability as average."""
    X, y = load(cohort)
    table = pw.predict(pw.adapt(result, X, prevalence=y.mean(), **QUIET), X, **QUIET).predictions
    table = table.set_index("sample_id").loc[X.index] if "sample_id" in table else table.loc[X.index]
    calls = np.where(table["prediction"].astype(str) == y.astype(str), y, 1 - y)
    return judged(y, table["probability"].fillna(y.mean()), calls, len(result.panel))


def _ranks(X):
    """Standardised within one cohort, without its labels. A gap is the lowest. The peers do best on these."""
    ranks = X.rank(na_option="top")
    return ((ranks - ranks.mean()) / ranks.std()).fillna(0).to_numpy()


def l1_logistic(training, new):
    X, y = (np.concatenate(each) for each in zip(*training, strict=True))
    with warnings.catch_warnings(action="ignore"):
        picked, scores = tuned_l1(X, y, None, new, "binary")
    return scores, len(picked)


def meta_analysis(training, new):
    """After MetaIntegrator: the ten features with the surest pooled effect, summed with their signs."""
    effects, variances = [], []
    for X, y in training:
        cases, controls = X[y == 1], X[y == 0]
        spreads = np.sqrt((len(cases) * cases.var(axis=0) + len(controls) * controls.var(axis=0)) / (len(y) - 2))
        effects.append((cases.mean(axis=0) - controls.mean(axis=0)) / np.maximum(spreads, 1e-9))
        variances.append(1 / len(cases) + 1 / len(controls) + effects[-1] ** 2 / (2 * len(y)))
    pooled = map(pool, np.transpose(effects), np.transpose(variances), strict=True)
    z_scores = np.array([each.mean / np.sqrt(each.variance) for each in pooled])
    picked = np.argsort(-abs(z_scores))[:10]
    return new[:, picked] @ np.sign(z_scores[picked]), len(picked)


def hold_out(family, others, cohort):
    rows = {"panelwise": ours(discover(others), cohort)}
    training, (X, y) = [(_ranks(X), y) for X, y in map(load, others)], load(cohort)
    for name, peer in (("L1 logistic regression", l1_logistic), ("meta-analysis", meta_analysis)):
        scores, n_markers = peer(training, _ranks(X))
        rows[name] = judged(y, scores, scores > 0, n_markers)
    return [{"family": family, "method": name} | row for name, row in rows.items()]


def _each_held_out():
    for family, cohorts in families().items():
        for cohort in cohorts:
            yield family, [each for each in cohorts if each != cohort], cohort


def held_out(parallel):
    table = pd.DataFrame(
        [row for rows in parallel(delayed(hold_out)(*each) for each in _each_held_out()) for row in rows]
    )
    by_family = table.groupby(["method", "family"]).mean()
    print(by_family.round(3).to_string(), by_family.groupby("method").mean().round(3).to_string(), sep="\n\n")


def outcomes(family, training, tested):
    """What a run on the `training` cohorts knew, and what then happened in each of the `tested`."""
    result = discover(training)
    known = result.tables["cohorts"].to_dict("records") if len(training) > 1 else [result.estimate]
    known = [Interval(*(each[key] for key in Interval._fields)) for each in known]
    return [{"family": family, "known": known, "AUC": ours(result, cohort)["AUC"]} for cohort in tested]


def with_ranges(table, allowance):
    ranges = [
        from_several_cohorts(AUC(), known, allowance) if len(known) > 1 else from_one_cohort(AUC(), known[0], allowance)
        for known in table["known"]
    ]
    low, high = np.transpose(ranges)
    return table.assign(held=(low <= table["AUC"]) & (table["AUC"] <= high), width=high - low)


def narrowest(table, allowances, coverage):
    """Of those that hold enough of the results, or else hold most."""

    def cost(allowance):
        found = with_ranges(table, allowance)
        return -min(found["held"].mean(), coverage), found["width"].mean()

    return min(allowances, key=cost)


def judge_allowance(title, table, allowances):
    """Each family is judged with the allowance that the other families give."""
    parts = [
        with_ranges(own, narrowest(table[table["family"] != family], allowances, COVERAGE[title]))
        for family, own in table.groupby("family")
    ]
    for name, found in (("leaving the family out", pd.concat(parts)), ("as shipped", with_ranges(table, ALLOWANCE))):
        print(f"{title}, {name}: held {found['held'].sum()} of {len(found)}, mean width {found['width'].mean():.3f}")
        print(found.groupby("family")[["held", "width"]].mean().round(2).to_string(), end="\n\n")
    print("Fitted to all families:", narrowest(table, allowances, COVERAGE[title]), end="\n\n")


def next_cohort(parallel):
    runs = [(family, [cohort], others) for family, others, cohort in _each_held_out()]
    runs += [(family, others, [cohort]) for family, others, cohort in _each_held_out() if len(others) > 1]
    table = pd.DataFrame([row for rows in parallel(delayed(outcomes)(*each) for each in runs) for row in rows])
    is_alone = table["known"].map(len) == 1
    margins = np.arange(0, 2.6, 0.25).tolist()
    grid = product(np.arange(0, 0.45, 0.1).round(1).tolist(), margins, margins)
    allowances = [Allowance(*each, ALLOWANCE.between) for each in grid]
    judge_allowance("From one cohort", table[is_alone], allowances)
    allowances = [replace(ALLOWANCE, between=float(between)) for between in np.arange(0, 0.61, 0.05).round(2)]
    judge_allowance("From several", table[~is_alone], allowances)


def claims_signal(seed):
    X, samples = several_cohorts(seed, shares=(0.2, 0.5, 0.8), effects=(0, 0, 0), p=100)
    return pw.discover(X, samples=samples, target="y", cohort="centre", seed=seed, **QUIET).signal


def null(parallel):
    claims = parallel(map(delayed(claims_signal), range(NULL_STUDIES)))
    print(f"Signal was claimed in {sum(claims)} of {NULL_STUDIES} studies without a marker.")


def processor_time(_):
    for family, cohorts in families().items():
        X, samples = stacked(cohorts)
        seconds = []
        for options in ({}, {"cohort": "origin"}) * 2:  # the first round loads the compiled code
            start = time.process_time()
            pw.discover(X, samples=samples[["y", *options.values()]], target="y", **options, **QUIET)
            seconds.append(time.process_time() - start)
        print(f"{family}: {seconds[2]:.1f} s plain, {seconds[3]:.1f} s with cohorts")


def main(part="held-out", jobs="-1"):
    parts = {"held-out": held_out, "next-cohort": next_cohort, "null": null, "time": processor_time}
    parts[part](Parallel(int(jobs)))


if __name__ == "__main__":
    main(*sys.argv[1:])
