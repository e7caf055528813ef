"""Ranking features. `base.py` says what a selector is, and `registry.py` lists them."""
