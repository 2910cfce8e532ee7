"""Simulated studies, power and trial lists. Options are declared from this file, so it imports no NumPy."""

from typing import Literal

Order = Literal["yoked", "random", "fixed", "counterbalanced"]
