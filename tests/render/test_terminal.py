import polars as pl
from rich.cells import cell_len

from peritus.render.terminal import as_text, table_lines


def test_the_order_is_reading_then_urgent_cautions_then_findings(result):
    text = as_text(result)
    expected = ["simulated", "Read as CSV", "previews (1,200)", "A grave", "A finding", "People", "A mild"]
    places = [text.index(words) for words in expected]
    assert places == sorted(places)
    assert "Closed" not in text


def test_labels_cannot_drive_the_terminal(result):
    assert "[bold]x" in repr(result)
    assert "\x1b" not in repr(result)


def test_a_wide_table_folds_and_loses_no_number():
    rows = pl.DataFrame({"group": ["専門家", "b"]} | {f"score {n}": [n + 0.125, 0.5] for n in range(10)})
    lines = table_lines(rows, 40)
    assert max(map(cell_len, lines)) <= 40
    for n in range(10):
        assert any(line.startswith("専門家") and f"{n}.125" in line for line in lines)


def test_a_long_table_says_what_it_leaves_out():
    assert table_lines(pl.DataFrame({"n": range(10_000)}), 80)[-1] == "… and 9,940 more rows"
