"""The control probes of expression arrays, which repositories keep among the genes."""

import re

import numpy as np

from panelwise.dataset import Dataset
from panelwise.readers import names
from panelwise.readers.assemble import control_probes, without_control_features
from panelwise.readers.request import Request

_AGILENT_CONTROL = re.compile(
    r"(?:\(\+\))?(?:E1A_r60_|eQC-)\w+|(?:\(-\))?3xSLv1|GE_BrightCorner|DarkCorner\d?|ETG\d\d_\d+|DCP_\d+_\d+"
)


def without_control_probes(data: Dataset, request: Request, is_marked: np.ndarray | bool = False) -> Dataset:
    """Leave out the probes whose ids are those of controls, and those that the file itself marks as such."""
    ids = data.features.index
    reasons = control_probes(data).astype(object)
    reasons[(reasons == "") & is_marked] = "control probe"
    for reason, pattern in (("Agilent control probe", _AGILENT_CONTROL), ("spike-in", names.SPIKE_IN)):
        reasons[ids.isin(list(filter(pattern.fullmatch, ids.tolist())))] = reason
    # A saved panel needs its markers, whatever they are.
    reasons[ids.isin(request.hints.feature_ids)] = ""
    return without_control_features(data, reasons, request.options)
