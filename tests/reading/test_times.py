import pytest

from peritus.reading.times import time_order


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ("", ["before", "after"]),
        ("", ["PreTest", "PostTest", "follow-up"]),
        ("", ["pretraining", "mid", "posttraining"]),
        ("", ["baseline", "trained"]),
        ("", ["test", "retest"]),
        ("", ["first", "second", "final"]),
        ("", ["T1", "T2", "T10"]),
        ("", ["Session 2", "Session 11"]),
        ("", ["2019", "2021"]),
        ("", ["Q4 2023", "Q1 2024"]),
        ("", ["2023-11-30", "2024-02-01"]),
        ("", ["30/11/2023", "01/02/2024"]),
        ("", ["March 2024", "August 2024"]),
        ("", ["March", "August"]),
        ("session", ["9", "10"]),
        ("testRound", ["1", "2"]),
    ],
)
def test_times_are_ordered_by_their_labels(column, labels):
    assert time_order(labels, column) == time_order(labels[::-1], column) == labels


def test_the_file_orders_times_that_their_labels_do_not():
    assert time_order(["spring", "autumn"], "period") == ["spring", "autumn"]


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ("treatment", ["1", "2"]),
        ("", ["present", "absent"]),
        ("", ["upright", "inverted"]),
        ("", ["afternoon", "posterior"]),
        ("time", ["2s", "60s"]),
        ("time_limit", ["short", "long"]),
        ("session", ["1"]),
    ],
)
def test_other_factors_are_not_time(column, labels):
    assert time_order(labels, column) is None
