"""The tables about the features that `discover` ranked and chose."""

import numpy as np
import pandas as pd

from panelwise.analyses.common import markers
from panelwise.analyses.discover.final_fit import FinalFit
from panelwise.preprocessing import Preprocessor
from panelwise.study.question import Question


def feature_tables(
    question: Question,
    preprocessor: Preprocessor,
    fit: FinalFit,
    p_values: np.ndarray,
    frequencies: np.ndarray,
    stand_ins: list[markers.StandIn],
) -> dict[str, pd.DataFrame]:
    """`p_values` and `frequencies` have an entry for every feature."""
    data, found = question.data, fit.ranking.after_swaps()
    ranked = found.features
    ranking = markers.ranked_names(data, ranked).assign(**found.columns, frequency=frequencies[ranked])
    ranking = ranking.join(markers.marker_statistics(question, preprocessor, p_values, ranked))
    panel = ranking.set_axis(ranked).loc[fit.features].reset_index(drop=True)
    return {
        "panel": panel.assign(rank=panel.index + 1, stand_ins=markers.stand_ins_as_text(data, stand_ins, fit.features)),
        "ranking": ranking.assign(in_panel=np.isin(ranked, fit.features)),
        "values": markers.by_sample(data, fit.panel.on_model_scale(data), fit.panel.markers),
        "contributions": markers.by_sample(data, fit.panel.contributions(data), fit.panel.markers),
        "features": markers.feature_names(data, preprocessor.usable),
    }
