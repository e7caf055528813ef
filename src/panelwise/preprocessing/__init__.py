"""Normalisation, logs, gaps and scaling: learned from training samples, then frozen."""

from panelwise.preprocessing.frozen import Preprocessor
from panelwise.preprocessing.learning import learn
from panelwise.preprocessing.settings import Layer, Outcomes, Preparation

__all__ = ["Layer", "Outcomes", "Preparation", "Preprocessor", "learn"]
