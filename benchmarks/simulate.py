"""Simulated cohorts with known markers. Benchmarks and tests share them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class World:
    """A population. Its first `markers` features (one a block, if features are correlated) carry the signal."""

    n: int = 80
    p: int = 500
    markers: int = 5
    effect: float = 1.0  # standard deviations of a marker, between classes or for a unit of the outcome
    task: str = "binary"
    prevalence: float = 0.5
    correlation: float = 0.0  # within blocks of ten features
    visits: int = 1  # samples a patient, which share half their variance
    confounded: bool = False  # age drives the label and twenty features
    declared: bool = True  # whether a column names the patients
    plate_tie: float = 0.0  # if there are two plates, the share of each class that is on its own one
    measured_as: str = "logs"  # or "counts", or "intensities" of which the faintest are not detected
    depth_tie: float = 1.0  # how many times as deep, or as heavily loaded, the cases are

    @property
    def fair(self):
        """The same population, with every patient sampled once and handled alike."""
        return replace(self, visits=1, plate_tie=0.0, depth_tie=1.0)

    @property
    def true_markers(self):
        return np.arange(self.markers) * (10 if self.correlation else 1)

    def draw(self, seed, n=None):
        """The features and the sample table."""
        rng, n = np.random.default_rng(seed), n or self.n
        patients = n // self.visits
        patient = np.repeat(np.arange(patients), self.visits)
        X = self._noise(rng, len(patient))
        if self.visits > 1:
            X = (X + self._noise(rng, patients)[patient]) / np.sqrt(2)
        samples = pd.DataFrame({"patient": patient, "age": rng.normal(size=patients)[patient]})
        if self.task == "binary":
            risk = samples["age"].to_numpy()[:: self.visits] * self.confounded + rng.normal(size=patients)
            samples["y"] = driver = (risk > np.quantile(risk, 1 - self.prevalence)).astype(int)[patient]
        elif self.task == "multiclass":
            samples["y"] = (rng.permutation(patients) % 3)[patient]
            driver = samples["y"].to_numpy()[:, None] == np.arange(self.markers) % 3
        else:
            samples["y"] = driver = rng.normal(size=patients)[patient]
        if self.task == "survival":
            times, censoring = rng.exponential(size=len(patient)) * np.exp(-driver), rng.exponential(2, len(patient))
            samples["y"], samples["status"] = np.ceil(100 * np.minimum(times, censoring)), 1 * (times <= censoring)
        X[:, self.true_markers] += self.effect * driver.reshape(len(X), -1)
        if self.confounded:
            X[:, -20:] += samples[["age"]].to_numpy()
        if self.plate_tie:
            samples["plate"] = 1 + (samples["y"] == (rng.random(len(X)) < self.plate_tie))
            X += np.outer(samples["plate"] - 1.5, rng.normal(size=self.p))
        if self.measured_as != "logs":
            X = self._measured(X, rng.lognormal(0, 0.3, len(X)) * self.depth_tie ** samples["y"].to_numpy(), rng)
        ids = [f"s{row:05}" for row in range(len(X))]
        if self.visits == 1 or not self.declared:
            samples = samples.drop(columns="patient")
        return pd.DataFrame(X, ids, [f"f{column:06}" for column in range(self.p)]), samples.set_axis(ids)

    def _measured(self, X, depths, rng):
        abundances = np.random.default_rng(0).normal(0, 2, self.p)  # the population's, so alike in every draw
        amounts = 2 ** (abundances + X) * depths[:, None]
        if self.measured_as == "counts":
            return 1.0 * rng.poisson(10 * amounts)
        return np.where(amounts > 2 ** rng.normal(-1.5, 0.3, X.shape), 1e6 * amounts, np.nan)

    def _noise(self, rng, n):
        X = rng.standard_normal((self.p, n)).T
        if self.correlation:
            shared = rng.normal(size=(n, self.p // 10 + 1))[:, np.arange(self.p) // 10]
            X = np.sqrt(1 - self.correlation) * X + np.sqrt(self.correlation) * shared
        return X

    def question(self):
        """The keywords that ask this world's question of the sample table."""
        asked = {"target": "y"}
        asked |= {"groups": "patient"} if self.visits > 1 and self.declared else {}
        asked |= {"covariates": "age"} if self.confounded else {}
        return asked | ({"event": "status"} if self.task == "survival" else {})


SERUM = World(n=90, p=8838, markers=10, effect=1.0)  # the shape of the papers' serum cohorts


def concordance_index(times, events, risks):
    """Harrell's C, from its definition. A patient censored at the time of an event outlived it."""
    times, events, risks = (np.asarray(each, float) for each in (times, events, risks))
    had_event = events > 0
    outlives = (times > times[had_event, None]) | ((times == times[had_event, None]) & ~had_event)
    return (np.sign(risks[had_event, None] - risks)[outlives].mean() + 1) / 2


def several_cohorts(
    seed, task="binary", sizes=(70, 60, 50), shares=(0.3, 0.5, 0.7), effects=(1.2, 1.2, 1.2), p=60, markers=4
):
    """Cohorts with their own levels, spreads and share of cases. The first features are markers, of each `effect`."""
    rng, tables, annotations = np.random.default_rng(seed), [], []
    for name, n, share, effect in zip("ABCDEFGHIJKL", sizes, shares, effects, strict=False):
        is_case = np.arange(n) < round(share * n)
        cause = 1.0 * is_case if task in ("binary", "multiclass") else (rng.normal(size=n) + 2 * share) * 0.7
        X = rng.normal(size=(n, p))
        X[:, :markers] += effect * cause[:, None]
        columns = {"y": np.where(is_case, "case", "control"), "centre": name}
        if task == "multiclass":
            is_other = np.arange(n) % 3 == 0
            columns["y"] = np.where(is_other, "other", columns["y"])
            X[:, markers : 2 * markers] += effect * is_other[:, None]
        if task == "regression":
            columns["y"] = cause
        if task == "survival":
            times, ends = rng.exponential(np.exp(-2 * cause)), rng.exponential(1, n)
            columns |= {"y": np.minimum(times, ends), "event": 1 * (times <= ends)}
        ids = [f"{name}{row:03}" for row in range(n)]
        X = X * rng.uniform(0.5, 2, p) + rng.normal(0, 3, p)
        tables.append(pd.DataFrame(X, ids, [f"f{column}" for column in range(p)]))
        annotations.append(pd.DataFrame(columns, ids))
    return pd.concat(tables), pd.concat(annotations)
