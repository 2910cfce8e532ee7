"""Simulated studies, power and trial lists. Options are declared from this file, so it imports no NumPy.

Single trials are drawn by `variation`, or by the ability model where that was fitted to a pilot. Where
examiners and items are all alike, `experiments` draws counts alone.
"""

from typing import Literal

Order = Literal["yoked", "random", "fixed", "counterbalanced"]
