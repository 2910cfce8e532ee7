from typing import NamedTuple

import numpy as np
import pytest
from numba import njit

from peritus.inference.sampling.borrowing import lent


class Inner(NamedTuple):
    table: np.ndarray
    weight: float


class Outer(NamedTuple):
    flag: bool
    pair: tuple[Inner, Inner]
    places: np.ndarray
    count: int
    marks: np.ndarray


def every_access(outer, out):
    for side in range(outer.count + 9):
        table = outer.pair[side].table
        rest = table[1:]
        for i in range(len(outer.places)):
            place = outer.places[i]
            out[side, i] = table[1, place, 3] + rest[0, 2][place] * outer.pair[side].weight
            out[side, i] += len(rest) + len(table[:99]) + table[0:1].shape[2] + table[:][1][place, 1]
            if outer.marks[i] == outer.flag:
                out[side, i] *= -1
            outer.marks[i] = place > side


def test_lent_arrays_are_read_and_written_as_python_would():
    def inputs():
        rng = np.random.default_rng(0)
        pair = tuple(Inner(rng.normal(size=(n, 3, 4)), n / 7) for n in (2, 5))
        outer = Outer(True, pair, np.array([2, 0, 1], np.uint32), -7, np.array([True, False, True]))
        return outer, np.zeros((2, 3), np.float32)

    plain, compiled = inputs(), inputs()
    every_access(*plain)
    njit(every_access)(*lent(*compiled))
    assert compiled[1] == pytest.approx(plain[1], rel=1e-6)
    assert compiled[0].marks.tolist() == plain[0].marks.tolist() == [True, False, False]


def test_an_array_with_gaps_is_not_lent():
    with pytest.raises(ValueError, match="contiguous"):
        lent(np.zeros((3, 3))[:, 0])
