"""Tuning: a grid search over one network's settings. `grid` lays out the candidates, and `grid_search` scores them."""

from .grid import Grid
from .grid_search import Tuning, tune

__all__ = ["Grid", "Tuning", "tune"]
