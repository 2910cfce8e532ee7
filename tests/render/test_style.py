import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.render.labels import shorten, shorten_all
from peritus.render.marks import raincloud
from peritus.render.style import drawn, legend, look, looks_of
from peritus.render.view import NO_FONT
from tests.programs import program


def texts_of(figure):
    return [element.text for element in ElementTree.fromstring(figure.as_bytes("svg")).findall(".//{*}text")]


def test_nothing_imports_matplotlib_before_it_draws():
    code = (
        "import sys, peritus.render.page, peritus.analyses.measures.view; print('matplotlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_labels_are_text_and_the_file_is_well_formed(result):
    assert {r"$\frac{$", "<script>alert(1)</script>", "鑑定人"} <= set(texts_of(result.plot()))


def test_a_figure_of_simulated_data_says_so(result):
    assert "Simulated data" in texts_of(result.plot())
    assert "Simulated data" not in texts_of(replace(result, reading=None).plot())


def test_a_label_with_a_leading_underscore_is_in_the_legend():
    figure = drawn(lambda figure: (figure.subplots(), legend(figure, looks_of(["_a", "b"]))))
    assert {"_a", "b"} <= set(texts_of(figure))


def test_a_log_axis_has_plain_numbers():
    figure = drawn(lambda figure: figure.subplots().set(xscale="log", xlim=(0.01, 1000)))
    assert {"0.01", "1,000"} <= set(texts_of(figure))


def test_the_users_settings_neither_change_nor_matter(result):
    plain = result.plot().as_bytes("svg")
    with mpl.rc_context({"font.size": 30, "axes.facecolor": "black", "text.usetex": True}):
        assert result.plot().as_bytes("svg") == plain
        assert (mpl.rcParams["font.size"], mpl.rcParams["text.parse_math"]) == (30, True)


def test_threads_draw_the_same_figure(result):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: result.plot().as_bytes("svg"), range(3)))) == 1


def test_groups_differ_in_more_than_colour():
    assert len({look(position) for position in range(280)}) == 280
    assert len({(look(position).marker, look(position).dashes) for position in range(40)}) == 40


def test_long_labels_keep_both_ends():
    assert shorten("Laboratory of the north, team 12", 16) == "Laborato…team 12"


@pytest.mark.parametrize("values", [[], [None], [1.0] * 20, np.linspace(0, 1, 50_000)])
def test_a_raincloud_takes_any_values_and_stays_small(values):
    figure = drawn(lambda figure: raincloud(figure.subplots(), {"a": values}, {"a": (0.5, None, None)}))
    assert len(figure.as_bytes("svg")) < 150_000


def test_a_chinese_character_takes_the_room_of_two():
    assert shorten("北京市公安局物证鉴定中心第二科", 13) == "北京市…第二科"


@given(st.lists(st.text("ab 鑑", min_size=10, max_size=60), max_size=8))
def test_labels_that_differ_still_differ_when_cut(labels):
    assert len(set(shorten_all(labels, 16))) == len(set(labels))


def test_labels_that_differ_in_the_middle_keep_their_own_words():
    labels = [f"Regional laboratory {name} of forensic science" for name in ("North", "South")]
    assert shorten_all([*labels, "Other"]) == ["… North …", "… South …", "Other"]


def glyphs_missed(figure):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(BytesIO(), format="png", dpi=30)
    return [each for each in caught if "missing from" in str(each.message)]


def test_chinese_and_japanese_names_are_drawn_in_a_font_of_the_systems(result, caplog):
    if not subprocess.check_output([program("fc-list"), ":lang=zh"]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no font here has Chinese characters")
    figure = result.plot()
    assert glyphs_missed(figure) == [] and caplog.messages == []
    assert b"LastResort" not in figure.as_bytes("pdf") == result.plot().as_bytes("pdf")


def test_a_figure_says_so_where_no_font_has_a_character(result, caplog, tmp_path):
    people = result.tables["people"].with_columns(pl.col("examiner") + "\U0010fffd")
    result = replace(result, tables={"people": people})
    result.save(tmp_path / "figure.svg")
    assert caplog.messages == [] and "No font" not in (tmp_path / "figure.svg").read_text(encoding="utf-8")
    assert f"{NO_FONT} Simulated data" in texts_of(result.plot())
    assert NO_FONT in caplog.text
