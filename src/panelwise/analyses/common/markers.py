"""Tables about features: their names, the ranking, the panel."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from panelwise.analyses.common.cohort_checks import cohort_table
from panelwise.dataset import Dataset
from panelwise.kernels.blocks import in_blocks
from panelwise.kernels.relevance import top
from panelwise.preprocessing import Preprocessor
from panelwise.study.question import Question
from panelwise.study.related.fingerprints import fingerprint_table
from panelwise.study.related.patients import patient_ids
from panelwise.study.role import roles_table
from panelwise.validation.association import expected_false, q_values

_STAND_IN = 0.8  # least absolute correlation
_MOST_STAND_INS = 5


def feature_names(data: Dataset, features: np.ndarray | slice = slice(None)) -> pd.DataFrame:
    """The id of each feature, and what the file says of it."""
    known = data.features.iloc[features]
    names = known[[key for key in ("gene", "name", "uniprot", "layer") if key in known]].fillna("").astype(object)
    return names.rename_axis("feature").reset_index()


def ranked_names(data: Dataset, features: np.ndarray) -> pd.DataFrame:
    table = feature_names(data, features)
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table


def labels(table: pd.DataFrame) -> list[str]:
    """How a reader knows each feature of a table: by its gene, where the id does not already say it."""
    genes = table["gene"] if "gene" in table else [""] * len(table)
    return [
        f"{gene} ({name})" if gene and gene not in name else name
        for name, gene in zip(table["feature"], genes, strict=True)
    ]


def marker_statistics(
    question: Question, preprocessor: Preprocessor, p_values: np.ndarray, features: np.ndarray
) -> pd.DataFrame:
    """Effects, error rates and missingness, on all samples. Effects are those of amounts, also for Ct values."""
    study = question.study
    amounts = (
        preprocessor.on_model_scale(study.samples(), features)
        * np.where(question.data.is_ct()[features], -1, 1)[:, None]
    )
    effects = [
        study.task.effect(study.of(seen).without_batch_effects(column[seen, None])[:, 0], study.y[seen])
        for column, seen in zip(amounts, ~np.isnan(amounts), strict=True)
    ]
    return pd.DataFrame(
        {
            "direction": [direction for _, direction in effects],
            "effect": [effect for effect, _ in effects],
            "p_value": p_values[features],
            "p_adjusted": q_values(p_values)[features],
            "expected_false": expected_false(p_values)[features],
            "missing": np.isnan(question.data.values[:, features]).mean(axis=0),
        }
    )


class StandIn(NamedTuple):
    marker: int
    feature: int
    correlation: float


def stand_ins(
    question: Question, preprocessor: Preprocessor, features: np.ndarray, among: tuple[int, ...] | None = None
) -> list[StandIn]:
    """For each marker in turn, the features outside the panel that correlate most with it, the closest first."""
    n, p = question.study.X.shape

    def unit(part: np.ndarray) -> np.ndarray:
        values = preprocessor.apply(question.study.samples(), part)
        values -= values.mean(axis=0)
        return values / np.maximum(np.linalg.norm(values, axis=0), 1e-300)

    markers = unit(features).T
    correlations = np.hstack([markers @ unit(part) for part in in_blocks(np.arange(p), n)])
    correlations[:, features] = 0
    if among is not None:
        correlations *= np.isin(np.arange(p), among)
    found = []
    for marker, row in zip(features, correlations, strict=True):
        nearest = sorted(top(abs(row) * (abs(row) >= _STAND_IN), _MOST_STAND_INS), key=lambda j: -abs(row[j]))
        found += [StandIn(int(marker), int(j), float(row[j])) for j in nearest]
    return found


def stand_ins_as_text(data: Dataset, found: list[StandIn], features: np.ndarray) -> list[str]:
    """A cell for each marker."""
    names = labels(feature_names(data, np.array([each.feature for each in found], dtype=int)))
    cells = [(each.marker, f"{name}: r = {each.correlation:.2f}") for name, each in zip(names, found, strict=True)]
    return ["; ".join(text for own, text in cells if own == marker) for marker in features]


def by_sample(data: Dataset, values: np.ndarray, markers: tuple[str, ...] | list[str]) -> pd.DataFrame:
    """A table with the sample id first, then a column for each marker."""
    table = pd.DataFrame(values, columns=list(markers))
    table.insert(0, "sample_id", data.samples.index.to_numpy(), allow_duplicates=True)
    return table


def outcomes_table(question: Question) -> pd.DataFrame:
    observed = question.study.task.observed_columns(question.study.y)
    ids, patients, patient = question.data.samples.index.to_numpy(), question.study.patients, {}
    if column := question.roles.patient_column:
        patient = {"patient": patient_ids(question.data, column).to_numpy()}
    elif question.study.n_patients < len(ids):  # named after their first sample
        patient = {"patient": pd.Series(ids).groupby(patients).transform("first").to_numpy()}
    return pd.DataFrame({"sample_id": ids} | patient | observed)


def sample_tables(question: Question, markers: list[str]) -> dict[str, pd.DataFrame]:
    """The tables about the samples that every run keeps."""
    return {
        "cohort": cohort_table(question.data, question.study, question.target.name, question.roles.patient_column),
        "outcomes": outcomes_table(question),
        "roles": roles_table(question.roles.guesses),
        "fingerprints": fingerprint_table(question.data, markers),
    }
