"""The tables about the features that `stratify` ranked."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from panelwise.analyses.common import markers
from panelwise.analyses.stratify import interaction
from panelwise.selection.base import best_first
from panelwise.study.question import Question
from panelwise.study.study import Study
from panelwise.validation.association import q_values
from panelwise.validation.permutation import LEVEL

_MOST_INTERACTIONS = 1000
_MOST_DRAWN = 25  # significant interactions outside the lists


def feature_tables(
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
        described(best_first(row)).assign(stratum=name, frequency=row[best_first(row)])
        for name, row in frequencies.items()
    ]
    ranking = pd.concat(rankings, ignore_index=True)
    ranking = ranking[["stratum", *ranking.columns.drop("stratum")]].assign(in_panel=ranking["frequency"] > share)
    panel = ranking[ranking["in_panel"]].drop(columns="in_panel").reset_index(drop=True)
    strongest = best_first(np.nan_to_num(-np.log(p_values + 1e-320)))[:_MOST_INTERACTIONS]
    significant = strongest[tests["interaction_q"].to_numpy()[strongest] <= LEVEL][:_MOST_DRAWN]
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
