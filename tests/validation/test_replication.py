import re

import pytest

from validation.replication import martire, robson_tables
from validation.replication.__main__ import main
from validation.replication.exhibit import UNEXPLAINED, number


def test_a_number_agrees_only_if_it_rounds_to_the_printed_one():
    assert number("", "77%", 0.7749).verdict == "agrees"
    assert number("", "6.50", 6.504, fitted=True).verdict == "fitted"
    assert number("", "6.50", 6.51, fitted=True).verdict == UNEXPLAINED
    assert number("", "25", 29.05, "A reason.").verdict == "differs"
    assert number("", "25", 25.2, "A reason.").row["Why"] == ""


def test_the_reconstructed_counts_give_the_published_rates():
    # By hand: 402/523 = 77%, 470/533 = 88%, 402/465 = 86%, 470/591 = 80%, (402/523)/(63/533) = 6.50.
    assert robson_tables.two_way_tables("expert", 523) == [(402, 121, 63, 470)]
    assert {claim.verdict for table in robson_tables.exhibits() for claim in table.claims} == {"fitted"}


def test_without_the_data_file_robson_is_redrawn_alone(tmp_path, capsys):
    # So few experiments leave some verdicts to chance, so the exit status is not checked.
    main(["-o", str(tmp_path), "--experiments", "10"])
    page = (tmp_path / "replication.html").read_text(encoding="utf-8")
    assert "Martire et al. (2018) is left out" in page
    assert "Martire et al. (2018) is left out" in capsys.readouterr().out
    assert re.findall(r"<h3>Table (\d)", page) == ["1", "2", "3"]
    assert page.count("<svg") == 11
    assert not re.search(r'(src|href)="http', page)
    assert {path.name for path in tmp_path.glob("*.svg")} == {f"robson-figure-{n}.svg" for n in range(1, 12)}


def test_a_missing_data_file_is_refused_before_anything_is_written(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([str(tmp_path / "absent.csv"), "-o", str(tmp_path / "out")])
    assert "absent.csv" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_every_difference_from_martire_is_explained(shared):
    points = shared / "reference" / "martire_fig7.csv"
    exhibits = martire.replicate(shared / "data" / "martire2018.csv", points, draws=200).exhibits
    assert {each.label for each in exhibits} == {"Text", *(f"Figure {n}" for n in range(1, 8))}
    # Short chains are too noisy for the sampled limits and errors.
    sampled = re.compile("hierarchical|Expert minus novice")
    claims = [claim for each in exhibits for claim in each.claims if not sampled.search(claim.what)]
    assert UNEXPLAINED not in {claim.verdict for claim in claims}
    assert [claim.paper for claim in claims if not claim.holds] == [
        *("25", "300", "3.7"),
        *("too high", "too high", "too low"),
    ]
