"""The calculator's check that a sample is in the units of training, as `predict` makes it for a sample on its own."""

import numpy as np

from panelwise.panel.panel import Panel
from panelwise.panel.units import MOST_MOVE, SURE_OF_ALL, Trained
from panelwise.report.calculator.table import Formula, Table


def add_unit_check(terms: Table, layers: Table, panel: Panel) -> None:
    """Adds the column `off` to both tables: a marker is off on its own, or a layer's markers are off together."""
    trained, count = Trained(panel.ranges), len(panel.markers)
    lows, highs, tiny = trained.bounds_of_each(n_samples=1)
    constants = {
        "judged": ("Its units can be judged", trained.is_measured & (trained.within > 0)),
        "layer": ("Layer", panel.ranges.preprocessor.loading.layers + 1),
        "least": ("Other units if below", lows),
        "most": ("Other units if above", highs),
        "tiny": ("Other units if positive and below", tiny),
        "usual": ("Usual", trained.usual),
        "rise": ("A large rise", trained.least_rise),
        "fall": ("A large fall", trained.least_fall),
        "within": ("SD within a class", trained.within),
        "correlation": ("Correlation with the others", panel.ranges.correlations),
        "patients": ("Patients in the smallest class", trained.n_smallest),
    }
    constants |= {f"mean{code}": ("A class's mean", means) for code, means in enumerate(trained.class_means)}
    for key, (title, values) in constants.items():
        terms.add(key, title, np.nan_to_num(np.asarray(values[:count], float), posinf=1e300, neginf=-1e300))
    terms.add("known", "Is judged", [Formula("IF(ISNUMBER({logged}),{judged},0)")] * count)
    columns = {
        "off": ("Is in other units", "IF(OR({logged}<{least},{logged}>{most},AND({logged}>0,{logged}<{tiny})),1,0)"),
        "up": ("Rose", "IF({logged}>{usual},1,0)"),
        "down": ("Fell", "IF({logged}<{usual},1,0)"),
        "large": ("By much", "IF(OR({logged}-{usual}>={rise},{usual}-{logged}>={fall}),1,0)"),
    }
    distances = [f"distance{code}" for code in range(len(trained.class_means))]
    columns |= {
        key: ("SDs from a class", f"({{logged}}-{{mean{code}}})/{{within}}") for code, key in enumerate(distances)
    }
    for key, (title, formula) in columns.items():
        terms.add(key, title, [Formula(f"IF({{known}}=1,{formula},0)")] * count)

    in_layer = f"({terms.span('layer', 0, count)}={{layer}})*{terms.span('known', 0, count)}"

    def mean(key: str) -> str:
        return f"SUMPRODUCT({in_layer}*{terms.span(key, 0, count)})/MAX({{count}},1)"

    means = ",".join(map(mean, distances))
    layers.add("count", "Markers judged", Formula(f"SUMPRODUCT({in_layer})"))
    beyond = f"IF({mean('up')}>={MOST_MOVE},MIN({means}),IF({mean('down')}>={MOST_MOVE},-MAX({means}),0))"
    layers.add("beyond", "SDs beyond every class", Formula(beyond))
    variance = f"(1+({{count}}-1)*MAX({mean('correlation')},0))/{{count}}*(1+1/({mean('patients')}))"
    is_off = f"AND({mean('large')}>0.5,{{beyond}}>{SURE_OF_ALL}*SQRT({variance}))"
    layers.add("off", "Is in other units", Formula(f"IF({{count}}>1,IF({is_off},1,0),0)"))
