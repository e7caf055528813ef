import numpy as np
import pandas as pd
import pytest

import panelwise as pw

QUICK = {"jobs": 1, "repeats": 1, "permutations": 19, "quiet": True}
HOSTILE = ["<script>alert(1)</script>", "=1+1", "$x$", "乳酸脱水素酵素", '"><img src=x>', "{=A1}"]
LONG = "1-(1-enyl-palmitoyl)-2-arachidonoyl-glycerophosphoethanolamine (P-16:0/20:4) isomer {}"


def cohort(n=60, p=40, planted=4, effect=1.6, names=(), seed=0):
    """Features G0, G1..., of which the first differ between two alternating classes."""
    y = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(size=(n, p))
    X[:, :planted] += effect * y[:, None]
    columns = [*names, *(f"G{j}" for j in range(len(names), p))]
    X = pd.DataFrame(X, [f"s{i:04}" for i in range(n)], columns)
    return X, pd.Series(np.where(y, "ill", "well"), X.index, name="status")


def _hostile():
    X, y = cohort(names=HOSTILE, p=6, planted=6)
    X.index = y.index = [f"<r><i>{i}</r>" if i % 2 else f"=cmd{i}" for i in range(len(X))]
    y = y.map({"ill": "<b>$ill$</b> " + "for a long time " * 4, "well": "=well"}).rename("<u>$t$</u>")
    sites = pd.DataFrame({"<s>site</s>": np.repeat(["@a", "$b$", "c" * 80], 20)}, X.index)
    return pw.discover(X, y, min_features=6, subgroups=sites, **QUICK)


def _quality():
    X, y = cohort(names=HOSTILE, planted=0)
    X = np.exp(X / 3 + np.linspace(3, 12, 40))
    X.iloc[0, 3:], X.iloc[1], X.iloc[2] = np.nan, X.iloc[1] * 1000, X.iloc[3]
    X.index = y.index = [*HOSTILE, *X.index[len(HOSTILE) :]]
    samples = pd.DataFrame({"<b>$t$</b>": y, "plate": HOSTILE * 10, "run order": range(60)})
    return pw.qc(pd.concat([X, X[-3:].set_axis(["QC1", "QC2", "QC3"])]), samples=samples, target="<b>$t$</b>", jobs=1)


def _large():
    X, y = cohort(n=1100, p=110, planted=100, effect=0.4, names=[LONG.format(j) for j in range(105)])
    options = QUICK | {"permutations": 0, "models": "LR", "min_features": 100, "max_features": 100}
    return pw.discover(X.mask(np.random.default_rng(1).random(X.shape) < 0.02), y, **options)


def _survival():
    X, _ = cohort(planted=0)
    rng = np.random.default_rng(1)
    time = np.ceil(300 * rng.exponential(size=60) * np.exp(-1.5 * X["G0"])).rename("days")
    return pw.discover(X, time, event=pd.Series(1 * (rng.random(60) < 0.7), X.index, name="died"), **QUICK)


def _multiclass():
    X, _ = cohort(planted=0)
    codes = np.arange(60) % 3
    X.iloc[:, :3] += 2.5 * np.eye(3)[codes]
    return pw.discover(X, pd.Series(np.array(["a", "b", "c"])[codes], X.index, name="kind"), **QUICK)


def _regression():
    X, _ = cohort(planted=0)
    age = pd.DataFrame({"age": X.pop("G39")})
    y = (1e4 * (2 * X["G0"] + X["G1"] + X.pop("G38"))).rename("dose")
    return pw.discover({"blood": X.iloc[:, ::2], "urine": X.iloc[:, 1::2]}, y, covariates=age, **QUICK)


def _stratified(**options):
    X, y = cohort(n=40)
    sex = pd.Series(np.repeat(["F", "M"], 20), X.index, name="sex")
    return pw.stratify(X, y, by=sex, folds=3, pooled=True, **QUICK | options)


@pytest.fixture(scope="session")
def make_cohort():
    return cohort


@pytest.fixture(scope="session")
def quick():
    return QUICK


@pytest.fixture(scope="session")
def hostile_names():
    return HOSTILE


KINDS = {
    "binary": lambda runs: pw.discover(*cohort(), positive="ill", min_features=3, models="LR", **QUICK),
    "noise": lambda runs: pw.discover(*cohort(planted=0, seed=4), **QUICK),
    "single": lambda runs: pw.discover(*cohort(n=40, names=[LONG.format(0)], planted=1), max_features=1, **QUICK),
    "hostile": lambda runs: _hostile(),
    "large": lambda runs: _large(),
    "multiclass": lambda runs: _multiclass(),
    "regression": lambda runs: _regression(),
    "survival": lambda runs: _survival(),
    "published": lambda runs: pw.published(*cohort(n=30, p=2, planted=1), alpha=0.1, permutations=1, jobs=1),
    "stratified": lambda runs: _stratified(),
    "stratified, no marker": lambda runs: _stratified(share=1, permutations=0),
    "validation": lambda runs: runs["binary"].validate(*cohort(seed=5)),
    "validation of strata": lambda runs: runs["stratified"].validate(*cohort(seed=5), stratum="F"),
    "validation, one class": lambda runs: runs["binary"].validate(*(each[::2] for each in cohort(seed=5))),
    "prediction": lambda runs: runs["multiclass"].validate(cohort(seed=5)[0]),
    "quality": lambda runs: _quality(),
    "plan": lambda runs: pw.plan(runs["binary"], *cohort(), beat=0.6, precision=0.1, jobs=1),
    "plan, out of reach": lambda runs: pw.plan(runs["survival"], beat=0.95),
    "comparison": lambda runs: pw.compare({"a": runs["binary"], HOSTILE[0]: runs["hostile"], "c" * 90: HOSTILE}),
}


class Runs(dict):
    """Each kind of result, made on first use."""

    def __init__(self, root):
        self.root = root

    def __missing__(self, kind):
        self[kind] = KINDS[kind](self)
        return self[kind]

    def folder(self, kind):
        if not (self.root / kind).exists():
            self[kind].save(self.root / kind)
        return self.root / kind


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    return Runs(tmp_path_factory.mktemp("runs"))


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param
