"""Whether a shaped panel's figure can be trusted.

python benchmarks/choosing.py swaps       the estimate on noise after a swap, beside cutting the table down
python benchmarks/choosing.py hindsight   how often a list of markers is refused, by where it came from
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from simulate import World

import panelwise as pw
from panelwise.analyses.discover.hindsight import picked_here
from panelwise.options.question import QuestionOptions
from panelwise.preprocessing import Preparation
from panelwise.selection.between_within import BetweenWithin
from panelwise.selection.shrunken_effects import ShrunkenEffects
from panelwise.study.question import build_study
from panelwise.validation.fold import Fitted, fit_everyone

NOISE = World(n=60, p=500, effect=0)
WORLDS = {
    "noise": NOISE,
    "weak markers": replace(NOISE, effect=0.6),
    "clear markers": replace(NOISE, effect=1.0),
    "correlated features": replace(NOISE, effect=0.8, correlation=0.6),
}


def swaps(seed, size):
    X, samples = NOISE.draw(seed)

    def discover(table, **options):
        sizes = {"min_features": size, "max_features": size}
        return pw.discover(table, samples["y"], repeats=1, permutations=19, jobs=1, **sizes | options)

    found = discover(X)
    old, runner_up = found.panel[0], found.ranking["feature"][size]
    X = X.assign(twin=X[old] + 0.5 * np.random.default_rng([seed, 1]).normal(size=len(X)))
    runs = {
        "no swap": found,
        "swap for a stand-in": discover(X, swap={old: "twin"}),
        "swap for the runner-up": discover(X.drop(columns="twin"), swap={old: runner_up}),
        "table cut down": discover(X[["twin", *found.panel[1:]]]),
    }
    return [{"case": name, "AUC": run.estimate.value, "called signal": run.signal} for name, run in runs.items()]


def as_selector_sees(X, samples):
    study = build_study(pw.read(X, samples=samples), QuestionOptions(target="y"), Preparation(), 0).study
    seen = []
    fit_everyone(study, lambda training: seen.append(training.for_selection) or Fitted([]))
    return seen[0]


def hindsight(seed, size):
    for name, world in WORLDS.items():
        data = as_selector_sees(*world.draw(seed))
        searched = ShrunkenEffects().rank(data, size).features[:size]
        lists = {
            "the true markers": replace(world, markers=size).true_markers,
            "this search": searched,
            "this search, one changed": [*searched[:-1], world.p - 1],
            "smallest p-values": BetweenWithin().rank(data, size).features[:size],
        }
        for source, named in lists.items():
            yield {"case": f"{name}: {source}", "refused": len(picked_here(data, tuple(named))) > 0}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("study", choices=["swaps", "hindsight"])
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--size", type=int, default=5, help="markers in the panel")
    asked = parser.parse_args()
    study = {"swaps": swaps, "hindsight": hindsight}[asked.study]
    rows = [row for seed in range(asked.seeds) for row in study(asked.first_seed + seed, asked.size)]
    print(pd.DataFrame(rows).groupby("case", sort=False).mean().round(3).to_string())
