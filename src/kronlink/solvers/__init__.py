"""Solvers: arrays in, arrays out, and no names."""

from kronlink.solvers.exact import Solution, solve
from kronlink.solvers.factor import Factor, Graph
from kronlink.solvers.system import System

__all__ = ["Factor", "Graph", "Solution", "System", "solve"]
