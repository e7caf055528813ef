"""How many samples of public cohorts the quality checks flag or leave out, and how many planted faults they find.

python benchmarks/sample_quality.py [cohorts|families]
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from cohorts import DATA

import panelwise as pw
from panelwise.analyses.qc.assessment import assess

FAULTS = ("90% empty", "scrambled", "times 1,000", "copy")


def with_faults(data, rng):
    """The table with each fault in one sample, and those samples' places."""
    values = data.values.copy()
    empty, scrambled, large, copy, original = rng.choice(len(values), 5, replace=False)
    values[empty, rng.random(data.n_features) < 0.9] = np.nan
    values[scrambled] = rng.permutation(values[scrambled])
    values[large] *= 1000
    values[copy] = values[original]
    return replace(data, values=values), [empty, scrambled, large, copy]


def measure(folder):
    data = pw.read(folder / "features.csv.gz", samples=folder / "samples.csv")
    start = time.process_time()
    samples = assess(data).samples
    row = {"cohort": folder.name, "samples": data.n_samples, "features": data.n_features}
    row |= {"seconds": round(time.process_time() - start, 2)}
    row |= {"flagged": (samples["flags"] != "").sum(), "failed": samples["failed"].sum()}
    spoiled, places = with_faults(data, np.random.default_rng(0))
    found = assess(spoiled).samples.iloc[places]
    row |= dict(
        zip(FAULTS, np.select([found["failed"], found["flags"] != ""], ["failed", "flagged"], "-"), strict=True)
    )
    return row | {"flags": samples["flags"][samples["flags"] != ""].value_counts().to_dict()}


if __name__ == "__main__":
    root = DATA / (sys.argv[1] if len(sys.argv) > 1 else "cohorts")
    folders = sorted(path.parent for path in root.rglob("features.csv.gz") if path.parent.name != "validation")
    table = pd.DataFrame(map(measure, folders))
    print(table.to_string(index=False))
    print(table[["samples", "flagged", "failed"]].sum().to_string())
    print(table[list(FAULTS)].apply(pd.Series.value_counts).fillna(0).astype(int))
