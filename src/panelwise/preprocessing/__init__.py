"""Normalisation, logs, gaps and scaling: learned from training samples, then frozen."""

from panelwise.preprocessing.preprocessor import Preprocessor, learn
from panelwise.preprocessing.settings import Layer, Outcomes, Preparation
from panelwise.preprocessing.step import Samples

__all__ = ["Layer", "Outcomes", "Preparation", "Preprocessor", "Samples", "learn"]
