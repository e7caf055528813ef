from matplotlib import colormaps, rc_context, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font, ttfFontProperty
from matplotlib.ft2font import FT2Font
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, ScaledTranslation, blended_transform_factory
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.optimize import brentq, minimize_scalar
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, squareform
from scipy.stats import (
    CensoredData,
    ecdf,
    false_discovery_control,
    fisher_exact,
    hypergeom,
    poisson,
    rankdata,
    spearmanr,
)
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve, roc_curve
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import _libsvm
from sklearn.utils.extmath import randomized_svd

__all__ = [
    "Affine2D",
    "Artist",
    "Axes",
    "Axis",
    "CensoredData",
    "Circle",
    "FT2Font",
    "Figure",
    "FontProperties",
    "KFold",
    "Line2D",
    "LogisticRegression",
    "MaxNLocator",
    "NearestNeighbors",
    "ScaledTranslation",
    "StratifiedKFold",
    "_libsvm",
    "blended_transform_factory",
    "brentq",
    "cdist",
    "clone",
    "colormaps",
    "config_context",
    "connected_components",
    "ecdf",
    "false_discovery_control",
    "fcluster",
    "findSystemFonts",
    "findfont",
    "fisher_exact",
    "fontManager",
    "get_font",
    "hypergeom",
    "leaves_list",
    "linkage",
    "minimize_scalar",
    "poisson",
    "precision_recall_curve",
    "randomized_svd",
    "rankdata",
    "rc_context",
    "roc_curve",
    "sparse",
    "spearmanr",
    "squareform",
    "style",
    "to_hex",
    "to_rgba_array",
    "ttfFontProperty",
]
